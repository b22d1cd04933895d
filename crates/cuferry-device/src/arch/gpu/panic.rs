//! Turns a kernel panic into a [`Report`] that the host reads.
//!
//! The failing thread ends with `exit`. A `trap` would be simpler, but it takes the whole CUDA
//! context with it.

use core::arch::asm;
use core::panic::{Location, PanicInfo, PanicMessage};
use core::sync::atomic::Ordering::Relaxed;

use crate::launch::{Details, MESSAGE_BYTES, Report, VALUE_MARK};

unsafe extern "C" {
    /// The lowering step replaces this by the pointer that the kernel gave to `__cuferry_enter`.
    safe fn __cuferry_current_report() -> *mut u8;
}

/// What a `fail_with_*` function cannot cheaply find out for itself, since it is not inlined.
#[derive(Clone, Copy)]
struct Caller {
    report: *mut Report,
    block_y: u32,
}

#[inline(always)]
fn caller() -> Caller {
    Caller { report: __cuferry_current_report().cast(), block_y: super::block_idx()[1] }
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    let location = info.location().unwrap_or(Location::caller());
    if cfg!(cuferry_format_panics) {
        fail_formatted(location, format_args!("{}", info.message()));
    }
    if let Some(text) = info.message().as_str() {
        fail(location, text.as_bytes(), [0; 2], 0);
    }
    // Formatting the values would cost every kernel dozens of registers, so keep only the text
    // around them.
    // SAFETY: in Rust 1.95, the only compiler that cuferry-build accepts, a message is a reference
    // to `fmt::Arguments`, whose first word points at its template.
    let template = unsafe { *core::mem::transmute::<PanicMessage, &*const u8>(info.message()) };
    fail_with_template(caller(), location, template)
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

/// Fails with `text`, in which each [`VALUE_MARK`] stands for the next of `count` values.
#[inline(always)]
pub(crate) fn fail(location: &Location, text: &[u8], values: [usize; 2], count: u32) -> ! {
    fail_with_text(caller(), location, text, values[0], values[1], count)
}

// The lowering step inlines every other function that never returns, so that the optimizer can drop
// the formatting machinery. It leaves `fail_with_*` alone: one copy serves every check.

#[inline(never)]
fn fail_with_text(caller: Caller, at: &Location, text: &[u8], a: usize, b: usize, count: u32) -> ! {
    finish(claim(caller, at.file(), at.line()), text, [a, b], count)
}

/// Fails because a call at `file` and `line` would take the stack past `allowance` bytes.
#[inline(always)]
pub(super) fn fail_on_stack(file: &str, line: u32, allowance: u32) -> ! {
    fail_with_full_stack(caller(), file, line, allowance)
}

#[inline(never)]
fn fail_with_full_stack(caller: Caller, file: &str, line: u32, allowance: u32) -> ! {
    let text = b"stack overflow: this thread needs more than its \xFF bytes of stack\n  \
        help: recurse less deeply, or ask for more with `#[kernel(stack = BYTES)]`";
    finish(claim(caller, file, line), text, [allowance as usize, 0], 1)
}

#[inline(always)]
fn finish(report: &mut Details, text: &[u8], values: [usize; 2], count: u32) -> ! {
    report.values = values.map(|value| value as u64);
    report.value_count = count;
    for &byte in text {
        super::keep_loop_rolled();
        report.push(byte);
    }
    exit()
}

#[inline(never)]
fn fail_with_template(caller: Caller, at: &Location, mut template: *const u8) -> ! {
    let report = claim(caller, at.file(), at.line());
    // SAFETY: this follows the encoding that `core::fmt::Arguments` documents, up to its end mark.
    let mut next = || unsafe {
        template = template.add(1);
        *template.sub(1)
    };
    loop {
        let (text_bytes, option_bytes) = match next() {
            0 => exit(),
            len @ 1..0x80 => (u32::from(len), 0),
            0x80 => (u32::from(u16::from_le_bytes([next(), next()])), 0),
            placeholder => {
                report.push(VALUE_MARK);
                (0, 4 * u32::from(placeholder & 1) + 2 * (placeholder & 0b1110).count_ones())
            }
        };
        for _ in 0..text_bytes {
            super::keep_loop_rolled();
            report.push(next());
        }
        (0..option_bytes).for_each(|_| _ = next());
    }
}

fn fail_formatted(at: &Location, message: core::fmt::Arguments) -> ! {
    // Format first: a `Display` that panics then finds the report unclaimed.
    let mut text = crate::print::Buffer::<MESSAGE_BYTES>::new();
    _ = core::fmt::write(&mut text, message);
    fail(at, text.as_bytes(), [0; 2], 0)
}

/// Returns only to the first thread of the launch that fails.
#[inline(always)]
fn claim<'a>(caller: Caller, file: &str, line: u32) -> &'a mut Details {
    let Caller { report, block_y } = caller;
    if report.is_null() {
        // SAFETY: ends the launch with an error. A launcher that passes no report has no other way
        // to hear of the panic.
        unsafe { core::arch::nvptx::trap() }
    }
    // SAFETY: the host keeps the report alive until the launch ends.
    let failed = unsafe { &(*report).failed };
    // The report is across the PCIe bus, where a load is far cheaper than a swap.
    if failed.load(Relaxed) != 0 || failed.swap(1, Relaxed) != 0 {
        exit();
    }
    // SAFETY: only the one thread that won the swap gets here.
    let details = unsafe { &mut (*report).details };
    let [block_x, _, block_z] = super::block_idx_in_part();
    details.begin(file, line, [block_x, block_y, block_z], super::thread_idx());
    details
}

#[inline(always)]
pub(super) fn exit_if_launch_has_failed() {
    let report = caller().report;
    // SAFETY: the host keeps the report alive until the launch ends.
    if !report.is_null() && unsafe { &(*report).failed }.load(Relaxed) != 0 {
        exit();
    }
}

#[inline(always)]
fn exit() -> ! {
    // SAFETY: ends this thread alone. Barriers stop waiting for it.
    unsafe { asm!("exit;", options(noreturn)) }
}
