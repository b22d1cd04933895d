//! Pointer symbols, and the buffers that they own.
//!
//! In CUDA C++, copying data to a symbol that holds a pointer overwrites the pointer. Here such a
//! symbol is not a copy's destination at all: only these methods change it.

use std::fmt;
use std::sync::Arc;

use cuferry_device::Pointer;

use super::Module;
use crate::backend::ALIGNMENT;
use crate::memory::{Allocation, HasRegion, Owner, Region, SymbolKind};
use crate::order::Access;
use crate::{Buffer, Error, InModule, Result, Slice, Stream, bytes};

/// A refused [`Module::bind`], with the buffer given back. `?` turns it into its [`Error`].
#[derive(thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct BindError<T> {
    /// Why it was refused.
    pub error: Error,
    /// The buffer, as it was.
    pub buffer: Buffer<T>,
}

impl<T> From<Box<BindError<T>>> for Error {
    fn from(refused: Box<BindError<T>>) -> Self {
        refused.error
    }
}

impl<T> fmt::Debug for BindError<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("BindError").field("error", &self.error).finish_non_exhaustive()
    }
}

impl Module {
    /// Points a symbol at `buffer`, which the module then owns. Returns the buffer that was bound before.
    ///
    /// Waits for the module's launches and for the work on the buffer.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// # let stream = device.stream()?;
    /// # let mut module = device.load(&kernels::MODULE)?;
    /// let before = module.bind(&stream, &gpu::SAMPLES, stream.upload(&[0.5, 1.5])?)?;
    /// assert!(before.is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bind<T: Copy>(
        &mut self,
        stream: &Stream,
        symbol: &'static Pointer<T>,
        buffer: Buffer<T>,
    ) -> Result<Option<Buffer<T>>, Box<BindError<T>>> {
        let mut exchanged = Some(buffer);
        match (self.exchange(stream, symbol, &mut exchanged), exchanged) {
            (Err(error), Some(buffer)) => Err(Box::new(BindError { error, buffer })),
            (_, previous) => Ok(previous),
        }
    }

    /// Takes the buffer back, after the module's launches. The symbol then reads as empty.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// # let stream = device.stream()?;
    /// # let mut module = device.load(&kernels::MODULE)?;
    /// module.bind(&stream, &gpu::SAMPLES, stream.upload(&[0.5, 1.5])?)?;
    /// let buffer = module.unbind(&stream, &gpu::SAMPLES)?.unwrap();
    /// assert_eq!(stream.download(&buffer)?, [0.5, 1.5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn unbind<T: Copy>(
        &mut self,
        stream: &Stream,
        symbol: &'static Pointer<T>,
    ) -> Result<Option<Buffer<T>>> {
        let mut exchanged = None;
        self.exchange(stream, symbol, &mut exchanged)?;
        Ok(exchanged)
    }

    /// The buffer behind a symbol, to use with any of a [`Stream`]'s copies. Empty if none is bound.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// # let stream = device.stream()?;
    /// # let mut module = device.load(&kernels::MODULE)?;
    /// module.bind(&stream, &gpu::SAMPLES, stream.upload(&[0.5, 1.5])?)?;
    /// assert_eq!(stream.download(module.bound(&gpu::SAMPLES)?)?, [0.5, 1.5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bound<T: Copy>(&self, symbol: &'static Pointer<T>) -> Result<Slice<'_, T, InModule>> {
        let pointer = self.region_of(symbol.info())?;
        let bindings = self.loaded.held.bindings.lock();
        let bound = bindings.get(&pointer.address);
        let (address, bytes) =
            bound.map_or((ALIGNMENT as u64, 0), |buffer| (buffer.address, buffer.bytes));
        // The buffer stays bound while the slice borrows `self`, because unbinding takes `&mut self`.
        let (resource, name) = (&self.loaded.resource, symbol.info().name);
        let owner = Owner::Symbol { resource, name, kind: SymbolKind::Bound };
        Ok(Slice::new(Region::flat(owner, address, bytes)))
    }

    /// Swaps `buffer` with what is bound. On an error neither changes.
    fn exchange<T: Copy>(
        &mut self,
        stream: &Stream,
        symbol: &'static Pointer<T>,
        buffer: &mut Option<Buffer<T>>,
    ) -> Result<()> {
        let pointer = self.region_of(symbol.info())?;
        let queue = stream.live("bind or unbind a buffer")?;
        stream.accepts(&pointer)?;
        // A bound buffer is ordered by its module's resource and not by its own, so both must be at
        // rest when it changes hands.
        if let Some(buffer) = buffer {
            stream.accepts(&buffer.region())?;
            if Arc::strong_count(&buffer.allocation.resource) > 1 {
                return Err(Error::HeldByRecording {
                    operation: "bind this buffer",
                    help: "drop the recording first, or bind a copy of the buffer",
                });
            }
            queue.wait_until_free_for(&buffer.region().used_for(Access::Modify))?;
        }
        let _no_launches = pointer.close_gate();
        self.loaded.resource.wait_until_free_for(Access::Modify)?;

        let value = buffer
            .as_ref()
            .map_or([0, 0], |buffer| [buffer.allocation.address, buffer.len() as u64]);
        stream.write_behind_gate(bytes::of(&value), pointer)?;

        let new = buffer.take().map(|buffer| buffer.allocation);
        let target = new.as_ref().map(Allocation::span);
        queue.context.schedule.lock().poison.point(pointer.address, target);
        let mut bindings = self.loaded.held.bindings.lock();
        *buffer = bindings.remove(&pointer.address).map(Buffer::holding);
        bindings.extend(new.map(|new| (pointer.address, new)));
        Ok(())
    }
}
