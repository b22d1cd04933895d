//! Pairs of kernels that differ in one thing, so that the benchmark can measure what it costs.

use cuferry_device::prelude::*;

/// The length of [`TABLE`].
pub const TABLE_LEN: usize = 1024;

/// What the look-up kernels read from constant memory.
#[address_space(constant)]
pub static TABLE: [f32; TABLE_LEN] = [0.0; TABLE_LEN];

/// `c = a + b`, with two bounds checks for each element.
#[kernel]
pub fn add_checked(a: &[f32], b: &[f32], c: Elements<f32>) {
    c.for_each(|i, c| *c = a[i] + b[i]);
}

/// [`add_checked`] without the checks.
///
/// # Safety
/// `a` and `b` are at least as long as `c`.
#[kernel]
pub unsafe fn add_unchecked(a: &[f32], b: &[f32], c: Elements<f32>) {
    // SAFETY: the caller vouches for the lengths.
    c.for_each(|i, c| *c = unsafe { a.get_unchecked(i) + b.get_unchecked(i) });
}

/// How many table entries each thread of a look-up kernel adds up.
pub const LOOKUPS: usize = 256;

/// Adds up the entries from `first` on, wherever the table is.
#[inline(always)]
fn add_up(table: &[f32; TABLE_LEN], first: usize, sums: Cells<f32>) {
    // Each thread scales the entries differently, or a warp could share the whole calculation.
    let scale = thread::global_rank() as f32;
    let sum = table[first..][..LOOKUPS].iter().fold(0.0, |sum, entry| entry.mul_add(scale, sum));
    if let Some(out) = sums.get(thread::global_rank()) {
        out.set(sum);
    }
}

/// Reads [`TABLE`], in constant memory, with all the lanes of a warp at one index.
#[kernel]
pub fn constant_per_warp(sums: Cells<f32>) {
    TABLE.with(|table| add_up(table, 0, sums));
}

/// Reads [`TABLE`] with each lane at an index of its own.
#[kernel]
pub fn constant_per_lane(sums: Cells<f32>) {
    TABLE.with(|table| add_up(table, warp::lane_id() as usize, sums));
}

/// [`constant_per_warp`] for a table in global memory.
#[kernel]
pub fn global_per_warp(table: &[[f32; TABLE_LEN]], sums: Cells<f32>) {
    add_up(&table[0], 0, sums);
}

/// [`constant_per_lane`] for a table in global memory.
#[kernel]
pub fn global_per_lane(table: &[[f32; TABLE_LEN]], sums: Cells<f32>) {
    add_up(&table[0], warp::lane_id() as usize, sums);
}
