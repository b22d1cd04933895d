//! Host memory that the device can reach by itself.

use std::ops::RangeBounds;
use std::sync::Arc;
use std::{fmt, slice};

use bytemuck::Zeroable;

use super::{Allocation, Buffer, CanRead, CanWrite, HasRegion, Region, Slice, Writable, byte_size};
use crate::Result;
use crate::backend::Place;
use crate::order::{Access, Context};

/// An array in page-locked host memory. [`Stream::copy`](crate::Stream::copy) moves it at the bus's
/// full speed while the host goes on.
///
/// The host reaches the elements through [`read`](Self::read) and [`write`](Self::write), which wait
/// for the work that uses this buffer, and for nothing queued after that. So does dropping it. A kernel
/// can also take a slice of it, and then works across the bus.
pub struct PinnedBuffer<T>(Buffer<T>);

impl<T: Copy> PinnedBuffer<T> {
    pub(crate) fn zeros(context: &Arc<Context>, len: usize) -> Result<Self>
    where
        T: Zeroable,
    {
        let allocation = Allocation::fresh(context, Place::Pinned, byte_size::<T>(len)?)?;
        // SAFETY: the memory is on the host, and nothing else knows of it yet.
        unsafe { (allocation.address as *mut u8).write_bytes(0, allocation.bytes) };
        allocation.resource.set_borrowable(true);
        Ok(Self(Buffer::holding(allocation)))
    }

    /// The number of elements.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// assert_eq!(device.pinned::<f32>(3)?.len(), 3);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// assert!(device.pinned::<f32>(0)?.is_empty());
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Waits for the work that writes the buffer, and lends its elements.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// # let stream = device.stream()?;
    /// let mut pinned = device.pinned(2)?;
    /// stream.copy(&stream.upload(&[1, 2])?, &mut pinned)?;
    /// assert_eq!(pinned.read()?, [1, 2]);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    ///
    /// # Errors
    /// If they came from a launch that failed.
    pub fn read(&self) -> Result<&[T]> {
        let start = self.wait(Access::Read)?;
        // SAFETY: no write is in flight, and queuing one takes `&mut self`, even by a replay.
        Ok(unsafe { slice::from_raw_parts(start, self.len()) })
    }

    /// Waits for all the work that uses the buffer, and lends its elements to change.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// # let stream = device.stream()?;
    /// let (mut pinned, mut buffer) = (device.pinned(2)?, stream.zeros(2)?);
    /// pinned.write()?.copy_from_slice(&[1, 2]);
    /// stream.copy(&pinned, &mut buffer)?;
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    ///
    /// # Errors
    /// If they came from a launch that failed. A copy or fill that overwrites them clears that.
    pub fn write(&mut self) -> Result<&mut [T]> {
        let start = self.wait(Access::Modify)?;
        // SAFETY: no work is in flight, and queuing any borrows `self`, even by a replay.
        Ok(unsafe { slice::from_raw_parts_mut(start, self.len()) })
    }

    fn wait(&self, access: Access) -> Result<*mut T> {
        let allocation = &self.0.allocation;
        allocation.resource.wait_until_free_for(access)?;
        allocation.resource.context.schedule.lock().poison.check(allocation.span().into())?;
        Ok(allocation.address as *mut T)
    }

    /// A part for the device to read.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// # let stream = device.stream()?;
    /// let (pinned, mut buffer) = (device.pinned::<f32>(100)?, stream.zeros(10)?);
    /// stream.copy(pinned.slice(90..)?, &mut buffer)?;
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        self.0.slice(range)
    }

    /// A part for the device to write.
    ///
    /// ```
    /// # let device = cuferry::Device::open(cuferry::DeviceChoice::Auto)?;
    /// # let stream = device.stream()?;
    /// let mut pinned = device.pinned(3)?;
    /// stream.copy(&stream.upload(&[1, 2])?, pinned.slice_mut(1..)?)?;
    /// assert_eq!(pinned.read()?, [0, 1, 2]);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T, Writable>> {
        self.0.slice_mut(range)
    }
}

impl<T> HasRegion for PinnedBuffer<T> {
    fn region(&self) -> Region<'_> {
        self.0.region()
    }
}

impl<T: Copy> CanRead<T> for &PinnedBuffer<T> {}
impl<T: Copy> CanWrite<T> for &mut PinnedBuffer<T> {}

impl<T: Copy> fmt::Debug for PinnedBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("PinnedBuffer").field("len", &self.len()).finish_non_exhaustive()
    }
}
