//! Searches a tile in shared memory for an infinity or a NaN.

use core::arch::asm;

use cuferry_device::__private::dynamic_shared;
use cuferry_device::thread;

use crate::{Half, Staged, layout};

/// Whether the tile has neither. The threads of the block share the search, and all get the same answer.
#[inline(always)]
pub fn is_finite<T: Half, const W: usize, const H: usize, O>(staged: &Staged<T, W, H, O>) -> bool {
    let pieces = dynamic_shared().wrapping_add(staged.tile.start as usize).cast::<u128>();
    let (rank, threads) = (layout::fresh_rank() as usize, thread::block_dim_x() as usize);
    let mut is_finite = true;
    layout::unrolled((W * H / 8).div_ceil(threads), |round| {
        let piece = (round * threads + rank) % (W * H / 8);
        // SAFETY: a `Staged` tile has arrived and is aligned, and it consists of `W * H / 8` pieces with no gaps.
        let elements: [T; 8] = bytemuck::cast(unsafe { pieces.add(piece).read() });
        layout::unrolled(8, |i| is_finite &= elements[i].widen().is_finite());
    });
    let votes: u32;
    // SAFETY: a barrier for the whole block does not wait for threads that have ended. No other has this number.
    unsafe {
        asm!("{{ .reg .pred p; setp.ne.u32 p, {}, 0; barrier.red.popc.u32 {}, 2, p; }}",
            in(reg32) u32::from(is_finite), out(reg32) votes);
    }
    votes as usize == threads
}
