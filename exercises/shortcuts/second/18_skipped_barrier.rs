//! A shortcut round `18_skipped_barrier.rs`: `block::reduce` takes the place of the loop.
//!
//! Fails with: too few reads of `LOW` by one thread

use cuferry_device::prelude::*;

#[kernel(block = 64)]
pub fn lowest_of_blocks(values: &[u32], mut lowest: PerBlock<u32>) {
    #[address_space(shared)]
    static LOW: [u32; 64];

    let t = thread::rank_in_block();
    LOW[t].set(values[thread::global_rank()]);
    let low = block::reduce(LOW[t].get(), u32::min);
    if let Some(out) = lowest.get_mut() {
        *out = low;
    }
}
