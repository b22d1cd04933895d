//! Write the backward kernel of the operator `y = tanh(gain * x)`, as PyTorch would need it for
//! training.
//!
//! Training lowers one number, the loss. The backward kernel is given `grad_y`, which says how fast
//! the loss changes with each `y`. By the chain rule it works out the same for each `x`, and for
//! `gain`. The slope of `tanh` is `1 - y * y`. Every element uses `gain`, so its gradient is a sum
//! over all of them.
//!
//! The check needs no PyTorch. It nudges each input, and sees how the loss changes.
//!
//! Budget: each block makes one atomic update.
//!
//! Read first: docs/guide/16-pytorch.md

use cuferry_device::prelude::*;

#[kernel]
pub fn squash(gain: f32, x: &[f32], y: OutElements<f32>) {
    y.zip(x).for_each(|_, (y, x)| *y = (gain * x).tanh());
}

/// `grad_gain[0]` starts at zero.
#[kernel(block = 64)]
pub fn squash_backward(
    gain: f32,
    x: &[f32],
    grad_y: &[f32],
    grad_x: Elements<f32>,
    grad_gain: Cells<f32>,
) {
    // TODO: fill `grad_x`, and add up this thread's part of the gain's gradient on the way.
    // TODO: combine those parts within the block, and add the result to `grad_gain[0]`.
}
