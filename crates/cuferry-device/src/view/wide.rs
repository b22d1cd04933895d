//! Moves a group of elements with the widest instructions that its size allows.
//!
//! Going through whole words, and not only promising alignment, keeps the accesses wide even when
//! the elements are single bytes or odd-sized structs.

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
pub unsafe fn load_group<T: Pod, const N: usize>(from: *const [T; N]) -> [T; N] {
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
pub unsafe fn store_group<T: Pod, const N: usize>(to: *mut [T; N], mut group: [T; N]) {
    // LLVM would leave out the bytes that the kernel has not changed, and store the rest one by one.
    for word in bytemuck::bytes_of_mut(&mut group).as_chunks_mut().0 {
        *word = crate::arch::opaque(u32::from_ne_bytes(*word)).to_ne_bytes();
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
pub unsafe fn load_wide<G: Pod>(from: *const G) -> G {
    watch::moves(from, const { group_alignment(size_of::<G>()) }, false);
    let mut group = G::zeroed();
    // SAFETY: the caller vouches for `from`.
    unsafe { copy::<G, true>(from, &raw mut group) };
    group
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
                    let (from, to) = (from.cast::<$word>().add(i), to.cast::<$word>().add(i));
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
