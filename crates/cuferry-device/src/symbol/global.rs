//! Statics in the device's main memory.

use bytemuck::Pod;

use super::storage::{Storage, holds_data};
use crate::AtomicCell;

/// An `#[address_space(global)]` static: kernels read it and change it atomically, and the host
/// reads and writes it between launches.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[address_space(global)]
/// pub static NEGATIVES: u32 = 0;
///
/// #[kernel]
/// pub fn clamp_to_zero(data: Elements<i32>) {
///     data.for_each(|_, x| {
///         if *x < 0 {
///             *x = 0;
///             NEGATIVES.fetch_add(1);
///         }
///     });
/// }
/// ```
#[repr(transparent)]
pub struct Global<T>(Storage<T>);

holds_data!(Global, Pod);

impl<T: Pod> Global<T> {
    /// Copies the whole value.
    #[inline(always)]
    #[track_caller]
    pub fn get(&'static self) -> T {
        // SAFETY: the cell is not kept.
        unsafe { self.cell() }.get()
    }

    /// Replaces the whole value.
    #[inline(always)]
    #[track_caller]
    pub fn set(&'static self, value: T) {
        // SAFETY: the cell is not kept.
        unsafe { self.cell() }.set(value);
    }

    /// Lends the cell to `access`: `BINS.with(|bins| bins[i].fetch_add(1))`.
    #[inline(always)]
    pub fn with<R>(&'static self, access: impl FnOnce(&AtomicCell<T>) -> R) -> R {
        // SAFETY: `access` cannot keep the cell.
        access(unsafe { self.cell() })
    }

    /// Unlike `with`, this leaves no closure between the caller's line and an error that names it.
    ///
    /// # Safety
    /// The cell must not outlive the launch.
    #[inline(always)]
    pub(crate) unsafe fn cell<'a>(&'static self) -> &'a AtomicCell<T> {
        let address = self.0.address();
        #[cfg(not(target_os = "cuda"))]
        crate::watch::tell(|| {
            use crate::watch::{Event, Memory};
            Event::Memory(Memory::of_static(self.0.info.path, address, false))
        });
        // SAFETY: a cell has the layout of its value, and the host waits for running kernels.
        unsafe { &*address.cast() }
    }
}

impl<T: Pod, const N: usize> Global<[T; N]> {
    /// Reads one element.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn at(&'static self, index: usize) -> T {
        // SAFETY: the cell is not kept.
        let cells = unsafe { self.cell() };
        cells[index].get()
    }
}
