//! What the algorithms take, and the scratch memory and grids that follow from it.

use cuferry::{Buffer, Pod, Result, Shape, Slice, Stream, Writable};
use cuferry_algorithms_device::__private::{THREADS, chain_scratch_len};

/// What an algorithm reads: a `&Buffer`, or a slice of a buffer.
#[diagnostic::on_unimplemented(
    message = "an algorithm cannot read `{T}` elements from a `{Self}`",
    note = "pass `&buffer` or `buffer.slice(range)?`, and `stream.upload(..)` the host's data first"
)]
pub trait Input<T> {
    /// The elements.
    fn elements(&self) -> Result<Slice<'_, T>>;
}

/// What an algorithm writes: a `&mut Buffer`, or a writable slice of a buffer.
#[diagnostic::on_unimplemented(
    message = "an algorithm cannot write `{T}` elements to a `{Self}`",
    note = "pass `&mut buffer` or `buffer.slice_mut(range)?`"
)]
pub trait Output<T> {
    /// The elements.
    fn elements_mut(&mut self) -> Result<Slice<'_, T, Writable>>;
}

impl<T: Pod> Input<T> for &Buffer<T> {
    fn elements(&self) -> Result<Slice<'_, T>> {
        self.slice(..)
    }
}

impl<T: Pod> Input<T> for Slice<'_, T> {
    fn elements(&self) -> Result<Slice<'_, T>> {
        Ok(*self)
    }
}

impl<T: Pod> Input<T> for &Slice<'_, T> {
    fn elements(&self) -> Result<Slice<'_, T>> {
        Ok(**self)
    }
}

impl<T: Pod> Input<T> for &Slice<'_, T, Writable> {
    fn elements(&self) -> Result<Slice<'_, T>> {
        Ok(self.read_only())
    }
}

impl<T: Pod> Output<T> for &mut Buffer<T> {
    fn elements_mut(&mut self) -> Result<Slice<'_, T, Writable>> {
        self.slice_mut(..)
    }
}

impl<T: Pod> Output<T> for Slice<'_, T, Writable> {
    fn elements_mut(&mut self) -> Result<Slice<'_, T, Writable>> {
        Ok(self.reborrow())
    }
}

impl<T: Pod> Output<T> for &mut Slice<'_, T, Writable> {
    fn elements_mut(&mut self) -> Result<Slice<'_, T, Writable>> {
        Ok(self.reborrow())
    }
}

/// A block for each tile, and the zeros through which they pass totals of type `V`. Even an empty array
/// has a tile, whose block writes the result.
pub fn chain<V>(stream: &Stream, len: usize, tile_len: usize) -> Result<(Shape, Buffer<u64>)> {
    let tiles = len.div_ceil(tile_len).max(1);
    Ok((Shape::new(tiles, THREADS), stream.zeros(chain_scratch_len::<V>(tiles))?))
}

/// Waits for the one value that `queue` writes.
pub fn fetch<T: Pod>(
    stream: &Stream,
    queue: impl FnOnce(&mut Buffer<T>) -> Result<()>,
) -> Result<T> {
    let (mut result, mut value) = (stream.lazy_zeros(1)?, [T::zeroed()]);
    queue(&mut result)?;
    stream.download_into(&result, &mut value)?;
    Ok(value[0])
}
