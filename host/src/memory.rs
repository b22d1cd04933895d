//! Running out of memory, as an error in place of an abort.
//!
//! The image decoders allocate as they go and cannot fail, so the only place to notice is the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{Cursor, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fmt, thread};

use crate::system;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator { exits: AtomicBool::new(false) };

/// From now on, an allocation that fails ends the program with an error. That is for commands that
/// cannot do with less memory.
pub fn exit_when_exhausted() {
    ALLOCATOR.exits.store(true, Relaxed);
    system::on_abort_for_memory(|| exit(format_args!("less than 1 MiB is left")));
}

struct Allocator {
    exits: AtomicBool,
}

impl Allocator {
    fn check(&self, memory: *mut u8, bytes: usize) -> *mut u8 {
        if memory.is_null() && self.exits.load(Relaxed) {
            exit(format_args!("cannot allocate {bytes} more bytes"));
        }
        memory
    }
}

/// Neither allocates nor locks.
fn exit(cause: fmt::Arguments) -> ! {
    // Several threads can run out at once. The first speaks, and the others wait for the end.
    static IS_EXITING: AtomicBool = AtomicBool::new(false);
    while IS_EXITING.swap(true, Relaxed) {
        thread::yield_now();
    }
    let mut text = Cursor::new([0; 200]);
    _ = writeln!(
        text,
        "error: out of memory: {cause}\n  help: raise `ulimit -v`, or close other programs"
    );
    system::exit_saying(&text.get_ref()[..text.position() as usize])
}

// SAFETY: each method returns what the system's does for the same arguments, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the layout is not empty, as the trait requires of our caller.
        self.check(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        self.check(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: all our memory is the system's, and the trait requires the rest of our caller.
        self.check(unsafe { System.realloc(memory, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as in `realloc`.
        unsafe { System.dealloc(memory, layout) }
    }
}
