//! The host's handle to a static on the device.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use crate::memory::{CanRead, CanWrite, HasRegion, Invariant, Region};
use crate::{InModule, Result, Slice, Stream};

/// A static of type `T` in a loaded module: what `cudaMemcpyToSymbol` and its kin work on.
///
/// It is also a [`Source`](crate::Source) and a [`Destination`](crate::Destination) of one `T`, so `stream.copy(from, to)` copies one
/// symbol to another without passing through the host.
#[derive(Clone, Copy)]
pub struct Symbol<'m, T> {
    region: Region<'m>,
    types: PhantomData<(Invariant<T>, InModule)>,
}

impl<'m, T: Copy> Symbol<'m, T> {
    /// `region` holds one aligned `T`.
    pub(super) fn new(region: Region<'m>) -> Self {
        const { assert!(size_of::<T>() > 0, "a symbol cannot be zero-sized") };
        Self { region, types: PhantomData }
    }

    /// Queues a write. Launches queued before it see the old value and those after it the new, on
    /// any stream. Up to 64 KiB, the host does not wait.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// # let stream = device.stream()?;
    /// # let module = device.load(&kernels::MODULE)?;
    /// let step = module.symbol(&gpu::STEP)?;
    /// step.write(&stream, &5)?;
    /// assert_eq!(step.read(&stream)?, 5);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn write(&self, stream: &Stream, value: &T) -> Result<()> {
        stream.upload_into(std::slice::from_ref(value), *self)
    }

    /// Waits for the work that can change the symbol, and reads it.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// # let stream = device.stream()?;
    /// # let module = device.load(&kernels::MODULE)?;
    /// assert_eq!(module.symbol(&gpu::WEIGHTS)?.read(&stream)?, [0.0; 10]);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn read(&self, stream: &Stream) -> Result<T> {
        stream.read_one(self.region)
    }
}

impl<'m, T: Copy, const N: usize> Symbol<'m, [T; N]> {
    /// Some of an array's elements, to use with any of a [`Stream`]'s copies.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// # let stream = device.stream()?;
    /// # let module = device.load(&kernels::MODULE)?;
    /// let weights = module.symbol(&gpu::WEIGHTS)?;
    /// stream.upload_into(&[0.5, 0.25], weights.slice(8..)?)?;
    /// assert_eq!(weights.read(&stream)?[9], 0.25);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'m, T, InModule>> {
        Slice::new(self.region).slice(range)
    }
}

impl<T> HasRegion for Symbol<'_, T> {
    fn region(&self) -> Region<'_> {
        self.region
    }
}

impl<T: Copy> CanRead<T> for Symbol<'_, T> {}
impl<T: Copy> CanWrite<T> for Symbol<'_, T> {}

impl<T> fmt::Debug for Symbol<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.region.owner, f)
    }
}
