//! What `cuda_std` has beside our own [`thread`](crate::thread) functions.

use crate::thread::{block_fence, global_rank, index_3d};
use crate::{arch, block};

#[cfg(feature = "glam")]
pub use glam::UVec2 as Dim2;

/// A position in two dimensions. With the feature `glam` it is `glam::UVec2`.
#[cfg(not(feature = "glam"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim2 {
    /// The faster-running dimension.
    pub x: u32,
    /// The slower-running dimension.
    pub y: u32,
}

/// The `x` and `y` of [`index_3d`].
#[inline(always)]
pub fn index_2d() -> Dim2 {
    Dim2 { x: index_3d().x, y: index_3d().y }
}

/// [`global_rank`], cut to 32 bits.
#[inline(always)]
pub fn index() -> u32 {
    global_rank() as u32
}

/// Whether this is the first thread of the grid.
#[inline(always)]
pub fn first() -> bool {
    global_rank() == 0
}

/// [`warp::SIZE`](crate::warp::SIZE).
#[inline(always)]
pub fn warp_size() -> u32 {
    crate::warp::SIZE
}

/// [`block_fence`]: in `cuda_std` it reaches only the block, whatever its name says.
#[inline(always)]
pub fn grid_fence() {
    block_fence();
}

/// A fence that the host and other GPUs see too. CUDA's `__threadfence_system`.
#[inline(always)]
pub fn system_fence() {
    arch::system_fence();
}

/// Stands still for anything from no time to twice `nanos` nanoseconds.
#[inline(always)]
pub fn nanosleep(nanos: u32) {
    arch::sleep(nanos);
}

/// A barrier that counts the threads whose `predicate` is not zero.
#[inline(always)]
#[track_caller]
pub fn sync_threads_count(predicate: u32) -> u32 {
    block::sum(u32::from(predicate != 0))
}

/// A barrier that gives 1 if no thread's `predicate` is zero, and otherwise 0.
#[inline(always)]
#[track_caller]
pub fn sync_threads_and(predicate: u32) -> u32 {
    block::reduce(u32::from(predicate != 0), u32::min)
}

/// A barrier that gives 1 if any thread's `predicate` is not zero, and otherwise 0.
#[inline(always)]
#[track_caller]
pub fn sync_threads_or(predicate: u32) -> u32 {
    block::reduce(u32::from(predicate != 0), u32::max)
}
