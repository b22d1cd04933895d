//! Reduce, scan, select and sort, on whatever a copy can read and write: buffers, slices, matrices and symbols.
//!
//! ```
//! # #[cfg(all(feature = "sort", feature = "reduce", feature = "i32"))] {
//! use cuferry_algorithms as algorithms;
//!
//! let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
//! let mut values = stream.upload(&[3, -1, 2])?;
//! algorithms::sort(&stream, &mut values)?;
//! assert_eq!(algorithms::sum(&stream, values.slice(1..)?)?, 5);
//! # }
//! # Ok::<(), cuferry::Error>(())
//! ```
//!
//! | Feature | For a [`Primitive`] | For your own operator, predicate or order |
//! |---|---|---|
//! | `reduce` | `sum`, `sum_into`, `min`, `max`, `index_of_min`, `index_of_max` | [`reduce`], [`reduce_into`] |
//! | `scan` | `inclusive_sum`, `exclusive_sum` | [`inclusive_scan`], [`exclusive_scan`] |
//! | `select` | `select`, `select_into` | [`select_if`], [`select_if_into`] |
//! | `sort` | `sort` | [`sort_by`] |
//! | `sort-pairs` | `sort_pairs` | [`sort_pairs_by`] |
//!
//! The middle column needs the row's feature, and one named after the type, such as `f32`. So a program
//! builds only the kernels that it asks for, and it loads each when it first calls it. The last column
//! needs no feature: it takes the module of your device crate, which lists the kernels as
//! [`cuferry_algorithms_device`] describes.
//!
//! All are ordered and poisoned like a launch, and take their scratch memory from the pool. Only those
//! that return a value wait for the device, and the others can be recorded.

mod arrays;
mod primitive;
mod reduce;
mod scan;
mod select;
mod sort;

pub use cuferry_algorithms_device::Keep;
pub use primitive::Primitive;
pub use reduce::*;
pub use scan::*;
pub use select::*;
pub use sort::*;
