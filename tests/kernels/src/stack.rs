//! Kernels whose stack the driver cannot work out.

use core::hint::black_box;

use cuferry_device::prelude::*;

#[kernel]
pub fn sort_numbers(rows: Elements<[u32; 121]>) {
    rows.for_each(|_, row| {
        let mut local = *row;
        local.sort_unstable();
        *row = local;
    });
}

#[kernel]
pub fn sort_records(rows: Elements<[[u64; 9]; 121]>) {
    rows.for_each(|_, row| row.sort_unstable_by_key(|record| record[4]));
}

/// Recurses `depth` times, with `WORDS` words in memory and `LIVE` in registers in each frame.
#[inline(never)]
pub fn descend<const WORDS: usize, const LIVE: usize>(depth: u64, seed: u64) -> u64 {
    let in_memory: [u64; WORDS] = core::array::from_fn(|i| seed ^ i as u64);
    let in_memory = black_box(&in_memory);
    let live: [u64; LIVE] = core::array::from_fn(|i| black_box(seed.rotate_left(i as u32)));
    let below = if depth == 0 { 0 } else { descend::<WORDS, LIVE>(depth - 1, seed + 1) };
    live.iter().fold(below, |sum, x| sum.wrapping_mul(3) ^ x) ^ in_memory[below as usize % WORDS]
}

/// Two functions that call each other through a pointer.
#[inline(never)]
fn ping(depth: u64, seed: u64) -> u64 {
    let next = black_box(pong as fn(u64, u64) -> u64);
    if depth == 0 { seed } else { next(depth - 1, seed).rotate_left(7) ^ depth }
}

#[inline(never)]
fn pong(depth: u64, seed: u64) -> u64 {
    ping(depth, seed + 1).wrapping_mul(5) ^ descend::<1, 1>(0, seed)
}

pub const SHAPES: u32 = 5;

/// The host calls this too, and compares.
pub fn recursion(shape: u32, depth: u64, seed: u64) -> u64 {
    match shape {
        0 => descend::<1, 1>(depth, seed),
        1 => descend::<100, 4>(depth, seed),
        2 => descend::<2, 60>(depth, seed),
        3 => descend::<2, 150>(depth, seed),
        _ => ping(depth, seed),
    }
}

#[kernel]
pub fn recurse(shape: u32, depth: u64, out: Cells<u64>) {
    let i = thread::global_rank();
    // The kernel's own frame is not part of the allowance.
    let own = [i as u64; 1500];
    out[i].set(recursion(shape, depth, black_box(&own)[i % 1500]));
}

#[kernel(block = 256, stack = 24 << 10)]
pub fn recurse_further(depth: u64, out: Cells<u64>) {
    let i = thread::global_rank();
    out[i].set(descend::<100, 4>(depth, i as u64));
}

#[inline(never)]
pub fn large_frame(seed: u64) -> u64 {
    let table: [u64; 600] = core::array::from_fn(|i| seed * i as u64);
    black_box(&table).iter().sum()
}

#[kernel]
pub fn call_through_pointer(out: Elements<u64>) {
    out.for_each(|i, out| *out = black_box(large_frame as fn(u64) -> u64)(i as u64));
}

#[inline(never)]
fn divide_down(depth: usize, divisor: u16) -> u16 {
    if depth == 0 {
        return divisor;
    }
    divide_down(depth - 1, divisor).checked_div(divisor).unwrap_or(85)
}

/// Each lane recurses to a depth of its own, and then asks which lanes are there.
#[kernel(block = 64)]
pub fn vote_after_recursion(depths: &[u32], out: Cells<[u32; 2]>) {
    let (rank, depth) = (thread::global_rank(), depths[thread::global_rank()]);
    let out = &out[rank];
    thread::sync_threads();
    let quotient = divide_down(depth as usize % 4, (depth >> 8) as u16);
    out.set([warp::ballot(true), quotient.into()]);
}
