//! Memory that the device can reach, and checked views of it.

mod allocation;
mod buffer;
pub mod guards;
mod loan;
mod matrix;
mod matrix_3d;
mod pinned;
mod region;
mod slice;

pub(crate) use allocation::{Allocation, byte_size};
pub use buffer::{Buffer, ValidAsZeros};
pub use loan::Loan;
pub use matrix::Matrix;
pub use matrix_3d::Matrix3d;
pub use pinned::PinnedBuffer;
pub(crate) use region::{
    CanRead, CanWrite, HasRegion, Invariant, Owner, Region, SymbolKind, checked_range,
};
pub use region::{Destination, Source};
pub use slice::{InModule, ReadOnly, Slice, Writable};
