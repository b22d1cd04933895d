//! The instructions among the lanes of a warp.

use core::arch::asm;

macro_rules! relative_shuffles {
    ($($name:ident: $instruction:literal,)*) => {$(
        /// `by` is below 32.
        #[inline(always)]
        pub(crate) fn $name(word: u32, by: u32) -> u32 {
            let result;
            // SAFETY: the mask names every lane, and the instruction touches only registers.
            unsafe { asm!($instruction, out(reg32) result, in(reg32) word, in(reg32) by) };
            result
        }
    )*};
}

relative_shuffles! {
    shuffle_up: "shfl.sync.up.b32 {}, {}, {}, 0, -1;",
    shuffle_xor: "shfl.sync.bfly.b32 {}, {}, {}, 31, -1;",
}

/// # Safety
/// `mask` must name the calling lane.
#[inline(always)]
pub(crate) unsafe fn shuffle(mask: u32, word: u32, from_lane: u32) -> u32 {
    let result;
    // SAFETY: the caller is in `mask`, and the instruction touches only registers.
    unsafe {
        asm!("shfl.sync.idx.b32 {}, {}, {}, 31, {};",
            out(reg32) result, in(reg32) word, in(reg32) from_lane, in(reg32) mask);
    }
    result
}

/// # Safety
/// `mask` must name the calling lane.
#[inline(always)]
pub(crate) unsafe fn ballot(mask: u32, vote: bool) -> u32 {
    let result;
    // SAFETY: the caller is in `mask`, and the instruction touches only registers.
    unsafe {
        asm!("{{ .reg .pred p; setp.ne.u32 p, {1}, 0; vote.sync.ballot.b32 {0}, p, {2}; }}",
            out(reg32) result, in(reg32) u32::from(vote), in(reg32) mask);
    }
    result
}

/// The hardware's `match.any` takes a step for each distinct label, so a vote on each bit is faster.
#[inline(always)]
pub(crate) fn peers(label: u32, bits: u32) -> u32 {
    // rust-cuda does not know that the votes must stay together.
    if cfg!(not(cuferry_build)) {
        // SAFETY: the mask names every lane.
        return unsafe { match_any(u32::MAX, (label & u32::MAX.unbounded_shr(32 - bits)).into()) };
    }
    let mut peers = crate::warp::ballot(true);
    for bit in 0..bits {
        let agreeing: u32;
        // SAFETY: the mask names every lane, and the instructions touch only registers.
        unsafe {
            asm!("{{ .reg .pred p; setp.ne.u32 p, {1}, 0; vote.sync.ballot.b32 {0}, p, -1; @!p not.b32 {0}, {0}; }}",
                out(reg32) agreeing, in(reg32) label & 1 << bit);
        }
        peers &= agreeing;
    }
    peers
}

/// # Safety
/// `mask` must name the calling lane.
#[inline(always)]
pub(crate) unsafe fn warp_barrier(mask: u32) {
    // SAFETY: the caller is in `mask`.
    unsafe { asm!("bar.warp.sync {};", in(reg32) mask) }
}

/// The lanes of `mask` that have the same `bits`.
///
/// # Safety
/// `mask` must name the calling lane.
#[inline(always)]
pub(crate) unsafe fn match_any(mask: u32, bits: u64) -> u32 {
    let lanes;
    // SAFETY: the caller is in `mask`, and the instruction touches only registers.
    unsafe {
        asm!("match.any.sync.b64 {}, {}, {};", out(reg32) lanes, in(reg64) bits, in(reg32) mask)
    };
    lanes
}

#[inline(always)]
pub(crate) fn active_lanes() -> u32 {
    let lanes;
    // SAFETY: the instruction only sets a register.
    unsafe { asm!("activemask.b32 {};", out(reg32) lanes) };
    lanes
}
