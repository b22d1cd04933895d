//! The kernels of `cuferry-algorithms`. A device crate depends on this to run them on its own types.
//!
//! | To | Implement | And list |
//! |---|---|---|
//! | reduce | [`Operator`], or [`Reduction`] to map first | [`reduce::<Yours>`](reduce()) |
//! | map and add up | nothing: call [`sum!`] | nothing |
//! | scan | [`Operator`] | [`scan::<Yours>`](scan()) |
//! | select | [`Predicate`] | [`select::<Yours>`](select()) |
//! | sort | [`Order`] | [`count_digits::<Yours>`](count_digits), and [`sort_keys::<Yours>`](sort_keys) or [`sort_pairs::<Yours, Value>`](sort_pairs) |
//!
//! ```
//! use cuferry_algorithms_device::{self as algorithms, Operator};
//!
//! pub struct Xor;
//!
//! impl Operator for Xor {
//!     type Value = u32;
//!     fn identity() -> u32 { 0 }
//!     fn combine(earlier: u32, later: u32) -> u32 { earlier ^ later }
//! }
//!
//! cuferry_device::instances!(algorithms::reduce::<Xor>, algorithms::scan::<Xor>);
//! # fn main() {}
//! ```
//!
//! # How they work
//!
//! Memory is the bottleneck, so each kernel reads its input only once. A block takes one *tile* of it,
//! 30 to 64 KiB, into its threads' registers. What it then needs from the tiles before it, such as
//! their sum, it gets from their blocks while they run. Read `tile.rs`, `chain.rs` and `reduce.rs`
//! first, and `sort/` last.

#![no_std]
#![deny(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "a round's number also says where its elements lie")]

mod chain;
mod operator;
mod primitives;
mod reduce;
mod scan;
mod select;
mod sort;
mod tile;
mod unrolled;
mod words;

pub use operator::{Extreme, Found, Operator, Reduction, Sum};
pub use reduce::{ReduceKernel, reduce};
pub use scan::{ScanKernel, scan};
pub use select::{Keep, Predicate, SelectKernel, select};
pub use sort::{Ascending, CountDigitsKernel, Order, SortKeysKernel, SortPairsKernel};
pub use sort::{count_digits, sort_keys, sort_pairs};

/// The sizes of grids and scratch memory, for `cuferry-algorithms`. They can change in any release.
#[doc(hidden)]
pub mod __private {
    pub use cuferry_device::instances;

    pub use crate::chain::scratch_len as chain_scratch_len;
    pub use crate::select::tile_len as select_tile_len;
    pub use crate::sort::{
        Row, passes, scratch_rows as sort_scratch_rows, tile_len as sort_tile_len,
    };
    pub use crate::tile::THREADS;
    pub use crate::{reduce::tile_len as reduce_tile_len, scan::tile_len as scan_tile_len};
}
