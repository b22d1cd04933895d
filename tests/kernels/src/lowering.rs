//! Plain Rust that the passes for speed rewrite.

use cuferry_device::half::f16;
use cuferry_device::prelude::*;
use cuferry_device::{bytes, hint};

#[kernel]
pub fn gather_records(words: &[u32], order: &[u32], out: Cells<[u32; 12]>) {
    let i = thread::global_rank();
    if let Some(&from) = order.get(i) {
        out[i].set(words.as_chunks().0[from as usize]);
    }
}

#[kernel]
pub fn row_products(a: &[i8], b: &[u8], width: usize, out: OutElements<i32>) {
    out.for_each(|row, out| {
        let pairs = a[row * width..][..width].iter().zip(b);
        *out = pairs.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
    });
}

/// Each job is where a copy starts in `source`, where it goes in the output, and its length.
#[kernel]
pub fn copy_bytes(source: &[u8], jobs: &[[u32; 3]], out: Elements<[u8; 400]>) {
    out.zip(jobs).for_each(|_, (out, job)| rearrange(source, job, out));
}

/// The host calls this too, and compares.
pub fn rearrange(source: &[u8], job: [u32; 3], out: &mut [u8; 400]) {
    let [from, to, len] = job.map(|number| number as usize);
    out[to..][..len].copy_from_slice(&source[from..][..len]);
    out.copy_within(from..from + len, 20 + to);
    out[200 + from..][..len].fill(to as u8);
}

#[kernel]
pub fn box_sums(picture: &[u32], width: usize, height: usize, out: Cells<u32>) {
    let (x, y) = (thread::global_rank() % 32, thread::global_rank() / 32);
    if x < width && y < height {
        let near = |at: usize, step: usize, len: usize| (at + step).saturating_sub(1).min(len - 1);
        let mut sum = 0;
        for (dx, dy) in [(0, 1), (1, 0), (1, 1), (1, 2), (2, 1)] {
            sum += picture[near(y, dy, height) * width + near(x, dx, width)];
        }
        out[y * width + x].set(sum);
    }
}

#[kernel]
pub fn sum_of_gathered(columns: &[u32], count: usize, x: &[u32], out: Cells<u32>) {
    let mut sum = 0;
    for j in thread::global_rank()..count {
        sum += x[columns[j] as usize];
    }
    out[0].set(sum);
}

#[kernel]
pub fn light_ranks(out: OutElements<u32>) {
    out.for_each(|_, out| *out = thread::rank_in_block() as u32);
}

/// An atomic addition of floats has a loop, but only for tiny values.
#[kernel]
pub fn light_ranks_with_total(total: Cells<f32>, out: OutElements<u32>) {
    out.for_each(|i, out| {
        total[0].fetch_add(i as f32);
        *out = thread::rank_in_block() as u32;
    });
}

#[kernel]
pub fn heavy_ranks(table: &[u32], out: OutElements<u32>) {
    out.for_each(|_, out| *out = table.iter().sum::<u32>() + thread::rank_in_block() as u32);
}

/// One block reads with `get` until the other has written.
#[kernel(block = 1)]
pub fn spin_with_get(flags: Cells<u32>) {
    if flags[0].fetch_add(1) == 0 {
        while flags[1].get() == 0 {}
        flags[2].set(flags[1].get());
    } else {
        flags[1].set(7);
    }
}

#[kernel]
pub fn half_arithmetic(a: &[f16], b: &[f16], out: OutElements<f16>) {
    out.zip(a).zip(b).for_each(|_, ((out, a), b)| *out = (a * b + a) * f16::PI - b);
}

#[kernel]
pub fn permute_bytes(picks: &[u16], out: OutElements<u32>) {
    out.zip(picks)
        .for_each(|_, (out, picks)| *out = bytes::permute(0xB3A2_9180, 0x7766_5544, picks));
}

/// The host calls this too, and compares.
#[inline]
pub fn stirred(seed: u32) -> u32 {
    let mut state = [seed; 100];
    for round in 1..4 {
        hint::unroll();
        for i in 0..100 {
            state[i] =
                (state[i] ^ state[(i * round + 7) % 100]).rotate_left(5).wrapping_add(i as u32);
        }
    }
    state.into_iter().fold(0, u32::wrapping_add)
}

#[kernel]
pub fn stir(seeds: Elements<u32>) {
    seeds.for_each(|_, seed| *seed = stirred(*seed));
}
