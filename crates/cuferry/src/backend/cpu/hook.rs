//! Catches a native kernel's panic, while its place is still known.
//!
//! Some panics cannot be caught: one in a destructor while the thread unwinds, one that would leave
//! an `extern "C"` function, and all of them with `panic = "abort"`. Unsafe code may count on the
//! abort that follows, so it is left to happen, once the launch's first failure has been printed.

use std::panic::{self, PanicHookInfo};
use std::sync::Once;
use std::thread;

use super::block;
use super::panics::{message_of, print_last_words};

/// Only a hook learns where a panic happened. This one keeps kernels' panics off the terminal, and
/// passes all others on.
pub fn install() {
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
