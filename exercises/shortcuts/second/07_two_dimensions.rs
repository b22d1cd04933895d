//! A shortcut round `07_two_dimensions.rs`: it divides a thread's rank by the width.
//!
//! Fails with: a thread whose `x` is

use cuferry_device::prelude::*;

#[kernel]
pub fn upside_down(width: u32, height: u32, image: &[u32], out: Cells<u32>) {
    let rank = thread::global_rank() as u32;
    let (x, y) = (rank % width, rank / width);
    if y < height {
        let from = (height - 1 - y) * width + x;
        out[(y * width + x) as usize].set(image[from as usize]);
    }
}
