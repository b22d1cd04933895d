//! Which block gets which tile, and which thread gets which of its elements.
//!
//! Each warp takes a contiguous eighth of the tile, in *rounds*. In a round its lanes take neighbouring
//! elements, or neighbouring *runs* of four, so that their loads merge into few:
//!
//! ```text
//! | warp 0                                              | warp 1 ...
//! | round 0                     | round 1 ...
//! | lane 0 | lane 1 ... lane 31 | lane 0 ...
//! ```

use bytemuck::Pod;
use cuferry_device::Runs;
use cuferry_device::prelude::*;

use crate::words;

/// The threads in a block of any of these kernels.
pub const THREADS: usize = 256;
pub const LANES: usize = warp::SIZE as usize;
pub const WARPS: usize = THREADS / LANES;

/// The registers that a thread fills with elements. Larger tiles wait for each other less often, but
/// fewer of them fit a multiprocessor.
pub const REGISTERS: usize = 32;

pub const RUN: usize = 4;

/// An array's length cannot depend on the size of `T`, so this has room for the smallest. The compiler
/// drops the rounds that are not used.
pub type ThreadRuns<T> = [[T; RUN]; REGISTERS / RUN];

/// How many rounds fill a thread's registers, if each brings it `words`.
pub const fn rounds(words: usize) -> usize {
    if words < REGISTERS { REGISTERS / words } else { 1 }
}

pub const fn rounds_of_runs<T>() -> usize {
    rounds(RUN * words::count::<T>())
}

/// The elements in a tile that is read in runs.
pub const fn len_in_runs<T>() -> usize {
    THREADS * rounds_of_runs::<T>() * RUN
}

#[inline(always)]
pub fn this_lane() -> usize {
    warp::lane_id() as usize
}

#[inline(always)]
pub fn this_warp() -> usize {
    // The remainder changes nothing, but shows the compiler that every place is inside a whole tile.
    thread::rank_in_block() / LANES % WARPS
}

/// Which of the tile's elements, or runs, this thread takes in one of its `rounds`.
#[inline(always)]
pub fn place(round: usize, rounds: usize) -> usize {
    (this_warp() * rounds + round) * LANES + this_lane()
}

/// Picks this block's tile. The whole block calls this, and it is also a barrier.
///
/// A block waits for the tiles before its own. If it took its tile by rank, their blocks might not have
/// started, and find no room to start. Whoever holds an earlier ticket is certainly running.
#[inline(always)]
pub fn draw_ticket(counter: &AtomicCell<u64>) -> usize {
    #[address_space(shared)]
    static TICKET: u32;

    if thread::rank_in_block() == 0 {
        TICKET.set(counter.fetch_add(1) as u32);
    }
    thread::sync_threads();
    TICKET.get() as usize
}

/// In how many rounds this thread has an element, if the array has `left` from its tile on.
#[inline(always)]
pub fn rounds_with_elements(left: usize, rounds: usize) -> u32 {
    left.saturating_sub(place(0, rounds)).div_ceil(LANES).min(rounds) as u32
}

/// Loads this thread's elements of the tile that `rest` begins with. Past its end there are zeros.
#[inline(always)]
pub fn load<T: Pod>(rest: &[T], rounds: usize) -> [T; REGISTERS] {
    let mut mine = [T::zeroed(); REGISTERS];
    // In a whole tile the length is a constant, and so no element needs a test.
    if let Some(whole) = rest.get(..THREADS * rounds) {
        for round in 0..rounds {
            mine[round] = whole[place(round, rounds)];
        }
    } else if let Some(from_mine) = rest.get(place(0, rounds)..) {
        for round in 0..rounds {
            if let Some(&element) = from_mine.get(round * LANES) {
                mine[round] = element;
            }
        }
    }
    mine
}

/// Like [`load`], in runs, and with `filler` past the end.
#[inline(always)]
pub fn load_runs<T: Pod>(rest: &[T], filler: T) -> ThreadRuns<T> {
    let (mut mine, rounds) = ([[filler; RUN]; _], rounds_of_runs::<T>());
    if let Some(runs) = rest.get(..len_in_runs::<T>()).and_then(Runs::new) {
        for round in 0..rounds {
            mine[round] = runs.get(place(round, rounds));
        }
    } else if let Some(from_mine) = rest.get(place(0, rounds) * RUN..) {
        // The last tile, or any tile of a slice that is not aligned for runs.
        for round in 0..rounds {
            for i in 0..RUN {
                if let Some(&element) = from_mine.get(round * LANES * RUN + i) {
                    mine[round][i] = element;
                }
            }
        }
    }
    mine
}

/// The reverse of [`load_runs`].
#[inline(always)]
pub fn store_runs<T: Pod>(rest: &[AtomicCell<T>], mine: ThreadRuns<T>) {
    let rounds = rounds_of_runs::<T>();
    if let Some(runs) = rest.get(..len_in_runs::<T>()).and_then(Runs::new) {
        for round in 0..rounds {
            runs.set(place(round, rounds), mine[round]);
        }
    } else if let Some(from_mine) = rest.get(place(0, rounds) * RUN..) {
        for round in 0..rounds {
            for i in 0..RUN {
                if let Some(cell) = from_mine.get(round * LANES * RUN + i) {
                    cell.set(mine[round][i]);
                }
            }
        }
    }
}
