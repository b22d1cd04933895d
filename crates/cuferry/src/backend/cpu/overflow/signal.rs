//! Stops a thread that runs into the guard page at the end of its stack.
//!
//! It gets a `SIGSEGV`, at an instruction from which nothing can unwind. Its frames can only be discarded.
//!
//! Rust allows that for frames with no destructor to run and no `catch_unwind`, as it does for
//! `longjmp`. It matters, because a kernel's native build can use `std`: its frames could hold a lock,
//! or have lent an argument to a scoped thread. So the handler walks the frames first:
//!
//! - If none of their functions has code to run while unwinding, then a panic would have discarded
//!   them just the same. The thread ends, and the launch fails.
//! - If one has, or the thread is inside the C library, whose locks leave no such trace, the
//!   handler prints the error and aborts, as Rust does for any other thread.
//!
//! The optimizer leaves such code out around a call that cannot panic, so a destructor can still be
//! skipped, as all are on a GPU. The stack's addresses are therefore never used again.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::{mem, process, ptr};

use corosensei::stack::{DefaultStack, Stack};

use super::super::block::{self, Wait, call_kernel};
use super::super::panics::print_last_words;

type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// What handled `SIGSEGV` before. It still gets every one that is not a kernel's overflow.
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

pub fn install_handler() {
    // SAFETY: zeros are a valid action, and `handle` has the signature that `SA_SIGINFO` asks for.
    PREVIOUS.get_or_init(|| unsafe {
        let (mut ours, mut previous): (libc::sigaction, _) = mem::zeroed();
        ours.sa_sigaction = handle as Handler as usize;
        // The handler may never return, so the signal must not stay blocked until it does.
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
        libc::sigaction(libc::SIGSEGV, &ours, &mut previous);
        previous
    });
}

/// # Safety
/// Only the system calls this, for a `SIGSEGV`.
unsafe extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes valid information, which for this signal has an address.
    let (is_fault, address) = unsafe { ((*info).si_code > 0, (*info).si_addr().addr()) };
    block::with_current(|block| {
        if let Some(block) = block.filter(|block| is_fault && block.is_past_stack(address)) {
            if frames_can_be_discarded() {
                block.suspend(Wait::Forever);
            }
            print_last_words(format_args!(
                "kernel `{}`: {}\n  note: the process ends, because the CPU device cannot stop \
                 a thread that may have destructors to run",
                block.kernel().name,
                block.overflow()
            ));
            process::abort();
        }
    });

    let previous = PREVIOUS.wait();
    // SAFETY: the previous handler is called as its flags say, with what the system passed.
    unsafe {
        match previous.sa_sigaction {
            libc::SIG_IGN if !is_fault => {}
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            handler if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<usize, Handler>(handler)(signal, info, context)
            }
            handler => mem::transmute::<usize, unsafe extern "C" fn(c_int)>(handler)(signal),
        }
    }
}

// The system's unwinder, which `std` links for its panics.
unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: unsafe extern "C" fn(frame: *mut c_void, walk: *mut Walk) -> c_int,
        walk: *mut Walk,
    ) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, is_interrupted: *mut c_int) -> *const c_void;
    fn _Unwind_GetRegionStart(frame: *mut c_void) -> *const c_void;
    /// The function's table of code to run while unwinding, or null if it has none.
    fn _Unwind_GetLanguageSpecificData(frame: *mut c_void) -> *const c_void;
}

/// How far a walk from the newest frame to the oldest has come.
#[derive(PartialEq)]
#[repr(C)]
enum Walk {
    InHandler,
    InKernel,
    PastKernel,
}

fn frames_can_be_discarded() -> bool {
    /// # Safety
    /// `frame` is the unwinder's, and `walk` is the caller's local.
    unsafe extern "C" fn visit(frame: *mut c_void, walk: *mut Walk) -> c_int {
        const GO_ON: c_int = 0;
        const STOP: c_int = 4;
        let mut is_interrupted = 0;
        // SAFETY: both pointers are valid for the length of this call.
        let (walk, instruction, function, cleanups) = unsafe {
            (
                &mut *walk,
                _Unwind_GetIPInfo(frame, &mut is_interrupted),
                _Unwind_GetRegionStart(frame),
                _Unwind_GetLanguageSpecificData(frame),
            )
        };
        if *walk == Walk::InHandler {
            if is_interrupted == 0 {
                return GO_ON;
            }
            if library_of(instruction) == library_of(libc::malloc as *const c_void) {
                return STOP;
            }
            *walk = Walk::InKernel;
        }
        if function == call_kernel as *const c_void {
            *walk = Walk::PastKernel;
            return STOP;
        }
        if cleanups.is_null() { GO_ON } else { STOP }
    }

    let mut walk = Walk::InHandler;
    // SAFETY: the unwinder only reads the stack, and `walk` outlives the call.
    unsafe { _Unwind_Backtrace(visit, &mut walk) };
    // Without unwinding no function has such code, so its absence shows nothing.
    walk == Walk::PastKernel && cfg!(panic = "unwind")
}

/// The address at which the program or library that holds `code` is loaded.
fn library_of(code: *const c_void) -> *mut c_void {
    // SAFETY: zeros are a valid answer, and `dladdr` only looks the address up.
    unsafe {
        let mut found: libc::Dl_info = mem::zeroed();
        libc::dladdr(code, &mut found);
        found.dli_fbase
    }
}

/// Frees the memory of a stack whose frames were discarded, and keeps its addresses out of use. A
/// pointer into it then faults, and cannot reach another thread's frames.
pub fn retire(stack: DefaultStack) {
    let (start, bytes) = (stack.limit().get(), stack.base().get() - stack.limit().get());
    mem::forget(stack);
    let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the range is exactly the stack's mapping, which nothing runs on or will unmap.
    unsafe { libc::mmap(start as *mut c_void, bytes, libc::PROT_NONE, flags, -1, 0) };
}

/// The stack on which the handler runs, since the thread's own is full. The one that `std` gives a
/// thread is too small for the unwinder.
pub struct SignalStack {
    previous: libc::stack_t,
}

impl SignalStack {
    const BYTES: usize = 128 << 10;

    /// Has this core handle signals on such a stack while it runs `work`.
    pub fn during(work: impl FnOnce()) {
        thread_local! {
            static MEMORY: RefCell<Vec<u8>> = RefCell::new(Vec::with_capacity(SignalStack::BYTES));
        }
        let start = MEMORY.with_borrow_mut(Vec::as_mut_ptr);
        let ours = libc::stack_t { ss_sp: start.cast(), ss_flags: 0, ss_size: Self::BYTES };
        let mut restore = Self { previous: ours };
        // SAFETY: the memory has no other use, and lives as long as this thread.
        unsafe { libc::sigaltstack(&ours, &mut restore.previous) };
        work();
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        // SAFETY: this puts back what the thread had, whose owner has not run since.
        unsafe { libc::sigaltstack(&self.previous, ptr::null_mut()) };
    }
}
