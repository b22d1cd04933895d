//! Reduce, scan, select and sort, on `u32`. Their twins are CUB's, in `bench/twins/algorithms.cuh`.

use anyhow::{Result, ensure};
use bench_kernels::algorithms::HasBits;
use cuferry::Buffer;
use cuferry_algorithms as algorithms;

use crate::timing::{median, on_device, random};
use crate::twins::Rig;

pub fn measure(rig: &mut Rig) -> Result<()> {
    for (suffix, power) in [("_64k", 16), ("_4m", 22), ("", 28)] {
        let values = random(rig.size((1 << power).min(rig.large_bytes / 4), 1 << (power / 2)), 13);
        let input = rig.stream.upload(&values)?;
        reduce(rig, &format!("reduce{suffix}"), &values, &input)?;
        scan(rig, &format!("scan{suffix}"), &values, &input)?;
        select(rig, &format!("select{suffix}"), &values, &input)?;
        let mut sorted = sort(rig, &format!("sort{suffix}"), &values)?;
        if suffix.is_empty() {
            sort(rig, "sort_sorted", &sorted)?;
            sorted.reverse();
            sort(rig, "sort_reversed", &sorted)?;
            sorted.fill(values[0]);
            sort(rig, "sort_equal", &sorted)?;
        }
    }
    Ok(())
}

fn reduce(rig: &mut Rig, name: &str, values: &[u32], input: &Buffer<u32>) -> Result<()> {
    let (stream, mut sum) = (rig.stream, rig.stream.zeros(1)?);
    let time = on_device(stream, rig.repeats, || algorithms::sum_into(stream, input, &mut sum))?;
    ensure!(
        stream.download(&sum)? == [running_sums(values).last().unwrap_or(0)],
        "{name} gave a wrong sum"
    );
    rig.figures.rate(name, size_of_val(values), time);
    Ok(())
}

fn scan(rig: &mut Rig, name: &str, values: &[u32], input: &Buffer<u32>) -> Result<()> {
    let (stream, mut sums) = (rig.stream, rig.stream.zeros(values.len())?);
    let time =
        on_device(stream, rig.repeats, || algorithms::inclusive_sum(stream, input, &mut sums))?;
    ensure!(running_sums(values).eq(stream.download(&sums)?), "{name} gave wrong values");
    rig.figures.rate(name, size_of_val(values), time);
    Ok(())
}

fn select(rig: &mut Rig, name: &str, values: &[u32], input: &Buffer<u32>) -> Result<()> {
    let (stream, module) = (rig.stream, rig.module);
    let (mut kept, mut count) = (stream.zeros(values.len())?, stream.zeros(1)?);
    let time = on_device(stream, rig.repeats, || {
        algorithms::select_if_into(stream, module, input, HasBits(1), &mut kept, &mut count)
    })?;
    let kept = stream.download(kept.slice(..stream.download(&count)?[0] as usize)?)?;
    ensure!(values.iter().filter(|&value| value % 2 == 1).eq(&kept), "{name} gave wrong values");
    rig.figures.rate(name, size_of_val(values), time);
    Ok(())
}

/// Each sort needs its keys afresh, so the clock starts after a copy and times one sort.
fn sort(rig: &mut Rig, name: &str, values: &[u32]) -> Result<Vec<u32>> {
    let stream = rig.stream;
    let (input, mut keys) = (stream.upload(values)?, stream.zeros(values.len())?);
    let time = median(rig.repeats, || {
        stream.copy(&input, &mut keys)?;
        let start = stream.record()?;
        algorithms::sort(stream, &mut keys)?;
        stream.record()?.elapsed_since(&start)
    })?;
    let sorted = stream.download(&keys)?;
    ensure!(
        sorted.is_sorted() && checksum(&sorted) == checksum(values),
        "{name} gave wrong values"
    );
    rig.figures.add(name, values.len() as f64 / time / 1e9, "Gkey/s");
    Ok(sorted)
}

fn running_sums(values: &[u32]) -> impl Iterator<Item = u32> {
    values.iter().scan(0_u32, |sum, &value| {
        *sum = sum.wrapping_add(value);
        Some(*sum)
    })
}

/// The same for any order of the same keys. Sorting them on the host would take far longer.
fn checksum(keys: &[u32]) -> u64 {
    keys.iter().map(|&key| (u64::from(key) + 1).wrapping_pow(3)).fold(0, u64::wrapping_add)
}
