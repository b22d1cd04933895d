//! The rows of tables, lattices and pictures.

use std::array;
use std::f64::consts::TAU;

use anyhow::Result;
use bytemuck::cast_vec;
use cuferry::Shape;
use glam::{DVec2, Vec2};
use irregular_kernels::grids::*;

use super::{BLOCK, fraction, fractions, scrambled, threads, verify_exactly};
use crate::twins::{Rig, verify_sample};

pub fn rows(rig: &mut Rig) -> Result<()> {
    [edit_distances, clusters, squares, spectra, sums].into_iter().try_for_each(|rows| rows(rig))
}

fn edit_distances(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("irregular_wavefront", rig.module.kernel(wavefront)?);
    let (stream, pairs) = (rig.stream, rig.size(1 << 13, 1));
    let [a, b] =
        [1, 2].map(|seed| Vec::from_iter((0..pairs * WORD).map(|i| scrambled(i, seed) as u8 % 4)));
    let (words, mut out) = ((stream.upload(&a)?, stream.upload(&b)?), stream.zeros(pairs)?);
    let shape = Shape::new(pairs, WORD as u32);
    rig.time(name, || kernel.launch_with(stream, shape, (&words.0, &words.1, &mut out)))?;
    verify_exactly(name, &stream.download(&out)?, |pair| {
        let mut row = Vec::from_iter(0..=WORD as u32);
        for &letter in &a[pair * WORD..][..WORD] {
            let above = row.clone();
            row[0] += 1;
            for (j, &other) in b[pair * WORD..][..WORD].iter().enumerate() {
                row[j + 1] =
                    (above[j] + u32::from(letter != other)).min(above[j + 1].min(row[j]) + 1);
            }
        }
        row[WORD]
    })
}

fn clusters(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("irregular_k_means", rig.module.kernel(k_means)?);
    let (stream, len, dimensions) = (rig.stream, rig.size(1 << 20, 64), 16);
    let (points, centres) = (fractions(len * dimensions, 1), fractions(16 * dimensions, 2));
    let (inputs, mut out) =
        ((stream.upload(&points)?, stream.upload(&centres)?), stream.zeros(len)?);
    rig.time(name, || {
        kernel.launch_with(stream, threads(len), (&inputs.0, &inputs.1, dimensions, &mut out))
    })?;
    verify_exactly(name, &stream.download(&out)?, |i| {
        let gap = |k: u32, d: usize| points[d * len + i] - centres[k as usize * dimensions + d];
        let distance = |k| (0..dimensions).map(|d| gap(k, d).powi(2)).sum::<f32>();
        (1..16).fold(0, |best, k| if distance(k) < distance(best) { k } else { best })
    })
}

fn squares(rig: &mut Rig) -> Result<()> {
    let (stream, side) = (rig.stream, rig.size(2048, 32));
    let (values, shape) =
        (fractions(9 * side * side, 1), Shape::new([side / 32, side / 8], (32, 8)));
    let (input, mut out) = (stream.upload(&values)?, stream.zeros(values.len())?);

    let (name, kernel) = ("irregular_lattice_boltzmann", rig.module.kernel(lattice_boltzmann)?);
    rig.time(name, || kernel.launch_with(stream, shape, (&input, side, &mut out)))?;
    verify_exactly(name, &stream.download(&out)?, |i| {
        relaxed(&values, side, i % side, i / side % side)[i / side / side]
    })?;

    let (name, kernel) = ("irregular_wide_blur", rig.module.kernel(wide_blur)?);
    let (weights, side) = (array::from_fn(|i| fraction(i, 2)), 3 * side);
    let shape = Shape::new([side / 32, side / 8], (32, 8));
    rig.time(name, || kernel.launch_with(stream, shape, (&input, weights, side, &mut out)))?;
    verify_exactly(name, &stream.download(&out)?, |i| {
        blurred(&values, &weights, side, i % side, i / side)
    })
}

fn spectra(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("irregular_fourier", rig.module.kernel(fourier)?);
    let (stream, count) = (rig.stream, rig.size(1 << 14, 1));
    let signals: Vec<Vec2> = cast_vec(fractions(2 * count * POINTS, 1));
    let (input, mut out) = (stream.upload(&signals)?, stream.zeros(signals.len())?);
    let shape = Shape::new(count, POINTS as u32 / 2);
    rig.time(name, || kernel.launch_with(stream, shape, (&input, &mut out)))?;
    let magnitudes = Vec::from_iter(stream.download(&out)?.into_iter().map(Vec2::length));
    verify_sample(name, &magnitudes, 1e-3, |i| {
        let turn = |t: usize| DVec2::from_angle(-TAU * (t * (i % POINTS)) as f64 / POINTS as f64);
        let term = |t| turn(t).rotate(signals[i / POINTS * POINTS + t].as_dvec2());
        (0..POINTS).map(term).sum::<DVec2>().length()
    })
}

fn sums(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("irregular_block_sums", rig.module.kernel(block_sums)?);
    let (stream, len, rounds) = (rig.stream, rig.size(1 << 20, BLOCK), rig.size(64, 4) as u32);
    let values = Vec::from_iter((0..len).map(|i| fraction(i, 1) + (i % 2 * 4) as f32));
    let (input, mut out) = (stream.upload(&values)?, stream.zeros(len)?);
    rig.time(name, || kernel.launch_with(stream, threads(len), (&input, rounds, &mut out)))?;
    verify_sample(name, &stream.download(&out)?, 1e-3, |i| {
        let sum: f64 = values[i / BLOCK * BLOCK..][..BLOCK].iter().copied().map(f64::from).sum();
        let gone = 1.0 - (1.0 - 1e-3 * BLOCK as f64).powi(rounds as i32);
        f64::from(values[i]) - gone * sum / BLOCK as f64
    })
}
