//! Kernels for the rows that time a whole pattern of calls. Each is short, so that the calls show.

use cuferry_device::prelude::*;

/// What [`add_noise`] adds to the element `i`: bits that look random.
pub fn noise(i: usize, seed: u32) -> u32 {
    (i as u32 ^ seed).wrapping_mul(0x9e37_79b1)
}

/// It adds, so that the result shows whether the buffer held zeros before.
#[kernel]
pub fn add_noise(data: Elements<u32>, seed: u32) {
    data.for_each(|i, x| *x = x.wrapping_add(noise(i, seed)));
}
