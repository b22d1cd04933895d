//! Symbols that point at a buffer.

use core::marker::PhantomData;

use super::storage::Storage;
use crate::launch::Fingerprint;

/// A static of type `&[T]` in an address space. The host *binds* a buffer to it, and kernels read
/// that buffer. Until then it is empty.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[address_space(constant)]
/// pub static PALETTE: &[u32] = &[];
///
/// #[kernel]
/// pub fn colour(pixels: Elements<u32>) {
///     pixels.for_each(|_, pixel| *pixel = PALETTE.at(*pixel as usize));
/// }
/// ```
#[repr(transparent)]
pub struct Pointer<T> {
    address_and_len: Storage<[usize; 2]>,
    element: PhantomData<fn(T) -> T>,
}

impl<T: Copy> Pointer<T> {
    /// # Safety
    /// The arguments describe the static that this initializes.
    #[doc(hidden)]
    pub const unsafe fn new(
        name: &'static str,
        path: &'static str,
        fingerprint: Fingerprint,
        initial: &[T],
    ) -> Self {
        assert!(
            initial.is_empty(),
            "a pointer symbol starts as `&[]`; the host binds a buffer to it"
        );
        Self {
            address_and_len: Storage::new(name, path, fingerprint, &[0, 0]),
            element: PhantomData,
        }
    }

    #[doc(hidden)]
    #[cfg(not(target_os = "cuda"))]
    pub fn info(&'static self) -> &'static super::SymbolInfo {
        &self.address_and_len.info
    }

    /// The length of the bound buffer.
    #[inline(always)]
    pub fn len(&'static self) -> usize {
        self.with(<[T]>::len)
    }

    /// Whether no buffer, or an empty one, is bound.
    #[inline(always)]
    pub fn is_empty(&'static self) -> bool {
        self.len() == 0
    }

    /// Reads one element.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn at(&'static self, index: usize) -> T {
        // SAFETY: the slice ends with this call.
        let elements = unsafe { self.elements() };
        elements[index]
    }

    /// Lends the bound buffer to `read`.
    #[inline(always)]
    pub fn with<R>(&'static self, read: impl FnOnce(&[T]) -> R) -> R {
        // SAFETY: the slice ends with this call.
        read(unsafe { self.elements() })
    }

    /// # Safety
    /// The slice must not outlive the launch.
    #[inline(always)]
    unsafe fn elements<'a>(&'static self) -> &'a [T] {
        // SAFETY: only `Module::bind` writes the symbol. The module owns the buffer, and the host
        // changes neither while a kernel of the module runs.
        unsafe {
            match *self.address_and_len.address() {
                [_, 0] => &[],
                [address, len] => core::slice::from_raw_parts(address as *const T, len),
            }
        }
    }
}
