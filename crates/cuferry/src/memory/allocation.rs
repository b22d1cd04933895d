//! Owned, untyped memory.

use std::any::type_name;
use std::sync::Arc;

use super::guards;
use crate::backend::{ALIGNMENT, Address, Place};
use crate::order::{Context, QueueId, Resource, Span};
use crate::{Error, Result};

pub struct Allocation {
    /// It frees the memory, once no recording holds it either.
    pub resource: Arc<Resource>,
    pub address: Address,
    pub bytes: usize,
    /// The starts of the two guard bands, in checking mode.
    pub bands: Option<[Address; 2]>,
}

/// The size of `len` elements, if they can be allocated at all.
pub fn byte_size<T>(len: usize) -> Result<usize> {
    const {
        assert!(size_of::<T>() > 0, "the elements of a buffer cannot be zero-sized");
        assert!(align_of::<T>() <= ALIGNMENT, "device memory is aligned to at most 256 bytes");
    }
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
    bytes.ok_or(Error::SizeOverflow { len, element: type_name::<T>() })
}

impl Allocation {
    /// Device memory, whose first use is on `queue` or else by the host. It may hold a dropped buffer's
    /// data and still be in use for it, so that first use must be an ordered overwrite of all of it.
    pub fn on_device(context: &Arc<Context>, bytes: usize, queue: Option<QueueId>) -> Result<Self> {
        if bytes == 0 || !context.pool.is_on() {
            return Self::fresh(context, Place::Device, bytes);
        }
        let (resource, address) = Resource::pooled(context, bytes, queue)?;
        Ok(Self { resource, address, bytes, bands: None })
    }

    /// Memory straight from the back end. It is not initialized: write it before anything reads it.
    pub fn fresh(context: &Arc<Context>, place: Place, bytes: usize) -> Result<Self> {
        let band_bytes = if context.options.checking { guards::BAND_BYTES } else { 0 };
        let total = bytes + 2 * band_bytes;
        if total == 0 {
            // Even an empty slice needs an aligned address that is not null.
            let resource = Resource::empty(context, place);
            return Ok(Self { resource, address: ALIGNMENT as Address, bytes, bands: None });
        }
        let start = context.with_room(|| context.backend.allocate(place, total))?;
        let address = start + band_bytes as u64;
        // SAFETY: it came from `allocate`, and a resource frees its memory only when its work is over.
        let free = move |context: &Context| unsafe { context.backend.free(place, start, total) };
        let mut allocation = Self::freed_by(context, place, address, bytes, free);
        if band_bytes > 0 {
            let bands = *allocation.bands.insert([start, allocation.span().end]);
            // SAFETY: the bands are part of the allocation, which nothing else knows of yet.
            context.with_room(|| unsafe { guards::paint(context, bands) })?;
        }
        Ok(allocation)
    }

    /// Takes charge of memory that exists. `free` is called when nothing uses it any more.
    pub fn freed_by(
        context: &Arc<Context>,
        place: Place,
        address: Address,
        bytes: usize,
        free: impl FnOnce(&Context) + Send + 'static,
    ) -> Self {
        let resource = Resource::new(context, place, move |context| {
            // Whatever gets this address next must not inherit a failure.
            context.schedule.lock().settle((address..address + bytes as u64).into(), None);
            free(context);
        });
        Self { resource, address, bytes, bands: None }
    }

    /// Has it filled with zeros before its first use, unless that overwrites all of it.
    pub fn owe_zeros(&self) {
        if self.bytes > 0 {
            self.resource.owe_zeros(self.span());
        }
    }

    pub fn span(&self) -> Span {
        self.address..self.address + self.bytes as u64
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // A recording may keep the memory, but the host has lost its way to it.
        self.resource.set_borrowable(false);
    }
}
