//! Sparse matrices in compressed rows. Row `r` has the entries `starts[r]..starts[r + 1]`.

use cuferry_device::prelude::*;

/// A matrix times `x`, with a thread for each row.
#[kernel]
pub fn sparse_by_thread(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: Cells<f32>) {
    let row = thread::global_rank();
    if row < y.len() {
        let mut sum = 0.0;
        for j in starts[row] as usize..starts[row + 1] as usize {
            sum += values[j] * x[columns[j] as usize];
        }
        y[row].set(sum);
    }
}

/// The same, with a warp for each row.
#[kernel]
pub fn sparse_by_warp(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: Cells<f32>) {
    let (row, lane) = (thread::global_rank() / 32, warp::lane_id() as usize);
    if row < y.len() {
        let entries = starts[row] as usize + lane..starts[row + 1] as usize;
        let sum = warp::sum(entries.step_by(32).map(|j| values[j] * x[columns[j] as usize]).sum());
        if lane == 0 {
            y[row].set(sum);
        }
    }
}

/// The same, with the rows shared out by the library.
#[kernel]
pub fn sparse_by_element(
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    x: &[f32],
    y: OutElements<f32>,
) {
    y.for_each(|row, y| {
        let entries = starts[row] as usize..starts[row + 1] as usize;
        let pairs = columns[entries.clone()].iter().zip(&values[entries]);
        *y = pairs.map(|(&column, value)| value * x[column as usize]).sum();
    });
}

/// Adds each value to the total of its column.
#[kernel]
pub fn scatter(columns: &[u32], values: &[f32], totals: Cells<f32>) {
    let i = thread::global_rank();
    if let Some(&column) = columns.get(i) {
        totals[column as usize].fetch_add(values[i]);
    }
}
