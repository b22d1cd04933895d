//! Element-wise views that are only read or only written, so that their data moves only one way.

use core::cell::Cell;

use bytemuck::Pod;

use super::Elements;
use super::division::LARGEST_GROUP;
use super::zip::{Lanes, Zip, Zippable};
use crate::launch::{Scope, View, Writes};
use crate::watch;

const LARGEST_OUTPUT: usize = 256;

/// An input that is shared out as an [`Elements`] is. Its items are values.
///
/// Unlike a `&[T]` it cannot be indexed, so a pipeline can upload it a chunk at a time.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[kernel]
/// pub fn add(a: InElements<f32>, b: InElements<f32>, sum: OutElements<f32>) {
///     sum.zip(a).zip(b).for_each(|_, ((sum, a), b)| *sum = a + b);
/// }
/// ```
pub struct InElements<'a, T>(Elements<'a, T>);

/// An output that is shared out as an [`Elements`] is. Each item starts as zero, whatever the array
/// held, and stays zero if the kernel leaves it alone.
///
/// So the array need not be uploaded or filled first. [`InElements`] has an example.
pub struct OutElements<'a, T>(Elements<'a, T>, &'a Cell<bool>);

macro_rules! like_elements {
    ($view:ident, $bound:path, $item:ty) => {
        impl<T: $bound + 'static> $view<'_, T> {
            /// The length of the whole array.
            #[inline(always)]
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// Whether the array has no elements.
            #[inline(always)]
            pub fn is_empty(&self) -> bool {
                self.0.is_empty()
            }

            /// Calls `visit` with the index of each element that this thread owns, and the element.
            #[inline(always)]
            #[track_caller]
            pub fn for_each(self, visit: impl FnMut(usize, $item)) {
                let (division, count) = (self.0.division, self.0.count);
                // SAFETY: these are the view's own division and count.
                unsafe { division.for_each(self, count, visit) }
            }

            /// As [`Elements::zip`].
            #[inline(always)]
            #[track_caller]
            pub fn zip<B: Zippable>(self, other: B) -> Zip<Self, B> {
                Zip::new(self.0.division, self.0.count, self, other)
            }
        }

        impl<T: $bound + 'static> Zippable for $view<'_, T> {}
    };
}

like_elements!(InElements, Copy, T);
like_elements!(OutElements, Pod, &mut T);

/// The items of [`Lanes`] that do not depend on the way.
macro_rules! lanes_of_elements {
    () => {
        type Group<const N: usize> = [T; N];

        #[inline(always)]
        fn whole_len(&self) -> usize {
            self.len()
        }

        #[inline(always)]
        fn is_aligned<const N: usize>(&self, index: usize) -> bool {
            self.0.is_aligned::<N>(index)
        }
    };
}

impl<T: Copy + 'static> Lanes for InElements<'_, T> {
    type Item<'e> = T;
    const LARGEST_ELEMENT: usize = size_of::<T>();
    lanes_of_elements!();

    #[inline(always)]
    fn lane<const N: usize>(group: &mut [T; N], lane: usize) -> T {
        group[lane]
    }

    #[inline(always)]
    fn tell_of(&self, index: usize) {
        watch::moves(self.0.origin.wrapping_add(index), align_of::<T>(), false);
    }

    #[inline(always)]
    unsafe fn element<'e>(&self, index: usize) -> Self::Item<'e> {
        // SAFETY: the element exists, and nothing writes it.
        unsafe { *self.0.origin.wrapping_add(index) }
    }

    #[inline(always)]
    unsafe fn load<const N: usize>(&self, index: usize) -> [T; N] {
        // SAFETY: the group exists and is aligned, and this only reads it.
        unsafe { self.0.load(index) }
    }

    #[inline(always)]
    unsafe fn store<const N: usize>(&self, _: usize, _: [T; N]) {}
}

impl<T: Pod> Lanes for OutElements<'_, T> {
    type Item<'e> = &'e mut T;
    /// An element that did not start in registers would be written twice, first with zeros. So one that
    /// is somewhat too large counts as fitting.
    const LARGEST_ELEMENT: usize = match size_of::<T>() {
        LARGEST_GROUP..=LARGEST_OUTPUT => LARGEST_GROUP,
        bytes => bytes,
    };
    lanes_of_elements!();

    #[inline(always)]
    unsafe fn mark_visited(view: &Self) {
        view.1.set(true);
    }

    #[inline(always)]
    fn lane<const N: usize>(group: &mut [T; N], lane: usize) -> &mut T {
        &mut group[lane]
    }

    #[inline(always)]
    fn tell_of(&self, index: usize) {
        watch::moves(self.0.origin.wrapping_add(index), align_of::<T>(), true);
    }

    #[inline(always)]
    unsafe fn element<'e>(&self, index: usize) -> &'e mut T {
        let element = self.0.origin.wrapping_add(index);
        // SAFETY: the element exists and is this thread's alone.
        unsafe {
            element.write(T::zeroed());
            &mut *element
        }
    }

    #[inline(always)]
    unsafe fn load<const N: usize>(&self, _: usize) -> [T; N] {
        [T::zeroed(); N]
    }

    #[inline(always)]
    unsafe fn store<const N: usize>(&self, index: usize, group: [T; N]) {
        // SAFETY: the group exists, is aligned and is this thread's alone.
        unsafe { self.0.store(index, group) }
    }
}

// SAFETY: nobody writes.
unsafe impl<T: Copy + 'static> View for InElements<'static, T> {
    type Element = T;
    type Borrowed<'a> = InElements<'a, T>;
    type Extent = [usize; 1];
    const KIND: &'static str = "input elements";
    const WRITES: Writes = Writes::Nothing;
    const LANES: usize = Elements::<T>::LANES;

    fn span(extent: [usize; 1]) -> usize {
        Elements::<T>::span(extent)
    }

    #[inline(always)]
    unsafe fn new(scope: &Scope, address: *mut u8, extent: [usize; 1]) -> InElements<'_, T> {
        // SAFETY: the range is valid, and neither this view nor anything else writes it.
        unsafe {
            crate::arch::never_written(address, 0, 0);
            InElements(Elements::new(scope, address, extent))
        }
    }
}

// SAFETY: `Division` gives each element to one thread.
unsafe impl<T: Pod> View for OutElements<'static, T> {
    type Element = T;
    type Borrowed<'a> = OutElements<'a, T>;
    type Extent = [usize; 1];
    const KIND: &'static str = "output elements";
    const WRITES: Writes = Writes::Elements;
    const LANES: usize = Elements::<T>::LANES;

    fn span(extent: [usize; 1]) -> usize {
        Elements::<T>::span(extent)
    }

    #[inline(always)]
    unsafe fn new(scope: &Scope, address: *mut u8, extent: [usize; 1]) -> OutElements<'_, T> {
        // SAFETY: the conditions are the same.
        OutElements(unsafe { Elements::new(scope, address, extent) }, &scope.is_visited)
    }

    /// The host counts on every element being written, even by a thread that returned early.
    #[inline(always)]
    unsafe fn finish(scope: &Scope, address: *mut u8, extent: [usize; 1]) {
        if !scope.is_visited.get() {
            // SAFETY: the arguments are those of `new`, and the view that it made is gone.
            unsafe { Self::new(scope, address, extent) }.for_each(|_, _| {});
        }
    }
}
