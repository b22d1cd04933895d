//! Warp calls with a mask of the lanes that take part.

use bytemuck::Pod;

use num_traits::{PrimInt, WrappingAdd};

use crate::arch;
use crate::number::Number;
use crate::warp::{self, fold_set_bits, lane_id, shuffle_among};

/// One bit for each lane that happens to be running this very instruction. On the CPU device that is
/// only the calling lane.
#[inline(always)]
pub fn activemask() -> u32 {
    arch::active_lanes()
}

/// How [`warp_reduce`] combines the lanes' values. A sum wraps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum WarpReductionOp {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// An integer that [`warp_reduce`] takes.
pub trait WarpReduceValue: Pod + PrimInt + WrappingAdd {}

impl WarpReduceValue for u32 {}
impl WarpReduceValue for i32 {}

/// A number that [`warp_match_any`] compares, bit for bit.
pub trait WarpMatchValue: Number {}

impl<T: Number> WarpMatchValue for T {}

macro_rules! masked {
    ($($(#[$doc:meta])* fn $name:ident $([$generic:ident: $bound:path])? ($($parameter:ident: $type:ty),*) -> $result:ty $body:block)*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        /// `mask` names the calling lane, and each running lane that it names makes the same call.
        #[inline(always)]
        pub unsafe fn $name $(<$generic: $bound>)? ($($parameter: $type),*) -> $result {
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
    fn warp_shuffle_idx[T: Pod](mask: u32, value: T, index: u32, width: u32) -> (T, bool) {
        from_lane(mask, value, Some(segment(width).start + index % width))
    }
    /// The `value` of the lane `delta` below. Outside the segment, this lane's own and `false`.
    fn warp_shuffle_up[T: Pod](mask: u32, value: T, delta: u32, width: u32) -> (T, bool) {
        from_lane(mask, value, lane_id().checked_sub(delta).filter(|lane| segment(width).contains(lane)))
    }
    /// The `value` of the lane `delta` above. Outside the segment, this lane's own and `false`.
    fn warp_shuffle_down[T: Pod](mask: u32, value: T, delta: u32, width: u32) -> (T, bool) {
        from_lane(mask, value, lane_id().checked_add(delta).filter(|lane| segment(width).contains(lane)))
    }
    /// The `value` of lane `lane_id() ^ lane_mask`. In a later segment, this lane's own and `false`.
    fn warp_shuffle_xor[T: Pod](mask: u32, value: T, lane_mask: u32, width: u32) -> (T, bool) {
        from_lane(mask, value, Some(lane_id() ^ lane_mask).filter(|&lane| lane < segment(width).end))
    }

    /// One bit for each lane in `mask` that has the same `value` as this one.
    fn warp_match_any[T: WarpMatchValue](mask: u32, value: T) -> u32 {
        let mut bits = 0;
        bytemuck::bytes_of_mut(&mut bits)[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
        arch::match_any(mask, bits)
    }
    /// `mask`, if all its lanes have the same `value`.
    fn warp_match_all[T: WarpMatchValue](mask: u32, value: T) -> Option<u32> {
        (warp_match_any(mask, value) == arch::ballot(mask, true)).then_some(mask)
    }
    /// Combines the values of the lanes in `mask`.
    fn warp_reduce[T: WarpReduceValue](mask: u32, value: T, op: WarpReductionOp) -> T {
        let combine = |a: T, b: T| match op {
            WarpReductionOp::Add => a.wrapping_add(&b),
            WarpReductionOp::Min => a.min(b),
            WarpReductionOp::Max => a.max(b),
            WarpReductionOp::And => a & b,
            WarpReductionOp::Or => a | b,
            WarpReductionOp::Xor => a ^ b,
        };
        if mask == u32::MAX {
            return warp::reduce(value, combine);
        }
        let (lanes, of_lane) = (arch::ballot(mask, true), |lane| shuffle_among(mask, value, lane));
        let join = |total, lane| combine(total, of_lane(lane as u32));
        fold_set_bits(lanes & (lanes - 1), of_lane(lanes.trailing_zeros()), join)
    }
}

/// The lanes that share a segment with this one.
#[inline(always)]
fn segment(width: u32) -> core::ops::Range<u32> {
    assert!(width.is_power_of_two() && width <= 32, "a shuffle's width is a power of two up to 32");
    let start = lane_id() & !(width - 1);
    start..start + width
}

#[inline(always)]
unsafe fn from_lane<T: Pod>(mask: u32, value: T, lane: Option<u32>) -> (T, bool) {
    // SAFETY: the caller vouches for the mask.
    (unsafe { shuffle_among(mask, value, lane.unwrap_or(lane_id())) }, lane.is_some())
}
