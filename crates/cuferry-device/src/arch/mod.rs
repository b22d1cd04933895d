//! The few operations that differ between a GPU and the CPU device. Both sides export the same
//! names, and the rest of the crate is written once on top of them.

mod cell_word;
pub(crate) use cell_word::CellWord;

#[cfg(not(target_os = "cuda"))]
#[allow(missing_docs, reason = "public only for `cuferry`")]
pub mod cpu;
#[cfg(not(target_os = "cuda"))]
pub(crate) use cpu::*;

#[cfg(target_os = "cuda")]
pub(crate) mod gpu;
#[cfg(target_os = "cuda")]
pub(crate) use gpu::*;

/// Which threads an atomic operation or a fence must be seen by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "public only for `cuferry`")]
pub enum Reach {
    Block,
    Device,
}

/// An atomic read-modify-write.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "public only for `cuferry`")]
pub enum Update {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    Swap,
}
