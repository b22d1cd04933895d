//! The rows of small numbers, and of other crates' math.

use std::iter;

use anyhow::Result;
use bytemuck::{cast_slice, cast_vec};
use half::f16;
use irregular_kernels::numbers::*;

use super::{fraction, fractions, threads, verify_exactly, words};
use crate::twins::{Rig, verify_sample};

pub fn rows(rig: &mut Rig) -> Result<()> {
    [four_bits, bytes, halves, towns].into_iter().try_for_each(|rows| rows(rig))
}

fn four_bits(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("irregular_four_bit_product", rig.module.kernel(four_bit_product)?);
    let (stream, rows, width) = (rig.stream, rig.size(1 << 15, 8), rig.size(4096, 512));
    let (weights, x) = (words(rows * width / 8, 1), fractions(width, 2));
    let (inputs, mut y) = ((stream.upload(&weights)?, stream.upload(&x)?), stream.zeros(rows)?);
    rig.time(name, || {
        kernel.launch_with(stream, threads(32 * rows), (&inputs.0, &inputs.1, &mut y))
    })?;
    verify_sample(name, &stream.download(&y)?, 1e-3, |row| {
        let weight = |i: usize| f64::from(weights[(row * width + i) / 8] >> (i % 8 * 4) & 15) - 8.0;
        (0..width).map(|i| weight(i) * f64::from(x[i])).sum()
    })
}

fn bytes(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("irregular_byte_dot_products", rig.module.kernel(byte_dot_products)?);
    let (stream, rows, width) = (rig.stream, rig.size(1 << 18, 64), 128);
    let (a, b) = (words(rows * width / 4, 1), words(16 * width / 4, 2));
    let (a, b): (&[i8], &[i8]) = (cast_slice(&a), cast_slice(&b));
    let (inputs, mut best) = ((stream.upload(a)?, stream.upload(b)?), stream.zeros(rows)?);
    rig.time(name, || {
        kernel.launch_with(stream, threads(rows), (&inputs.0, &inputs.1, width, &mut best))
    })?;
    verify_exactly(name, &stream.download(&best)?, |i| {
        let dot =
            |other| iter::zip(&a[i * width..], other).map(|(&a, &b)| a as i32 * b as i32).sum();
        b.chunks(width).map(dot).fold(i32::MIN, i32::max)
    })
}

fn halves(rig: &mut Rig) -> Result<()> {
    let (stream, rows, width) = (rig.stream, rig.size(1 << 15, 8), rig.size(1024, 64));
    let values = Vec::from_iter((0..rows * width).map(|i| f16::from_f32(fraction(i, 1))));
    let (input, mut out) = (stream.upload(&values)?, stream.zeros(values.len())?);

    let (name, kernel) = ("irregular_half_softmax", rig.module.kernel(half_softmax)?);
    rig.time(name, || kernel.launch_with(stream, threads(32 * rows), (&input, width, &mut out)))?;
    verify_sample(name, &stream.download(&out)?, 2e-3, |i| {
        let row = &values[i / width * width..][..width];
        values[i].to_f64().exp() / row.iter().map(|x| x.to_f64().exp()).sum::<f64>()
    })?;

    let (name, kernel) = ("irregular_half_polynomial", rig.module.kernel(half_polynomial)?);
    let c = f16::from_f32(0.25);
    rig.time(name, || kernel.launch(stream, (&input, c, &mut out)))?;
    verify_exactly(name, &stream.download(&out)?, |i| polynomial(values[i], c))
}

fn towns(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("irregular_nearest_town", rig.module.kernel(nearest_town)?);
    let (stream, len) = (rig.stream, rig.size(1 << 20, 64));
    let [places, towns]: [Vec<[f32; 2]>; 2] =
        [fractions(2 * len, 1), fractions(2 * 32, 2)].map(cast_vec);
    let (inputs, mut out) = ((stream.upload(&places)?, stream.upload(&towns)?), stream.zeros(len)?);
    rig.time(name, || kernel.launch(stream, (&inputs.0, &inputs.1, &mut out)))?;
    verify_sample(name, &stream.download(&out)?, 1e-4, |i| {
        let distance = |town: &[f32; 2]| haversine(places[i].map(f64::from), town.map(f64::from));
        towns.iter().map(distance).fold(f64::MAX, f64::min)
    })
}
