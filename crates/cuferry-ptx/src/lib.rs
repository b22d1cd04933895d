//! Reads the declarations of a PTX module, with no GPU and no CUDA toolkit.
//!
//! PTX is the assembly text that GPU compilers hand to the CUDA driver. The driver takes a
//! kernel's arguments as untyped pointers and trusts the caller about their count and sizes. The
//! text states both, and [`parse`] reads them, so that a host can check before it launches.
//!
//! ```
//! use cuferry_ptx::Space;
//!
//! let module = cuferry_ptx::parse(
//!     ".version 9.0
//!      .target sm_75
//!      .visible .const .align 4 .u32 STEP = 5;
//!      .visible .entry modify(.param .u64 data, .param .u32 len) { ret; }",
//! )?;
//!
//! let step = module.symbol("STEP").unwrap();
//! assert_eq!((step.space, step.size), (Space::Constant, 4));
//! assert_eq!(step.initial_bytes, Some(vec![5, 0, 0, 0]));
//!
//! let modify = module.kernel("modify").unwrap();
//! let sizes: Vec<u64> = modify.params.iter().map(|param| param.size).collect();
//! assert_eq!(sizes, [8, 4]);
//! # Ok::<(), cuferry_ptx::ParseError>(())
//! ```
//!
//! This is a reader, not a validator. It steps over instructions without looking at them, so the
//! driver may still refuse a module that parses.

#![forbid(unsafe_code)]

mod collector;
mod cursor;
mod declarations;
mod error;
mod extract;
mod lexer;
mod parser;
mod uses;

pub use declarations::{Declarations, Kernel, Param, Space, Symbol, Version};
pub use error::ParseError;
pub use extract::Extractor;

use error::Cause;

/// The longest text that [`parse`] reads: 256 MiB.
pub const MAX_BYTES: usize = 256 << 20;

/// The size of the bank that all the constants of a module share: 64 KiB.
pub const CONSTANT_BANK_BYTES: u64 = 65536;

/// Reads the declarations of a PTX module, in time linear in its size.
///
/// The text may come from any compiler and any version of PTX. It may have CRLF line ends, a
/// byte order mark, or the trailing NULs of a C string.
///
/// # Errors
///
/// Fails if the text is not PTX, ends in the middle of a statement or a function, or is longer
/// than [`MAX_BYTES`]. PTX has no end marker, so a cut between two declarations goes unnoticed.
///
/// ```
/// let error = cuferry_ptx::parse(".version 9.0\n.target sm_75\n.entry k() { ret;").unwrap_err();
/// assert_eq!(error.to_string(), "line 3: the text is cut short: expected `}`");
/// ```
pub fn parse(ptx: &str) -> Result<Declarations, ParseError> {
    parser::module(trim(ptx)?).map(|(declarations, _)| declarations)
}

/// The text as the driver takes it.
fn trim(ptx: &str) -> Result<&str, ParseError> {
    if ptx.len() > MAX_BYTES {
        return Err(ParseError::at(ptx, 0, Cause::TooLong(ptx.len())));
    }
    let text = ptx
        .trim_start_matches('\u{feff}')
        .trim_end_matches(|c: char| c == '\0' || c.is_ascii_whitespace());
    // The driver stops at the first NUL, even in a comment, and would load less than we report.
    if let Some(offset) = text.find('\0') {
        return Err(ParseError::at(text, offset, Cause::Nul));
    }
    Ok(text)
}
