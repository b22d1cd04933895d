//! A matrix product, in tiles that a block shares.

use cuferry_device::instances;
use cuferry_device::number::FloatNumber;
use cuferry_device::prelude::*;

instances! {
    /// [`tiled_product`] for `f32`, in tiles of 16 x 16.
    pub matmul = tiled_product::<f32, 16>,
    tiled_product::<f32, 32>,
    tiled_product::<f64, 16>,
}

/// `c = a * b`, for row-major matrices. `a` has `inner` columns, and `b` has `inner` rows.
///
/// Each value of `a` and `b` is needed by `TILE` threads of a block. So the block loads a tile of each
/// into shared memory, one value a thread, and reads global memory `TILE` times less often.
#[kernel(block = (TILE, TILE))]
pub fn tiled_product<T: FloatNumber, const TILE: usize>(
    a: &[T],
    b: &[T],
    inner: usize,
    mut c: PerTile<T>,
) {
    #[address_space(shared)]
    static A: [[T; TILE]; TILE];
    #[address_space(shared)]
    static B: [[T; TILE]; TILE];

    let zero = T::zero();
    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let (x, y) = c.position(0, 0);
    let mut sum = zero;
    for start in (0..inner).step_by(TILE) {
        // Threads past the edge still load zeros and reach the barriers, because the others need them.
        A[ty][tx].set(if y < c.height() && start + tx < inner {
            a[y * inner + start + tx]
        } else {
            zero
        });
        B[ty][tx].set(if x < c.width() && start + ty < inner {
            b[(start + ty) * c.width() + x]
        } else {
            zero
        });
        thread::sync_threads();

        for k in 0..TILE {
            sum = A[ty][k].get().mul_add(B[k][tx].get(), sum);
        }
        // Nobody may load the next tiles while a neighbour still reads these.
        thread::sync_threads();
    }
    if let Some(out) = c.get_mut(0, 0) {
        *out = sum;
    }
}
