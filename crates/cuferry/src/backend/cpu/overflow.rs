//! A thread that runs out of stack.
//!
//! One that calls the device, to reach a symbol, to wait or to print, has its stack checked first, and
//! unwinds like any that panics. One that only recurses runs into the stack's guard page. That
//! ends the process, as it does for any Rust thread. On Linux the error names the kernel.

use std::fmt;

/// The message for a thread that has run out of stack.
pub struct Overflow {
    pub stack_bytes: usize,
}

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "stack overflow: this thread needs more than its {} bytes of stack\n  \
             help: recurse less deeply, or ask for more with `#[kernel(stack = BYTES)]`",
            self.stack_bytes
        )
    }
}
