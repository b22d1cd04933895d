//! Keeping some elements, in their order.

use core::ops::{Bound, RangeBounds};

use bytemuck::{Pod, Zeroable};
use cuferry_device::number::{self, Number};
use cuferry_device::prelude::*;

use crate::chain::{Board, Chain};
use crate::tile::{self, THREADS, this_lane};
use crate::unrolled::unrolled;
use crate::{Sum, words};

/// Says which elements to keep. It is passed to the kernel, so it can hold a limit, say.
pub trait Predicate: Pod {
    /// What the array holds.
    type Element: Pod;

    /// Called once for each element.
    fn keeps(&self, element: Self::Element) -> bool;
}

/// The elements in a tile of [`select`].
pub const fn tile_len<T>() -> usize {
    THREADS * rounds::<T>()
}

const fn rounds<T>() -> usize {
    tile::rounds(tile::REGISTERS, words::count::<T>())
}

/// Packs the elements that `predicate` keeps at the start of `output`, and puts their number in
/// `count[0]`. `cuferry_algorithms::select_if` launches it.
#[kernel(block = THREADS, resident_blocks = 4)]
pub fn select<P: Predicate>(
    input: &[P::Element],
    predicate: P,
    scratch: Cells<u64>,
    output: Cells<P::Element>,
    count: Cells<u64>,
) {
    #[address_space(shared)]
    static BOARD: Board<u64>;

    tile::fetch_early(input, tile_len::<P::Element>());
    let chain = Chain::<Sum<u64>>::join(&scratch, &BOARD);
    let rest = &input[chain.tile * tile_len::<P::Element>()..];
    let rounds = self::rounds::<P::Element>();
    let (mine, filled) = (tile::load(rest, rounds), tile::rounds_with_elements(rest.len(), rounds));
    // A bit for each round.
    let mut kept = 0_u32;
    unrolled!(self::rounds::<P::Element>(), |round| {
        if (round as u32) < filled && predicate.keeps(mine[round]) {
            kept |= 1 << round;
        }
    });

    // An element's place is the number of those kept before it, which is a scan.
    let of_warp = warp::sum(kept.count_ones());
    let earlier_warps = chain.post(of_warp.into());
    let before_warp = chain.earlier_tiles() + earlier_warps;
    if chain.is_last() && thread::rank_in_block() == THREADS - 1 {
        count[0].set(before_warp + u64::from(of_warp));
    }

    // With one element for each lane, a vote does the work of a scan, and the stores are neighbours.
    let output = &output[before_warp as usize..][..of_warp as usize];
    let mut placed = 0;
    for round in 0..rounds {
        let keeps = kept & 1 << round != 0;
        let votes = warp::ballot(keeps);
        let earlier_lanes = (votes & ((1 << this_lane()) - 1)).count_ones();
        // The place is always there, but this test is cheaper than a bounds check's branch to a panic.
        let place = (placed + earlier_lanes) as usize;
        if keeps & (place < output.len()) {
            output[place].set(mine[round]);
        }
        placed += votes.count_ones();
    }
}

/// The predicate for numbers: those inside a range, or those outside it. No range holds a NaN.
// The two bounds, and three flags that are numbers too, since padding would not be `Pod`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Keep<T>([T; 5]);

impl<T: Number> Keep<T> {
    /// `Keep::inside(0.0..)` keeps what is not negative.
    pub fn inside(range: impl RangeBounds<T>) -> Self {
        Self::new(range, true)
    }

    /// `Keep::outside(0..=0)` keeps what is not zero.
    pub fn outside(range: impl RangeBounds<T>) -> Self {
        Self::new(range, false)
    }

    fn new(range: impl RangeBounds<T>, keeps_inside: bool) -> Self {
        let flag = |is_set: bool| number::cast(u8::from(is_set));
        let end = |bound: Bound<&T>, furthest| match bound {
            Bound::Included(&value) => (value, flag(true)),
            Bound::Excluded(&value) => (value, flag(false)),
            Bound::Unbounded => (furthest, flag(true)),
        };
        let (low, holds_low) = end(range.start_bound(), number::lowest());
        let (high, holds_high) = end(range.end_bound(), number::highest());
        Self([low, high, holds_low, holds_high, flag(keeps_inside)])
    }
}

impl<T: Number> Predicate for Keep<T> {
    type Element = T;

    #[inline(always)]
    fn keeps(&self, x: T) -> bool {
        let [low, high, flags @ ..] = self.0;
        let [holds_low, holds_high, keeps_inside] = flags.map(|flag| flag != T::zero());
        // `&` and `|` work out both sides, which is cheaper than a branch.
        let is_inside =
            ((x > low) | (holds_low & (x == low))) & ((x < high) | (holds_high & (x == high)));
        is_inside == keeps_inside
    }
}
