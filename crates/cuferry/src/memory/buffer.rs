//! Arrays in device memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Zeroable;
use cust::memory::{DeviceCopy, DevicePointer};

use super::{Allocation, CanRead, CanWrite, HasRegion, Matrix, Region, Slice, Writable};
use crate::Result;

/// A [`Zeroable`] type: every `Pod`, a `bool`, and any other of which zeros are a value.
#[diagnostic::on_unimplemented(
    message = "zeros may not be a valid `{Self}`",
    label = "not `Zeroable` and `Copy`",
    note = "upload the first values, as in `stream.upload(&vec![first; len])`, or derive `bytemuck::Zeroable`"
)]
pub trait ValidAsZeros: Zeroable + Copy {}

#[diagnostic::do_not_recommend]
impl<T: Zeroable + Copy> ValidAsZeros for T {}

/// An array in device memory, made by [`Stream::upload`](crate::Stream::upload) or
/// [`Stream::zeros`](crate::Stream::zeros).
///
/// The host cannot index it: it passes it to kernels and copies. It may be dropped while work is queued
/// on it. That does not wait: the memory goes to the device's pool, and its next use follows that work.
pub struct Buffer<T> {
    pub(crate) allocation: Allocation,
    element: PhantomData<T>,
}

impl<T: Copy> Buffer<T> {
    pub(crate) fn holding(allocation: Allocation) -> Self {
        Self { allocation, element: PhantomData }
    }

    /// The number of elements.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// assert_eq!(stream.zeros::<f32>(3)?.len(), 3);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn len(&self) -> usize {
        self.allocation.bytes / size_of::<T>()
    }

    /// Whether there are no elements.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// assert!(stream.zeros::<f32>(0)?.is_empty());
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A part to read.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let buffer = stream.upload(&[1, 2, 3, 4])?;
    /// assert_eq!(stream.download(buffer.slice(1..3)?)?, [2, 3]);
    /// assert!(buffer.slice(..5).is_err());
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        Slice::new(self.region()).slice(range)
    }

    /// A part to write.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let mut buffer = stream.upload(&[1, 2, 3, 4])?;
    /// stream.fill(buffer.slice_mut(2..)?, 0)?;
    /// assert_eq!(stream.download(&buffer)?, [1, 2, 0, 0]);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T, Writable>> {
        Slice::new(Region::whole(&self.allocation)).slice(range)
    }

    /// The elements before `middle`, and the rest, both to write.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let mut buffer = stream.upload(&[1, 2, 3, 4])?;
    /// let (left, right) = buffer.split_at_mut(2)?;
    /// stream.copy(left, right)?;
    /// assert_eq!(stream.download(&buffer)?, [1, 2, 1, 2]);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn split_at_mut(
        &mut self,
        middle: usize,
    ) -> Result<(Slice<'_, T, Writable>, Slice<'_, T, Writable>)> {
        self.slice_mut(..)?.split_at(middle)
    }

    /// The elements as rows of `width`, to read.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let buffer = stream.upload(&[1, 2, 3, 4])?;
    /// assert_eq!(stream.download(buffer.matrix(2)?.row(1)?)?, [3, 4]);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn matrix(&self, width: usize) -> Result<Matrix<'_, T>> {
        self.slice(..)?.matrix(width)
    }

    /// The elements as rows of `width`, to write.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let mut buffer = stream.upload(&[1, 2, 3, 4])?;
    /// stream.fill(buffer.matrix_mut(2)?.row(0)?, 0)?;
    /// assert_eq!(stream.download(&buffer)?, [0, 0, 3, 4]);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn matrix_mut(&mut self, width: usize) -> Result<Matrix<'_, T, Writable>> {
        self.slice_mut(..)?.matrix(width)
    }
}

/// The address, as `cust` types it. Using it is ordered only inside
/// [`Stream::lend`](crate::Stream::lend).
impl<T: DeviceCopy> From<&Buffer<T>> for DevicePointer<T> {
    fn from(buffer: &Buffer<T>) -> Self {
        Self::from_raw(buffer.allocation.address)
    }
}

impl<T> HasRegion for Buffer<T> {
    fn region(&self) -> Region<'_> {
        Region::whole(&self.allocation)
    }
}

impl<T: Copy> CanRead<T> for &Buffer<T> {}
impl<T: Copy> CanWrite<T> for &mut Buffer<T> {}

impl<T: Copy> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Buffer").field("len", &self.len()).finish_non_exhaustive()
    }
}
