//! A Rust kernel behind a C interface, which `with_pytorch.py` calls on a tensor's own memory.
//!
//! Each function that can fail returns null, or else a message for [`roots_free_message`].

use std::ffi::{CString, c_char, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use cuferry::{Module, Stream};

/// The kernel, loaded on one GPU.
pub struct Roots {
    module: Module,
    /// Python threads take turns, so that each gets the error of its own launch.
    stream: Mutex<Stream>,
}

/// Loads the kernel on the GPU `ordinal`, and stores a handle for [`roots_close`] in `roots`.
///
/// # Safety
/// `roots` is valid for a write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roots_open(ordinal: u32, roots: *mut *mut Roots) -> *mut c_char {
    report(|| {
        let device = interop::open_gpu(ordinal)?;
        let (module, stream) = (device.load(&interop::MODULE)?, Mutex::new(device.stream()?));
        // SAFETY: the pointer must be valid for a write, which is this function's condition.
        unsafe { roots.write(Box::into_raw(Box::new(Roots { module, stream }))) };
        Ok(())
    })
}

/// Replaces the `len` floats at `address` with their square roots, after the work that is on the
/// `CUstream` `after`. Returns when the kernel has finished.
///
/// # Safety
/// `roots` is an open handle, and `after` is a live stream of its GPU. The floats stay allocated
/// during the call, and nothing else uses them but the work that is already on `after`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roots_apply(
    roots: &Roots,
    address: u64,
    len: usize,
    after: *mut c_void,
) -> *mut c_char {
    report(|| {
        let stream = roots.stream.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the memory must be allocated and ours alone for as long as the buffer lives. This
        // function's conditions say so for the whole call, and the buffer is dropped before it
        // ends, which waits for the kernel. There is nothing to release: the caller is the owner.
        let mut values = unsafe { stream.adopt::<f32>(address, len, after, || ()) }?;
        roots.module.kernel(gpu::square_root)?.launch(&stream, (&mut values,))?;
        // PyTorch reads the result behind our back, so no download will report a kernel's panic.
        Ok(stream.synchronize()?)
    })
}

/// Unloads the kernel.
///
/// # Safety
/// `roots` is an open handle, which no call is using and none will use again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roots_close(roots: *mut Roots) -> *mut c_char {
    report(|| {
        // SAFETY: the pointer must be a box's and be given back once. `roots_open` made it from a
        // box, and this is its last use.
        drop(unsafe { Box::from_raw(roots) });
        Ok(())
    })
}

/// Frees a message. C's `free` will not do, because Rust allocated it.
///
/// # Safety
/// `message` was returned by a function of this library, is not null, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roots_free_message(message: *mut c_char) {
    // SAFETY: the pointer must be a `CString`'s and be given back once. `report` made it from one,
    // and this is its last use.
    drop(unsafe { CString::from_raw(message) });
}

/// Turns an error or a panic into a message. A panic that left an `extern "C"` function would abort
/// the process, and Python with it.
fn report(body: impl FnOnce() -> Result<()>) -> *mut c_char {
    let message = match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return ptr::null_mut(),
        Ok(Err(error)) => format!("{error:#}"),
        Err(payload) => {
            let formatted = payload.downcast_ref::<String>().map(String::as_str);
            let text = formatted.or(payload.downcast_ref::<&str>().copied());
            format!("Rust panicked on the host: {}", text.unwrap_or("no message"))
        }
    };
    CString::new(message.replace('\0', " ")).unwrap_or_default().into_raw()
}

#[test]
fn a_panic_becomes_a_message() {
    let message = report(|| panic!("out of\0luck"));
    assert!(!message.is_null());
    // SAFETY: the pointer must be a `CString`'s, and `report` has just made it from one.
    let message = unsafe { CString::from_raw(message) };
    assert_eq!(message.to_str(), Ok("Rust panicked on the host: out of luck"));
}
