//! Many values in, one out.

use bytemuck::Zeroable;
use cuferry_device::prelude::*;

use crate::chain::{Board, Chain, scan_lanes};
use crate::tile::{self, RUN, THREADS, WARPS};
use crate::{Operator, Reduction};

type Value<R> = <<R as Reduction>::Operator as Operator>::Value;

/// Combines all of `input` into `result[0]`. `cuferry_algorithms::reduce` launches it.
#[kernel(block = THREADS)]
pub fn reduce<R: Reduction>(input: &[R::Element], scratch: Cells<u64>, result: Cells<Value<R>>) {
    #[address_space(shared)]
    static BOARD: Board<Value<R>>;

    let chain = Chain::<R::Operator>::join(&scratch, BOARD);
    let tile_len = tile::len_in_runs::<R::Element>();
    let start = chain.tile * tile_len;
    // In a whole tile the length is a constant, and so no element needs a test.
    let of_warp = match input[start..].get(..tile_len) {
        Some(whole) => total_of_warp::<R>(whole, start),
        None => total_of_warp::<R>(&input[start..], start),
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
fn total_of_warp<R: Reduction>(elements: &[R::Element], start: usize) -> Value<R> {
    let (identity, combine) = (R::Operator::identity(), R::Operator::combine);
    let across_lanes = |value| scan_lanes::<R::Operator>(value).total;
    let rounds = tile::rounds_of_runs::<R::Element>();
    let mine = tile::load_runs(elements, Zeroable::zeroed());

    let mut total = identity;
    for round in 0..rounds {
        let first = tile::place(round, rounds) * RUN;
        let value = |i| match first + i < elements.len() {
            true => R::map(start + first + i, mine[round][i]),
            false => identity,
        };
        let of_run = (1..RUN).map(value).fold(value(0), combine);
        // If the order does not matter, the lanes need to meet only once, at the end.
        total =
            combine(total, if R::Operator::IS_COMMUTATIVE { of_run } else { across_lanes(of_run) });
    }
    if R::Operator::IS_COMMUTATIVE { across_lanes(total) } else { total }
}
