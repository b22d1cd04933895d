//! Kernels that the compiler has not been tuned on. They show how it does on new code.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use cuferry_device::prelude::*;

/// An entry of a hash table. No key is zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    /// Zero if the slot is empty.
    pub key: u32,
    /// What the key stands for.
    pub value: u32,
}

/// Looks up each key in a table with linear probing, whose length is a power of two.
#[kernel]
pub fn hash_lookup(table: &[Slot], keys: &[u32], found: OutElements<u32>) {
    found.zip(keys).for_each(|_, (found, key)| {
        let slots = (key as usize..).map(|at| table[at & (table.len() - 1)]);
        let slot = slots.take_while(|slot| slot.key != 0).find(|slot| slot.key == key);
        *found = slot.map_or(u32::MAX, |slot| slot.value);
    });
}

/// For each node of a graph, how many neighbours it shares with the next. Each list is sorted.
#[kernel]
pub fn common_neighbours(starts: &[u32], neighbours: &[u32], counts: Cells<u32>) {
    let node = thread::global_rank();
    if node < counts.len() {
        let list = |node: usize| &neighbours[starts[node] as usize..starts[node + 1] as usize];
        let (mut ours, mut theirs, mut count) = (list(node), list(node + 1), 0);
        while let ([a, our_rest @ ..], [b, their_rest @ ..]) = (ours, theirs) {
            match a.cmp(b) {
                Ordering::Less => ours = our_rest,
                Ordering::Greater => theirs = their_rest,
                Ordering::Equal => (ours, theirs, count) = (our_rest, their_rest, count + 1),
            }
        }
        counts[node].set(count);
    }
}

/// The squared distance from each query to the eighth nearest point.
#[kernel]
pub fn eighth_nearest(queries: &[[f32; 2]], points: &[[f32; 2]], out: OutElements<f32>) {
    out.zip(queries).for_each(|_, (out, [x, y])| {
        let mut best = [f32::MAX; 8];
        for distance in points.iter().map(|[px, py]| (px - x) * (px - x) + (py - y) * (py - y)) {
            if distance < best[7] {
                best[7] = distance;
                for i in (1..8).rev() {
                    if best[i] < best[i - 1] {
                        best.swap(i, i - 1);
                    }
                }
            }
        }
        *out = best[7];
    });
}

enum Step {
    Push(u32),
    Add,
    Mix,
    Copy,
    SkipIfOdd(usize),
}

impl Step {
    fn decode(word: u32) -> Self {
        match word % 8 {
            0..3 => Self::Push(word >> 3),
            3 => Self::Add,
            4 => Self::Mix,
            5 => Self::Copy,
            _ => Self::SkipIfOdd(word as usize >> 3 & 3),
        }
    }
}

/// Runs a program on a machine with a ring of 16 words for its stack.
pub fn run(program: &[u32], seed: u32) -> u32 {
    let (mut stack, mut top, mut next) = ([seed; 16], 0_usize, 0);
    while let Some(&word) = program.get(next) {
        let (a, b) = (stack[top % 16], stack[top.wrapping_sub(1) % 16]);
        next += 1;
        let (moved, value) = match Step::decode(word) {
            Step::Push(value) => (1, value ^ seed),
            Step::Add => (-1, a.wrapping_add(b)),
            Step::Mix => (-1, a.rotate_left(7).wrapping_mul(b | 1)),
            Step::Copy => (1, b),
            Step::SkipIfOdd(steps) => {
                next += if a % 2 == 1 { steps } else { 0 };
                continue;
            }
        };
        top = top.wrapping_add_signed(moved);
        stack[top % 16] = value;
    }
    stack[top % 16]
}

/// Runs one program from each seed.
#[kernel]
pub fn stack_machine(program: &[u32], seeds: Elements<u32>) {
    seeds.for_each(|_, seed| *seed = run(program, *seed));
}

/// The bytes in a line of text.
pub const LINE: usize = 128;

/// Counts the words of more than three letters in each line.
#[kernel]
pub fn long_words(text: &[u8], counts: Cells<u32>) {
    let i = thread::global_rank();
    if let Some(line) = text.get(i * LINE..(i + 1) * LINE) {
        counts[i]
            .set(line.split(|&byte| byte == b' ').filter(|word| word.len() > 3).count() as u32);
    }
}
