//! Turns the driver's status codes into errors. `cust`'s own error type loses the code, and can
//! panic when it is printed.

use std::ffi::{CStr, c_char};
use std::fmt::Display;

use cust::error::CudaResult;
use cust::sys::CUresult;

use super::driver::{self, Refusal};
use crate::{Error, Result};

pub const INVALID_VALUE: u32 = 1;
pub const OUT_OF_MEMORY: u32 = 2;
pub const NO_DEVICE: u32 = 100;
pub const UNSUPPORTED_PTX_VERSION: u32 = 222;
pub const SYSTEM_REFUSED: u32 = 304;

/// Whether the code is "sticky": the context is lost, and every later call returns it too.
pub fn is_fatal(code: u32) -> bool {
    matches!(code, 214 | 220 | 226 | 700 | 702 | 710 | 714..=719 | 721 | 810 | 911)
}

/// The outcome of a driver call, from `cust` or from `cust::sys`.
pub trait Status<T> {
    /// `operation` completes the sentence "cannot ..".
    fn trying_to(self, operation: impl Display) -> Result<T>;
}

impl Status<()> for CUresult {
    #[inline]
    fn trying_to(self, operation: impl Display) -> Result<()> {
        if self == CUresult::CUDA_SUCCESS { Ok(()) } else { Err(last_error(&operation)) }
    }
}

impl<T> Status<T> for CudaResult<T> {
    #[inline]
    fn trying_to(self, operation: impl Display) -> Result<T> {
        self.map_err(|_| last_error(&operation))
    }
}

#[cold]
fn last_error(operation: &dyn Display) -> Error {
    match driver::last_refusal() {
        Refusal::Missing(function) => {
            Error::BrokenDriver { reason: format!("it lacks {function}, needed to {operation}") }
        }
        Refusal::Status(code) => {
            let name = name_of(code).unwrap_or_else(|| "an unknown status".into());
            Error::Driver { operation: operation.to_string(), code, name }
        }
    }
}

fn name_of(code: u32) -> Option<String> {
    // Not through `cust::sys`, whose enum cannot hold every code.
    type GetErrorName = unsafe extern "C" fn(u32, *mut *const c_char) -> u32;
    let mut name = std::ptr::null();
    // SAFETY: that is the function's signature, and on success it gives a static C string.
    unsafe {
        let status =
            driver::library().ok()?.get::<GetErrorName>("cuGetErrorName").ok()?(code, &mut name);
        (status == 0 && !name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into())
    }
}
