//! Adding a constant to every element of an array.

use cuferry_device::prelude::*;

/// What [`modify_array`] adds. The host can change it between launches.
#[address_space(constant)]
pub static STEP: i32 = 1;

/// Adds [`STEP`] to every element, as fast as the GPU can copy memory.
#[kernel]
pub fn modify_array(data: Elements<i32>) {
    data.for_each(|_, x| *x = x.wrapping_add(STEP.get()));
}

/// The same, as a CUDA textbook writes it: each thread works out its own index.
///
/// It is slower, because a thread moves 4 bytes where [`modify_array`]'s move 16.
#[kernel]
pub fn modify_array_textbook(data: Cells<i32>) {
    // blockIdx.x * blockDim.x + threadIdx.x, in 64 bits.
    let i = thread::global_rank();
    // Threads come in whole blocks, so the last block has some to spare.
    if i < data.len() {
        data[i].set(data[i].get().wrapping_add(STEP.get()));
    }
}
