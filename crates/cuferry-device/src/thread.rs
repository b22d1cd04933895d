//! Where a thread is in its grid, and how it waits for others.
//!
//! A *rank* numbers threads or blocks from 0 across all three dimensions, with `x` running fastest.

use crate::arch::{self, Reach};
#[doc(hidden)]
pub use crate::cuda_std::thread::*;
#[cfg(feature = "glam")]
pub use glam::UVec3 as Dim3;

/// A position or a size in three dimensions.
/// With the feature `glam` it is `glam::UVec3`.
#[cfg(not(feature = "glam"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3 {
    /// The fastest-running dimension.
    pub x: u32,
    /// The second dimension.
    pub y: u32,
    /// The slowest-running dimension.
    pub z: u32,
}

#[inline(always)]
fn rank_among_blocks([x, y, z]: [u32; 3]) -> usize {
    let grid = grid_dim();
    (z as usize * grid.y as usize + y as usize) * grid.x as usize + x as usize
}

macro_rules! dimensions {
    ($($(#[$doc:meta])* $name:ident: $x:ident, $y:ident, $z:ident $(, $any:expr $(, $beyond_x:expr)?)?;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name() -> Dim3 {
            $($any;)?
            let [x, y, z] = arch::$name();
            Dim3 { x, y, z }
        }
        dimensions!(@ $name: $x x, $y y $($(=> $beyond_x)?)?, $z z $($(=> $beyond_x)?)?);
    )*};
    (@ $whole:ident: $($name:ident $axis:ident $(=> $note:expr)?),*) => {$(
        #[doc = concat!("The `", stringify!($axis), "` of [`", stringify!($whole), "`].")]
        #[inline(always)]
        pub fn $name() -> u32 {
            $($note;)?
            $whole().$axis
        }
    )*};
}

dimensions! {
    /// This thread's position in its block: CUDA's `threadIdx`.
    thread_idx: thread_idx_x, thread_idx_y, thread_idx_z, arch::note_own_thread();
    /// This block's position in the grid: CUDA's `blockIdx`.
    block_idx: block_idx_x, block_idx_y, block_idx_z, arch::note_own_index(), arch::note_own_row();
    /// The size of a block, in threads: CUDA's `blockDim`.
    block_dim: block_dim_x, block_dim_y, block_dim_z;
    /// The size of the grid, in blocks: CUDA's `gridDim`.
    grid_dim: grid_dim_x, grid_dim_y, grid_dim_z;
}

/// `blockIdx.x * blockDim.x + threadIdx.x`. It wraps at 2³², which [`global_rank`] does not.
#[inline(always)]
pub fn index_1d() -> u32 {
    block_idx_x().wrapping_mul(block_dim_x()).wrapping_add(thread_idx_x())
}

/// `blockIdx * blockDim + threadIdx`, in each dimension.
#[inline(always)]
pub fn index_3d() -> Dim3 {
    arch::note_own_row();
    let (block, size, thread) = (block_idx(), block_dim(), thread_idx());
    Dim3 { x: index_1d(), y: block.y * size.y + thread.y, z: block.z * size.z + thread.z }
}

/// This thread's rank in its block.
#[inline(always)]
pub fn rank_in_block() -> usize {
    arch::note_own_thread();
    rank_of(arch::thread_idx())
}

#[inline(always)]
fn rank_of([x, y, z]: [u32; 3]) -> usize {
    // A block is small, and 32-bit arithmetic is half the work.
    ((z * block_dim().y + y) * block_dim().x + x) as usize
}

/// The number of threads in a block.
#[inline(always)]
pub fn block_size() -> usize {
    let size = block_dim();
    (size.x * size.y * size.z) as usize
}

/// This block's rank in the grid.
#[inline(always)]
pub fn block_rank() -> usize {
    let Dim3 { x, y, z } = block_idx();
    rank_among_blocks([x, y, z])
}

/// This thread's rank in the whole grid. No two threads of a launch have the same.
#[inline(always)]
pub fn global_rank() -> usize {
    arch::note_own_index();
    rank_for_elements()
}

/// The same, for the views that suit any grid. Asking this does not get a kernel a larger one.
#[inline(always)]
pub(crate) fn rank_for_elements() -> usize {
    #[cfg(not(target_os = "cuda"))]
    return arch::global_rank();
    #[cfg(target_os = "cuda")]
    return rank_among_blocks(arch::block_idx()) * block_size() + rank_of(arch::thread_idx());
}

/// The number of threads in the whole grid.
#[inline(always)]
pub fn global_count() -> usize {
    #[cfg(not(target_os = "cuda"))]
    return arch::global_count();
    #[cfg(target_os = "cuda")]
    return grid_dim().x as usize * grid_dim().y as usize * grid_dim().z as usize * block_size();
}

/// Waits until every thread of the block has called this, returned or panicked. What they wrote
/// before it can be read after it. CUDA's `__syncthreads`.
#[inline(always)]
#[track_caller]
pub fn sync_threads() {
    arch::barrier();
}

/// Keeps the block from seeing this thread's later accesses before its earlier ones. CUDA's
/// `__threadfence_block`.
#[inline(always)]
pub fn block_fence() {
    arch::fence(Reach::Block);
}

/// Keeps the whole device from seeing this thread's later accesses before its earlier ones. CUDA's
/// `__threadfence`.
#[inline(always)]
pub fn device_fence() {
    arch::fence(Reach::Device);
}

/// Calls `look` until it finds something. If any thread of the launch panics meanwhile, this one ends
/// too, where a plain loop would wait for ever.
///
/// Blocks start in no fixed order, and only so many run at once. So wait only for a block that is known
/// to have started, such as one that has drawn an earlier ticket from a counter.
///
/// ```
/// # use cuferry_device::prelude::*;
/// /// Each block doubles what the one before it wrote. Both arrays start as zeros.
/// #[kernel(block = 1)]
/// pub fn powers_of_two(tickets: Cells<u32>, powers: Cells<u64>) {
///     let mine = tickets[0].fetch_add(1) as usize;
///     let earlier = || Some(powers[mine - 1].in_device().load()).filter(|&power| power != 0);
///     let power = if mine == 0 { 1 } else { 2 * thread::wait_for(earlier) };
///     powers[mine].in_device().store(power);
/// }
/// ```
#[inline(always)]
pub fn wait_for<T>(mut look: impl FnMut() -> Option<T>) -> T {
    // A GPU's threads ask across the bus whether the launch has failed, so they do it seldom.
    const PATIENCE: u32 = 1024;
    let mut looks = 0_u32;
    loop {
        arch::keep_loop_rolled();
        // Threads that ask at once crowd out the store that they are waiting for.
        arch::sleep(100);
        if let Some(found) = look() {
            return found;
        }
        looks = looks.wrapping_add(1);
        if looks.is_multiple_of(PATIENCE) {
            arch::keep_waiting();
        }
    }
}

/// Has the GPU bring `value` into the cache that all its blocks share, and does not wait for it. That
/// only saves time, for whichever thread reads it soon.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[kernel]
/// pub fn warm(table: &[f32]) {
///     if let Some(entry) = table.get(thread::global_rank()) {
///         thread::prefetch(entry);
///     }
/// }
/// ```
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    if size_of::<T>() > 0 {
        arch::prefetch(value);
    }
}
