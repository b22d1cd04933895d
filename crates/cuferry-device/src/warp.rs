//! Operations among the 32 threads, or *lanes*, that the hardware runs together.
//!
//! They go from register to register, with no memory in between. Each waits for every lane of the
//! warp that has not returned, so all of those must make the same call. If some wait at a block's
//! barrier instead, a GPU hangs, and the CPU device reports the deadlock as a panic.

use core::ops::Add;

use bytemuck::Pod;

#[doc(hidden)]
pub use crate::cuda_std::warp::*;
use crate::view::Team;
use crate::{Walk, arch, thread};

/// The number of lanes in a warp.
pub const SIZE: u32 = 32;

const ALL: u32 = u32::MAX;

/// The hardware shuffles 32 bits at a time, so a larger value goes in pieces. A function that took a
/// closure would lose the caller's line.
macro_rules! by_words {
    ($value:ident, |$word:ident| $shuffle:expr) => {{
        let mut value = $value;
        for piece in bytemuck::bytes_of_mut(&mut value).chunks_mut(4) {
            let mut bytes = [0; 4];
            bytes[..piece.len()].copy_from_slice(piece);
            let $word = u32::from_ne_bytes(bytes);
            let shuffled: u32 = $shuffle;
            piece.copy_from_slice(&shuffled.to_ne_bytes()[..piece.len()]);
        }
        value
    }};
}

/// This thread's lane, from 0 to 31.
#[inline(always)]
pub fn lane_id() -> u32 {
    thread::rank_in_block() as u32 % SIZE
}

/// Which of its block's warps this thread is in.
#[inline(always)]
pub(crate) fn rank_in_block() -> usize {
    (thread::rank_in_block() as u32 / SIZE) as usize
}

/// The number of warps in a block, of which the last may lack some lanes.
#[inline(always)]
pub(crate) fn count_in_block() -> usize {
    thread::block_size().div_ceil(SIZE as usize)
}

/// Shares out `values` among the lanes of this warp, without waiting for them. See [`Walk`].
#[inline(always)]
pub fn walk<T: Copy + 'static>(values: &[T]) -> Walk<&[T]> {
    Walk::reading(values, Team::warp())
}

/// Waits for the warp. What its lanes wrote before this can be read after it.
#[inline(always)]
#[track_caller]
pub fn sync() {
    // SAFETY: the mask names every lane.
    unsafe { arch::warp_barrier(ALL) }
}

/// The `value` of lane `from % 32`. That lane must exist and must not have returned, in every shuffle:
/// a GPU would give junk, and the CPU device panics.
#[inline(always)]
#[track_caller]
pub fn shuffle<T: Pod>(value: T, from: u32) -> T {
    // SAFETY: the mask names every lane.
    unsafe { shuffle_among(ALL, value, from) }
}

/// The `value` of the lane `distance` above this one, or this lane's own past the end of the warp.
#[inline(always)]
#[track_caller]
pub fn shuffle_down<T: Pod>(value: T, distance: u32) -> T {
    let lane = lane_id();
    shuffle(value, if distance < SIZE - lane { lane + distance } else { lane })
}

/// The `value` of the lane `distance` below this one, or this lane's own before the start.
#[inline(always)]
#[track_caller]
pub fn shuffle_up<T: Pod>(value: T, distance: u32) -> T {
    by_words!(value, |word| arch::shuffle_up(word, if distance < SIZE { distance } else { 0 }))
}

/// The `value` of lane `lane_id() ^ bits`.
#[inline(always)]
#[track_caller]
pub fn shuffle_xor<T: Pod>(value: T, bits: u32) -> T {
    by_words!(value, |word| arch::shuffle_xor(word, bits % SIZE))
}

/// One bit for each lane, set if it voted `true`.
#[inline(always)]
#[track_caller]
pub fn ballot(vote: bool) -> u32 {
    // SAFETY: the mask names every lane.
    unsafe { arch::ballot(ALL, vote) }
}

/// Whether any lane voted `true`.
#[inline(always)]
#[track_caller]
pub fn any(vote: bool) -> bool {
    ballot(vote) != 0
}

/// Whether no lane voted `false`.
#[inline(always)]
#[track_caller]
pub fn all(vote: bool) -> bool {
    !any(!vote)
}

/// One bit for each lane whose `label` has the same lowest `BITS` bits as this lane's. It costs a
/// vote for each of those bits.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[kernel(block = 32)]
/// pub fn count_equals(bytes: &[u8], counts: Cells<u32>) {
///     let i = thread::global_rank();
///     counts[i].set(warp::peers::<8>(bytes[i].into()).count_ones());
/// }
/// ```
#[inline(always)]
#[track_caller]
pub fn peers<const BITS: u32>(label: u32) -> u32 {
    const { assert!(BITS <= 32, "a label has 32 bits") };
    arch::peers(label, BITS)
}

