//! Sharing out the reading of an array among a whole grid.

use crate::Walk;
use crate::view::Team;

/// Shares out `values` among the threads of any grid.
///
/// This is the way to read for a reduction: a grid just large enough to fill the GPU, in which each
/// thread takes many values, 16 bytes at a time.
#[inline(always)]
pub fn walk<T: Copy + 'static>(values: &[T]) -> Walk<&[T]> {
    Walk::reading(values, Team::grid())
}

/// A [`walk`] that gives only the values.
#[inline(always)]
#[track_caller]
pub fn for_each<T: Copy + 'static>(values: &[T], mut visit: impl FnMut(T)) {
    walk(values).for_each(
        #[inline(always)]
        |_, value| visit(value),
    );
}
