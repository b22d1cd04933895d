//! Atomic floats, and atomic updates through pointers.
//!
//! A name says whether an update must be atomic within a block, a device or the whole system. Here an
//! update may be atomic more widely than that.

use core::sync::atomic::Ordering::{self, *};
use core::sync::atomic::{AtomicU32, AtomicU64, fence};

use crate::arch::{self, Reach, Update, Word};

/// Functions such as `atomic_fetch_add_u32_device`, for each update, 32-bit or 64-bit number, and scope.
pub mod mid {
    use super::*;

    cuferry_macros::cuda_std_atomics!();

    macro_rules! fences {
        ($($name:ident),*) => {$(
            /// `core`'s `fence`, which does nothing for `Relaxed`.
            #[inline(always)]
            pub fn $name(ordering: Ordering) {
                if ordering != Relaxed {
                    fence(ordering);
                }
            }
        )*};
    }

    fences!(block_thread_fence, device_thread_fence, system_thread_fence);
}

/// The part of an update's ordering that concerns its load.
#[inline(always)]
fn for_load(ordering: Ordering) -> Ordering {
    match ordering {
        Release => Relaxed,
        AcqRel => Acquire,
        other => other,
    }
}

macro_rules! float_additions {
    ($($name:ident: $float:ty, $atomic:ty;)*) => {$(
        /// `reach` is `None` for the whole system.
        #[inline(always)]
        fn $name(cell: &$atomic, ordering: Ordering, value: $float, reach: Option<Reach>) -> $float {
            // The hardware has no atomic instructions for a thread's stack.
            let Some(reach) = reach.filter(|_| arch::is_in_gpu_memory(cell)) else {
                let add = |bits| (<$float>::from_bits(bits) + value).to_bits();
                return <$float>::from_bits(cell.update(ordering, for_load(ordering), add));
            };
            mid::device_thread_fence(if ordering == Acquire { Relaxed } else { ordering });
            // SAFETY: it is an atomic of the float's size, in global or shared memory.
            let old = unsafe { <$float>::update(cell.as_ptr().cast(), Update::Add, value, reach) };
            mid::device_thread_fence(for_load(ordering));
            old
        }
    )*};
}

float_additions! {
    add_f32: f32, AtomicU32;
    add_f64: f64, AtomicU64;
}

macro_rules! atomic_float {
    ($(#[$doc:meta])* $name:ident: $float:ty, $atomic:ty, $add:ident, $reach:expr $(, $unsafety:ident)?) => {
        $(#[$doc])*
        #[repr(transparent)]
        pub struct $name($atomic);

        #[allow(missing_docs, clippy::missing_safety_doc, reason = "as on `core`'s atomics, and on the type")]
        impl $name {
            #[inline(always)]
            pub const fn new(value: $float) -> Self {
                Self(<$atomic>::new(value.to_bits()))
            }

            #[inline(always)]
            pub fn into_inner(self) -> $float {
                <$float>::from_bits(self.0.into_inner())
            }

            #[inline(always)]
            pub $($unsafety)? fn load(&self, ordering: Ordering) -> $float {
                <$float>::from_bits(self.0.load(ordering))
            }

            #[inline(always)]
            pub $($unsafety)? fn store(&self, value: $float, ordering: Ordering) {
                self.0.store(value.to_bits(), ordering);
            }

            #[inline(always)]
            pub $($unsafety)? fn fetch_add(&self, value: $float, ordering: Ordering) -> $float {
                $add(&self.0, ordering, value, $reach)
            }

            #[inline(always)]
            pub $($unsafety)? fn fetch_sub(&self, value: $float, ordering: Ordering) -> $float {
                $add(&self.0, ordering, -value, $reach)
            }

            atomic_float!(@ $float, fetch_and $(, $unsafety)?);
            atomic_float!(@ $float, fetch_or $(, $unsafety)?);
            atomic_float!(@ $float, fetch_xor $(, $unsafety)?);
        }
    };
    (@ $float:ty, $on_bits:ident $(, $unsafety:ident)?) => {
        #[inline(always)]
        pub $($unsafety)? fn $on_bits(&self, value: $float, ordering: Ordering) -> $float {
            <$float>::from_bits(self.0.$on_bits(value.to_bits(), ordering))
        }
    };
}

atomic_float! {
    /// An `f32` that all the threads of a GPU can update.
    AtomicF32: f32, AtomicU32, add_f32, Some(Reach::Device)
}
atomic_float! {
    /// An `f64` that all the threads of a GPU can update.
    AtomicF64: f64, AtomicU64, add_f64, Some(Reach::Device)
}
atomic_float! {
    /// An `f32` for one block. Its methods are `unsafe`, because no other block may use it meanwhile.
    BlockAtomicF32: f32, AtomicU32, add_f32, Some(Reach::Block), unsafe
}
atomic_float! {
    /// An `f64` for one block. Its methods are `unsafe`, because no other block may use it meanwhile.
    BlockAtomicF64: f64, AtomicU64, add_f64, Some(Reach::Block), unsafe
}
atomic_float! {
    /// An `f32` that the host and other GPUs can update too.
    SystemAtomicF32: f32, AtomicU32, add_f32, None
}
atomic_float! {
    /// An `f64` that the host and other GPUs can update too.
    SystemAtomicF64: f64, AtomicU64, add_f64, None
}
