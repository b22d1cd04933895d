//! The kernels that come with the crate.

use std::cmp::Ordering;
use std::ops::{Bound, RangeBounds};

use cuferry::{Device, Pod, Stream};
use cuferry_algorithms::{self as algorithms, Keep, Primitive};
use cuferry_algorithms_device::__private::{
    reduce_tile_len, scan_tile_len, select_tile_len, sort_tile_len,
};
use cuferry_device::number;
use proptest::prelude::*;

use super::{Framed, cases, running};
use crate::common::*;

fn open() -> (Device, Stream) {
    let device = test_support::device();
    let stream = device.stream().unwrap();
    (device, stream)
}

/// Any integers. Floats are small whole numbers, whose sums are exact in any order.
fn summands<T: Primitive>(len: usize, seed: u64) -> Vec<T> {
    if number::cast::<_, T>(0.5) == T::zero() {
        return random(len, seed);
    }
    random::<i8>(len, seed).into_iter().map(number::cast).collect()
}

fn check_sums<T: Primitive>(stream: &Stream, len: usize, offset: usize, seed: u64) -> Result {
    let values = summands::<T>(len, seed);
    let sums = running(&values, T::zero(), number::wrapping_add);
    let (input, mut output) =
        (Framed::new(stream, &values, offset), Framed::new(stream, &values, offset / 2));
    assert_eq!(algorithms::sum(stream, input.slice())?, sums[len], "{len} from {offset}");
    algorithms::inclusive_sum(stream, input.slice(), output.slice_mut())?;
    output.assert_holds(stream, &sums[1..]);
    algorithms::exclusive_sum(stream, input.slice(), output.slice_mut())?;
    output.assert_holds(stream, &sums[..len]);
    Ok(())
}

fn check_extremes<T: Primitive>(stream: &Stream, len: usize, offset: usize, seed: u64) -> Result {
    let values = summands::<T>(len, seed);
    let input = Framed::new(stream, &values, offset);
    let first = |extreme: Option<T>| values.iter().position(|&value| Some(value) == extreme);
    let [min, max] = [number::min, number::max].map(|pick| values.iter().copied().reduce(pick));
    assert_eq!(algorithms::min(stream, input.slice())?, min);
    assert_eq!(algorithms::max(stream, input.slice())?, max);
    assert_eq!(algorithms::index_of_min(stream, input.slice())?, first(min), "{len} from {offset}");
    assert_eq!(algorithms::index_of_max(stream, input.slice())?, first(max), "{len} from {offset}");
    Ok(())
}

fn check_select<T: Primitive>(stream: &Stream, len: usize, offset: usize, seed: u64) -> Result {
    let (values, mut expected) = (random::<T>(len, seed), random::<T>(len, !seed));
    let limit = values.first().copied().unwrap_or_default();
    let (input, mut output) =
        (Framed::new(stream, &values, offset), Framed::new(stream, &expected, offset));
    let count =
        algorithms::select(stream, input.slice(), Keep::inside(..=limit), output.slice_mut())?;
    let kept = Vec::from_iter(values.into_iter().filter(|&value| value <= limit));
    assert_eq!(count, kept.len());
    expected[..count].copy_from_slice(&kept);
    output.assert_holds(stream, &expected);
    Ok(())
}

type Compare<T> = fn(&T, &T) -> Ordering;

fn check_sort<T: Primitive>(
    stream: &Stream,
    mut values: Vec<T>,
    offset: usize,
    compare: Compare<T>,
) -> Result {
    let mut keys = Framed::new(stream, &values, offset);
    algorithms::sort(stream, keys.slice_mut())?;
    values.sort_by(compare);
    keys.assert_holds(stream, &values);
    Ok(())
}

