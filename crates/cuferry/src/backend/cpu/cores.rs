//! Spreads the blocks of a launch over the cores.

use std::cell::RefCell;
use std::num::NonZero;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{iter, thread};

use cuferry_device::__private::watched;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::geometry::volume;
use super::grid::Grid;
use super::panics::ThreadPanic;
use super::watch::{Watch, Watching};
use super::{hook, scheduler, signal};
use crate::Finding;

/// A block can need 1,024 stacks, and a process may have only so many memory mappings.
const MOST_CORES_FOR_BLOCKS: u64 = 8;
/// Fewer threads than this are not worth waking another core for.
const THREADS_PER_CORE: u64 = 4096;
/// Several runs for each core even out those that take longer.
const RUNS_PER_CORE: u64 = 16;

/// Not rayon's global pool, whose threads may be the ones waiting for this launch.
static CORES: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    ThreadPoolBuilder::new().num_threads(cores).thread_name(|_| "cuferry core".into()).build().ok()
});

/// Returns the finding that has failed the launch, if one has.
///
/// # Safety
/// The arguments suit the kernel, and their memory is alive.
pub unsafe fn run(grid: &mut Grid, watching: Option<&Watching>) -> Option<Finding> {
    hook::install();
    signal::install_handler();
    let mut blocks = 0..volume(grid.blocks);
    let pool = CORES.as_ref().map_or(1, ThreadPool::current_num_threads) as u64;
    let cores = (blocks.end * volume(grid.threads) / THREADS_PER_CORE).clamp(1, pool);
    // SAFETY: the caller vouches for the launch, and each block is taken from the range once.
    unsafe {
        if let Some(watching) = watching {
            run_watched(grid, watching, &mut blocks);
            // A spot check stops early. The last block has the ragged edge, so it gets a check of its own.
            if let Some(last) = blocks.next_back() {
                run_on_cores(grid, cores.min(MOST_CORES_FOR_BLOCKS), blocks);
                run_watched(grid, watching, &mut (last..last + 1));
            }
        } else if grid.kernel.has_independent_elements {
            let runs = if cores > 1 { cores * RUNS_PER_CORE } else { 1 };
            grid.runs = Some(runs as usize);
            run_on_cores(grid, cores, 0..runs);
        } else {
            run_on_cores(grid, cores.min(MOST_CORES_FOR_BLOCKS), blocks);
        }
        if !grid.must_stop() {
            grid.note(grid.shares.lock().check());
        }
    }
    let finding = grid.finding.take()?;
    // SAFETY: the launch has not ended, so its report is alive.
    unsafe { ThreadPanic::new(None, [0; 3], [0; 3], "").write_to(grid.report()) };
    Some(finding)
}

/// # Safety
/// As for `run`, and no other call is given any of these blocks.
unsafe fn run_on_cores(grid: &Grid, cores: u64, blocks: Range<u64>) {
    let next = AtomicU64::new(blocks.start);
    let run_blocks = || {
        // SAFETY: this is the launch.
        let goes_on = |rank: &u64| blocks.contains(rank) && !unsafe { grid.must_stop() };
        let ranks = iter::from_fn(|| Some(next.fetch_add(1, Relaxed)).filter(goes_on));
        // SAFETY: the caller vouches for the launch, and the counter gives out each block once.
        unsafe { scheduler::run_each(grid, None, ranks) }
    };
    match (&*CORES, cores.min(blocks.end - blocks.start)) {
        (Some(pool), cores @ 2..) => pool.in_place_scope(|scope| {
            (1..cores).for_each(|_| scope.spawn(|_| run_blocks()));
            run_blocks();
        }),
        _ => run_blocks(),
    }
}

/// Takes blocks from the start of `blocks` and runs them in order on this core, until the watch has
/// seen enough.
///
/// # Safety
/// As for `run_on_cores`.
unsafe fn run_watched(grid: &Grid, watching: &Watching, blocks: &mut Range<u64>) {
    let watch = RefCell::new(Watch::new(watching, grid, blocks.start));
    // SAFETY: this is the launch.
    let goes_on = || !unsafe { grid.must_stop() } && watch.borrow().is_interested();
    let ranks = iter::from_fn(|| goes_on().then(|| blocks.next())?);
    // SAFETY: the caller vouches for the launch, and the range gives out each block once.
    watched(|| unsafe { scheduler::run_each(grid, Some(&watch), ranks) });
    watch.into_inner().finish(watching, grid);
}
