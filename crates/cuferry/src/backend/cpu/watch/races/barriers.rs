//! Checks that the running threads of a block all come to the same barrier.

use cuferry_device::__private::{Line, Statement};

use crate::backend::cpu::explain;
use crate::backend::cpu::geometry::Layout;
use crate::{Finding, Site};

#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub statement: Option<Statement>,
    pub waits_at: Option<Line>,
}

/// `threads` is a whole block, in which each thread either waits or has ended.
pub fn check(threads: &[Progress], layout: Layout, block: u64) -> Option<Finding> {
    let site = |rank, at| -> Site { layout.site(block, rank, at) };
    let mut waiting = threads.iter().enumerate().filter_map(|(rank, t)| Some((rank, t.waits_at?)));
    let (first, barrier) = waiting.next()?;
    let is_elsewhere = |&(_, at): &(usize, Line)| !std::ptr::eq(at, barrier) && at != barrier;
    if let Some((other, at)) = waiting.find(is_elsewhere) {
        return Some(explain::different_barriers(site(first, barrier), site(other, at)));
    }

    // A thread may have returned from any statement on the way to the barrier, and from no other.
    let here = threads[first].statement?;
    let ended = threads.iter().enumerate().filter(|(_, thread)| thread.waits_at.is_none());
    let (other, beyond) = ended
        .filter_map(|(rank, thread)| Some((rank, thread.statement?)))
        .find(|(_, last)| !(last.number..=last.last_after).contains(&here.number))?;
    Some(explain::skipped_barrier(site(first, barrier), site(other, beyond.at)))
}
