//! Constant memory.

use super::storage::{Storage, holds_data};

/// An `#[address_space(constant)]` static: the host writes it between launches, and kernels read it.
///
/// Constant memory has a cache of its own that serves one address to a whole warp at once. It is at
/// its best when all threads read the same element, and at its worst when each reads another. A
/// module has 64 KiB of it.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[address_space(constant)]
/// pub static COEFFICIENTS: [f32; 3] = [0.0, 1.0, 0.0];
///
/// #[kernel]
/// pub fn polynomial(data: Elements<f32>) {
///     data.for_each(|_, x| *x = COEFFICIENTS.at(0) + *x * (COEFFICIENTS.at(1) + *x * COEFFICIENTS.at(2)));
/// }
/// ```
#[repr(transparent)]
pub struct Constant<T>(Storage<T>);

holds_data!(Constant, Copy);

impl<T: Copy> Constant<T> {
    /// Copies the whole value. For a part of a large one, use [`at`](Self::at) or [`with`](Self::with).
    #[inline(always)]
    pub fn get(&'static self) -> T {
        self.with(|value| *value)
    }

    /// Lends the value to `read`.
    #[inline(always)]
    pub fn with<R>(&'static self, read: impl FnOnce(&T) -> R) -> R {
        // SAFETY: the host does not write a constant while a kernel of its module runs.
        read(unsafe { &*self.0.address() })
    }
}

impl<T: Copy, const N: usize> Constant<[T; N]> {
    /// Reads one element.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn at(&'static self, index: usize) -> T {
        // SAFETY: as in `with`, whose closure would hide the caller's line from a panic.
        let table = unsafe { &*self.0.address() };
        table[index]
    }
}
