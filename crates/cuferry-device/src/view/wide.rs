//! Moves a group of elements with the widest instructions that its size allows.
//!
//! Going through whole words, and not only promising alignment, keeps the accesses wide even when
//! the elements are single bytes or odd-sized structs. A word is a `MaybeUninit`, since it may hold padding.

use core::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable};

use super::division::group_alignment;
use crate::watch;

/// One `ld.v4.b32` or `st.v4.b32`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Quad(u128);

#[inline(always)]
pub fn is_aligned<G>(group: *const G) -> bool {
    group.addr().is_multiple_of(const { group_alignment(size_of::<G>()) })
}

/// # Safety
/// `from` is readable. It [`is_aligned`], or `N` is 1 and it is aligned as a `T`.
#[inline(always)]
pub unsafe fn load_group<T: Copy, const N: usize>(from: *const [T; N]) -> [T; N] {
    if N == 1 && !is_wide(from) {
        watch::moves(from, align_of::<T>(), false);
        // SAFETY: the caller vouches for `from`.
        return unsafe { from.read() };
    }
    // SAFETY: the caller vouches for `from`, which is aligned.
    unsafe { load_wide(from) }
}

/// # Safety
/// `to` is writable, and aligned as for [`load_group`].
#[inline(always)]
pub unsafe fn store_group<T: Copy, const N: usize>(to: *mut [T; N], mut group: [T; N]) {
    // LLVM would leave out the bytes that the kernel has not changed, and store the rest one by one.
    for i in 0..size_of::<[T; N]>() / size_of::<u32>() {
        // SAFETY: the word must lie in the group, as it does by the loop's bound. It is put back unchanged.
        unsafe {
            let word = (&raw mut group).cast::<MaybeUninit<u32>>().add(i);
            word.write_unaligned(crate::arch::opaque(word.read_unaligned()));
        }
    }
    if N == 1 && !is_wide(to) {
        watch::moves(to, align_of::<T>(), true);
        // SAFETY: the caller vouches for `to`.
        return unsafe { to.write(group) };
    }
    watch::moves(to, const { group_alignment(size_of::<[T; N]>()) }, true);
    // SAFETY: the caller vouches for `to`, which is aligned.
    unsafe { copy::<[T; N], false>(&raw const group, to) }
}

/// Whether to move it in wider pieces than its type's alignment promises. Our own compiler tests the
/// alignment once for the whole kernel, and then widens the accesses by itself.
#[inline(always)]
fn is_wide<G>(group: *const G) -> bool {
    let may_gain = const { group_alignment(size_of::<G>()) > align_of::<G>() };
    !cfg!(cuferry_build) && may_gain && is_aligned(group)
}

/// # Safety
/// `from` is readable and [`is_aligned`].
#[inline(always)]
pub unsafe fn load_wide<G: Copy>(from: *const G) -> G {
    watch::moves(from, const { group_alignment(size_of::<G>()) }, false);
    let mut group = MaybeUninit::uninit();
    // SAFETY: the caller vouches for `from`, and the copy writes all of the group.
    unsafe {
        copy::<G, true>(from, group.as_mut_ptr());
        group.assume_init()
    }
}

/// # Safety
/// Both are valid, and the side in memory [`is_aligned`]: `from` if `LOAD`, else `to`.
#[inline(always)]
unsafe fn copy<G, const LOAD: bool>(from: *const G, to: *mut G) {
    macro_rules! in_words_of {
        ($word:ty) => {
            for i in 0..size_of::<G>() / size_of::<$word>() {
                // SAFETY: the word's size divides the group's, and is the alignment promised.
                unsafe {
                    let (from, to) = (
                        from.cast::<MaybeUninit<$word>>().add(i),
                        to.cast::<MaybeUninit<$word>>().add(i),
                    );
                    if LOAD {
                        to.write_unaligned(from.read())
                    } else {
                        to.write(from.read_unaligned())
                    }
                }
            }
        };
    }
    match const { group_alignment(size_of::<G>()) } {
        16 => in_words_of!(Quad),
        8 => in_words_of!(u64),
        4 => in_words_of!(u32),
        2 => in_words_of!(u16),
        _ => in_words_of!(u8),
    }
}
