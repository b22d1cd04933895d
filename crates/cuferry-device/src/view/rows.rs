//! The views for results that are computed row by row.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::{Elements, Team, Walk};
use crate::launch::{Scope, View, span_of};
use crate::{thread, warp};

macro_rules! row_view {
    ($(#[$doc:meta])* $view:ident, $kind:literal, $team:expr, $rank:expr) => {
        $(#[$doc])*
        pub struct $view<'a, T> {
            start: *mut T,
            width: usize,
            y: Option<usize>,
            launch: PhantomData<&'a mut [T]>,
        }

        impl<T: Pod> $view<'_, T> {
            /// The number of elements in a row.
            #[inline(always)]
            pub fn width(&self) -> usize {
                self.width
            }

            /// Which row this thread works on, or `None` past the last one.
            #[inline(always)]
            pub fn y(&self) -> Option<usize> {
                self.y
            }

            /// Calls `visit` with the `x` of each element of the row that this thread owns, and the
            /// element. They are the same ones on every call.
            #[inline(always)]
            #[track_caller]
            pub fn for_each(&mut self, visit: impl FnMut(usize, &mut T)) {
                self.walk().for_each(visit)
            }

            /// Pairs each element of the row with the one at the same index of `other`.
            ///
            /// # Panics
            /// If the lengths differ.
            #[inline(always)]
            #[track_caller]
            pub fn zip<'b, U: Copy + 'static>(&mut self, other: &'b [U]) -> Walk<(Elements<'_, T>, &'b [U])> {
                self.walk().zip(other)
            }

            #[inline(always)]
            fn walk(&mut self) -> Walk<Elements<'_, T>> {
                let count = if self.y.is_some() { self.width } else { 0 };
                // SAFETY: a row that exists has `width` elements, and only this team has its rank.
                // The `Elements` never leaves the walk.
                unsafe { Walk::new(Elements::undivided(self.start, self.width), self.start, count, $team) }
            }
        }

        // SAFETY: each row goes to one team, and its `Walk` gives each element to one thread.
        unsafe impl<T: Pod> View for $view<'static, T> {
            type Element = T;
            type Borrowed<'a> = $view<'a, T>;
            type Extent = [usize; 3];
            const KIND: &str = $kind;

            fn span([width, height, pitch]: [usize; 3]) -> usize {
                span_of::<T>(width, [(height, pitch)])
            }

            #[inline(always)]
            unsafe fn new(_: &Scope, address: *mut u8, [width, height, pitch]: [usize; 3]) -> $view<'_, T> {
                let y = $rank;
                let start = address.wrapping_add(y.wrapping_mul(pitch)).cast();
                $view { start, width, y: (y < height).then_some(y), launch: PhantomData }
            }
        }
    };
}

row_view!(
    /// A 2-D array in which each block owns a row, and its threads share out the elements.
    ///
    /// Unless the host gives a shape, the grid has as many blocks as the array has rows.
    ///
    /// ```
    /// # use cuferry_device::prelude::*;
    /// #[kernel(block = 128)]
    /// pub fn normalize(input: Input2d<f32>, mut out: RowPerBlock<f32>) {
    ///     let Some(y) = out.y() else { return };
    ///     let mut sum = 0.0;
    ///     block::walk(input.row(y)).for_each(|_, x| sum += x);
    ///     let sum = block::sum(sum);
    ///     out.zip(input.row(y)).for_each(|_, (out, x)| *out = x / sum);
    /// }
    /// ```
    RowPerBlock,
    "row per block",
    Team::block(),
    thread::block_rank()
);

row_view!(
    /// A 2-D array in which each warp owns a row, and its lanes share out the elements. It suits rows
    /// of up to about a thousand elements, since a warp needs no barrier.
    ///
    /// Unless the host gives a shape, the grid has a warp for each row.
    ///
    /// ```
    /// # use cuferry_device::prelude::*;
    /// /// `sums` is one element wide.
    /// #[kernel]
    /// pub fn sum_rows(input: Input2d<f32>, mut sums: RowPerWarp<f32>) {
    ///     let Some(y) = sums.y() else { return };
    ///     let mut sum = 0.0;
    ///     warp::walk(input.row(y)).for_each(|_, x| sum += x);
    ///     let sum = warp::sum(sum);
    ///     sums.for_each(|_, out| *out = sum);
    /// }
    /// ```
    RowPerWarp,
    "row per warp",
    Team::warp(),
    thread::block_rank() * warp::count_in_block() + warp::rank_in_block()
);
