//! Kernels as a Rust programmer writes them who has never tuned for a GPU: iterators, slices, enums,
//! structs and other people's crates. Each has a twin in CUDA C++, in the file of the same name in
//! `bench/twins/irregular`.
//!
//! Do not tune them. If one is slow, the cure belongs in the compiler or the library.

#![no_std]

pub mod grids;
pub mod hashes;
pub mod numbers;
pub mod records;
pub mod sparse;
pub mod tracer;
pub mod unseen;
