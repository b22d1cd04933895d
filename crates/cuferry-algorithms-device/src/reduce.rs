//! Many values in, one out.

use cuferry_device::prelude::*;

use crate::chain::{Board, Chain, scan_lanes};
use crate::tile::{self, THREADS, WARPS};
use crate::unrolled::unrolled;
use crate::{Operator, Reduction};

type Value<R> = <<R as Reduction>::Operator as Operator>::Value;

/// The elements in a tile of [`reduce`].
pub const fn tile_len<T>() -> usize {
    tile::len_in_runs::<T>(rounds::<T>())
}

const fn rounds<T>() -> usize {
    tile::rounds_of_runs::<T>(tile::REGISTERS)
}

/// Combines all of `input` into `result[0]`. `cuferry_algorithms::reduce` launches it.
#[kernel(block = THREADS, resident_blocks = 2)]
pub fn reduce<R: Reduction>(input: &[R::Element], scratch: Cells<u64>, result: Cells<Value<R>>) {
    #[address_space(shared)]
    static BOARD: Board<Value<R>>;

    let tile_len = self::tile_len::<R::Element>();
    let chain = Chain::<R::Operator>::join(&scratch, BOARD);
    let start = chain.tile * tile_len;
    // In a whole tile the length is a constant, and so no element needs a test.
    let of_warp = match input[start..].get(..tile_len) {
        Some(whole) => map_and_total::<R>(whole, start),
        None => map_and_total::<R>(&input[start..], start),
    };
    let earlier_warps = chain.post(of_warp);

    if chain.is_last() {
        let combine = R::Operator::combine;
        let total = combine(chain.earlier_tiles(), combine(earlier_warps, of_warp));
        if thread::rank_in_block() == (WARPS - 1) * tile::LANES {
            result[0].set(total);
        }
    }
}

/// `elements` are those of the tile, and `start` is the index of the first.
#[inline(always)]
fn map_and_total<R: Reduction>(elements: &[R::Element], start: usize) -> Value<R> {
    let (rounds, run_len) = (self::rounds::<R::Element>(), tile::run_len::<R::Element>());
    // Only an empty array has an empty tile.
    let Some(&filler) = elements.first() else { return R::Operator::identity() };
    let mine = tile::load_runs(elements, rounds, filler);
    total_of_warp::<R::Operator, R::Element>(rounds, |round, i| {
        let index = tile::place(round, rounds) * run_len + i;
        match index < elements.len() {
            true => R::map(start + index, mine[round * run_len + i]),
            false => R::Operator::identity(),
        }
    })
}

/// Combines the warp's share of a tile of `T`s. `value` gives this lane's, by round and place in the run.
#[inline(always)]
pub fn total_of_warp<O: Operator, T>(
    rounds: usize,
    value: impl Fn(usize, usize) -> O::Value,
) -> O::Value {
    let across_lanes = |value| scan_lanes::<O>(value).total;
    let mut total = O::identity();
    unrolled!(tile::rounds_of_runs::<T>(tile::REGISTERS_FOR_SCAN), |round| {
        if round < rounds {
            let run = (0..tile::run_len::<T>()).map(|i| value(round, i));
            // If the order does not matter, the lanes need to meet only once, at the end.
            total = match O::IS_COMMUTATIVE {
                true => run.fold(total, O::combine),
                false => O::combine(total, across_lanes(run.fold(O::identity(), O::combine))),
            };
        }
    });
    if O::IS_COMMUTATIVE { across_lanes(total) } else { total }
}
