//! The scratch memory and the grids that the algorithms share.

use cuferry::{Buffer, Pod, Result, Shape, Stream};
use cuferry_algorithms_device::__private::{THREADS, chain_scratch_len};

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
    let (mut result, mut value) = (stream.zeros(1)?, [T::zeroed()]);
    queue(&mut result)?;
    stream.download_into(&result, &mut value)?;
    Ok(value[0])
}
