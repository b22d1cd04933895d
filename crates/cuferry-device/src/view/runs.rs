//! Wide loads and stores at indices of the kernel's own choosing.

use bytemuck::Pod;

use super::wide::{is_aligned, load_wide};
use crate::AtomicCell;

/// A slice of values or of cells, cut into runs of `N` elements that move up to 16 bytes at a time.
///
/// The other views do this by themselves. It is for a kernel that must decide which thread gets which
/// elements, as a scan must.
///
/// ```
/// # use cuferry_device::{Runs, prelude::*};
/// #[kernel]
/// pub fn reverse_each_four(input: &[f32], output: Cells<f32>) {
///     let input = Runs::<_, 4>::new(input).expect("a whole buffer is aligned");
///     let output = Runs::<_, 4>::new(&output).expect("a whole buffer is aligned");
///     let i = thread::global_rank();
///     if i < input.len() {
///         let [a, b, c, d] = input.get(i);
///         output.set(i, [d, c, b, a]);
///     }
/// }
/// ```
pub struct Runs<'a, T, const N: usize>(&'a [[T; N]]);

impl<'a, T, const N: usize> Runs<'a, T, N> {
    /// `None` if the slice does not start at an address that suits such accesses. Elements after the
    /// last whole run are left out.
    #[inline(always)]
    pub fn new(elements: &'a [T]) -> Option<Self> {
        let (runs, _) = elements.as_chunks();
        is_aligned(runs.as_ptr()).then_some(Self(runs))
    }

    /// The number of runs.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no whole run.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T: Copy, const N: usize> Runs<'_, T, N> {
    /// Reads a run.
    #[inline(always)]
    #[track_caller]
    pub fn get(&self, index: usize) -> [T; N] {
        // SAFETY: the run must be readable and aligned. It comes from a reference, `new` has checked
        // the first run, and the alignment that it checked divides a run's size.
        unsafe { load_wide(&self.0[index]) }
    }
}

impl<T: Pod, const N: usize> Runs<'_, AtomicCell<T>, N> {
    /// Does what [`AtomicCell::set`] does to each cell of a run.
    #[inline(always)]
    #[track_caller]
    pub fn set(&self, index: usize, values: [T; N]) {
        let cells = &self.0[index];
        #[cfg(target_os = "cuda")]
        if size_of::<[T; N]>().is_multiple_of(16) && align_of::<T>() >= 4 {
            // SAFETY: the memory must be cells of such a `T`, in whole and aligned pieces of 16 bytes.
            // The condition gives their size, and with that size `new` has checked for 16.
            return unsafe { crate::arch::store_cells(cells.as_ptr().cast_mut().cast(), values) };
        }
        for (cell, value) in cells.iter().zip(values) {
            cell.set(value);
        }
    }
}
