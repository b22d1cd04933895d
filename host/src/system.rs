//! All that differs between Linux, macOS and Windows.

/// Writes to standard error and ends the process. It neither allocates nor locks.
pub fn exit_saying(text: &[u8]) -> ! {
    const STANDARD_ERROR: libc::c_int = 2;
    // SAFETY: the pointer and the length are those of a slice, and `_exit` has no conditions.
    unsafe {
        libc::write(STANDARD_ERROR, text.as_ptr().cast(), text.len() as _);
        libc::_exit(1)
    }
}

/// Calls `report` if the process aborts with less than 1 MiB of address space left. `std` and the C
/// library do that if a new thread cannot have its first few pages, which come from no allocator of ours.
/// Only Linux has such a limit.
pub fn on_abort_for_memory(report: fn() -> !) {
    cfg_select! {
        target_os = "linux" => {
            static REPORT: std::sync::OnceLock<fn() -> !> = std::sync::OnceLock::new();

            /// Any other abort goes ahead when this returns.
            extern "C" fn on_abort(_signal: libc::c_int) {
                let (anywhere, flags) = (std::ptr::null_mut(), libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
                // SAFETY: the system picks the address, so the mapping replaces nothing.
                let spare = unsafe { libc::mmap(anywhere, 1 << 20, libc::PROT_WRITE, flags, -1, 0) };
                if spare == libc::MAP_FAILED {
                    REPORT.wait()();
                }
            }

            REPORT.get_or_init(|| report);
            // SAFETY: the handler has the right signature, and makes only system calls.
            unsafe { libc::signal(libc::SIGABRT, on_abort as extern "C" fn(libc::c_int) as usize) };
        }
        _ => { _ = report; }
    }
}
