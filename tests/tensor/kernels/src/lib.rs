//! Kernels that use what the ready calls leave out, and kernels that misbehave.

#![no_std]
#![allow(missing_docs, reason = "a kernel's test says what it is for")]

use cuferry_device::built_for;
use cuferry_device::half::f16;
use cuferry_device::prelude::*;
use cuferry_tensor_device::Product;
use cuferry_tiles::{Accumulator, AsStored, InTiles, OutTiles, Stages, Transposed};

#[kernel]
pub fn architecture(out: Cells<u32>) {
    out[0].set(if built_for!(sm_90a) {
        90
    } else if built_for!(sm_80) {
        80
    } else {
        75
    });
}

#[kernel(block = 128)]
pub fn with_bias(product: Product<'_, f16, f32, 192, 64, 64, AsStored>, bias: &[f32]) {
    if bias.len() == 1 {
        return;
    }
    product.store(|[x, y, layer], sum| sum + bias[x] + (1000 * y + 100 * layer) as f32);
}

/// `aᵀ × b`, less each row's largest element within its tile, in a block of three warpgroups.
#[kernel(block = 384)]
pub fn below_largest(
    a: InTiles<f16, 64, 192, Transposed>,
    b: InTiles<f16, 64, 64>,
    out: OutTiles<i32, 64, 192>,
    mut stages: Stages<'_>,
) {
    for tile in out {
        let [column, row, _] = tile.place();
        // This pipeline is dropped with copies in flight, some of which lie outside their matrix. Before Hopper, the
        // warps need not even agree on its length.
        let len = if thread::rank_in_block() < 32 && !built_for!(sm_90a) { 2 } else { 4 };
        stages.load((0..len).map(|k| (a.tile([k, row, 0]), b.tile([usize::MAX, k, k])))).next();

        let mut pipeline =
            stages.load((0..a.columns()).map(|k| (a.tile([k, row, 0]), b.tile([column, k, 0]))));
        let mut sums = Accumulator::zeros();
        while let Some((a, b)) = pipeline.next() {
            sums.add_product(a, b);
        }
        let sums = sums.map(|_, _, sum| sum as i32);
        tile.store(
            sums.zip_rows(sums.reduce_rows(i32::max), |sum, largest| largest - sum),
            |_, _, gap| gap,
        );
    }
}

#[derive(Clone, Copy, PartialEq, DeviceCopy)]
#[repr(u8)]
pub enum Mishap {
    Panics,
    Returns,
    SkipsAProduct,
    MultipliesElsewhere,
    Races,
}

/// At one step, the threads from `first` to `last` do something wrong. Both kinds of product multiply by ones.
#[kernel(block = 256)]
pub fn misbehave(
    a: InTiles<f16, 64, 128>,
    b: InTiles<f16, 64, 64>,
    out: OutTiles<f32, 64, 128>,
    mut stages: Stages<'_>,
    mishap: Mishap,
    is_masked: bool,
    [first, last, bad_step]: [usize; 3],
) {
    #[address_space(shared)]
    static WORD: usize;

    let rank = thread::rank_in_block();
    for tile in out {
        let mut pipeline =
            stages.load((0..a.columns()).map(|k| (a.tile([k, 0, 0]), b.tile([0, k, 0]))));
        let (mut sums, mut step) = (Accumulator::zeros(), 0);
        while let Some((a, b)) = pipeline.next() {
            step += 1;
            let is_bad = (first..=last).contains(&rank) && step == bad_step;
            match mishap {
                Mishap::Panics if is_bad => panic!("as it was told to"),
                Mishap::Returns if is_bad => return,
                Mishap::SkipsAProduct if is_bad => continue,
                Mishap::MultipliesElsewhere if is_bad => {
                    sums = Accumulator::product(a, b);
                    continue;
                }
                Mishap::Races if rank == 32 * step => WORD.set(step),
                _ => {}
            }
            if is_masked {
                let ones = Accumulator::<f32, 64, 128>::zeros().map(|_, _, _| 1.0).round();
                sums.add_masked_product(&ones, b, |_, _| true);
            } else {
                sums.add_product(a, b);
            }
        }
        tile.store(sums, |_, _, sum| sum);
    }
}
