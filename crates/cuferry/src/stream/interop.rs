//! Sharing memory and streams with other CUDA code.

use crate::backend::{ALIGNMENT, Address, Place, RawStream};
use crate::memory::{Allocation, Region, byte_size};
use crate::order::{Access, OrderedQueue, Resource, Use};
use crate::{Error, Result};

/// Calls `foreign` between two empty steps. The first waits for the work that `uses` conflict with, and
/// later work waits for the second.
pub fn lend(queue: &OrderedQueue, uses: &[Use], foreign: &mut dyn FnMut(RawStream)) -> Result<()> {
    let _gates = Resource::close_gates(uses.iter().filter_map(|used| used.resource));
    let begin = uses.iter().filter_map(|used| Some(Use::ordering(used.resource?, used.order)));
    let begin = Vec::from_iter(begin);
    queue.turn().submit_other(&begin, |_| Ok(()))?;

    let mut lent = Lent { queue, uses: Some(uses) };
    let called = queue.context.explain(queue.raw.lend(foreign));
    called.and(lent.end())
}

/// Ends a loan even if the foreign code panics, because it may have queued work by then.
struct Lent<'a> {
    queue: &'a OrderedQueue,
    uses: Option<&'a [Use<'a>]>,
}

impl Lent<'_> {
    fn end(&mut self) -> Result<()> {
        let Some(uses) = self.uses.take() else { return Ok(()) };
        let ended = self.queue.turn().submit_other(uses, |_| Ok(()));
        // Nothing will wait for work that the schedule has not heard of, so it must finish now.
        ended.inspect_err(|_| _ = self.queue.raw.synchronize())
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        _ = self.end();
    }
}

/// Calls its function when it is dropped, so that even a refused adoption releases the memory.
pub struct Release<F: FnOnce()>(pub Option<F>);

impl<F: FnOnce()> Drop for Release<F> {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|release| release());
    }
}

/// # Safety
/// As for `Stream::adopt`.
pub unsafe fn adopt<T: Copy>(
    queue: &OrderedQueue,
    address: Address,
    len: usize,
    after: RawStream,
    release: Release<impl FnOnce() + Send + 'static>,
) -> Result<Allocation> {
    let (context, bytes) = (&queue.context, byte_size::<T>(len)?);
    // Libraries give an empty array any address, often null.
    let address = if bytes == 0 { ALIGNMENT as Address } else { address };
    let refuse = |reason| Error::NotAdoptable { address, reason };
    if address == 0 || address.checked_add(bytes as u64).is_none() {
        return Err(refuse(format!("that is not the address of {bytes} bytes")));
    }
    if !address.is_multiple_of(align_of::<T>() as u64) {
        let (element, align) = (std::any::type_name::<T>(), align_of::<T>());
        return Err(refuse(format!("`{element}` must start at a multiple of {align} bytes")));
    }
    if bytes > 0 {
        context.backend.check_foreign(address).map_err(refuse)?;
    }
    // SAFETY: the caller says that `after` is a live stream, or null.
    unsafe { context.backend.check_foreign_stream(after) }.map_err(refuse)?;
    let allocation =
        Allocation::freed_by(context, Place::Device, address, bytes, |_| drop(release));
    // The foreign stream's work counts as the buffer's first write.
    let write = Region::whole(&allocation).used_for(Access::Overwrite);
    // SAFETY: the caller says that `after` is a live stream of this device.
    queue.turn().submit_other(&[write], |raw| unsafe { raw.follow(after) })?;
    Ok(allocation)
}
