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

/// `stencil_2d` with a thread for each point, as its twin has. A small
/// square has too few points to give a thread four and still keep the GPU busy.
#[kernel(block = (32, 8), fused)]
pub fn diffuse(input: Input2d<f32>, mut out: PerTile<f32, 1, 1>) {
    out.for_each(|x, y, out| {
        let here = input.around(x, y);
        let across = here.clamped(-1, 0) + here.clamped(1, 0);
        let down = here.clamped(0, -1) + here.clamped(0, 1);
        *out = 0.6 * here.centre() + 0.1 * (across + down);
    });
}

/// `c = a + b`. The views tell a pipeline to upload only `a` and `b`, and to download only `c`.
#[kernel]
pub fn add_streamed(a: InElements<f32>, b: InElements<f32>, c: OutElements<f32>) {
    c.zip(a).zip(b).for_each(|_, ((c, a), b)| *c = a + b);
}
