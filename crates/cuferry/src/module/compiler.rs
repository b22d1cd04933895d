//! Which compiler made a module's PTX.

use std::fmt;

use cuferry_ptx::Declarations;

/// One of the two compilers that can turn a device crate into PTX.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compiler {
    /// The default: rustc's own back end, run by `cuferry-build`.
    CuferryBuild,
    /// rust-cuda's back end, run by `cuda_builder`. A kernel's panic is then an [`Error::Fault`](crate::Error::Fault).
    CudaBuilder,
}

impl Compiler {
    /// Only for rust-cuda does a device crate add kernels that keep its symbols.
    pub(super) fn of(ptx: &Declarations) -> Self {
        match ptx.kernels.iter().any(|kernel| kernel.name.starts_with("__cuferry_keep_")) {
            true => Self::CudaBuilder,
            false => Self::CuferryBuild,
        }
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::CuferryBuild => "cuferry-build",
            Self::CudaBuilder => "rust-cuda's cuda_builder",
        })
    }
}
