//! The loads and stores that a cell's accesses are made of.

use super::Reach;

/// An integer that is read and written whole. `race` says among which threads a race is meant, if one is.
pub(crate) trait CellWord {
    /// # Safety
    /// `cell` is valid and aligned, and only ever accessed atomically and at this size.
    unsafe fn load(cell: *mut Self, race: Option<Reach>) -> Self;

    /// # Safety
    /// As for `load`.
    unsafe fn store(cell: *mut Self, word: Self, race: Option<Reach>);
}

// The lowering step replaces these by atomics of a scope, which `core` cannot express. The scope is 0
// where no race is meant, 1 for the block and 2 for the device.
#[cfg(cuferry_build)]
unsafe extern "C" {
    fn __cuferry_load(cell: *mut u8, bits: u32, scope: u32) -> u64;
    fn __cuferry_store(cell: *mut u8, bits: u32, scope: u32, word: u64);
}

macro_rules! cell_words {
    ($($word:ty: $atomic:ident),*) => {$(
        #[cfg(cuferry_build)]
        impl CellWord for $word {
            #[inline(always)]
            unsafe fn load(cell: *mut Self, race: Option<Reach>) -> Self {
                // SAFETY: the caller vouches for the address.
                unsafe {
                    (match race {
                        None => __cuferry_load(cell.cast(), Self::BITS, 0),
                        Some(Reach::Block) => __cuferry_load(cell.cast(), Self::BITS, 1),
                        Some(Reach::Device) => __cuferry_load(cell.cast(), Self::BITS, 2),
                    }) as Self
                }
            }

            #[inline(always)]
            unsafe fn store(cell: *mut Self, word: Self, race: Option<Reach>) {
                // SAFETY: the caller vouches for the address.
                unsafe {
                    match race {
                        None => __cuferry_store(cell.cast(), Self::BITS, 0, word.into()),
                        Some(Reach::Block) => __cuferry_store(cell.cast(), Self::BITS, 1, word.into()),
                        Some(Reach::Device) => __cuferry_store(cell.cast(), Self::BITS, 2, word.into()),
                    }
                }
            }
        }

        // rust-cuda turns atomic loads into read-modify-writes and has no narrow ones. In PTX a volatile
        // access means the same as a relaxed one.
        #[cfg(all(target_os = "cuda", not(cuferry_build)))]
        impl CellWord for $word {
            #[inline(always)]
            unsafe fn load(cell: *mut Self, _: Option<Reach>) -> Self {
                // SAFETY: the caller vouches for the address.
                unsafe { cell.read_volatile() }
            }

            #[inline(always)]
            unsafe fn store(cell: *mut Self, word: Self, _: Option<Reach>) {
                // SAFETY: the caller vouches for the address.
                unsafe { cell.write_volatile(word) }
            }
        }

        #[cfg(not(target_os = "cuda"))]
        impl CellWord for $word {
            #[inline(always)]
            unsafe fn load(cell: *mut Self, _: Option<Reach>) -> Self {
                use core::sync::atomic::{Ordering::Relaxed, $atomic};
                // SAFETY: the caller vouches for the address, and that every access is like this one.
                unsafe { $atomic::from_ptr(cell) }.load(Relaxed)
            }

            #[inline(always)]
            unsafe fn store(cell: *mut Self, word: Self, _: Option<Reach>) {
                use core::sync::atomic::{Ordering::Relaxed, $atomic};
                // SAFETY: as for `load`.
                unsafe { $atomic::from_ptr(cell) }.store(word, Relaxed)
            }
        }
    )*};
}

cell_words!(u8: AtomicU8, u16: AtomicU16, u32: AtomicU32, u64: AtomicU64);
