//! What the threads of a block do together: reductions, scans and walks.
//!
//! A reduction or a scan waits for the block, so every thread that has not returned must make the
//! same call. Its values have at most 16 bytes.

use core::ops::Add;

use bytemuck::Pod;

use crate::view::Team;
use crate::{Shared, Walk, arch, thread, warp, watch};

/// What the warps of a block tell each other. It is aligned so that one load can fetch four slots.
#[repr(C, align(16))]
struct Board {
    /// Up to four words in each of 32 slots.
    slots: Shared<[[u32; 32]; 4]>,
    /// One bit for each warp, kept only when some thread has returned.
    running: Shared<u32>,
}

crate::__place!(
    shared,
    BOARD,
    // SAFETY: the macro places it in shared memory.
    static BOARD: Board = unsafe { Board { slots: Shared::new(None), running: Shared::new(None) } };
);

/// The slot for a reduction's result. A slow thread may still read it when the next call begins, so
/// the warps' own totals go into the other 31.
const RESULT: usize = 0;

/// Shares out `values` among the threads of this block. See [`Walk`].
#[inline(always)]
pub fn walk<T: Copy + 'static>(values: &[T]) -> Walk<&[T]> {
    Walk::reading(values, Team::block())
}

/// Combines the values of the threads that are running, and gives each the same result. `combine`
/// should be associative and commutative.
#[inline(always)]
#[track_caller]
pub fn reduce<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    watch::barrier();
    let (total, leads_warp) = warp::reduce_to_leader(value, &combine);
    let this_warp = warp::rank_in_block();
    if leads_warp && this_warp != RESULT {
        put(this_warp, total);
    }
    // One thread adds the other warps' totals to its own.
    let join = |total, warp| combine(total, take(warp));
    if wait_and_find_all_running() {
        if thread::rank_in_block() == 0 {
            put(RESULT, (1..warp::count_in_block()).fold(total, join));
        }
    } else {
        let running = call_the_roll();
        if leads_warp && this_warp == running.trailing_zeros() as usize {
            put(RESULT, warp::fold_set_bits(running & (running - 1), total, join));
        }
    }
    thread::sync_threads();
    take(RESULT)
}

/// The sum over the threads that are running.
#[inline(always)]
#[track_caller]
pub fn sum<T: Pod + Add<Output = T>>(value: T) -> T {
    reduce(value, T::add)
}

/// Combines the values of the running threads up to and including this one, in order of rank.
/// `combine` should be associative, and gets the earlier value first.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[kernel(block = 256)]
/// pub fn running_total(data: Cells<u32>) {
///     let mine = &data[thread::global_rank()];
///     mine.set(block::inclusive_scan(mine.get(), |a, b| a + b));
/// }
/// ```
#[inline(always)]
#[track_caller]
pub fn inclusive_scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    watch::barrier();
    let lanes = warp::ballot(true);
    let in_warp = warp::scan_among(lanes, value, &combine);
    earlier_warps(lanes, in_warp, &combine).map_or(in_warp, |before| combine(before, in_warp))
}

/// Combines `initial` and the values of the running threads before this one, in order of rank.
/// `combine` should be associative, and gets the earlier value first.
///
/// ```
/// # use cuferry_device::prelude::*;
/// /// One block packs the odd values together.
/// #[kernel(block = 256)]
/// pub fn keep_odd(values: &[u32], kept: Cells<u32>) {
///     let value = values[thread::rank_in_block()];
///     let place = block::exclusive_scan(value % 2, 0, |a, b| a + b);
///     if value % 2 == 1 {
///         kept[place as usize].set(value);
///     }
/// }
/// ```
#[inline(always)]
#[track_caller]
pub fn exclusive_scan<T: Pod>(value: T, initial: T, combine: impl Fn(T, T) -> T) -> T {
    watch::barrier();
    let lanes = warp::ballot(true);
    let in_warp = warp::scan_among(lanes, value, &combine);
    let before = [earlier_warps(lanes, in_warp, &combine), warp::previous_among(lanes, in_warp)];
    before.into_iter().flatten().fold(initial, combine)
}

/// Combines the totals of the running warps before this one. `in_warp` is a scan among `lanes`.
#[inline(always)]
#[track_caller]
fn earlier_warps<T: Pod>(lanes: u32, in_warp: T, combine: impl Fn(T, T) -> T) -> Option<T> {
    let (this_warp, has_total) = (warp::rank_in_block(), lanes >> warp::lane_id() == 1);
    // Nobody needs the last warp's total, which leaves room to skip the slot `RESULT`.
    if has_total && this_warp + 1 < warp::count_in_block() {
        put(this_warp + 1, in_warp);
    }
    let before = if wait_and_find_all_running() {
        // Every warp goes round as often, so the loop unrolls when the kernel declares its block.
        let join_if_earlier = |total, warp| {
            let next = take(warp + 1);
            if warp < this_warp { combine(total, next) } else { total }
        };
        let total = (1..warp::count_in_block() - 1).fold(take(1), join_if_earlier);
        (this_warp > 0).then_some(total)
    } else {
        let earlier = call_the_roll() & ((1 << this_warp) - 1);
        let first = || take(earlier.trailing_zeros() as usize + 1);
        let join = |total, warp: usize| combine(total, take(warp + 1));
        (earlier != 0).then(|| warp::fold_set_bits(earlier & (earlier - 1), first(), join))
    };
    // The next call must not begin while a thread still reads the slots.
    thread::sync_threads();
    before
}

/// A barrier that also tells whether no thread of the block has returned.
#[inline(always)]
#[track_caller]
fn wait_and_find_all_running() -> bool {
    arch::count_at_barrier() as usize == thread::block_size()
}

/// One bit for each warp in which some thread has not returned. The whole block takes part.
#[inline(always)]
#[track_caller]
fn call_the_roll() -> u32 {
    core::hint::cold_path();
    BOARD.running.set(0);
    thread::sync_threads();
    BOARD.running.in_block().fetch_or(1 << warp::rank_in_block());
    thread::sync_threads();
    BOARD.running.get()
}

#[inline(always)]
fn put<T: Pod>(slot: usize, value: T) {
    const { assert!(size_of::<T>() <= 16, "a block combines values of at most 16 bytes") };
    let mut words = [0; 4];
    bytemuck::bytes_of_mut(&mut words)[..size_of::<T>()]
        .copy_from_slice(bytemuck::bytes_of(&value));
    for (i, &word) in words[..size_of::<T>().div_ceil(4)].iter().enumerate() {
        BOARD.slots[i][slot % 32].set(word);
    }
}

#[inline(always)]
fn take<T: Pod>(slot: usize) -> T {
    let word = |i: usize| if 4 * i < size_of::<T>() { BOARD.slots[i][slot % 32].get() } else { 0 };
    let words = [word(0), word(1), word(2), word(3)];
    bytemuck::pod_read_unaligned(&bytemuck::bytes_of(&words)[..size_of::<T>()])
}
