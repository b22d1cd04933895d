//! The bytes of values that may have padding.
//!
//! Padding is not initialized, so it may be copied but not looked at. [`Bytes`] keeps to that.

use std::arch::asm;
use std::slice;

pub use cuferry_device::__private::Bytes;
use smallvec::SmallVec;

#[inline]
pub fn of<T: Copy>(values: &[T]) -> &Bytes {
    // SAFETY: the range is the slice's own, `MaybeUninit` allows for padding, and no `Copy` type has a cell.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

#[inline]
pub fn of_one<T: Copy>(value: &T) -> &Bytes {
    of(slice::from_ref(value))
}

/// A copy that may be looked at. Its padding has some fixed value, as it has once a device has had it.
#[inline]
pub fn frozen(bytes: &Bytes) -> SmallVec<[u8; 16]> {
    let mut copy = SmallVec::<[u8; 16]>::from_elem(0, bytes.len());
    let start = copy.as_mut_ptr();
    // SAFETY: the copy has room. All its bytes must then count as initialized, and they do, since for all
    // that the compiler knows the assembly has written them. It is only a comment.
    unsafe {
        bytes.as_ptr().copy_to_nonoverlapping(start.cast(), bytes.len());
        asm!("/* {} */", in(reg) start, options(nostack, preserves_flags));
    }
    copy
}
