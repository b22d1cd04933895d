//! A tile of sums, in the registers of a block.

use bytemuck::Pod;
use cuferry_device::warp;

use crate::arch::{self, Factor, Left};
use crate::layout::{self, Share, each_pair, unrolled};
use crate::{Element, Fragment, Half, Orientation, PerRow, Staged};

/// A tile that is `W` wide and `H` high, shared out among the registers of a block of `2 * H` threads.
///
/// Each thread holds `W / 2` values, and the closures of the methods see just those.
#[derive(Clone, Copy)]
pub struct Accumulator<V, const W: usize, const H: usize>(pub(crate) Share<[V; 2]>);

/// What can stand on the left of a product, `K` wide and `H` high: a [`Staged`] tile or a `&`[`Fragment`].
///
/// Here the left factor has 128 columns, and the right one has only 64 rows:
///
/// ```compile_fail,E0277
/// # use cuferry_device::half::f16;
/// # use cuferry_tiles::*;
/// fn misfit(left: Staged<f16, 128, 64, AsStored>, right: Staged<f16, 64, 64, AsStored>) {
///     Accumulator::<f32, 64, 64>::product(left, right);
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the left factor of this product",
    note = "it needs the right factor's element type, as many columns as that has rows, and as many rows as the accumulator"
)]
pub trait LeftFactor<T, const K: usize, const H: usize>: Factor {}

impl<V: Copy + Default, const W: usize, const H: usize> Accumulator<V, W, H> {
    /// All zeros.
    ///
    /// # Panics
    /// Unless the block has `2 * H` threads.
    #[inline(always)]
    #[track_caller]
    pub fn zeros() -> Self {
        layout::check_block::<W, H>();
        Self([[[V::default(); 2]; 2]; 32])
    }

    /// Applies `change` to each value. It also gets the value's `x` and `y` in the tile.
    #[inline(always)]
    pub fn map<U: Copy + Default>(
        self,
        mut change: impl FnMut(usize, usize, V) -> U,
    ) -> Accumulator<U, W, H> {
        let (mut changed, rank) = (Accumulator::zeros(), layout::fresh_rank());
        each_pair(W, |group, half| {
            let [x, y] = layout::position(rank, group, half);
            unrolled(2, |i| changed.0[group][half][i] = change(x + i, y, self.0[group][half][i]));
        });
        changed
    }

    /// Combines each value with the one that `rows` has for its row.
    #[inline(always)]
    pub fn zip_rows<R: Copy, U: Copy + Default>(
        self,
        rows: PerRow<R, H>,
        combine: impl Fn(V, R) -> U,
    ) -> Accumulator<U, W, H> {
        let mut combined = Accumulator::zeros();
        each_pair(W, |group, half| {
            let [first, second] = self.0[group][half];
            combined.0[group][half] = [combine(first, rows.0[half]), combine(second, rows.0[half])];
        });
        combined
    }
}

impl<V: Pod + Default, const W: usize, const H: usize> Accumulator<V, W, H> {
    /// The matrix product `left × right`.
    #[inline(always)]
    #[track_caller]
    pub fn product<T: Element<Sum = V>, const K: usize, O: Orientation>(
        left: impl LeftFactor<T, K, H>,
        right: Staged<T, W, K, O>,
    ) -> Self {
        let mut sums = Self::zeros();
        arch::multiply(&mut sums.0, left, right, false);
        sums
    }

    /// Adds the matrix product `left × right`. A transposed left factor, and a right one that is not
    /// transposed, must have 16-bit elements.
    #[inline(always)]
    #[track_caller]
    pub fn add_product<T: Element<Sum = V>, const K: usize, O: Orientation>(
        &mut self,
        left: impl LeftFactor<T, K, H>,
        right: Staged<T, W, K, O>,
    ) {
        arch::multiply(&mut self.0, left, right, true);
    }

    /// Combines all the values of each row. Their order is fixed, but it is not that of the columns.
    #[inline(always)]
    #[track_caller]
    pub fn reduce_rows(&self, combine: impl Fn(V, V) -> V) -> PerRow<V, H> {
        // Four chains, of which none waits for another.
        let mut chains = self.0[0];
        each_pair(W - 8, |group, half| {
            unrolled(2, |i| chains[half][i] = combine(chains[half][i], self.0[group + 1][half][i]));
        });
        let mut rows = PerRow(chains).map(|[even, odd]| combine(even, odd));
        for distance in [1, 2] {
            rows = rows.map(|own| {
                // Both lanes take the two in the same order, and so get the same result.
                let other = warp::shuffle_xor(own, distance);
                if layout::rank() & distance == 0 {
                    combine(own, other)
                } else {
                    combine(other, own)
                }
            });
        }
        rows
    }
}

impl<const W: usize, const H: usize> Accumulator<f32, W, H> {
    /// Rounds each value to the nearest 16-bit float, so that it can be the left factor of another product.
    #[inline(always)]
    pub fn round<T: Half>(&self) -> Fragment<T, W, H> {
        let mut words = [[0; 2]; 32];
        each_pair(W, |group, half| words[group][half] = arch::round_pair::<T>(self.0[group][half]));
        Fragment::of_words(words)
    }

    /// Adds `left × right`, but leaves out the terms of each element of `left` for which `keeps(x, y)` is false.
    ///
    /// Zeros in `left` would not do the same, because zero times an infinity or a NaN is NaN. If `right` has such
    /// a value, this multiplies without tensor cores, which is slow.
    #[inline(always)]
    #[track_caller]
    pub fn add_masked_product<T: Half, const K: usize, O: Orientation>(
        &mut self,
        left: &Fragment<T, K, H>,
        right: Staged<T, W, K, O>,
        keeps: impl Fn(usize, usize) -> bool,
    ) {
        arch::multiply_masked(&mut self.0, left, right, keeps);
    }
}

impl<T, const K: usize, const H: usize, O: Orientation> Factor for Staged<'_, T, K, H, O> {
    const IS_IN_REGISTERS: bool = false;
    const IS_TRANSPOSED: bool = O::IS_TRANSPOSED;

    #[inline(always)]
    fn left(&self) -> Left<'_> {
        Left::Shared(self.tile)
    }
}

impl<T, const K: usize, const H: usize, O: Orientation> LeftFactor<T, K, H>
    for Staged<'_, T, K, H, O>
{
}

impl<T, const K: usize, const H: usize> Factor for &Fragment<T, K, H> {
    const IS_IN_REGISTERS: bool = true;
    const IS_TRANSPOSED: bool = false;

    #[inline(always)]
    fn left(&self) -> Left<'_> {
        Left::Registers(&self.words)
    }
}

impl<T, const K: usize, const H: usize> LeftFactor<T, K, H> for &Fragment<T, K, H> {}
