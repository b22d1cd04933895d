//! Running totals.

use cuferry_device::prelude::*;

use crate::Operator;
use crate::chain::{Board, Chain, scan_lanes};
use crate::reduce::total_of_warp;
use crate::tile::{self, THREADS};
use crate::unrolled::unrolled;

/// The elements in a tile of [`scan`].
pub const fn tile_len<T>() -> usize {
    tile::len_in_runs::<T>(rounds::<T>())
}

const fn rounds<T>() -> usize {
    tile::rounds_of_runs::<T>(tile::REGISTERS_FOR_SCAN)
}

/// Sets each element of `output` to the input up to and including its own. If `is_inclusive` is 0, it starts
/// from `initial` and leaves its own out. `cuferry_algorithms::inclusive_scan` and `exclusive_scan` launch it.
#[kernel(block = THREADS, resident_blocks = 2)]
pub fn scan<O: Operator>(
    input: &[O::Value],
    initial: O::Value,
    is_inclusive: u32,
    scratch: Cells<u64>,
    output: Cells<O::Value>,
) {
    #[address_space(shared)]
    static BOARD: Board<O::Value>;

    let (tile_len, rounds) = (self::tile_len::<O::Value>(), self::rounds::<O::Value>());
    tile::fetch_early(input, tile_len);
    let chain = Chain::<O>::join(&scratch, BOARD);
    let start = chain.tile * tile_len;
    let run_len = tile::run_len::<O::Value>();
    let mut mine = tile::load_runs(&input[start..], rounds, O::identity());

    // Later tiles are waiting for the total, so that comes first.
    let of_warp = total_of_warp::<O, O::Value>(rounds, |round, i| mine[round * run_len + i]);
    let earlier_warps = chain.post(of_warp);

    // Earlier tiles need time to post theirs. Meanwhile the warp scans its share as if it came first.
    let mut before_round = O::identity();
    unrolled!(self::rounds::<O::Value>(), |round| {
        let run = &mut mine[round * run_len..][..run_len];
        let runs = scan_lanes::<O>(run[1..].iter().copied().fold(run[0], O::combine));
        let mut before = O::combine(before_round, runs.earlier_lanes);
        for element in run {
            let including = O::combine(before, *element);
            *element = if is_inclusive != 0 { including } else { before };
            before = including;
        }
        before_round = warp::shuffle(before, warp::SIZE - 1);
    });

    let initial = if is_inclusive != 0 { O::identity() } else { initial };
    let before_warp = O::combine(O::combine(initial, chain.earlier_tiles()), earlier_warps);
    unrolled!(self::rounds::<O::Value>(), |round| {
        for element in &mut mine[round * run_len..][..run_len] {
            *element = O::combine(before_warp, *element);
        }
    });
    tile::store_runs(&output[start..], rounds, mine);
}