/// Most keys come several times, so a sort that is not stable shows.
fn check_pairs<K: Primitive, V: Pod + std::fmt::Debug>(
    stream: &Stream,
    len: usize,
    offset: usize,
    compare: Compare<K>,
) -> Result {
    let choices = random::<K>(len / 4 + 1, 5);
    let keys =
        Vec::from_iter(random::<usize>(len, 6).into_iter().map(|i| choices[i % choices.len()]));
    let values = random::<V>(len, 7);
    let (mut on_keys, mut on_values) =
        (Framed::new(stream, &keys, offset), Framed::new(stream, &values, 0));
    algorithms::sort_pairs(stream, on_keys.slice_mut(), on_values.slice_mut())?;
    let mut pairs = Vec::from_iter(keys.into_iter().zip(values));
    pairs.sort_by(|a, b| compare(&a.0, &b.0));
    let (keys, values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    on_keys.assert_holds(stream, &keys);
    on_values.assert_holds(stream, &values);
    Ok(())
}

macro_rules! for_each_type {
    ($($module:ident: $type:ident by $compare:ident,)*) => {$(
        mod $module {
            use super::*;

            #[test]
            fn reductions_scans_and_selections_are_right() -> Result {
                let (device, stream) = open();
                let tiles = [reduce_tile_len::<$type>(), scan_tile_len::<$type>()];
                for (len, offset) in tiles.into_iter().flat_map(|tile| cases(&device, tile)) {
                    check_sums::<$type>(&stream, len, offset, 1)?;
                    check_extremes::<$type>(&stream, len, offset, 2)?;
                }
                for (len, offset) in cases(&device, select_tile_len::<$type>()) {
                    check_select::<$type>(&stream, len, offset, len as u64)?;
                }
                Ok(())
            }

            /// Random bits make floats of every kind, NaNs of both signs among them.
            #[test]
            fn sorts_are_right_and_stable() -> Result {
                let (device, stream) = open();
                for (len, offset) in cases(&device, sort_tile_len::<$type, ()>()) {
                    check_sort::<$type>(&stream, random(len, 3), offset, $type::$compare)?;
                }
                for (len, offset) in cases(&device, sort_tile_len::<$type, i32>()) {
                    check_pairs::<$type, i32>(&stream, len, offset, $type::$compare)?;
                }
                let len = 2 * sort_tile_len::<$type, u64>() + 5;
                check_pairs::<$type, [u16; 4]>(&stream, len, 1, $type::$compare)
            }
        }
    )*};
}

for_each_type! {
    of_u8: u8 by cmp,
    of_i8: i8 by cmp,
    of_u16: u16 by cmp,
    of_i16: i16 by cmp,
    of_u32: u32 by cmp,
    of_i32: i32 by cmp,
    of_u64: u64 by cmp,
    of_i64: i64 by cmp,
    of_f32: f32 by total_cmp,
    of_f64: f64 by total_cmp,
}

#[test]
fn any_length_offset_and_values_are_right() {
    let (_, stream) = open();
    let config = ProptestConfig { cases: 12, failure_persistence: None, ..Default::default() };
    proptest!(config, |(len in 0..30_000_usize, offset in 0..8_usize, seed: u64, mask: i32)| {
        check_sums::<f64>(&stream, len, offset, seed)?;
        check_extremes::<i32>(&stream, len, offset, seed)?;
        check_select::<u32>(&stream, len, offset, seed)?;
        let keys = random::<i32>(len, seed).into_iter().map(|key| key & mask).collect();
        check_sort(&stream, keys, offset, i32::cmp)?;
    });
}

#[test]
fn totals_pass_from_one_group_of_tiles_to_the_next() -> Result {
    check_sums::<u64>(&open().1, 66 * scan_tile_len::<u64>() + 5, 0, 1)
}

#[test]
fn sorted_reversed_equal_and_special_keys_are_sorted() -> Result {
    let (_, stream) = open();
    for keys in [Vec::from_iter(0..20_000), (0..20_000).rev().collect(), vec![u32::MAX; 20_000]] {
        check_sort(&stream, keys, 0, u32::cmp)?;
    }
    let floats = [0.0, f32::NAN, f32::INFINITY, 1e-45, f32::MAX].map(|x| [x, -x]).concat();
    check_sort(&stream, floats, 0, f32::total_cmp)
}

#[test]
fn extremes_skip_nans_and_find_the_limits_of_a_type() -> Result {
    let (_, stream) = open();
    let indices = |values: &[f32]| {
        let values = stream.upload(values)?;
        Ok::<_, cuferry::Error>((
            algorithms::index_of_min(&stream, &values)?,
            algorithms::index_of_max(&stream, &values)?,
        ))
    };
    let check = |values: &[f32], min, max| {
        indices(values).map(|got| assert_eq!(got, (Some(min), Some(max))))
    };
    check(&[f32::NAN, 1.0, f32::NAN, -2.0, 1.0], 3, 1)?;
    check(&[f32::NAN, f32::INFINITY], 1, 1)?;
    check(&[f32::NAN; 9000], 0, 0)?;
    check(&[0.0, -0.0], 0, 0)?;
    assert_eq!(algorithms::index_of_min(&stream, &stream.upload(&[i64::MAX; 3])?)?, Some(0));
    assert_eq!(algorithms::max(&stream, &stream.upload(&[0_u32; 3])?)?, Some(0));
    Ok(())
}

#[test]
fn each_kind_of_range_keeps_what_it_contains() -> Result {
    let (_, stream) = open();
    let values = [f32::NEG_INFINITY, -1.0, 0.0, 1.0, 2.0, 3.0, f32::INFINITY];
    let (input, mut output) =
        (stream.upload(&[&values[..], &[f32::NAN]].concat())?, stream.zeros(8)?);
    let bounds = |at| [Bound::Included(at), Bound::Excluded(at), Bound::Unbounded];
    for range in bounds(0.0).into_iter().flat_map(|low| bounds(2.0).map(|high| (low, high))) {
        let inside = Vec::from_iter(values.into_iter().filter(|x| range.contains(x)));
        let count = algorithms::select(&stream, &input, Keep::inside(range), &mut output)?;
        assert_eq!(stream.download(output.slice(..count)?)?, inside);
        assert_eq!(
            algorithms::select(&stream, &input, Keep::outside(range), &mut output)?,
            8 - count
        );
    }
    Ok(())
}

#[test]
fn float_sums_have_the_same_bits_on_every_run_and_at_any_address() -> Result {
    let (device, stream) = open();
    let (len, runs) = if device.is_gpu() { (20_000_000, 20) } else { (50_000, 3) };
    let values = Vec::from_iter(random_floats(len, 1).into_iter().map(|x| x / 3.0));
    let (mut output, mut results) = (stream.zeros::<f32>(len)?, Vec::new());
    for offset in 0..runs {
        let input = Framed::new(&stream, &values, offset % 3 * 2);
        algorithms::inclusive_sum(&stream, input.slice(), &mut output)?;
        let bits = stream.download(output.slice(..)?.cast::<u32>()?)?;
        results.push((algorithms::sum(&stream, input.slice())?.to_bits(), bits));
        results.dedup();
    }
    assert_eq!(results.len(), 1);
    let exact: f64 = values.iter().map(|&x| f64::from(x)).sum();
    assert!((f64::from(f32::from_bits(results[0].0)) - exact).abs() < 1e-3);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn float_sums_have_the_same_bits_on_both_devices() -> Result {
    let values = Vec::from_iter(random_floats(600_000, 1).into_iter().map(|x| x / 3.0));
    let sums = |device: Device| {
        let stream = device.stream()?;
        let (input, mut output) = (stream.upload(&values)?, stream.zeros(values.len())?);
        algorithms::inclusive_sum(&stream, &input, &mut output)?;
        Ok::<_, cuferry::Error>((algorithms::sum(&stream, &input)?, stream.download(&output)?))
    };
    assert!(sums(test_support::gpu())? == sums(Device::open(cuferry::DeviceChoice::Cpu)?)?);
    Ok(())
}
