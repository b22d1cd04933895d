//! Spreads the blocks of a launch over the cores.

use std::cell::RefCell;
use std::num::NonZero;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use std::{iter, thread};

use cuferry_device::__private::{Header, Report, watched};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::panics::{self, ThreadPanic};
use super::program::NativeKernel;
use super::watch::{Watch, Watching};
use super::{overflow, scheduler};
use crate::Finding;
use crate::backend::{Launch, own};

/// A block can need 1,024 stacks, and a process may have only so many memory mappings.
const MOST_CORES: usize = 8;
/// Fewer threads than this are not worth waking another core for.
const THREADS_PER_CORE: u64 = 4096;

/// Not rayon's global pool, whose threads may be the ones waiting for this launch.
static CORES: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_CORES);
    ThreadPoolBuilder::new().num_threads(cores).thread_name(|_| "cuferry core".into()).build().ok()
});

/// A launch that owns its arguments.
pub struct Grid {
    pub kernel: NativeKernel,
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub shared_bytes: usize,
    pub arguments: Vec<Vec<u8>>,
    /// The report's contents again, where any core may read them while the launch runs.
    pub first_panic: OnceLock<ThreadPanic>,
}

impl Grid {
    pub fn new(launch: &Launch) -> Self {
        Self {
            kernel: own::<NativeKernel>(&**launch.function).clone(),
            blocks: launch.grid,
            threads: launch.block,
            shared_bytes: launch.shared_bytes,
            arguments: launch.arguments_and_header().map(<[u8]>::to_vec).collect(),
            first_panic: OnceLock::new(),
        }
    }

    pub fn report(&self) -> *mut Report {
        let header = self.arguments.last().expect("a native kernel takes a header");
        // SAFETY: a native kernel's last argument is its header.
        unsafe { header.as_ptr().cast::<Header>().read_unaligned() }.report
    }

    /// # Safety
    /// The launch is running.
    pub unsafe fn has_failed(&self) -> bool {
        // SAFETY: the report lives as long as the launch.
        unsafe { &(*self.report()).failed }.load(Relaxed) != 0
    }

    /// # Safety
    /// The arguments suit the kernel, and their memory is alive.
    pub unsafe fn run(&self) {
        panics::install_hook();
        overflow::install_handler();
        let (blocks, next) = (volume(self.blocks), AtomicU64::new(0));
        let run_blocks = || {
            // After a panic nobody may read the results, so the remaining blocks are skipped.
            // SAFETY: this is the launch.
            let has_failed = || unsafe { self.has_failed() };
            let ranks = iter::from_fn(|| {
                Some(next.fetch_add(1, Relaxed)).filter(|&rank| rank < blocks && !has_failed())
            });
            // SAFETY: the caller vouches for the launch, and the counter gives out each block once.
            unsafe { scheduler::run_each(self, None, ranks) }
        };
        let cores = blocks.min(blocks * volume(self.threads) / THREADS_PER_CORE) as usize;
        match &*CORES {
            Some(pool) if cores > 1 => pool.in_place_scope(|scope| {
                (0..cores.min(pool.current_num_threads()))
                    .for_each(|_| scope.spawn(|_| run_blocks()));
            }),
            _ => run_blocks(),
        }
    }

    /// Runs the blocks in order, on this core. A finding fails the launch.
    ///
    /// # Safety
    /// As for `run`.
    pub unsafe fn run_watched(&self, watching: &Watching) -> Option<Finding> {
        panics::install_hook();
        overflow::install_handler();
        let watch = RefCell::new(Watch::new(watching, self));
        // SAFETY: this is the launch.
        let goes_on = |_: &u64| !unsafe { self.has_failed() } && !watch.borrow().has_finding();
        let ranks = (0..volume(self.blocks)).take_while(goes_on);
        // SAFETY: the caller vouches for the launch, and the range gives out each block once.
        watched(|| unsafe { scheduler::run_each(self, Some(&watch), ranks) });
        let finding = watch.into_inner().finish(watching, self)?;
        // SAFETY: the launch has not ended, so its report is alive.
        unsafe { ThreadPanic::new(None, [0; 3], [0; 3], "").write_to(self.report()) };
        Some(finding)
    }
}

pub fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().map(u64::from).product()
}

pub fn position(rank: u64, size: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = size.map(u64::from);
    [rank % x, rank / x % y, rank / x / y].map(|index| index as u32)
}
