//! Running totals.

use cuferry_device::prelude::*;

use crate::Operator;
use crate::chain::{Board, Chain, scan_lanes};
use crate::reduce::total_of_warp;
use crate::tile::{self, THREADS};
use crate::unrolled::unrolled;

/// Sets each element of `output` to `initial` combined with the input before it, and with its own input
/// too unless `is_inclusive` is 0. `cuferry_algorithms::inclusive_scan` and `exclusive_scan` launch it.
#[kernel(block = THREADS, resident_blocks = 3)]
pub fn scan<O: Operator>(
    input: &[O::Value],
    initial: O::Value,
    is_inclusive: u32,
    scratch: Cells<u64>,
    output: Cells<O::Value>,
) {
    #[address_space(shared)]
    static BOARD: Board<O::Value>;

    let tile_len = tile::len_in_runs::<O::Value>();
    tile::fetch_early(input, tile_len);
    let chain = Chain::<O>::join(&scratch, BOARD);
    let start = chain.tile * tile_len;
    let run_len = tile::run_len::<O::Value>();
    let mut mine = tile::load_runs(&input[start..], O::identity());

    // Later tiles are waiting for the total, so that comes first.
    let of_warp = total_of_warp::<O, O::Value>(|round, i| mine[round * run_len + i]);
    let earlier_warps = chain.post(of_warp);

    let mut before_round = O::combine(O::combine(initial, chain.earlier_tiles()), earlier_warps);
    unrolled!(tile::rounds_of_runs::<O::Value>(), |round| {
        let run = &mut mine[round * run_len..][..run_len];
        let runs = scan_lanes::<O>(run[1..].iter().copied().fold(run[0], O::combine));
        let mut before = O::combine(before_round, runs.earlier_lanes);
        for element in run {
            let including = O::combine(before, *element);
            *element = if is_inclusive != 0 { including } else { before };
            before = including;
        }
        before_round = O::combine(before_round, runs.total);
    });
    tile::store_runs(&output[start..], mine);
}
