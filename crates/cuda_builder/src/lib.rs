//! Replaces, through `[patch]`, the published `cuda_builder`, until a user patches in rust-cuda's own.
//!
//! The published one needs a nightly from 2021, which cannot compile our kernels. It would also fail
//! long before that, with errors about OpenSSL and LLVM. This one compiles nothing, and says what to do.

#![allow(missing_docs, reason = "rust-cuda documents these")]

use std::path::{Path, PathBuf};

const MISSING: &str = r#"rust-cuda is missing. Add this to ~/.cargo/config.toml:

    [patch.crates-io]
    cuda_builder = { git = "https://github.com/Rust-GPU/rust-cuda", rev = "946c91f" }"#;

pub struct CudaBuilder;

impl CudaBuilder {
    pub fn new(_crate_dir: impl AsRef<Path>) -> Self {
        Self
    }

    pub fn arch(self, _arch: String) -> Self {
        self
    }

    pub fn fma_contraction(self, _fuses: bool) -> Self {
        self
    }

    pub fn copy_to(self, _file: impl AsRef<Path>) -> Self {
        self
    }

    pub fn build(self) -> Result<PathBuf, &'static str> {
        Err(MISSING)
    }
}
