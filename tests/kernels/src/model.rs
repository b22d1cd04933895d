//! Each kernel's first thread dawdles for `rounds`, and then panics unless `ticket` is 0.

use core::hint::black_box;

use cuferry_device::prelude::*;

use crate::ordering::{KEY, dawdle, mixed};
use crate::symbols::DATA;

#[address_space(global)]
pub static TALLY: u32 = 0;

fn begin(rounds: u32, ticket: usize) {
    dawdle(rounds);
    // A bad index, because its message keeps the number on a GPU too.
    black_box([rounds][ticket]);
}

#[kernel]
pub fn blend(out: Elements<u32>, input: &[u32], rounds: u32, ticket: usize) {
    out.for_each(|i, out| {
        if i == 0 {
            begin(rounds, ticket);
        }
        *out = mixed(*out, input[i], KEY.get());
    });
}

/// Like `blend` on zeros.
#[kernel]
pub fn blend_anew(out: OutElements<u32>, input: InElements<u32>, rounds: u32, ticket: usize) {
    out.zip(input).for_each(|i, (out, input)| {
        if i == 0 {
            begin(rounds, ticket);
        }
        *out = mixed(*out, input, KEY.get());
    });
}

#[kernel]
pub fn blend_window(mut out: PerTile<u32>, input: &[u32], rounds: u32, ticket: usize) {
    let ((x, y), width) = (out.position(0, 0), out.width());
    if (x, y) == (0, 0) {
        begin(rounds, ticket);
    }
    if let Some(out) = out.get_mut(0, 0) {
        *out = mixed(*out, input[y * width + x], KEY.get());
    }
}

#[kernel(block = 32)]
pub fn blend_rows(mut out: RowPerBlock<u32>, input: Input2d<u32>, rounds: u32, ticket: usize) {
    if thread::global_rank() == 0 {
        begin(rounds, ticket);
    }
    let Some(y) = out.y() else { return };
    out.zip(input.row(y)).for_each(|_, (out, input)| *out = mixed(*out, input, KEY.get()));
}

/// Reads the bound buffer in place of an argument, and no key.
#[kernel]
pub fn blend_bound(out: Elements<u32>, rounds: u32, ticket: usize) {
    out.for_each(|i, out| {
        if i == 0 {
            begin(rounds, ticket);
        }
        *out = mixed(*out, if DATA.is_empty() { 0 } else { DATA.at(i) }, 0);
    });
}

#[kernel(block = 1)]
pub fn tally(rounds: u32, ticket: usize) {
    begin(rounds, ticket);
    TALLY.fetch_add(1);
}
