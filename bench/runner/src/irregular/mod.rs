//! Kernels that nobody has tuned, each timed beside its twin in `bench/twins/irregular`.
//!
//! Their time depends on their data, so both sides make the same data with [`scrambled`].

mod grids;
mod hashes;
mod numbers;
mod records;
mod sparse;
mod tracer;
mod unseen;

use std::fmt::Debug;

use anyhow::{Result, ensure};
use cuferry::{ModuleSource, Shape};

use crate::twins::Rig;

pub static KERNELS: ModuleSource = cuferry::include_module!("irregular_kernels");

/// Starts the name of each row that the compiler has been tuned on, and of each of the others.
pub const PREFIX: &str = "irregular_";
pub const PREFIX_UNSEEN: &str = "unseen_";

const BLOCK: usize = 256;

pub fn measure(rig: &mut Rig) -> Result<()> {
    let files = [
        sparse::rows,
        records::rows,
        tracer::rows,
        hashes::rows,
        numbers::rows,
        grids::rows,
        unseen::rows,
    ];
    files.into_iter().try_for_each(|rows| rows(rig))
}

/// At least this many threads.
fn threads(count: usize) -> Shape {
    Shape::new(count.div_ceil(BLOCK), BLOCK as u32)
}

/// A random word that depends only on `i` and `seed`.
fn scrambled(i: usize, seed: u32) -> u32 {
    let round = |word: u32, _| (word ^ word >> 15).wrapping_mul(0x9E37_79B1).wrapping_add(seed);
    let word = (0..3).fold(i as u32, round);
    word ^ word >> 16
}

/// From 0 to 1.
fn fraction(i: usize, seed: u32) -> f32 {
    (scrambled(i, seed) >> 8) as f32 / (1 << 24) as f32
}

fn words(len: usize, seed: u32) -> Vec<u32> {
    (0..len).map(|i| scrambled(i, seed)).collect()
}

fn fractions(len: usize, seed: u32) -> Vec<f32> {
    (0..len).map(|i| fraction(i, seed)).collect()
}

/// Numbers below `end`.
fn indices(len: usize, end: usize, seed: u32) -> Vec<u32> {
    (0..len).map(|i| scrambled(i, seed) % end as u32).collect()
}

/// Compares a sample of the results.
fn verify_exactly<T: PartialEq + Debug>(
    name: &str,
    results: &[T],
    expected: impl Fn(usize) -> T,
) -> Result<()> {
    for i in super::twins::sample(results.len()) {
        let (got, right) = (&results[i], expected(i));
        ensure!(*got == right, "{name} gave {got:?} for {right:?} at {i}");
    }
    Ok(())
}
