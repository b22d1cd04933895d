//! Items with the names and signatures that they have in rust-cuda's `cuda_std`.
//!
//! Each is also at its path in that crate, such as `thread::index_2d`. New code needs none of them.

pub mod atomic;
mod float_ext;
pub mod thread;
pub mod warp;

pub use float_ext::FloatExt;

/// Where `cuda_std` keeps [`GpuFloat`](crate::GpuFloat).
pub mod float {
    pub use crate::math::GpuFloat;
}

/// Dynamic shared memory, as `cuda_std` offers it.
pub mod shared {
    /// The start of the block's dynamic shared memory, aligned to 16 bytes. The launch decides its
    /// size. [`DynamicShared`](crate::DynamicShared) is the safe form.
    #[inline(always)]
    pub fn dynamic_shared_mem<T>() -> *mut T {
        crate::arch::dynamic_shared().cast()
    }
}
