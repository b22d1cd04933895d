//! A factor in the registers of a block.

use core::marker::PhantomData;

use cuferry_device::Input3d;

use crate::Half;
use crate::layout::{self, Share, each_pair, unrolled};

/// A tile of 16-bit floats in registers, which can be the left factor of a product.
///
/// It is an earlier result that has been [rounded](crate::Accumulator::round), or an input that a block
/// multiplies many times, as attention does with its queries.
#[derive(Clone, Copy)]
pub struct Fragment<T, const W: usize, const H: usize> {
    pub(crate) words: Share<u32>,
    element: PhantomData<T>,
}

impl<T: Half, const W: usize, const H: usize> Fragment<T, W, H> {
    #[inline(always)]
    pub(crate) fn of_words(words: Share<u32>) -> Self {
        Self { words, element: PhantomData }
    }

    /// A copy with zeros wherever `keeps(x, y)` is false.
    #[inline(always)]
    pub(crate) fn masked(&self, keeps: impl Fn(usize, usize) -> bool) -> Self {
        let (mut words, rank) = ([[0; 2]; 32], layout::fresh_rank());
        each_pair(W, |group, half| {
            let [x, y] = layout::position(rank, group, half);
            let bits = |x, bits| if keeps(x, y) { bits } else { 0 };
            words[group][half] =
                self.words[group][half] & (bits(x, 0xFFFF) | bits(x + 1, 0xFFFF << 16));
        });
        Self::of_words(words)
    }

    /// Reads the tile at a place. What lies past an edge is zero.
    ///
    /// # Panics
    /// Unless the block has `2 * H` threads.
    #[inline(always)]
    #[track_caller]
    pub fn load(matrix: Input3d<T>, [column, row, layer]: [usize; 3]) -> Self {
        layout::check_block::<W, H>();
        let mut words = [[0; 2]; 32];
        unrolled(2, |half| {
            let [x, y] = layout::position(layout::fresh_rank(), 0, half);
            let y = row.saturating_mul(H).saturating_add(y);
            let is_inside = y < matrix.height() && layer < matrix.depth();
            let elements = if is_inside { matrix.row(y, layer) } else { &[] };
            let elements = elements.get(column.saturating_mul(W)..).unwrap_or_default();
            match elements.get(..W).and_then(|all| bytemuck::try_cast_slice::<T, u32>(all).ok()) {
                Some(pairs) => {
                    unrolled(W / 8, |group| words[group][half] = pairs[x / 2 + 4 * group])
                }
                None => unrolled(W / 8, |group| {
                    let at = |i| elements.get(x + 8 * group + i).copied().unwrap_or(T::zeroed());
                    words[group][half] = bytemuck::cast([at(0), at(1)]);
                }),
            }
        });
        Self::of_words(words)
    }
}
