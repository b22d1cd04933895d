//! Walking several arrays in step.

use super::Elements;
use super::division::Division;
use super::wide::{is_aligned, load_group, store_group};
use crate::watch;

/// Arrays of one length, visited together. Made by [`Elements::zip`].
///
/// As with iterators, each `zip` nests the items once more: `((a, b), c)`.
pub struct Zip<A, B> {
    views: (A, B),
    division: Division,
    count: usize,
}

/// What can be zipped onto an [`Elements`]: another one or an [`OutElements`](super::OutElements), whose
/// items are `&mut T`, and a `&[T]` or an [`InElements`](super::InElements), whose items are `T`.
pub trait Zippable: Lanes {}

impl<T: Copy + 'static> Zippable for Elements<'_, T> {}
impl<T: Copy + 'static> Zippable for &[T] {}

impl<A: Lanes, B: Zippable> Zip<A, B> {
    #[inline(always)]
    #[track_caller]
    pub(super) fn new(division: Division, count: usize, first: A, second: B) -> Self {
        require_equal_lengths(first.whole_len(), second.whole_len());
        Self { views: (first, second), division, count }
    }

    /// Adds one more array.
    ///
    /// # Panics
    /// If its length differs.
    #[inline(always)]
    #[track_caller]
    pub fn zip<C: Zippable>(self, other: C) -> Zip<(A, B), C> {
        Zip::new(self.division, self.count, self.views, other)
    }

    /// Calls `visit` with each index that this thread owns, and the items at it.
    #[inline(always)]
    #[track_caller]
    pub fn for_each(self, visit: impl FnMut(usize, (A::Item<'_>, B::Item<'_>))) {
        // SAFETY: `new` saw that the lengths are equal, and a kernel has only one division.
        unsafe { self.division.for_each(self.views, self.count, visit) }
    }
}

#[inline(always)]
#[track_caller]
pub(super) fn require_equal_lengths(left: usize, right: usize) {
    if left != right {
        super::fail(b"cannot zip \xFF elements with \xFF", [left, right]);
    }
}

/// Access to an array by element, or by group of `N` elements.
///
/// The unsafe methods need indices that exist and that the calling thread owns; `load` and `store`
/// also need `is_aligned`, unless `N` is 1.
pub trait Lanes {
    type Item<'e>;
    type Group<const N: usize>: 'static;
    const LARGEST_ELEMENT: usize;
    /// How many of the arrays have a `for_each` of their own, as a plain slice has not.
    const VIEWS: u64 = 1;

    /// Spares an output the zeros that it would get at the kernel's end.
    ///
    /// # Safety
    /// The caller goes on to write all of this thread's elements.
    #[inline(always)]
    unsafe fn mark_visited(_: &Self) {}
    fn whole_len(&self) -> usize;
    fn is_aligned<const N: usize>(&self, index: usize) -> bool;
    fn lane<const N: usize>(group: &mut Self::Group<N>, lane: usize) -> Self::Item<'_>;
    /// Tells the CPU device's checkers of the accesses that go with `element`.
    fn tell_of(&self, index: usize);
    unsafe fn element<'e>(&self, index: usize) -> Self::Item<'e>;
    unsafe fn load<const N: usize>(&self, index: usize) -> Self::Group<N>;
    unsafe fn store<const N: usize>(&self, index: usize, group: Self::Group<N>);
}

impl<T: Copy + 'static> Lanes for Elements<'_, T> {
    type Item<'e> = &'e mut T;
    type Group<const N: usize> = [T; N];
    const LARGEST_ELEMENT: usize = size_of::<T>();

