//! Ranks and positions in a grid or a block.

use cuferry_device::__private::Line;

use crate::Site;

pub const WARP: usize = 32;

pub fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().map(u64::from).product()
}

pub fn position(rank: u64, size: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = size.map(u64::from);
    [rank % x, rank / x % y, rank / x / y].map(|index| index as u32)
}

/// Turns the ranks of a launch back into positions.
#[derive(Clone, Copy)]
pub struct Layout {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    /// The rank of the first block that is watched, from which the others count.
    pub first_block: u64,
}

impl Layout {
    pub fn block_size(self) -> usize {
        volume(self.threads) as usize
    }

    pub fn site(self, block: u64, rank: usize, at: Line) -> Site {
        let (block, thread) =
            (position(self.first_block + block, self.blocks), position(rank as u64, self.threads));
        Site { file: at.file(), line: at.line(), block, thread }
    }
}
