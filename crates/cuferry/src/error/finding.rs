//! What the CPU device's checks find.

use std::fmt;

/// A fault that the CPU device found in a kernel. See [`Options::spot_checks`](crate::Options::spot_checks).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// The cell, as the kernel would write it: `TILE[3][5]`. `None` for a fault of a barrier.
    pub cell: Option<String>,
    /// The threads and lines involved, in the order in which the message names them.
    pub sites: Vec<Site>,
    pub(crate) message: String,
}

/// The faults that the CPU device finds in a running kernel. It always looks for `UnwrittenRead`,
/// `BarrierInForEach` and `SkippedShare`. The others take the race checker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingKind {
    /// Two threads use one cell, one of them writes it, and nothing orders them.
    Race,
    /// A thread reads shared memory that its block has not written.
    UnwrittenRead,
    /// Some threads go round a barrier at which others wait.
    SkippedBarrier,
    /// The threads of a block wait at different barriers.
    DifferentBarriers,
    /// A barrier or a warp call stands inside the `for_each` of a view or a walk.
    BarrierInForEach,
    /// Several blocks update a cell with `in_block()` atomics.
    BlockAtomic,
    /// Some threads do not come to a `for_each` in which they have elements.
    SkippedShare,
}

/// One thread at one line of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// The source file.
    pub file: &'static str,
    /// The line in that file.
    pub line: u32,
    /// The thread's block.
    pub block: [u32; 3],
    /// The thread's position in that block.
    pub thread: [u32; 3],
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "block {:?}, thread {:?} at {}:{}", self.block, self.thread, self.file, self.line)
    }
}
