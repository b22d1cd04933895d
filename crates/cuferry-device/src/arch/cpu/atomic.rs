//! The GPU's atomics, from compare-and-swap.

use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

use bytemuck::cast;

use crate::arch::{Reach, Update};

/// A number that the hardware updates atomically.
pub trait Word: bytemuck::Pod {
    /// # Safety
    /// `cell` is valid and only ever accessed atomically.
    unsafe fn update(cell: *mut Self, update: Update, value: Self, reach: Reach) -> Self;

    /// # Safety
    /// As for `update`.
    unsafe fn compare_and_swap(cell: *mut Self, expected: Self, value: Self, reach: Reach) -> Self;
}

macro_rules! word {
    ($type:ty, $atomic:ty, |$old:ident, $value:ident| $($update:ident => $new:expr),+) => {
        impl Word for $type {
            #[inline]
            unsafe fn update(cell: *mut Self, update: Update, $value: Self, _: Reach) -> Self {
                #[allow(unreachable_patterns, reason = "integers have every update")]
                let new = |$old: Self| match update {
                    Update::Swap => $value,
                    $(Update::$update => $new,)+
                    _ => unreachable!(),
                };
                // SAFETY: the caller vouches for the address, and the sizes are equal.
                let cell = unsafe { <$atomic>::from_ptr(cell.cast()) };
                cast(cell.update(Relaxed, Relaxed, |old| cast(new(cast(old)))))
            }

            #[inline]
            unsafe fn compare_and_swap(cell: *mut Self, expected: Self, value: Self, _: Reach) -> Self {
                // SAFETY: the caller vouches for the address, and the sizes are equal.
                let cell = unsafe { <$atomic>::from_ptr(cell.cast()) };
                let (Ok(old) | Err(old)) = cell.compare_exchange(cast(expected), cast(value), Relaxed, Relaxed);
                cast(old)
            }
        }
    };
}

macro_rules! integer {
    ($type:ty, $atomic:ty) => {
        word!($type, $atomic, |old, value|
            Add => old.wrapping_add(value),
            Min => old.min(value),
            Max => old.max(value),
            And => old & value,
            Or => old | value,
            Xor => old ^ value);
    };
}

integer!(u8, AtomicU8);
integer!(i8, AtomicU8);
integer!(u16, AtomicU16);
integer!(i16, AtomicU16);
integer!(u32, AtomicU32);
integer!(i32, AtomicU32);
integer!(u64, AtomicU64);
integer!(i64, AtomicU64);
word!(f32, AtomicU32, |old, value| Add => old + value);
word!(f64, AtomicU64, |old, value| Add => old + value);
