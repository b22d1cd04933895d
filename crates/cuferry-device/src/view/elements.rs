//! The view for element-wise kernels.

use core::marker::PhantomData;

use super::division::{Division, lanes_for};
use super::zip::{Zip, Zippable};
use crate::launch::{Scope, View, Writes};

/// An array in which each element belongs to exactly one thread.
///
/// The kernel says what happens to one element. The library shares the elements out and moves them
/// 16 bytes at a time, whatever the array's length and alignment, and for any grid.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[kernel]
/// pub fn add(a: &[f32], b: &[f32], sum: Elements<f32>) {
///     sum.zip(a).zip(b).for_each(|_, ((sum, a), b)| *sum = a + b);
/// }
/// ```
pub struct Elements<'a, T> {
    /// Where index 0 is, or would be if the whole array were on the device.
    pub(super) origin: *mut T,
    pub(super) count: usize,
    pub(super) division: Division,
    launch: PhantomData<&'a mut [T]>,
}

impl<T: Copy + 'static> Elements<'_, T> {
    /// The elements of a row, for a [`Walk`](super::Walk) that does its own sharing out.
    ///
    /// # Safety
    /// Its own `for_each` and `zip` are never called.
    #[inline(always)]
    pub(super) unsafe fn undivided(origin: *mut T, count: usize) -> Self {
        let division = Division { lanes: 1, skew: 0, before: 0, after: 0, visits_copies: false };
        Self { origin, count, division, launch: PhantomData }
    }

    /// The length of the whole array.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.division.before + self.count + self.division.after
    }

    /// Whether the array has no elements.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Calls `visit` with the index of each element that this thread owns, and the element.
    #[inline(always)]
    #[track_caller]
    pub fn for_each(self, visit: impl FnMut(usize, &mut T)) {
        let (division, count) = (self.division, self.count);
        // SAFETY: these are the view's own division and count.
        unsafe { division.for_each(self, count, visit) }
    }

    /// Pairs each element with the one at the same index of a slice or another `Elements`.
    ///
    /// # Panics
    /// If the lengths differ.
    #[inline(always)]
    #[track_caller]
    pub fn zip<B: Zippable>(self, other: B) -> Zip<Self, B> {
        Zip::new(self.division, self.count, self, other)
    }
}

// SAFETY: `Division` gives each element to one thread.
unsafe impl<T: Copy + 'static> View for Elements<'static, T> {
    type Element = T;
    type Borrowed<'a> = Elements<'a, T>;
    type Extent = [usize; 1];
    const KIND: &str = "elements";
    const WRITES: Writes = Writes::Elements;
    const LANES: usize = lanes_for::<T>();

    fn span([len]: [usize; 1]) -> usize {
        len * size_of::<T>()
    }

    #[inline(always)]
    unsafe fn new(scope: &Scope, address: *mut u8, [count]: [usize; 1]) -> Elements<'_, T> {
        let origin = address.cast::<T>().wrapping_sub(scope.division.before);
        Elements { origin, count, division: scope.division, launch: PhantomData }
    }
}
