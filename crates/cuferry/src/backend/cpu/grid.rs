//! What all the threads of one launch share.

use std::mem::MaybeUninit;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use cuferry_device::__private::{Header, Report};
use parking_lot::Mutex;

use super::geometry::{position, volume};
use super::panics::ThreadPanic;
use super::program::NativeKernel;
use super::shares::Shares;
use crate::Finding;
use crate::backend::{Launch, own};

/// A launch that owns its arguments.
pub struct Grid {
    pub kernel: NativeKernel,
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub shared_bytes: usize,
    pub arguments: Vec<Vec<MaybeUninit<u8>>>,
    /// If one thread stands for many: how many such threads there are, each in a block of its own.
    pub runs: Option<usize>,
    /// The report's contents again, where any core may read them while the launch runs.
    pub first_panic: OnceLock<ThreadPanic>,
    pub finding: OnceLock<Finding>,
    /// The calls to `for_each` that share out elements among the whole grid.
    pub shares: Mutex<Shares>,
}

impl Grid {
    pub fn new(launch: &Launch) -> Self {
        Self {
            kernel: own::<NativeKernel>(&**launch.function).clone(),
            blocks: launch.grid,
            threads: launch.block,
            shared_bytes: launch.shared_bytes,
            arguments: launch.arguments_and_header().map(<[_]>::to_vec).collect(),
            runs: None,
            first_panic: OnceLock::new(),
            finding: OnceLock::new(),
            shares: Mutex::default(),
        }
    }

    pub fn report(&self) -> *mut Report {
        let header = self.arguments.last().expect("a native kernel takes a header");
        // SAFETY: a native kernel's last argument is its header.
        unsafe { header.as_ptr().cast::<Header>().read_unaligned() }.report
    }

    /// The launch's first finding is the one that fails it.
    pub fn note(&self, finding: Option<Finding>) {
        finding.map(|finding| self.finding.set(finding));
    }

    /// After a panic or a finding nobody may read the results, so the remaining blocks are skipped.
    ///
    /// # Safety
    /// The launch is running.
    pub unsafe fn must_stop(&self) -> bool {
        // SAFETY: the report lives as long as the launch.
        unsafe { &(*self.report()).failed }.load(Relaxed) != 0 || self.finding.get().is_some()
    }

    /// Puts the thread with this global rank into the report, in place of the one that stood for it.
    ///
    /// # Safety
    /// The launch is running, and the caller has written the report.
    pub unsafe fn blame(&self, rank: u64) {
        let size = volume(self.threads);
        // SAFETY: nobody else may touch the details. Only their writer does, until the launch has ended.
        let details = unsafe { &mut (*self.report()).details };
        (details.block, details.thread) =
            (position(rank / size, self.blocks), position(rank % size, self.threads));
    }
}
