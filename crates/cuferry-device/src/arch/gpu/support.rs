//! Functions that compiled code calls and that a GPU has no C library to supply.

use bytemuck::Pod;

use crate::view::Quad;

#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, len: usize) -> i32 {
    for i in 0..len {
        // SAFETY: the caller passes two ranges of `len` bytes.
        let (left, right) = unsafe { (*left.add(i), *right.add(i)) };
        if left != right {
            return i32::from(left) - i32::from(right);
        }
    }
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn strlen(text: *const core::ffi::c_char) -> usize {
    let mut len = 0;
    // SAFETY: the caller passes a NUL-terminated string. The read is volatile so that LLVM does not
    // turn this loop into a call to `strlen`.
    while unsafe { text.add(len).read_volatile() } != 0 {
        len += 1;
    }
    len
}

// The lowering step sends float `%` here, because LLVM's NVPTX expansion of it is inexact.

#[unsafe(no_mangle)]
extern "C" fn __cuferry_rem_f32(x: f32, y: f32) -> f32 {
    crate::math::remainder(x, y)
}

#[unsafe(no_mangle)]
extern "C" fn __cuferry_rem_f64(x: f64, y: f64) -> f64 {
    crate::math::remainder(x, y)
}

// It sends copies and fills here if their length is no small constant. `known` is an alignment that the
// addresses are known to have, which spares the loops for narrower words.

#[unsafe(no_mangle)]
unsafe extern "C" fn __cuferry_bytes_copy(to: *mut u8, from: *const u8, len: usize, known: usize) {
    // SAFETY: the caller passes two ranges of `len` bytes that do not overlap.
    unsafe { in_widest_words(to, to.addr() ^ from.addr(), len, known, from) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __cuferry_bytes_fill(to: *mut u8, byte: u8, len: usize, known: usize) {
    // SAFETY: the caller passes a range of `len` bytes.
    unsafe { in_widest_words(to, 0, len, known, byte) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __cuferry_bytes_move(to: *mut u8, from: *const u8, len: usize, known: usize) {
    /// Starts from the end that is not in the way.
    #[inline(always)]
    unsafe fn in_words<W: Pod>(to: *mut u8, from: *const u8, len: usize) {
        let (count, is_rising) = (len / size_of::<W>(), to.addr() <= from.addr());
        for i in 0..count {
            super::keep_loop_rolled();
            let i = if is_rising { i } else { count - 1 - i };
            // SAFETY: the word lies in both ranges and is aligned, and has not been overwritten.
            unsafe { to.cast::<W>().add(i).write(from.cast::<W>().add(i).read()) };
        }
    }
    let low_bits = (to.addr() | from.addr()) & !(known - 1) | len;
    // SAFETY: the caller passes two ranges of `len` bytes, and the word divides their addresses and length.
    unsafe {
        match low_bits {
            _ if low_bits.is_multiple_of(16) => in_words::<Quad>(to, from, len),
            _ if low_bits.is_multiple_of(4) => in_words::<u32>(to, from, len),
            _ => in_words::<u8>(to, from, len),
        }
    }
}

/// Where the bytes of a copy or a fill come from.
trait Source: Copy {
    /// # Safety
    /// The word lies in the source, and is aligned.
    unsafe fn word_at<W: Pod>(self, offset: usize) -> W;
}

impl Source for *const u8 {
    #[inline(always)]
    unsafe fn word_at<W: Pod>(self, offset: usize) -> W {
        // SAFETY: that is the caller's promise.
        unsafe { self.add(offset).cast::<W>().read() }
    }
}

impl Source for u8 {
    #[inline(always)]
    unsafe fn word_at<W: Pod>(self, _: usize) -> W {
        let mut word = W::zeroed();
        bytemuck::bytes_of_mut(&mut word).fill(self);
        word
    }
}

/// Narrow words lead up to an aligned address, and narrow words finish. `skew` has a low bit set if
/// the source is not aligned as `to` is.
///
/// # Safety
/// Both have `len` bytes, and do not overlap.
#[inline(always)]
unsafe fn in_widest_words(to: *mut u8, skew: usize, len: usize, known: usize, from: impl Source) {
    let mut at = 0;
    let is_aligned = |bytes: usize, at: usize| ((to.addr() + at) | skew).is_multiple_of(bytes);
    macro_rules! words {
        ($word:ty, $goes_on:expr) => {
            while len - at >= size_of::<$word>() && $goes_on {
                super::keep_loop_rolled();
                // SAFETY: the word lies in both ranges. The loop before this one has aligned both
                // addresses, or has left too few bytes for a word.
                unsafe { to.add(at).cast::<$word>().write(from.word_at(at)) };
                at += size_of::<$word>();
            }
        };
    }
    words!(u8, known < 4 && !is_aligned(4, at));
    words!(u32, known < 16 && !is_aligned(16, at));
    words!([Quad; 2], true);
    words!(u32, true);
    words!(u8, true);
}