/// Combines the values of the lanes that are running, and gives each the same result. `combine`
/// should be associative and commutative.
#[inline(always)]
#[track_caller]
pub fn reduce<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let running = ballot(true);
    if running == ALL {
        // The lanes took their operands in different orders, which `max(0.0, -0.0)` can tell.
        shuffle(butterfly(value, combine), 0)
    } else {
        reduce_one_by_one(running, value, combine)
    }
}

/// The sum over the lanes that are running.
#[inline(always)]
#[track_caller]
pub fn sum<T: Pod + Add<Output = T>>(value: T) -> T {
    reduce(value, T::add)
}

/// Combines the values of the running lanes up to and including this one, in order. `combine` should
/// be associative, and gets the earlier value first.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[kernel(block = 32)]
/// pub fn highest_so_far(data: Cells<f32>) {
///     let mine = &data[thread::global_rank()];
///     mine.set(warp::inclusive_scan(mine.get(), f32::max));
/// }
/// ```
#[inline(always)]
#[track_caller]
pub fn inclusive_scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    scan_among(ballot(true), value, combine)
}

/// Combines `initial` and the values of the running lanes before this one, in order. `combine` should
/// be associative, and gets the earlier value first.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[kernel(block = 32)]
/// pub fn starts(lengths: &[u32], starts: Cells<u32>) {
///     let i = thread::global_rank();
///     starts[i].set(warp::exclusive_scan(lengths[i], 0, |a, b| a + b));
/// }
/// ```
#[inline(always)]
#[track_caller]
pub fn exclusive_scan<T: Pod>(value: T, initial: T, combine: impl Fn(T, T) -> T) -> T {
    let running = ballot(true);
    let before = previous_among(running, scan_among(running, value, &combine));
    before.map_or(initial, |before| combine(initial, before))
}

/// A reduction whose result only the first running lane needs, and whether this is that lane.
#[inline(always)]
#[track_caller]
pub(crate) fn reduce_to_leader<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> (T, bool) {
    let running = ballot(true);
    let total = if running == ALL {
        butterfly(value, combine)
    } else {
        reduce_one_by_one(running, value, combine)
    };
    (total, below_this_lane(running) == 0)
}

#[inline(always)]
fn below_this_lane(lanes: u32) -> u32 {
    lanes & ((1 << lane_id()) - 1)
}

/// Each step joins two halves, so five steps join all 32 lanes.
#[inline(always)]
fn butterfly<T: Pod>(mut value: T, combine: impl Fn(T, T) -> T) -> T {
    for step in 0..5 {
        value = combine(value, shuffle_xor(value, 16 >> step));
    }
    value
}

#[inline(always)]
fn reduce_one_by_one<T: Pod>(running: u32, value: T, combine: impl Fn(T, T) -> T) -> T {
    core::hint::cold_path();
    let join = |total, lane| combine(total, shuffle(value, lane as u32));
    fold_set_bits(running & (running - 1), shuffle(value, running.trailing_zeros()), join)
}

/// The inclusive scan among the lanes that are `running`.
#[inline(always)]
pub(crate) fn scan_among<T: Pod>(running: u32, mut value: T, combine: impl Fn(T, T) -> T) -> T {
    if running == ALL {
        // Each step doubles the number of lanes that a value stands for.
        for step in 0..5 {
            let earlier = shuffle_up(value, 1 << step);
            if lane_id() >= 1 << step {
                value = combine(earlier, value);
            }
        }
        return value;
    }
    core::hint::cold_path();
    fold_set_bits(
        running & (running - 1),
        shuffle(value, running.trailing_zeros()),
        |total, lane| {
            let next = shuffle(value, lane as u32);
            if lane as u32 <= lane_id() { combine(total, next) } else { total }
        },
    )
}

/// The `value` of the nearest lane below this one that is `running`.
#[inline(always)]
pub(crate) fn previous_among<T: Pod>(running: u32, value: T) -> Option<T> {
    let previous = below_this_lane(running).checked_ilog2();
    let value = shuffle(value, previous.unwrap_or(lane_id()));
    previous.map(|_| value)
}

/// Folds the positions of the bits that are set, from the lowest up.
#[inline(always)]
pub(crate) fn fold_set_bits<T>(mut bits: u32, mut total: T, join: impl Fn(T, usize) -> T) -> T {
    while bits != 0 {
        arch::keep_loop_rolled();
        total = join(total, bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
    total
}

/// # Safety
/// `mask` names the calling lane.
#[inline(always)]
#[track_caller]
pub(crate) unsafe fn shuffle_among<T: Pod>(mask: u32, value: T, from: u32) -> T {
    // SAFETY: the calling lane is in the mask.
    by_words!(value, |word| unsafe { arch::shuffle(mask, word, from) })
}
