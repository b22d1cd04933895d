//! Device code. Everything here runs on the GPU; start with `modify.rs`.
//!
//! `build.rs` compiles this crate to PTX. The host depends on it too, to name its kernels and
//! symbols with their types.

#![no_std]

mod blur;
mod elementwise;
mod generic;
mod histogram;
mod matmul;
mod modify;
mod slips;
mod sum;
mod symbols;
mod table;

pub use blur::*;
pub use elementwise::*;
pub use generic::*;
pub use histogram::*;
pub use matmul::*;
pub use modify::*;
pub use slips::*;
pub use sum::*;
pub use symbols::*;
pub use table::*;
