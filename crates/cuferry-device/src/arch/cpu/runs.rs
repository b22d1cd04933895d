//! Lets one thread of the CPU device stand for many, in a kernel that cannot tell.

use core::ops::Range;

use super::with_thread;

/// The calling thread's run of `count` elements, if the launch is cut into runs.
#[inline]
pub(crate) fn run_of_elements(count: usize) -> Option<Range<usize>> {
    with_thread(|thread| {
        let (len, run) = (count.div_ceil(thread.runs?), thread.first_rank_of_block.get());
        Some(run * len..count.min((run + 1) * len))
    })
}

/// Is dropped only by a panic, and then names the thread that would have had the element on a GPU.
pub(crate) struct Blame {
    /// The element's place, from the start of the first group.
    pub position: usize,
    pub lanes: usize,
}

impl Drop for Blame {
    #[inline(always)]
    fn drop(&mut self) {
        blame(self.position / self.lanes);
    }
}

#[cold]
fn blame(group: usize) {
    with_thread(|thread| thread.runtime.blame(group % thread.global_count));
}
