//! Gives a native kernel's panic the same record that a GPU writes.
//!
//! Some panics cannot be caught: one in a destructor while the thread unwinds, one that would leave
//! an `extern "C"` function, and all of them with `panic = "abort"`. Unsafe code may count on the
//! abort that follows, so it is left to happen, once the launch's first failure has been printed.

use std::any::Any;
use std::io::Write;
use std::panic::{self, Location, PanicHookInfo};
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, thread};

use cuferry_device::__private::Report;

use super::block;
use crate::system;

/// Only a hook learns where a panic happened. This one keeps kernels' panics off the terminal, and
/// passes all others on.
pub fn install_hook() {
    static INSTALLED: Once = Once::new();
    // A thread that is unwinding may not change the hook. The first launch then does it.
    if thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            block::with_current(|block| {
                let Some(block) = block else { return previous(info) };
                let first = block.fail(info.location(), message_of(info.payload()));
                if will_abort(info) {
                    print_last_words(format_args!(
                        "kernel `{}` {first}\n  note: the process ends, because the CPU device \
                         cannot unwind from the panic below",
                        block.kernel().name
                    ));
                    previous(info);
                }
            })
        }));
    });
}

fn will_abort(info: &PanicHookInfo) -> bool {
    // `can_unwind` is not stable as a method, but `Debug` shows it.
    cfg!(panic = "abort") || format!("{info:?}").contains("can_unwind: false")
}

pub fn message_of(payload: &(dyn Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default()
}

/// Prints an error before an abort. It neither locks nor allocates, so a signal handler can call
/// it, and it goes around a test harness, which would hold the text back.
pub fn print_last_words(error: fmt::Arguments) {
    _ = writeln!(system::bare_stderr(), "error: {error}");
}

/// Which thread failed, where and why.
pub struct ThreadPanic {
    file: String,
    line: u32,
    block: [u32; 3],
    thread: [u32; 3],
    message: String,
}

impl ThreadPanic {
    pub fn new(at: Option<&Location>, block: [u32; 3], thread: [u32; 3], message: &str) -> Self {
        let (file, line) = at.map(|at| (at.file().into(), at.line())).unwrap_or_default();
        Self { file, line, block, thread, message: message.into() }
    }

    /// Fills in the report, unless it holds a failure already.
    ///
    /// # Safety
    /// `report` is the running launch's.
    pub unsafe fn write_to(&self, report: *mut Report) {
        // SAFETY: the host keeps the report alive, and only the thread that wins the swap writes the rest.
        let details = unsafe {
            if (*report).failed.swap(1, Relaxed) != 0 {
                return;
            }
            (&raw mut (*report).details).write_bytes(0, 1);
            &mut (*report).details
        };
        details.begin(&self.file, self.line, self.block, self.thread);
        self.message.bytes().for_each(|byte| details.push(byte));
    }
}

impl fmt::Display for ThreadPanic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, line, block, thread, message } = self;
        write!(f, "panicked at {file}:{line}, in block {block:?}, thread {thread:?}:\n  {message}")
    }
}
