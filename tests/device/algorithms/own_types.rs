//! The kernels that a device crate lists for its own types.

use std::cmp::Reverse;

use cuferry::Shape;
use cuferry_algorithms as algorithms;
use cuferry_algorithms_device::__private::{
    reduce_tile_len, scan_tile_len, select_tile_len, sort_tile_len,
};
use cuferry_algorithms_device::Operator;
use generic_kernels::algorithms::*;

use super::{Framed, cases, running};
use crate::common::*;

/// With odd scales, no function wipes out those before it. No shift is zero.
fn functions(len: usize) -> Vec<Affine> {
    let make = |[scale, shift]: [u32; 2]| Affine { scale: scale | 1, shift: shift | 1, steps: 1 };
    random(len, 1).into_iter().map(make).collect()
}

#[test]
fn an_operator_need_not_be_commutative() -> Result {
    let (device, module, stream) = with_generic_kernels();
    let tile = scan_tile_len::<Affine>();
    for (len, offset) in cases(&device, tile).into_iter().chain([(67 * tile, 0)]) {
        let (values, initial) = (functions(len), Affine { scale: 3, shift: 5, steps: 7 });
        let (input, mut output) =
            (Framed::new(&stream, &values, offset), Framed::new(&stream, &values, 0));
        let totals = running(&values, Compose::identity(), Compose::combine);
        assert_eq!(algorithms::reduce::<Compose>(&stream, &module, input.slice())?, totals[len]);
        algorithms::inclusive_scan::<Compose>(&stream, &module, input.slice(), output.slice_mut())?;
        output.assert_holds(&stream, &totals[1..]);
        algorithms::exclusive_scan::<Compose>(
            &stream,
            &module,
            input.slice(),
            initial,
            output.slice_mut(),
        )?;
        output.assert_holds(&stream, &running(&values, initial, Compose::combine)[..len]);
    }
    Ok(())
}

#[test]
fn a_reduction_maps_each_element_with_its_index() -> Result {
    let (device, module, stream) = with_generic_kernels();
    for (len, offset) in cases(&device, reduce_tile_len::<u8>()) {
        let bytes = random::<u8>(len, 1);
        let expected: u64 = (0..).zip(&bytes).map(|(i, &byte)| i * (u64::from(byte) + 1)).sum();
        let input = Framed::new(&stream, &bytes, offset);
        assert_eq!(algorithms::reduce::<Moment>(&stream, &module, input.slice())?, expected);
    }
    Ok(())
}

#[test]
fn a_predicate_has_a_value_and_sees_only_real_elements() -> Result {
    let (device, module, stream) = with_generic_kernels();
    for (len, offset) in cases(&device, select_tile_len::<Affine>()) {
        let values = functions(len);
        let (input, mut output) = (Framed::new(&stream, &values, offset), stream.zeros(len)?);
        let count = algorithms::select_if(
            &stream,
            &module,
            input.slice(),
            ShiftDivides(u32::MAX),
            &mut output,
        )?;
        let kept = values.iter().filter(|function| (u32::MAX % function.shift).is_multiple_of(2));
        assert!(kept.eq(&stream.download(output.slice(..count)?)?), "{len} from {offset}");
    }
    Ok(())
}

#[test]
fn structs_are_sorted_by_their_rank_and_equals_keep_their_order() -> Result {
    let (device, module, stream) = with_generic_kernels();
    let tiles = [sort_tile_len::<Affine, ()>(), sort_tile_len::<Affine, [u8; 3]>()];
    for (len, offset) in tiles.into_iter().flat_map(|tile| cases(&device, tile)) {
        let mut keys = functions(len);
        keys.iter_mut().for_each(|key| key.shift &= 0xF0F0_FFFF);
        let tags = random::<[u8; 3]>(len, 2);
        let [mut alone, mut paired] = [0, offset].map(|offset| Framed::new(&stream, &keys, offset));
        let mut values = Framed::new(&stream, &tags, offset);
        algorithms::sort_by::<ByShift>(&stream, &module, alone.slice_mut())?;
        algorithms::sort_pairs_by::<ByShift, _>(
            &stream,
            &module,
            paired.slice_mut(),
            values.slice_mut(),
        )?;

        let mut pairs = Vec::from_iter(keys.into_iter().zip(tags));
        pairs.sort_by_key(|(key, _)| Reverse(key.shift >> 12));
        let (keys, tags): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        alone.assert_holds(&stream, &keys);
        paired.assert_holds(&stream, &keys);
        values.assert_holds(&stream, &tags);
    }
    Ok(())
}

#[test]
fn a_library_kernel_with_no_argument_of_ours_can_be_listed_under_a_name() -> Result {
    let (_, module, stream) = with_generic_kernels();
    let (input, mut scratch, mut sum) =
        (stream.upload(&[1_usize, 2, 3])?, stream.zeros(3)?, stream.zeros(1)?);
    module.kernel(sum_usize)?.launch_with(
        &stream,
        Shape::new(1, 256),
        (&input, &mut scratch, &mut sum),
    )?;
    assert_eq!(stream.download(&sum)?, [6]);
    Ok(())
}

#[test]
fn an_order_is_asked_only_about_keys_of_the_input() -> Result {
    let (_, module, stream) = with_generic_kernels();
    let mut keys = stream.upload(&[3, 1, 2])?;
    algorithms::sort_by::<Superstitious>(&stream, &module, &mut keys)?;
    assert_eq!(stream.download(&keys)?, [1, 2, 3]);
    Ok(())
}

#[test]
fn an_order_that_breaks_the_rules_shows_no_old_data() -> Result {
    const LEN: usize = 1000;
    let (_, module, stream) = with_generic_kernels();
    let mut keys = stream.upload(&[7; LEN])?;
    drop(stream.upload(&[0xBAD_u32; LEN])?);
    algorithms::sort_by::<Fickle>(&stream, &module, &mut keys)?;
    let keys = stream.download(&keys)?;
    assert!(keys.contains(&0) && keys.iter().all(|key| [0, 7].contains(key)), "{keys:?}");
    Ok(())
}

#[test]
fn an_identity_can_read_a_symbol() -> Result {
    let (_, module, stream) = with_generic_kernels();
    module.symbol(&CEILING)?.write(&stream, &100)?;
    let (input, mut output) = (stream.upload(&[9, 4, 6])?, stream.zeros(3)?);
    algorithms::inclusive_scan::<Lowest>(&stream, &module, &input, &mut output)?;
    assert_eq!(stream.download(&output)?, [9, 4, 4]);
    Ok(())
}
