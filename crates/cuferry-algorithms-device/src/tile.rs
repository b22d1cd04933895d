//! Which block gets which tile, and which thread gets which of its elements.
//!
//! Each warp takes a contiguous eighth of the tile, in *rounds*. In a round its lanes take neighbouring
//! elements, or neighbouring *runs* of up to four, so that their loads merge into few:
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
/// must leave a kernel enough for its work. A scan does the least with each element.
pub const REGISTERS: usize = 32;
pub const REGISTERS_FOR_SCAN: usize = 64;

/// A thread's elements. An array's length cannot depend on the size of `T`, so this has room for the
/// smallest, and the compiler drops those that are not used.
pub type Mine<T> = [T; REGISTERS_FOR_SCAN];

/// How many rounds fill `registers`, if each brings a thread `words`.
pub const fn rounds(registers: usize, words: usize) -> usize {
    if words < registers { registers / words } else { 1 }
}

/// The elements in a run: as many as fill the widest load, which is four words.
pub const fn run_len<T>() -> usize {
    match words::count::<T>() {
        1 => 4,
        2 => 2,
        _ => 1,
    }
}

pub const fn rounds_of_runs<T>(registers: usize) -> usize {
    rounds(registers, run_len::<T>() * words::count::<T>())
}

/// The elements in a tile that is read in runs.
pub const fn len_in_runs<T>(rounds: usize) -> usize {
    THREADS * rounds * run_len::<T>()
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

/// Has the cache fetch the tile of this block's rank, while the block waits for its ticket. Tickets
/// mostly follow the ranks, so this block or one that has just started will want that tile.
#[inline(always)]
pub fn fetch_early<T>(input: &[T], tile_len: usize) {
    // A thread's share of a whole tile is about one line of the cache.
    if let Some(first) = input.get(thread::global_rank() * (tile_len / THREADS)) {
        thread::prefetch(first);
    }
}

/// In how many rounds this thread has an element, if the array has `left` from its tile on.
#[inline(always)]
pub fn rounds_with_elements(left: usize, rounds: usize) -> u32 {
    left.saturating_sub(place(0, rounds)).div_ceil(LANES).min(rounds) as u32
}

/// Loads this thread's elements of the tile that `rest` begins with. Past its end there are copies of
/// its first, since the user's code may panic on a value that the data does not have.
#[inline(always)]
pub fn load<T: Pod>(rest: &[T], rounds: usize) -> Mine<T> {
    let mut mine = [T::zeroed(); _];
    // In a whole tile the length is a constant, and so no element needs a test.
    if let Some(whole) = rest.get(..THREADS * rounds) {
        for round in 0..rounds {
            mine[round] = whole[place(round, rounds)];
        }
    } else if let Some(&first) = rest.first() {
        let from_mine = rest.get(place(0, rounds)..).unwrap_or_default();
        for round in 0..rounds {
            mine[round] = from_mine.get(round * LANES).map_or(first, |&element| element);
        }
    }
    mine
}

/// Calls a function whose last constant is the length of a run, which Rust cannot work out from `T`.
macro_rules! with_run_len {
    ($function:ident $arguments:tt) => {
        match run_len::<T>() {
            4 => $function::<T, 4> $arguments,
            2 => $function::<T, 2> $arguments,
            _ => $function::<T, 1> $arguments,
        }
    };
}

/// Like [`load`], one run after another, and with `filler` past the end.
#[inline(always)]
pub fn load_runs<T: Copy>(rest: &[T], rounds: usize, filler: T) -> Mine<T> {
    with_run_len!(load_runs_of(rest, rounds, filler))
}

/// The reverse of [`load_runs`].
#[inline(always)]
pub fn store_runs<T: Pod>(rest: &[AtomicCell<T>], rounds: usize, mine: Mine<T>) {
    with_run_len!(store_runs_of(rest, rounds, mine))
}

#[inline(always)]
fn load_runs_of<T: Copy, const RUN: usize>(rest: &[T], rounds: usize, filler: T) -> Mine<T> {
    let mut mine = [filler; _];
    let (my_runs, _) = mine.as_chunks_mut::<RUN>();
    if let Some(runs) = rest.get(..len_in_runs::<T>(rounds)).and_then(Runs::new) {
        for round in 0..rounds {
            my_runs[round] = runs.get(place(round, rounds));
        }
    } else if let Some(from_mine) = rest.get(place(0, rounds) * RUN..) {
        // The last tile, or any tile of a slice that is not aligned for runs.
        for round in 0..rounds {
            for i in 0..RUN {
                if let Some(&element) = from_mine.get(round * LANES * RUN + i) {
                    my_runs[round][i] = element;
                }
            }
        }
    }
    mine
}

#[inline(always)]
fn store_runs_of<T: Pod, const RUN: usize>(rest: &[AtomicCell<T>], rounds: usize, mine: Mine<T>) {
    let (my_runs, _) = mine.as_chunks::<RUN>();
    if let Some(runs) = rest.get(..len_in_runs::<T>(rounds)).and_then(Runs::new) {
        for round in 0..rounds {
            runs.set(place(round, rounds), my_runs[round]);
        }
    } else if let Some(from_mine) = rest.get(place(0, rounds) * RUN..) {
        for round in 0..rounds {
            for i in 0..RUN {
                if let Some(cell) = from_mine.get(round * LANES * RUN + i) {
                    cell.set(my_runs[round][i]);
                }
            }
        }
    }
}
