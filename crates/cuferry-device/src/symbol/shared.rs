//! Memory that the threads of one block share.

use core::ops::Deref;

use bytemuck::Pod;

use crate::AtomicCell;

/// An `#[address_space(shared)]` static: fast on-chip memory, of which each block has its own copy.
///
/// It is an [`AtomicCell`], so indexing is checked and a race is no undefined behaviour. It takes no initializer:
/// a block starts with leftover values, and must write before it reads. A kernel can use 48 KiB.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[kernel(block = 256)]
/// pub fn reverse_each_block(data: Cells<f32>) {
///     #[address_space(shared)]
///     static TILE: [f32; 256];
///
///     let (mine, here) = (&data[thread::global_rank()], thread::rank_in_block());
///     TILE[here].set(mine.get());
///     thread::sync_threads();
///     mine.set(TILE[255 - here].get());
/// }
/// ```
#[cfg_attr(target_os = "cuda", repr(transparent))]
pub struct Shared<T: 'static> {
    #[cfg(target_os = "cuda")]
    cell: core::mem::MaybeUninit<AtomicCell<T>>,
    /// One copy for each block that has run at the same time as the others. They are never freed,
    /// because `deref` lends them for as long as the static lives.
    #[cfg(not(target_os = "cuda"))]
    copies: std::sync::Mutex<std::vec::Vec<&'static AtomicCell<T>>>,
    /// `None` for the library's own, which is not watched.
    #[cfg(not(target_os = "cuda"))]
    name: Option<&'static str>,
}

// SAFETY: every access to a cell is atomic.
unsafe impl<T> Sync for Shared<T> {}

impl<T: Pod> Shared<T> {
    /// # Safety
    /// This initializes a static that is placed in shared memory.
    #[doc(hidden)]
    pub const unsafe fn new(_name: Option<&'static str>) -> Self {
        Self {
            #[cfg(target_os = "cuda")]
            cell: core::mem::MaybeUninit::uninit(),
            #[cfg(not(target_os = "cuda"))]
            copies: std::sync::Mutex::new(std::vec::Vec::new()),
            #[cfg(not(target_os = "cuda"))]
            name: _name,
        }
    }

    #[cfg(not(target_os = "cuda"))]
    fn copy(&self, number: usize) -> &'static AtomicCell<T> {
        let mut copies = self.copies.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        while copies.len() <= number {
            // Filled in place, because the thread's stack may have no room for a `T`.
            let mut copy = std::boxed::Box::<AtomicCell<T>>::new_uninit();
            // SAFETY: the box has room for one cell, which has the layout of a `T`, and any bits
            // are a valid `Pod`.
            let copy = unsafe {
                copy.as_mut_ptr().write_bytes(crate::watch::JUNK, 1);
                copy.assume_init()
            };
            copies.push(std::boxed::Box::leak(copy));
        }
        copies[number]
    }
}

impl<T: Pod> Deref for Shared<T> {
    type Target = AtomicCell<T>;

    #[inline(always)]
    fn deref(&self) -> &AtomicCell<T> {
        #[cfg(target_os = "cuda")]
        // SAFETY: it is this static's address. The memory is not uninitialized to the compiler, which must
        // assume that other code has written it. Any bits are a valid `Pod`.
        return unsafe { &*crate::arch::generic_of_shared(self.cell.as_ptr()) };
        #[cfg(not(target_os = "cuda"))]
        {
            use core::ptr::from_ref;
            let copy = |number| {
                let value = from_ref(self.copy(number)).cast::<T>();
                (
                    value.cast(),
                    self.name.map(|name| crate::watch::Memory::of_static(name, value, true)),
                )
            };
            let cell = crate::arch::with_thread(|thread| {
                thread.runtime.shared(from_ref(self).cast(), &copy)
            });
            // SAFETY: the runtime returns what `copy` gave it.
            unsafe { &*cell.cast() }
        }
    }
}
