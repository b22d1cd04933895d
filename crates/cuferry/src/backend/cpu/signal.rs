//! Explains a thread that runs into the guard page at the end of its stack.
//!
//! It gets a `SIGSEGV`, at an instruction from which nothing can unwind. To discard its frames would skip
//! destructors that safe code may rely on. So the handler prints the error and aborts, as Rust does.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::{mem, process, ptr};

use super::block;
use super::panics::print_last_words;

type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// What handled `SIGSEGV` before. It still gets every one that is not a kernel's overflow.
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

pub fn install_handler() {
    // SAFETY: zeros are a valid action, and `handle` has the signature that `SA_SIGINFO` asks for.
    PREVIOUS.get_or_init(|| unsafe {
        let (mut ours, mut previous): (libc::sigaction, _) = mem::zeroed();
        ours.sa_sigaction = handle as Handler as usize;
        // With `SA_NODEFER`, a signal that the handler raises again is delivered at once.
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
            print_last_words(format_args!(
                "kernel `{}`: {}\n  note: the process ends, because the CPU device cannot unwind \
                 from here. On a GPU this is a `KernelPanic`",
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

/// The stack on which the handler runs, since the thread's own is full. `std` gives its threads one
/// only in a program whose `main` is Rust's.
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
