//! Which thread owns which elements of an [`Elements`](super::Elements).
//!
//! A GPU reaches its memory's full speed only when each thread moves 16 aligned bytes at a time. So
//! the array is cut into *groups* of `lanes` elements, shifted by `skew` to start at aligned
//! addresses, and the groups are dealt out to the threads in turn:
//!
//! ```text
//! i32 index    0 1 2 | 3 4 5 6 | 7 8 9 10 | 11 12
//! thread         0   |    1    |    2     |   3        lanes = 4, skew = 1
//! ```
//!
//! All the `Elements` of a kernel share one division, which is why they can be zipped.
//!
//! A heavy closure gains nothing from wide accesses, and loses if the threads of a warp are not at
//! neighbouring elements. So if the compiler finds one, the kernel's groups have one element.

use super::zip::Lanes;
use crate::watch::{Among, Share};
use crate::{arch, thread};

/// The widest load or store, in bytes.
const WIDEST: usize = 16;
/// A larger group would cost more in registers than it gains.
pub const LARGEST_GROUP: usize = 64;

#[derive(Clone, Copy)]
pub struct Division {
    /// A power of two up to 16, and a constant once the kernel is inlined.
    pub lanes: usize,
    /// How many lanes of the first group lie before the array. Less than `lanes`.
    pub skew: usize,
    /// The elements of the whole array that lie before and after the part in this launch.
    pub before: usize,
    pub after: usize,
    /// Whether to change no element in place. A GPU's thread that panicked there could leave an enum with
    /// the tag of one variant and the fields of another, for the next kernel to read.
    pub visits_copies: bool,
}

/// The fewest `T`s that fill a whole number of the widest accesses.
pub const fn lanes_for<T>() -> usize {
    let lanes = WIDEST / group_alignment(size_of::<T>());
    if lanes * size_of::<T>() <= LARGEST_GROUP { lanes } else { 1 }
}

/// The best alignment that consecutive groups of `bytes` can all have.
///
/// Call it only in a constant: at run time, rust-cuda miscompiles a 64-bit `trailing_zeros`.
pub const fn group_alignment(bytes: usize) -> usize {
    1 << (bytes | WIDEST).trailing_zeros()
}

/// How many lanes of an aligned group lie before an array at `address`.
#[inline(always)]
pub fn skew_at<T>(address: usize, lanes: usize) -> usize {
    // Solve `skew * size == address` modulo the groups' alignment. With `size = odd << shift`
    // that means dividing by `odd`, and modulo 16 an odd number's inverse is its cube.
    let (shift, inverse) = const {
        let shift = size_of::<T>().trailing_zeros();
        (shift, ((size_of::<T>() >> shift) % WIDEST).pow(3))
    };
    (address >> shift).wrapping_mul(inverse) % lanes
}

/// The address of a function that calls `visit`, for the compiler to weigh.
#[inline(always)]
pub fn as_function<V: Lanes, F: FnMut(usize, V::Item<'_>)>(_visit: &F) -> *const () {
    fn call<V: Lanes, F: FnMut(usize, V::Item<'_>)>(
        visit: &mut F,
        index: usize,
        item: V::Item<'_>,
    ) {
        visit(index, item);
    }
    if cfg!(cuferry_build) { call::<V, F> as *const () } else { core::ptr::null() }
}

impl Division {
    #[inline(always)]
    pub fn aligned_to<T>(self, address: usize) -> Self {
        Self { skew: skew_at::<T>(address, self.lanes), ..self }
    }

    /// Calls `visit` on each of the `count` elements that the calling thread owns.
    ///
    /// # Safety
    /// `views` hold the indices `before..before + count`, and are divided by `self`.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn for_each<V: Lanes>(
        self,
        views: V,
        count: usize,
        visit: impl FnMut(usize, V::Item<'_>),
    ) {
        arch::note_visit_of_elements(as_function::<V, _>(&visit));
        // SAFETY: every element of this thread is visited below.
        unsafe { V::mark_visited(&views) };
        #[cfg(not(target_os = "cuda"))]
        if let Some(run) = arch::run_of_elements(count) {
            // SAFETY: no other thread of the launch gets any of this run.
            return unsafe { self.for_each_in_run(run, views, visit) };
        }
        let groups = if count == 0 { 0 } else { (self.skew + count).div_ceil(self.lanes) };
        let (rank, workers) = (thread::rank_for_elements(), groups.min(thread::global_count()));
        let outer = arch::begin_for_each(Share {
            among: Among::Grid,
            rank,
            workers,
            elements: count,
            calls: V::VIEWS,
        });
        // SAFETY: `N` is `self.lanes`.
        unsafe {
            match self.lanes {
                16 => self.for_each_group::<V, 16>(views, count, visit),
                8 => self.for_each_group::<V, 8>(views, count, visit),
                4 => self.for_each_group::<V, 4>(views, count, visit),
                2 => self.for_each_group::<V, 2>(views, count, visit),
                _ => self.for_each_group::<V, 1>(views, count, visit),
            }
        }
        arch::end_for_each(outer);
    }