    #[inline(always)]
    fn whole_len(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn is_aligned<const N: usize>(&self, index: usize) -> bool {
        is_aligned::<[T; N]>(self.origin.wrapping_add(index).cast())
    }

    #[inline(always)]
    fn lane<const N: usize>(group: &mut [T; N], lane: usize) -> &mut T {
        &mut group[lane]
    }

    #[inline(always)]
    fn tell_of(&self, index: usize) {
        watch::moves(self.origin.wrapping_add(index), align_of::<T>(), false);
        watch::moves(self.origin.wrapping_add(index), align_of::<T>(), true);
    }

    #[inline(always)]
    unsafe fn element<'e>(&self, index: usize) -> &'e mut T {
        // SAFETY: the element exists and is this thread's alone.
        unsafe { &mut *self.origin.wrapping_add(index) }
    }

    #[inline(always)]
    unsafe fn load<const N: usize>(&self, index: usize) -> [T; N] {
        // SAFETY: the group exists, is aligned unless `N` is 1, and is this thread's alone.
        unsafe { load_group(self.origin.wrapping_add(index).cast()) }
    }

    #[inline(always)]
    unsafe fn store<const N: usize>(&self, index: usize, group: [T; N]) {
        // SAFETY: as for `load`.
        unsafe { store_group(self.origin.wrapping_add(index).cast(), group) }
    }
}

impl<T: Copy + 'static> Lanes for &[T] {
    type Item<'e> = T;
    type Group<const N: usize> = [T; N];
    const VIEWS: u64 = 0;
    const LARGEST_ELEMENT: usize = size_of::<T>();

    #[inline(always)]
    fn whole_len(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn is_aligned<const N: usize>(&self, index: usize) -> bool {
        is_aligned::<[T; N]>(self.as_ptr().wrapping_add(index).cast())
    }

    #[inline(always)]
    fn lane<const N: usize>(group: &mut [T; N], lane: usize) -> T {
        group[lane]
    }

    #[inline(always)]
    fn tell_of(&self, index: usize) {
        watch::moves(self.as_ptr().wrapping_add(index), align_of::<T>(), false);
    }

    #[inline(always)]
    unsafe fn element<'e>(&self, index: usize) -> Self::Item<'e> {
        // SAFETY: the element exists.
        unsafe { *self.get_unchecked(index) }
    }

    #[inline(always)]
    unsafe fn load<const N: usize>(&self, index: usize) -> [T; N] {
        // SAFETY: the group exists, and is aligned unless `N` is 1.
        unsafe { load_group(self.as_ptr().add(index).cast()) }
    }

    #[inline(always)]
    unsafe fn store<const N: usize>(&self, _: usize, _: [T; N]) {}
}

impl<A: Lanes, B: Lanes> Lanes for (A, B) {
    type Item<'e> = (A::Item<'e>, B::Item<'e>);
    type Group<const N: usize> = (A::Group<N>, B::Group<N>);
    const VIEWS: u64 = A::VIEWS + B::VIEWS;
    const LARGEST_ELEMENT: usize = if A::LARGEST_ELEMENT > B::LARGEST_ELEMENT {
        A::LARGEST_ELEMENT
    } else {
        B::LARGEST_ELEMENT
    };

    #[inline(always)]
    unsafe fn mark_visited((a, b): &Self) {
        // SAFETY: the caller vouches for both.
        unsafe {
            A::mark_visited(a);
            B::mark_visited(b);
        }
    }

    #[inline(always)]
    fn whole_len(&self) -> usize {
        self.0.whole_len()
    }

    #[inline(always)]
    fn is_aligned<const N: usize>(&self, index: usize) -> bool {
        self.0.is_aligned::<N>(index) && self.1.is_aligned::<N>(index)
    }

    #[inline(always)]
    fn lane<const N: usize>(group: &mut Self::Group<N>, lane: usize) -> Self::Item<'_> {
        (A::lane(&mut group.0, lane), B::lane(&mut group.1, lane))
    }

    #[inline(always)]
    fn tell_of(&self, index: usize) {
        self.0.tell_of(index);
        self.1.tell_of(index);
    }

    #[inline(always)]
    unsafe fn element<'e>(&self, index: usize) -> Self::Item<'e> {
        // SAFETY: the caller vouches for both.
        unsafe { (self.0.element(index), self.1.element(index)) }
    }

    #[inline(always)]
    unsafe fn load<const N: usize>(&self, index: usize) -> Self::Group<N> {
        // SAFETY: the caller vouches for both.
        unsafe { (self.0.load(index), self.1.load(index)) }
    }

    #[inline(always)]
    unsafe fn store<const N: usize>(&self, index: usize, group: Self::Group<N>) {
        // SAFETY: the caller vouches for both.
        unsafe {
            self.0.store(index, group.0);
            self.1.store(index, group.1);
        }
    }
}
