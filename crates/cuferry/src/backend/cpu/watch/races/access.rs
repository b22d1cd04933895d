//! One access to a cell.

use std::num::NonZero;

use super::clock::Moment;
use crate::backend::cpu::explain::Kind;

/// It is packed into one word, since the checker spends its time writing these to memory.
/// From the top: the time, 10 bits of rank, 14 of line, `is_block_scoped`, and 3 of kind.
#[derive(Clone, Copy)]
pub struct Access(NonZero<u64>);

impl Access {
    /// `line` is a number from `Lines`.
    #[inline(always)]
    pub fn new(moment: Moment, line: u16, kind: Kind, is_block_scoped: bool) -> Self {
        let place = (moment.time << 10 | moment.rank as u64) << 14 | u64::from(line) & 0x3FFF;
        let bits = place << 4 | u64::from(is_block_scoped) << 3 | kind as u64;
        Self(NonZero::new(bits).expect("no kind is zero"))
    }

    #[inline(always)]
    pub fn moment(self) -> Moment {
        Moment { time: self.0.get() >> 28, rank: (self.0.get() >> 18 & 0x3FF) as usize }
    }

    #[inline(always)]
    pub fn line(self) -> u16 {
        (self.0.get() >> 4 & 0x3FFF) as u16
    }

    /// Whether it is atomic only within its block, as after `in_block()`.
    #[inline(always)]
    pub fn is_block_scoped(self) -> bool {
        self.0.get() >> 3 & 1 == 1
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        match self.0.get() & 7 {
            1 => Kind::Read,
            2 => Kind::Write,
            3 => Kind::Load,
            _ => Kind::Update,
        }
    }

    #[inline(always)]
    pub fn is_atomic(self) -> bool {
        matches!(self.kind(), Kind::Load | Kind::Update)
    }
}
