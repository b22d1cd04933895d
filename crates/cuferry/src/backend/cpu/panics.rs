//! Gives a native kernel's panic the same record that a GPU writes.

use std::any::Any;
use std::fmt;
use std::io::Write;
use std::panic::Location;
use std::sync::atomic::Ordering::Relaxed;

use cuferry_device::__private::Report;

use crate::system;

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
    pub unsafe fn write_to(&self, report: *mut Report) -> bool {
        // SAFETY: the host keeps the report alive, and only the thread that wins the swap writes the rest.
        let details = unsafe {
            if (*report).failed.swap(1, Relaxed) != 0 {
                return false;
            }
            (&raw mut (*report).details).write_bytes(0, 1);
            &mut (*report).details
        };
        details.begin(&self.file, self.line, self.block, self.thread);
        self.message.bytes().for_each(|byte| details.push(byte));
        true
    }
}

impl fmt::Display for ThreadPanic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, line, block, thread, message } = self;
        write!(f, "panicked at {file}:{line}, in block {block:?}, thread {thread:?}:\n  {message}")
    }
}
