//! A product without tensor cores. It shows what the instructions of the other files compute.

use cuferry_device::__private::{dynamic_shared, keep_loop_rolled};
use cuferry_device::warp;

use super::{Factor, Left};
use crate::layout::{self, PANEL_BYTES, Share, SharedTile, unrolled};
use crate::{Element, Orientation};

/// Adds the terms for which `keeps(k, y)` holds, where `k` and `y` are a position in the left factor.
///
/// # Safety
/// The tiles in shared memory have arrived, and have the sizes and the orientations that the parameters say.
#[inline(always)]
pub unsafe fn multiply<T: Element, const W: usize, const K: usize, L: Factor, O: Orientation>(
    sums: &mut Share<[T::Sum; 2]>,
    left: L,
    right: SharedTile,
    keeps: impl Fn(usize, usize) -> bool,
) {
    let (shared, [first_x, first_y]) =
        (dynamic_shared(), layout::position(layout::fresh_rank(), 0, 0));
    // The element in term `k` of a row of the left factor or a column of the right one, which is `8 * group + rest`.
    // Taking the group apart lets the compiler fold it into each load.
    let element = |tile: SharedTile, k_is_along_rows: bool, k: usize, group: usize, rest: usize| {
        let [k, group, rest, size] = [k, group, rest, size_of::<T>()].map(|number| number as u32);
        let offset = match k_is_along_rows {
            true => tile.offset(rest, k * size) as usize + (8 * group * PANEL_BYTES) as usize,
            false => tile.offset(k, 8 * group * size) as usize + (rest * size) as usize,
        };
        // SAFETY: each position below is inside its tile.
        unsafe { shared.add(offset).cast::<T>().read() }
    };
    for k in 0..K {
        keep_loop_rolled();
        let a = match left.left() {
            Left::Shared(tile) => [0, 1]
                .map(|half| element(tile, !L::IS_TRANSPOSED, k, first_y / 8 + half, first_y % 8)),
            Left::Registers(words) => column_of_fragment(words, k),
        }
        .map(T::widen);
        let is_kept = [keeps(k, first_y), keeps(k, first_y + 8)];
        unrolled(W / 4, |column| {
            let (group, i) = (column / 2, column % 2);
            let b = element(right, O::IS_TRANSPOSED, k, group, first_x + i).widen();
            unrolled(2, |half| {
                let sum = &mut sums[group][half][i];
                *sum = if is_kept[half] { T::add_product(*sum, a[half], b) } else { *sum };
            });
        });
    }
}

/// The elements of this thread's two rows in column `k`. One lane of its quad has them.
#[inline(always)]
fn column_of_fragment<T: Element>(words: &Share<u32>, k: usize) -> [T; 2] {
    let own = words[k / 8].map(|word| (word >> (k % 2 * 16)) as u16);
    bytemuck::cast(warp::shuffle(own, layout::rank() % 32 / 4 * 4 + k as u32 % 8 / 2))
}
