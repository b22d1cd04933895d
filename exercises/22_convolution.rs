//! Filter a signal: `out[i]` is the sum of `TAPS[k] * signal[i + k]`, with zeros past the end.
//!
//! A filter's weights are called its taps. They belong in constant memory, since all lanes want the
//! same one at once. The code below is right, but reads each sample nine times. Have the block load
//! its samples into `WINDOW` once: one for each thread, and the eight after those.
//!
//! Budget: 72 reads of `signal` for each block, and at most 2 by any thread.
//!
//! Read first: docs/guide/8-speed.md

use cuferry_device::prelude::*;

#[address_space(constant)]
pub static TAPS: [i32; 9] = [0; 9];

#[kernel(block = 64)]
pub fn filter(signal: Cells<i32>, out: Cells<i32>) {
    #[address_space(shared)]
    static WINDOW: [i32; 64 + 8];

    let (i, t) = (thread::global_rank(), thread::rank_in_block());
    let sample = |at: usize| signal.get(at).map_or(0, |cell| cell.get());
    // TODO: load `WINDOW`, and read from that.
    let sum = (0..9).map(|k| TAPS.at(k) * sample(i + k)).sum();
    if i < out.len() {
        out[i].set(sum);
    }
}
