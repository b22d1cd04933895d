//! Shares out arrays among a warp, a block or the grid.

use super::division::{LARGEST_GROUP, as_function, lanes_for, skew_at};
use super::zip::{Lanes, require_equal_lengths};
use crate::watch::{Among, Share};
use crate::{arch, thread, warp};

/// A load takes hundreds of cycles, so a thread starts up to this many before it uses the first.
const IN_FLIGHT: usize = 4;

/// The threads that share a walk, and the calling thread's place among them.
#[derive(Clone, Copy)]
pub struct Team {
    among: Among,
    rank: usize,
    size: usize,
}

impl Team {
    /// A block's last warp may have fewer than 32 lanes.
    #[inline(always)]
    pub fn warp() -> Self {
        let rank = warp::lane_id() as usize;
        let from_this_warp_on = thread::block_size() - (thread::rank_in_block() - rank);
        Self { among: Among::Warp, rank, size: from_this_warp_on.min(warp::SIZE as usize) }
    }

    #[inline(always)]
    pub fn block() -> Self {
        Self { among: Among::Block, rank: thread::rank_in_block(), size: thread::block_size() }
    }

    #[inline(always)]
    pub fn grid() -> Self {
        Self { among: Among::Grid, rank: thread::global_rank(), size: thread::global_count() }
    }
}

/// Arrays of one length, of which each thread of a warp, a block or the grid visits a share. Made by
/// [`warp::walk`], [`block::walk`](crate::block::walk) and [`grid::walk`](crate::grid::walk).
///
/// Between them the threads see each index once, in no particular order. They move 16 bytes at a
/// time and keep several loads in flight. Every thread that has a share must make the call, and
/// none may wait for others inside it. The CPU device checks both.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[kernel(block = 256)]
/// pub fn squared_distance(a: &[f32], b: &[f32], total: Cells<f32>) {
///     let mut sum = 0.0;
///     grid::walk(a).zip(b).for_each(|_, (a, b)| sum += (a - b) * (a - b));
///     let sum = block::sum(sum);
///     if thread::rank_in_block() == 0 {
///         total[0].fetch_add(sum);
///     }
/// }
/// ```
#[derive(Clone, Copy)]
#[must_use = "a walk does nothing until `for_each`"]
pub struct Walk<A> {
    arrays: A,
    team: Team,
    /// The elements in a group, and how many come before the first aligned one. Only the first array
    /// has a say in them, so no `zip` can change which thread gets an element.
    lanes: usize,
    head: usize,
    count: usize,
}

impl<'a, T: Copy + 'static> Walk<&'a [T]> {
    #[inline(always)]
    pub(crate) fn reading(values: &'a [T], team: Team) -> Self {
        // SAFETY: these are the slice's own elements, and a walk does not write a slice.
        unsafe { Self::new(values, values.as_ptr(), values.len(), team) }
    }
}

impl<A: Lanes> Walk<A> {
    /// # Safety
    /// `array` holds at least `count` elements from `start` on. If they can be written, they are
    /// `team`'s alone.
    #[inline(always)]
    pub(super) unsafe fn new<T>(array: A, start: *const T, count: usize, team: Team) -> Self {
        const { assert!(size_of::<T>() > 0, "the elements of a walk cannot be zero-sized") };
        let lanes = const { lanes_for::<T>() };
        let head = ((lanes - skew_at::<T>(start.addr(), lanes)) % lanes).min(count);
        Self { arrays: array, team, lanes, head, count }
    }

    /// Pairs each element with the one at the same index of `other`. As with iterators, each `zip`
    /// nests the items once more: `((a, b), c)`.
    ///
    /// # Panics
    /// If the lengths differ.
    #[inline(always)]
    #[track_caller]
    pub fn zip<U: Copy + 'static>(self, other: &[U]) -> Walk<(A, &[U])> {
        let Self { arrays, team, lanes, head, count } = self;
        require_equal_lengths(arrays.whole_len(), other.len());
        Walk { arrays: (arrays, other), team, lanes, head, count }
    }

    /// Calls `visit` with each index of this thread's share, and the items at it.
    #[inline(always)]
    #[track_caller]
    pub fn for_each(self, visit: impl FnMut(usize, A::Item<'_>)) {
        let (Team { among, rank, size }, elements) = (self.team, self.count);
        let turns = elements - (elements - self.head) / self.lanes * (self.lanes - 1);
        let outer = arch::begin_for_each(Share {
            among,
            rank,
            workers: turns.min(size),
            elements,
            calls: 1,
        });
        match self.lanes {
            16 => self.in_groups_of::<16>(visit),
            8 => self.in_groups_of::<8>(visit),
            4 => self.in_groups_of::<4>(visit),
            2 => self.in_groups_of::<2>(visit),
            _ => self.in_groups_of::<1>(visit),
        }
        arch::end_for_each(outer);
    }

    /// The team takes *turns* in order of rank: first one for each loose element at the two ends,
    /// and then one for each whole group.
    #[inline(always)]
    fn in_groups_of<const N: usize>(self, mut visit: impl FnMut(usize, A::Item<'_>)) {
        let Self { arrays, team, head, count, .. } = self;
        let groups = (count - head) / N;
        let loose = count - groups * N;
        // The wide loop has many copies of the closure, and the other has one.
        let is_wide = !arch::is_heavy(as_function::<A, _>(&visit))
            && N * A::LARGEST_ELEMENT <= LARGEST_GROUP
            && arrays.is_aligned::<N>(head);

        let mut turn = team.rank;
        while turn < if is_wide { loose } else { loose + groups } {
            arch::keep_loop_rolled();
            let (first, len) = match turn.checked_sub(loose) {
                Some(group) => (head + group * N, N),
                None => (if turn < head { turn } else { turn + groups * N }, 1),
            };
            for index in first..first + len {
                arch::keep_loop_rolled();
                arrays.tell_of(index);
                // SAFETY: the index is below `count`, and belongs to this turn alone.
                visit(index, unsafe { arrays.element(index) });
            }
            turn = arch::opaque_index(turn + team.size);
        }

        // Registers limit the bytes in flight, and the size of the code limits the elements.
        let in_flight = (128 / size_of::<A::Group<N>>()).min(32 / N).clamp(1, IN_FLIGHT);
        let (mut first, stride) = (head + (turn - loose) * N, team.size * N);
        let end = head + groups * N;
        while is_wide && first < end {
            arch::keep_loop_rolled();
            let start = |i: usize| Some(first + i * stride).filter(|&at| i < in_flight && at < end);
            // SAFETY: the group is whole and aligned, and its turn is this thread's.
            let load = |i| start(i).map(|at| (at, unsafe { arrays.load::<N>(at) }));
            let batch: [_; IN_FLIGHT] = [load(0), load(1), load(2), load(3)];
            // Spelt out, since a loop that stayed rolled would keep the batch in memory.
            macro_rules! visit_each {
                ($($loaded:ident)*) => {
                    let [$($loaded),*] = batch;
                    $(if let Some((at, mut group)) = $loaded {
                        for lane in 0..N {
                            visit(at + lane, A::lane(&mut group, lane));
                        }
                        // SAFETY: as for the load.
                        unsafe { arrays.store(at, group) };
                    })*
                };
            }
            visit_each!(a b c d);
            first = arch::opaque_index(first + in_flight * stride);
        }
    }
}