    /// A CPU is fastest with one plain loop over many neighbours, which here stands for many GPU threads.
    ///
    /// # Safety
    /// As for `for_each`, and the calling thread owns `run`.
    #[cfg(not(target_os = "cuda"))]
    #[inline(always)]
    unsafe fn for_each_in_run<V: Lanes>(
        self,
        run: core::ops::Range<usize>,
        views: V,
        mut visit: impl FnMut(usize, V::Item<'_>),
    ) {
        for offset in run {
            let on_panic = arch::Blame { position: self.skew + offset, lanes: self.lanes };
            // SAFETY: the element exists, and lies in the run.
            visit(self.before + offset, unsafe { views.element(self.before + offset) });
            core::mem::forget(on_panic);
        }
    }

    /// # Safety
    /// As for `for_each`, and `N` is `self.lanes`.
    #[inline(always)]
    unsafe fn for_each_group<V: Lanes, const N: usize>(
        self,
        views: V,
        count: usize,
        mut visit: impl FnMut(usize, V::Item<'_>),
    ) {
        let fits_registers = N * V::LARGEST_ELEMENT <= LARGEST_GROUP;
        // A group of one is never cut short, and `load` and `store` look at its alignment themselves.
        let wide = fits_registers
            && (N == 1 || views.is_aligned::<N>(self.before.wrapping_sub(self.skew)));
        // Positions count from the start of the first group, so the array is `skew..end`.
        let end = self.skew + count;
        let index_of = |position: usize| self.before + (position - self.skew);

        let mut position = thread::rank_for_elements() * N;
        while position < end {
            if wide && (N == 1 || position >= self.skew && position + N <= end) {
                let first = index_of(position);
                // SAFETY: the group is whole, aligned unless `N` is 1, and this thread owns it.
                let mut group = unsafe { views.load::<N>(first) };
                for lane in 0..N {
                    visit(first + lane, V::lane(&mut group, lane));
                }
                // SAFETY: as for the load.
                unsafe { views.store(first, group) };
            } else {
                for position in position.max(self.skew)..end.min(position + N) {
                    arch::keep_loop_rolled();
                    let index = index_of(position);
                    // SAFETY: the element exists, and this thread owns its group.
                    unsafe { self.visit_one(&views, index, &mut visit) };
                }
            }
            // The usual grid has a thread for every group. A smaller one comes round again.
            position += thread::global_count() * N;
        }
    }

    /// # Safety
    /// The element exists, and the calling thread owns it.
    #[inline(always)]
    unsafe fn visit_one<V: Lanes>(
        self,
        views: &V,
        index: usize,
        visit: &mut impl FnMut(usize, V::Item<'_>),
    ) {
        // SAFETY: the caller vouches for the element, and a group of one may have any alignment.
        unsafe {
            if self.visits_copies {
                let mut copy = views.load::<1>(index);
                visit(index, V::lane(&mut copy, 0));
                views.store(index, copy);
            } else {
                views.tell_of(index);
                visit(index, views.element(index));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn groups_start_aligned<T>() {
        let lanes = lanes_for::<T>();
        for first_element in 0..40 {
            let address = 4096 + first_element * size_of::<T>();
            let skew = skew_at::<T>(address, lanes);
            assert_eq!(
                (address - skew * size_of::<T>()) % WIDEST,
                0,
                "{}",
                core::any::type_name::<T>()
            );
        }
    }

    #[test]
    fn the_skew_aligns_groups_for_any_element_size_and_offset() {
        groups_start_aligned::<u8>();
        groups_start_aligned::<i32>();
        groups_start_aligned::<f64>();
        groups_start_aligned::<[u8; 3]>();
        groups_start_aligned::<[u16; 3]>();
        groups_start_aligned::<[f32; 3]>();
        groups_start_aligned::<[f64; 3]>();
    }
}
