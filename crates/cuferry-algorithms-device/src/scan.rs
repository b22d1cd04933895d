//! Running totals.

use cuferry_device::prelude::*;

use crate::Operator;
use crate::chain::{Board, Chain, scan_lanes};
use crate::tile::{self, REGISTERS, RUN, THREADS};

/// Sets each element of `output` to `initial` combined with the input before it, and with its own input
/// too unless `is_inclusive` is 0. `cuferry_algorithms::inclusive_scan` and `exclusive_scan` launch it.
#[kernel(block = THREADS, resident_blocks = 4)]
pub fn scan<O: Operator>(
    input: &[O::Value],
    initial: O::Value,
    is_inclusive: u32,
    scratch: Cells<u64>,
    output: Cells<O::Value>,
) {
    #[address_space(shared)]
    static BOARD: Board<O::Value>;

    let chain = Chain::<O>::join(&scratch, BOARD);
    let start = chain.tile * tile::len_in_runs::<O::Value>();
    let rounds = tile::rounds_of_runs::<O::Value>();
    let mut mine = tile::load_runs(&input[start..], O::identity());

    // Upwards: the total of each run, of each round, of the warp and of the tile.
    let mut before_run = [O::identity(); REGISTERS / RUN];
    let mut of_warp = O::identity();
    for round in 0..rounds {
        let [first, others @ ..] = mine[round];
        let runs = scan_lanes::<O>(others.into_iter().fold(first, O::combine));
        before_run[round] = O::combine(of_warp, runs.earlier_lanes);
        of_warp = O::combine(of_warp, runs.total);
    }
    let earlier_warps = chain.post(of_warp);

    // Downwards: what lies before the tile, the warp, the run and the element.
    let before_warp = O::combine(O::combine(initial, chain.earlier_tiles()), earlier_warps);
    for round in 0..rounds {
        let mut before = O::combine(before_warp, before_run[round]);
        for element in &mut mine[round] {
            let including = O::combine(before, *element);
            *element = if is_inclusive != 0 { including } else { before };
            before = including;
        }
    }
    tile::store_runs(&output[start..], mine);
}
