//! The exercises in which threads work together.

use anyhow::Result;
use cuferry::Shape;
use exercise_kernels as ex;

use crate::budget::Count::{
    Atomics, Reads, ReadsOfOneThread, SharedBytes, ThreadsWithAtomics, Writes,
};
use crate::expected::{Expected, list};
use crate::lab::Lab;
use crate::values::{jumbled, signed};

/// The block size of most of these kernels.
const BLOCK: usize = 64;

/// Few enough for an answer in which each block first combines its own values.
const UPDATING_THREADS: usize = 16;

pub fn atomics(lab: &mut Lab) -> Result<()> {
    let faces = Vec::from_iter(jumbled(5000, 6).into_iter().map(|x| x as u8 + 1));
    let (rolls, mut counts) = (lab.stream.upload(&faces)?, lab.stream.zeros(6)?);
    lab.observe(|module, stream| {
        module.kernel(ex::atomics::count_faces)?.launch(stream, (&rolls, &mut counts))
    })?;
    let count = |face| faces.iter().filter(|&&roll| roll == face).count() as u32;
    let expected = Expected::new("counts", (1..=6).map(count)).given("rolls", |_| list(&faces));
    lab.compare(&counts, expected.given("face", |i| (i + 1).to_string()))?;
    let help = "a few threads in a loop leave the rest of the GPU idle: let each thread count its own roll";
    lab.at_least(ThreadsWithAtomics, UPDATING_THREADS, help)
}

pub fn lost_updates(lab: &mut Lab) -> Result<()> {
    let values = jumbled(5000, 60_000);
    let (scores, mut record) = (lab.stream.upload(&values)?, lab.stream.zeros(1)?);
    lab.observe(|module, stream| {
        module.kernel(ex::lost_updates::highest_score)?.launch(stream, (&scores, &mut record))
    })?;
    let expected = Expected::new("record", values.iter().copied().max());
    lab.compare(&record, expected.given("scores", |_| list(&values)))?;
    let help = "a thread that works alone has no race, but leaves the rest of the GPU idle: let each \
                thread offer its own score, in one indivisible step";
    lab.at_least(ThreadsWithAtomics, UPDATING_THREADS, help)
}

pub fn shared_memory(lab: &mut Lab) -> Result<()> {
    let values = Vec::from_iter(0..3 * BLOCK as u32);
    let mut data = lab.stream.upload(&values)?;
    lab.observe(|module, stream| {
        module.kernel(ex::shared_memory::reverse_blocks)?.launch(stream, (&mut data,))
    })?;
    let reversed = values.chunks(BLOCK).flat_map(|block| block.iter().rev().copied());
    lab.compare(&data, Expected::new("data", reversed).beside("before", &values))?;
    lab.at_least(Reads("TILE"), values.len(), "each thread should take its new value from `TILE`")?;
    lab.shares_the_work()
}

pub fn missing_barrier(lab: &mut Lab) -> Result<()> {
    const ROUNDS: usize = 3;
    let values = jumbled(2 * BLOCK, 100);
    let mut data = lab.stream.upload(&values)?;
    lab.observe(|module, stream| {
        module.kernel(ex::missing_barrier::spread_peaks)?.launch(stream, (ROUNDS as u32, &mut data))
    })?;
    let reach =
        |i: usize| Vec::from_iter((i..=i + ROUNDS).map(|j| values[i - i % BLOCK + j % BLOCK]));
    let peaks = (0..values.len()).map(|i| reach(i).into_iter().fold(0, u32::max));
    lab.compare(
        &data,
        Expected::new("data", peaks).given("it and the next three", |i| list(reach(i))),
    )?;
    let help = "keep the rounds, with each thread writing its value in each, and find out what makes that safe";
    lab.at_least(Writes("RING"), ROUNDS * values.len(), help)
}

pub fn dot_product(lab: &mut Lab) -> Result<()> {
    let (one, other, blocks) = (jumbled(1000, 10), jumbled(1000, 7), 16);
    let (a, b, mut total) =
        (lab.stream.upload(&one)?, lab.stream.upload(&other)?, lab.stream.zeros(1)?);
    lab.observe(|module, stream| {
        let kernel = module.kernel(ex::dot_product::dot_product)?;
        kernel.launch_with(stream, Shape::new(blocks, BLOCK), (&a, &b, &mut total))
    })?;
    let expected = Expected::new("total", [(0..1000).map(|i| one[i] * other[i]).sum()]);
    lab.compare(&total, expected.given("a", |_| list(&one)).given("b", |_| list(&other)))?;
    lab.at_most(
        Atomics,
        blocks,
        "updates of one cell take turns, so let one thread report for its block",
    )?;
    is_a_tree(lab, "PARTS", blocks)
}

fn is_a_tree(lab: &Lab, memory: &'static str, blocks: usize) -> Result<()> {
    let help = "combine the values as a tree, in which each step halves their number";
    lab.at_most(ReadsOfOneThread(memory), 20, help)?;
    lab.at_least(ReadsOfOneThread(memory), BLOCK.ilog2() as usize, help)?;
    lab.at_least(Reads(memory), blocks * BLOCK / 2, help)
}

pub fn skipped_barrier(lab: &mut Lab) -> Result<()> {
    let values = jumbled(4 * BLOCK, 1000);
    let (input, mut lowest) = (lab.stream.upload(&values)?, lab.stream.zeros(4)?);
    lab.observe(|module, stream| {
        module.kernel(ex::skipped_barrier::lowest_of_blocks)?.launch(stream, (&input, &mut lowest))
    })?;
    let of_block = |i: usize| values[i * BLOCK..][..BLOCK].iter().copied();
    let expected = Expected::new("lowest", (0..4).filter_map(|i| of_block(i).min()));
    lab.compare(&lowest, expected.given("values", |i| list(of_block(i))))?;
    is_a_tree(lab, "LOW", 4)
}

pub fn scan(lab: &mut Lab) -> Result<()> {
    let values = jumbled(2 * BLOCK, 10);
    let mut data = lab.stream.upload(&values)?;
    lab.observe(|module, stream| {
        module.kernel(ex::scan::running_totals)?.launch(stream, (&mut data,))
    })?;
    let totals = (0..values.len()).map(|i| values[i - i % BLOCK..=i].iter().sum());
    lab.compare(&data, Expected::new("data", totals).beside("before", &values))?;
    let help = "take six steps through `TOTALS`, and double the distance in each";
    lab.at_most(ReadsOfOneThread("TOTALS"), 20, help)?;
    lab.at_most(Reads("data"), 2 * values.len(), help)?;
    lab.at_least(Reads("TOTALS"), 2 * values.len(), help)
}

pub fn warp_vote(lab: &mut Lab) -> Result<()> {
    let degrees = signed(1000, 15);
    let (mut temperatures, mut count) = (lab.stream.upload(&degrees)?, lab.stream.zeros(1)?);
    lab.observe(|module, stream| {
        module.kernel(ex::warp_vote::count_frosts)?.launch(stream, (&mut temperatures, &mut count))
    })?;
    let expected = Expected::new("count", [degrees.iter().filter(|&&x| x < 0).count() as u32]);
    lab.compare(&count, expected.given("temperatures", |_| list(&degrees)))?;
    lab.at_most(Atomics, degrees.len().div_ceil(32), "let one lane report for its whole warp")?;
    lab.at_most(ReadsOfOneThread("temperatures"), 1, "let each lane look at its own temperature")?;
    let help = "`block::` functions go through shared memory and wait at barriers, and a warp's vote needs neither";
    lab.at_most(SharedBytes, 0, help)
}
