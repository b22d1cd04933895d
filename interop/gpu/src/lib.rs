//! The examples' kernels. None of them knows which library its memory came from.

#![no_std]

use cuferry_device::prelude::*;

/// Copies row `tokens[r]` of `table` to row `r` of `rows`. Both are `width` wide.
///
/// # Panics
/// If a token has no row in the table.
#[kernel]
pub fn embed(table: &[f32], width: usize, tokens: &[u32], rows: Elements<f32>) {
    rows.for_each(|i, x| *x = table[tokens[i / width] as usize * width + i % width]);
}

/// Adds `bias` to every row, and turns what is then negative into zero.
#[kernel]
pub fn bias_and_relu(bias: &[f32], rows: Elements<f32>) {
    rows.for_each(|i, x| *x = (*x + bias[i % bias.len()]).max(0.0));
}

/// Replaces every element with its square root.
///
/// # Panics
/// If an element is negative or NaN.
#[kernel]
pub fn square_root(values: Elements<f32>) {
    values.for_each(|_, x| {
        assert!(*x >= 0.0, "an element has no square root");
        *x = x.sqrt();
    });
}
