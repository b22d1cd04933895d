//! The record that a failed launch leaves.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use cuferry_device::__private::{Report, VALUE_MARK};

use crate::backend::{Address, Queue};
use crate::{Error, KernelPanic, Launched};

/// # Safety
/// `report` is pinned memory with room for one, and nothing else uses it.
#[inline]
pub unsafe fn clear(report: Address) {
    // SAFETY: the caller vouches for the report, which starts with its flag.
    unsafe { (report as *mut u32).write(0) }
}

/// # Safety
/// `report` is that of a launch that has finished on `queue`.
pub unsafe fn read(report: Address, launch: Launched, queue: &dyn Queue) -> Option<Error> {
    let report = report as *const Report;
    // SAFETY: the flag was cleared before the launch, and the details are written if it is set.
    let details = unsafe { ((*report).failed.load(Relaxed) != 0).then(|| &(*report).details) }?;
    if let Some(finding) = queue.take_finding(report as Address) {
        return Some(Error::Finding { launch, finding: Arc::new(finding) });
    }

    let mut values = details.values.iter().take(details.value_count as usize);
    let mut pieces =
        details.message().split(|&byte| byte == VALUE_MARK).map(String::from_utf8_lossy);
    let mut message = pieces.next().unwrap_or_default().into_owned();
    for piece in pieces {
        message += &values.next().map_or("{..}".into(), u64::to_string);
        message += &piece;
    }
    let file = String::from_utf8_lossy(details.file()).into();
    let (line, block, thread) = (details.line, details.block, details.thread);
    Some(Error::KernelPanic(Arc::new(KernelPanic { launch, file, line, block, thread, message })))
}
