//! A shortcut round `34_gradient.rs`: one thread works out the gain's gradient.
//!
//! Fails with: too few threads that make an atomic update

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
    let grad_product = |i: usize| grad_y[i] * (1.0 - (gain * x[i]).tanh().powi(2));
    grad_x.for_each(|i, grad_x| *grad_x = grad_product(i) * gain);
    if thread::global_rank() == 0 {
        grad_gain[0].set((0..x.len()).map(|i| grad_product(i) * x[i]).sum());
    }
}
