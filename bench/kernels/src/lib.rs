//! Kernels as users write them. Each has a twin in CUDA C++, in the file of the same name in `bench/twins`.
//!
//! Most come twice. The `_plain` one has slices, `Cells`, `for` loops and Rust's exact arithmetic.
//! The other has the views for its shape, and fuses as nvcc does. Neither is tuned any further.

#![no_std]

pub mod algorithms;
pub mod countdown;
pub mod math;
pub mod monte_carlo;
pub mod n_body;
pub mod probes;
pub mod programs;
pub mod softmax;
pub mod stencil;
