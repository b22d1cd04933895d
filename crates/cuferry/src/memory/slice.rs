//! Borrowed runs of elements.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;

use super::{CanRead, CanWrite, HasRegion, Invariant, Matrix, Region, checked_range};
use crate::{Error, Result};

/// Marks a view of a shared borrow: like `&[T]`, it is `Copy` and can only be read.
#[derive(Clone, Copy)]
pub struct ReadOnly(());

/// Marks a view of a mutable borrow: like `&mut [T]`, it is the only way to its elements.
pub struct Writable(());

/// Marks a view of a module's memory. Like a `&Cell`, it is `Copy`, can be written, and stays on its
/// thread. It cannot be a kernel argument, because kernels reach that memory through the symbol.
#[derive(Clone, Copy)]
pub struct InModule(PhantomData<*const ()>);

/// A run of elements in a buffer or a symbol. `A` is [`ReadOnly`], [`Writable`] or [`InModule`].
#[derive(Clone, Copy)]
pub struct Slice<'a, T, A = ReadOnly> {
    region: Region<'a>,
    types: PhantomData<(Invariant<T>, A)>,
}

impl<'a, T: Copy, A> Slice<'a, T, A> {
    /// `region` is flat, holds whole aligned `T`s, and may be accessed as `A` says.
    pub(crate) fn new(region: Region<'a>) -> Self {
        const { assert!(size_of::<T>() > 0, "the elements of a slice cannot be zero-sized") };
        Self { region, types: PhantomData }
    }

    /// The number of elements.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// assert_eq!(stream.zeros::<f32>(5)?.slice(2..)?.len(), 3);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn len(&self) -> usize {
        self.region.bytes() / size_of::<T>()
    }

    /// Whether there are no elements.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// assert!(stream.zeros::<f32>(5)?.slice(5..)?.is_empty());
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A part of this slice.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let buffer = stream.upload(&[1, 2, 3, 4])?;
    /// assert_eq!(stream.download(buffer.slice(1..)?.slice(..2)?)?, [2, 3]);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = checked_range(range, self.len(), "elements", self.region.owner)?;
        Ok(Self::new(self.region.part(range.start * size_of::<T>()..range.end * size_of::<T>())))
    }

    /// The elements before `middle`, and the rest.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let buffer = stream.upload(&[1, 2, 3, 4])?;
    /// let (first, rest) = buffer.slice(..)?.split_at(1)?;
    /// assert_eq!((first.len(), rest.len()), (1, 3));
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn split_at(self, middle: usize) -> Result<(Self, Self)> {
        Ok((Self::new(self.region).slice(..middle)?, self.slice(middle..)?))
    }

    /// The same bytes as elements of another type, as `bytemuck::cast_slice` gives on the host. Both
    /// types are `Pod`: any other could have padding to show, or be given bytes that are none of its values.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let floats = stream.upload(&[1.0_f32])?;
    /// assert_eq!(stream.download(floats.slice(..)?.cast::<u32>()?)?, [1.0_f32.to_bits()]);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the bytes are not a whole number of `U`s, or are not aligned for one.
    pub fn cast<U: Pod>(self) -> Result<Slice<'a, U, A>>
    where
        T: Pod,
    {
        let (bytes, address) = (self.region.bytes(), self.region.address);
        let reason = if !bytes.is_multiple_of(size_of::<U>()) {
            format!("{bytes} bytes are not a multiple of {}", size_of::<U>())
        } else if !address.is_multiple_of(align_of::<U>() as u64) {
            format!("the slice does not start at a multiple of {} bytes", align_of::<U>())
        } else {
            return Ok(Slice::new(self.region));
        };
        Err(Error::InvalidCast {
            len: self.len(),
            from: type_name::<T>(),
            to: type_name::<U>(),
            reason,
        })
    }

    /// The elements as rows of `width`.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// assert_eq!(stream.zeros::<u8>(10)?.slice(2..)?.matrix(4)?.height(), 2);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn matrix(self, width: usize) -> Result<Matrix<'a, T, A>> {
        let len = self.len();
        let row_bytes = width.checked_mul(size_of::<T>()).filter(|_| len.is_multiple_of(width));
        let row_bytes = row_bytes.ok_or(Error::RaggedRows { len, width })?;
        let rows = len.checked_div(width).unwrap_or(0);
        Ok(Matrix::new(Region {
            row_bytes,
            rows,
            pitch: row_bytes,
            is_matrix: true,
            ..self.region
        }))
    }
}

impl<T: Copy> Slice<'_, T, Writable> {
    /// A shorter borrow of the same elements, for a call that would consume the slice.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let mut buffer = stream.upload(&[1, 2, 3, 4])?;
    /// let mut half = buffer.slice_mut(..2)?;
    /// stream.fill(half.reborrow(), 0)?;
    /// assert_eq!(stream.download(half)?, [0, 0]);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn reborrow(&mut self) -> Slice<'_, T, Writable> {
        Slice::new(self.region)
    }

    /// A shared borrow of the same elements.
    ///
    /// ```
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let mut buffer = stream.upload(&[1, 2, 3, 4])?;
    /// let half = buffer.slice_mut(..2)?;
    /// assert_eq!(stream.download(half.read_only())?, [1, 2]);
    /// stream.fill(half, 0)?;
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn read_only(&self) -> Slice<'_, T> {
        Slice::new(self.region)
    }
}

impl<T, A> HasRegion for Slice<'_, T, A> {
    fn region(&self) -> Region<'_> {
        self.region
    }
}

impl<T: Copy, A> CanRead<T> for Slice<'_, T, A> {}
impl<T: Copy, A> CanRead<T> for &Slice<'_, T, A> {}
impl<T: Copy> CanWrite<T> for Slice<'_, T, Writable> {}
impl<T: Copy> CanWrite<T> for &mut Slice<'_, T, Writable> {}
impl<T: Copy> CanWrite<T> for Slice<'_, T, InModule> {}

impl<T: Copy, A> fmt::Debug for Slice<'_, T, A> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Slice").field("len", &self.len()).finish_non_exhaustive()
    }
}
