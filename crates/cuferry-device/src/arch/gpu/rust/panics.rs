//! `core`'s panic functions and format strings.

use core::marker::PhantomData;
use core::panic::{Location, PanicMessage};

use super::super::panic::{fail, fail_formatted};
use crate::launch::VALUE_MARK;

/// The text of a message, without the values that would be formatted into it.
pub(crate) struct Template<'a>(*const u8, PhantomData<&'a [u8]>);

impl<'a> Template<'a> {
    /// A message that has no values is all text, and has no template.
    #[inline(always)]
    pub(crate) fn of(message: PanicMessage<'a>) -> Result<Self, &'static str> {
        if let Some(text) = message.as_str() {
            return Err(text);
        }
        // SAFETY: in the tested versions a message is a reference to `fmt::Arguments`, whose first word
        // points at its template unless it is a plain string.
        Ok(Self(unsafe { *core::mem::transmute::<PanicMessage, &*const u8>(message) }, PhantomData))
    }

    /// Each value shows as a [`VALUE_MARK`].
    #[inline(always)]
    pub(crate) fn for_each_byte(self, mut put: impl FnMut(u8)) {
        let mut at = self.0;
        // SAFETY: this follows the encoding that `core::fmt::Arguments` documents, up to its end mark.
        let mut next = || unsafe {
            at = at.add(1);
            *at.sub(1)
        };
        loop {
            let (text_bytes, option_bytes) = match next() {
                0 => return,
                len @ 1..0x80 => (u32::from(len), 0),
                0x80 => (u32::from(u16::from_le_bytes([next(), next()])), 0),
                placeholder => {
                    put(VALUE_MARK);
                    (0, 4 * u32::from(placeholder & 1) + 2 * (placeholder & 0b1110).count_ones())
                }
            };
            for _ in 0..text_bytes {
                crate::arch::keep_loop_rolled();
                put(next());
            }
            (0..option_bytes).for_each(|_| _ = next());
        }
    }
}

// The lowering step points some of `core`'s panic functions at these, which keep the numbers and
// the text that the panic handler cannot reach without formatting.

#[unsafe(no_mangle)]
#[track_caller]
fn __cuferry_panic_bounds_check(index: usize, len: usize) -> ! {
    let text = b"index out of bounds: the len is \xFF but the index is \xFF";
    fail(Location::caller(), text, [len, index], 2)
}

#[unsafe(no_mangle)]
#[track_caller]
fn __cuferry_slice_index_fail(start: usize, end: usize, len: usize) -> ! {
    let (text, values): (&[u8], _) = if start > len {
        (b"range start index \xFF out of range for slice of length \xFF", [start, len])
    } else if start > end && end <= len {
        (b"slice index starts at \xFF but ends at \xFF", [start, end])
    } else {
        (b"range end index \xFF out of range for slice of length \xFF", [end, len])
    };
    fail(Location::caller(), text, values, 2)
}

#[unsafe(no_mangle)]
#[track_caller]
fn __cuferry_expect_failed(message: &str) -> ! {
    fail(Location::caller(), message.as_bytes(), [0; 2], 0)
}

#[unsafe(no_mangle)]
#[track_caller]
fn __cuferry_unwrap_failed(message: &str, error: &dyn core::fmt::Debug) -> ! {
    if cfg!(cuferry_format_panics) {
        fail_formatted(Location::caller(), format_args!("{message}: {error:?}"));
    }
    fail(Location::caller(), message.as_bytes(), [0; 2], 0)
}
