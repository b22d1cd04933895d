//! Small numbers, and other crates' math. This crate does not turn on `cuferry-device`'s feature `half`.

use cuferry_device::prelude::*;
use half::f16;
use num_traits::Float;

/// A matrix of 4-bit weights, eight to a word, times `x`. A warp takes a row.
#[kernel]
pub fn four_bit_product(weights: &[u32], x: &[f32], y: Cells<f32>) {
    let (row, lane, words) = (thread::global_rank() / 32, warp::lane_id() as usize, x.len() / 8);
    if row < y.len() {
        let mut sum = 0.0;
        for w in (lane..words).step_by(32) {
            let packed = weights[row * words + w];
            for (k, x) in x[8 * w..][..8].iter().enumerate() {
                sum += ((packed >> (4 * k) & 15) as f32 - 8.0) * x;
            }
        }
        let sum = warp::sum(sum);
        if lane == 0 {
            y[row].set(sum);
        }
    }
}

/// For each row of `a`, its largest dot product with a row of `b`.
#[kernel]
pub fn byte_dot_products(a: &[i8], b: &[i8], width: usize, best: Cells<i32>) {
    let i = thread::global_rank();
    if i < best.len() {
        let mine = &a[i * width..(i + 1) * width];
        let dot =
            |other: &[i8]| mine.iter().zip(other).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        best[i].set(b.chunks_exact(width).map(dot).max().unwrap_or(0));
    }
}

/// The softmax of each row. A warp takes a row.
#[kernel]
pub fn half_softmax(input: &[f16], width: usize, out: Cells<f16>) {
    let (start, lane) = (thread::global_rank() / 32 * width, warp::lane_id() as usize);
    let Some(row) = input.get(start..start + width) else { return };
    let mine = || (lane..width).step_by(32).map(|i| (i, row[i].to_f32()));
    let most = warp::reduce(mine().map(|(_, x)| x).fold(f32::MIN, f32::max), f32::max);
    let scale = 1.0 / warp::sum(mine().map(|(_, x)| libm::expf(x - most)).sum::<f32>());
    for (i, x) in mine() {
        out[start + i].set(f16::from_f32(libm::expf(x - most) * scale));
    }
}

/// A polynomial of degree 15 whose coefficients are all `c`, by Horner's rule.
pub fn polynomial(x: f16, c: f16) -> f16 {
    (0..15).fold(c, |sum, _| sum * x + c)
}

/// Arithmetic that stays in `f16`.
#[kernel]
pub fn half_polynomial(input: &[f16], c: f16, out: OutElements<f16>) {
    out.zip(input).for_each(|_, (out, x)| *out = polynomial(x, c));
}

/// The distance along a great circle between two places, each a latitude and a longitude.
pub fn haversine<F: Float>(from: [F; 2], to: [F; 2]) -> F {
    let two = F::one() + F::one();
    let half_sine = |axis: usize| ((to[axis] - from[axis]) / two).sin().powi(2);
    two * (half_sine(0) + from[0].cos() * to[0].cos() * half_sine(1)).sqrt().asin()
}

/// Each place's distance to the nearest town.
#[kernel]
pub fn nearest_town(places: &[[f32; 2]], towns: &[[f32; 2]], distances: OutElements<f32>) {
    distances.zip(places).for_each(|_, (distance, place)| {
        *distance = towns.iter().map(|&town| haversine(place, town)).fold(f32::MAX, f32::min);
    });
}
