//! Tables, lattices and pictures, with indices worked out by hand.

use core::f32::consts::PI;

use cuferry_device::prelude::*;
use glam::Vec2;

/// The letters in a word.
pub const WORD: usize = 128;

/// The edit distance of each pair of words. A block fills its table one antidiagonal at a time.
#[kernel(block = WORD)]
pub fn wavefront(first: &[u8], second: &[u8], distances: Cells<u32>) {
    #[address_space(shared)]
    static DIAGONALS: [[u32; WORD + 1]; 3];

    let (pair, i) = (thread::block_idx_x() as usize, thread::rank_in_block() + 1);
    let (a, b) = (&first[pair * WORD..][..WORD], &second[pair * WORD..][..WORD]);
    for diagonal in 2..=2 * WORD {
        if diagonal > i && diagonal - i <= WORD {
            let j = diagonal - i;
            let at = |i: usize, j: usize| match (i, j) {
                (0, _) | (_, 0) => (i + j) as u32,
                _ => DIAGONALS[(i + j) % 3][i].get(),
            };
            let replace = at(i - 1, j - 1) + u32::from(a[i - 1] != b[j - 1]);
            DIAGONALS[diagonal % 3][i].set(replace.min(at(i - 1, j) + 1).min(at(i, j - 1) + 1));
        }
        thread::sync_threads();
    }
    if i == WORD {
        distances[pair].set(DIAGONALS[2 * WORD % 3][WORD].get());
    }
}

/// Finds each point's nearest centre. The points are stored by columns, and the centres by rows.
#[kernel]
pub fn k_means(points: &[f32], centres: &[f32], dimensions: usize, nearest: Cells<u32>) {
    let (i, count) = (thread::global_rank(), nearest.len());
    if i < count {
        let mut best = (f32::MAX, 0);
        for (k, centre) in centres.chunks(dimensions).enumerate() {
            let gaps = centre.iter().enumerate().map(|(d, c)| points[d * count + i] - c);
            let distance: f32 = gaps.map(|gap| gap * gap).sum();
            if distance < best.0 {
                best = (distance, k as u32);
            }
        }
        nearest[i].set(best.1);
    }
}

/// The nine ways in which fluid moves on the lattice, each with its share at rest.
pub const WAYS: [(isize, isize, f32); 9] = [
    (0, 0, 4.0 / 9.0),
    (1, 0, 1.0 / 9.0),
    (0, 1, 1.0 / 9.0),
    (-1, 0, 1.0 / 9.0),
    (0, -1, 1.0 / 9.0),
    (1, 1, 1.0 / 36.0),
    (-1, 1, 1.0 / 36.0),
    (-1, -1, 1.0 / 36.0),
    (1, -1, 1.0 / 36.0),
];

/// What a site holds after it has taken in its neighbours' fluid, and relaxed.
pub fn relaxed(fluid: &[f32], side: usize, x: usize, y: usize) -> [f32; 9] {
    let back = |at: usize, step: isize| match at.checked_add_signed(-step) {
        None => side - 1,
        Some(from) if from == side => 0,
        Some(from) => from,
    };
    let mut here = [0.0; 9];
    let (mut density, mut flow) = (0.0, Vec2::ZERO);
    for (way, &(dx, dy, _)) in WAYS.iter().enumerate() {
        here[way] = fluid[(way * side + back(y, dy)) * side + back(x, dx)];
        density += here[way];
        flow += here[way] * Vec2::new(dx as f32, dy as f32);
    }
    let velocity = flow / density;
    for (amount, &(dx, dy, share)) in here.iter_mut().zip(&WAYS) {
        let along = 3.0 * velocity.dot(Vec2::new(dx as f32, dy as f32));
        let factor = 1.0 + along + 0.5 * along * along - 1.5 * velocity.length_squared();
        *amount += 0.6 * (share * density * factor - *amount);
    }
    here
}

/// One step of the lattice Boltzmann method on a square whose edges wrap round.
#[kernel]
pub fn lattice_boltzmann(fluid: &[f32], side: usize, next: Cells<f32>) {
    let index = thread::index_3d();
    let (x, y) = (index.x as usize, index.y as usize);
    if x < side && y < side {
        for (way, amount) in relaxed(fluid, side, x, y).into_iter().enumerate() {
            next[(way * side + y) * side + x].set(amount);
        }
    }
}

/// The points in a transform.
pub const POINTS: usize = 512;

/// A block makes one fast Fourier transform, by the Cooley-Tukey algorithm.
#[kernel(block = POINTS / 2)]
pub fn fourier(signals: &[Vec2], spectra: Cells<Vec2>) {
    #[address_space(shared)]
    static DATA: [Vec2; POINTS];

    let (start, me) = (thread::block_idx_x() as usize * POINTS, thread::rank_in_block());
    for i in [me, me + POINTS / 2] {
        DATA[i.reverse_bits() >> (usize::BITS - POINTS.ilog2())].set(signals[start + i]);
    }
    let mut half = 1;
    while half < POINTS {
        thread::sync_threads();
        let (k, i) = (me % half, me / half * 2 * half + me % half);
        let even = DATA[i].get();
        let odd = Vec2::from_angle(-PI * k as f32 / half as f32).rotate(DATA[i + half].get());
        DATA[i].set(even + odd);
        DATA[i + half].set(even - odd);
        half *= 2;
    }
    thread::sync_threads();
    for i in [me, me + POINTS / 2] {
        spectra[start + i].set(DATA[i].get());
    }
}

/// The weighted sum of the 7 x 7 pixels round one. Past the edge, the border repeats.
pub fn blurred(picture: &[f32], weights: &[f32; 49], side: usize, x: usize, y: usize) -> f32 {
    let near = |at: usize, step: usize| (at + step).saturating_sub(3).min(side - 1);
    let mut sum = 0.0;
    for dy in 0..7 {
        for dx in 0..7 {
            sum += weights[dy * 7 + dx] * picture[near(y, dy) * side + near(x, dx)];
        }
    }
    sum
}

/// Blurs a square picture.
#[kernel]
pub fn wide_blur(picture: &[f32], weights: [f32; 49], side: usize, out: Cells<f32>) {
    let index = thread::index_3d();
    let (x, y) = (index.x as usize, index.y as usize);
    if x < side && y < side {
        out[y * side + x].set(blurred(picture, &weights, side, x, y));
    }
}

/// Takes a thousandth of the block's sum from each value, again and again.
#[kernel(block = 256)]
pub fn block_sums(input: &[f32], rounds: u32, out: Cells<f32>) {
    let i = thread::global_rank();
    out[i].set((0..rounds).fold(input[i], |value, _| value - 1e-3 * block::sum(value)));
}
