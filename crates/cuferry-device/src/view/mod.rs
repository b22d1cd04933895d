//! The parameters through which a safe kernel reads and writes.
//!
//! Three invariants make the views that hand out `&mut T` sound:
//!
//! - **Unique:** only a kernel's entry point makes a view, one for each thread, and it is neither
//!   `Clone` nor `Send`.
//! - **Fixed division:** which thread owns an element follows from the kernel's signature and the
//!   thread's indices alone. Nothing that a thread does at run time can change it.
//! - **Scoped:** a view borrows from the entry point, so it cannot outlive the launch.

mod axis;
mod cells;
mod division;
mod elements;
mod input;
mod one_way;
mod per_block;
mod per_tile;
mod per_tile_3d;
mod rows;
mod runs;
mod walk;
mod wide;
mod zip;

pub use cells::{Cells, DynamicShared};
pub(crate) use division::Division;
pub use elements::Elements;
pub use input::{Around2d, Around3d, Input2d, Input3d};
pub use one_way::{InElements, OutElements};
pub use per_block::PerBlock;
pub use per_tile::PerTile;
pub use per_tile_3d::PerTile3d;
pub use rows::{RowPerBlock, RowPerWarp};
pub use runs::Runs;
pub(crate) use walk::Team;
pub use walk::Walk;
#[cfg(cuferry_build)]
pub(crate) use wide::Quad;
pub use zip::{Zip, Zippable};

/// Panics with `message`, in which each `\xFF` stands for one of `values`. Unlike `panic!`, this
/// brings the numbers to the host from a GPU too.
#[inline(always)]
#[track_caller]
fn fail<const N: usize>(message: &[u8; N], values: [usize; 2]) -> ! {
    #[cfg(cuferry_build)]
    crate::arch::fail(core::panic::Location::caller(), message, values, 2);
    #[cfg(not(cuferry_build))]
    {
        let mut parts = message.utf8_chunks().map(|chunk| chunk.valid());
        let [start, middle, end] = core::array::from_fn(|_| parts.next().unwrap_or(""));
        panic!("{start}{}{middle}{}{end}", values[0], values[1]);
    }
}
