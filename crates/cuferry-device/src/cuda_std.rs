//! Items with the names and signatures that they have in rust-cuda's `cuda_std`.
//!
//! Each is also at its path in that crate, such as `thread::index_2d`. New code needs none of them.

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

/// What `cuda_std` has beside our own [`thread`](crate::thread) functions.
pub mod thread {
    use crate::thread::{block_fence, global_rank, index_3d};
    use crate::{arch, block};

    /// A position in two dimensions.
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
}

/// Warp calls with a mask of the lanes that take part.
pub mod warp {
    use bytemuck::Pod;

    use crate::arch;
    use crate::warp::{lane_id, shuffle_among};

    macro_rules! masked {
        ($($(#[$doc:meta])* fn $name:ident $([$generic:ident])? ($($parameter:ident: $type:ty),*) -> $result:ty $body:block)*) => {$(
            $(#[$doc])*
            ///
            /// # Safety
            /// `mask` names the calling lane, and each running lane that it names makes the same call.
            #[inline(always)]
            pub unsafe fn $name $(<$generic: Pod>)? ($($parameter: $type),*) -> $result {
                // SAFETY: the caller vouches for the mask.
                unsafe { $body }
            }
        )*};
    }

    masked! {
        /// Waits for the lanes in `mask`.
        fn sync_warp(mask: u32) -> () { arch::warp_barrier(mask) }
        /// One bit for each lane in `mask`, set if its `predicate` is true.
        fn warp_vote_ballot(mask: u32, predicate: bool) -> u32 { arch::ballot(mask, predicate) }
        /// Whether `predicate` is true in any lane of `mask`.
        fn warp_vote_any(mask: u32, predicate: bool) -> bool { arch::ballot(mask, predicate) != 0 }
        /// Whether `predicate` is true in every lane of `mask`.
        fn warp_vote_all(mask: u32, predicate: bool) -> bool { arch::ballot(mask, !predicate) == 0 }

        /// The `value` of lane `index` of this lane's segment of `width` lanes, and `true`.
        fn warp_shuffle_idx[T](mask: u32, value: T, index: u32, width: u32) -> (T, bool) {
            from_lane(mask, value, Some(segment(width).start + index % width))
        }
        /// The `value` of the lane `delta` below. Outside the segment, this lane's own and `false`.
        fn warp_shuffle_up[T](mask: u32, value: T, delta: u32, width: u32) -> (T, bool) {
            from_lane(mask, value, lane_id().checked_sub(delta).filter(|lane| segment(width).contains(lane)))
        }
        /// The `value` of the lane `delta` above. Outside the segment, this lane's own and `false`.
        fn warp_shuffle_down[T](mask: u32, value: T, delta: u32, width: u32) -> (T, bool) {
            from_lane(mask, value, lane_id().checked_add(delta).filter(|lane| segment(width).contains(lane)))
        }
        /// The `value` of lane `lane_id() ^ lane_mask`. In a later segment, this lane's own and `false`.
        fn warp_shuffle_xor[T](mask: u32, value: T, lane_mask: u32, width: u32) -> (T, bool) {
            from_lane(mask, value, Some(lane_id() ^ lane_mask).filter(|&lane| lane < segment(width).end))
        }
    }

    /// The lanes that share a segment with this one.
    #[inline(always)]
    fn segment(width: u32) -> core::ops::Range<u32> {
        assert!(
            width.is_power_of_two() && width <= 32,
            "a shuffle's width is a power of two up to 32"
        );
        let start = lane_id() & !(width - 1);
        start..start + width
    }

    #[inline(always)]
    unsafe fn from_lane<T: Pod>(mask: u32, value: T, lane: Option<u32>) -> (T, bool) {
        // SAFETY: the caller vouches for the mask.
        (unsafe { shuffle_among(mask, value, lane.unwrap_or(lane_id())) }, lane.is_some())
    }
}
