//! Element-wise kernels with several arrays, and with elements that are not plain numbers.

use bytemuck::{Pod, Zeroable};
use cuferry_device::prelude::*;

/// Maps bytes to floats from 0 to 1. Zipped arrays need not have the same element type.
#[kernel]
pub fn bytes_to_floats(bytes: &[u8], floats: Elements<f32>) {
    floats.zip(bytes).for_each(|_, (float, byte)| *float = f32::from(byte) / 255.0);
}

/// Two outputs from one pass over the input.
#[kernel]
pub fn divide(values: &[u32], divisor: u32, quotients: Elements<u32>, remainders: Elements<u32>) {
    quotients.zip(remainders).zip(values).for_each(|_, ((quotient, remainder), value)| {
        *quotient = value / divisor;
        *remainder = value % divisor;
    });
}

/// A `Pod` struct.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Particle {
    /// Where it is.
    pub position: [f32; 3],
    /// How far it moves in a second.
    pub velocity: [f32; 3],
}

/// Moves each particle on by `seconds`.
#[kernel]
pub fn advance(particles: Elements<Particle>, seconds: f32) {
    particles.for_each(|_, particle| {
        for axis in 0..3 {
            particle.position[axis] += particle.velocity[axis] * seconds;
        }
    });
}

/// Turns RGB into BGR. Each thread takes 16 pixels, which are three 16-byte accesses.
#[kernel]
pub fn swap_red_and_blue(pixels: Elements<[u8; 3]>) {
    pixels.for_each(|_, pixel| pixel.swap(0, 2));
}
