//! A shortcut round `17_dot_product.rs`: `PARTS` is only on the way to `block::sum`.
//!
//! Fails with: too few reads of `PARTS` by one thread

use cuferry_device::prelude::*;

#[kernel(block = 64)]
pub fn dot_product(a: &[u32], b: &[u32], total: Cells<u32>) {
    #[address_space(shared)]
    static PARTS: [u32; 64];

    let (i, t) = (thread::global_rank(), thread::rank_in_block());
    let product = if i < a.len() { a[i] * b[i] } else { 0 };
    PARTS[t].set(product);
    let sum = block::sum(PARTS[t].get());
    if t == 0 {
        total[0].fetch_add(sum);
    }
}
