//! Stable sorts. Each pass moves the data between the caller's memory and a spare copy.

use std::mem::swap;

use cuferry::__private::{Output, Overwritten, check_lengths};
use cuferry::{Buffer, Destination, Kernel, Module, Pod, Result, Shape, Slice, Stream, Writable};
use cuferry_algorithms_device::__private::{
    Row, THREADS, passes, sort_scratch_rows, sort_tile_len,
};
use cuferry_algorithms_device::{
    self as device, CountDigitsKernel, Order, SortKeysKernel, SortPairsKernel,
};
use cuferry_device::{Cells, Listed};

#[cfg(any(feature = "sort", feature = "sort-pairs"))]
use crate::primitive::{LIBRARY, Primitive};

pub(crate) type CountParameters<K> = (&'static [K], Cells<'static, Row>);
pub(crate) type KeysParameters<K> = (&'static [K], u32, Cells<'static, Row>, Cells<'static, K>);
pub(crate) type PairsParameters<K, V> =
    (&'static [K], &'static [V], u32, Cells<'static, Row>, Cells<'static, K>, Cells<'static, V>);

/// Sorts numbers from the smallest up, and floats by `total_cmp`. It borrows a little more memory than
/// the keys take.
///
/// ```
/// # #[cfg(feature = "f32")] {
/// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
/// let mut keys = stream.upload(&[2.5_f32, -1.0, 0.0])?;
/// cuferry_algorithms::sort(&stream, &mut keys)?;
/// assert_eq!(stream.download(&keys)?, [-1.0, 0.0, 2.5]);
/// # }
/// # Ok::<(), cuferry::Error>(())
/// ```
#[cfg(feature = "sort")]
pub fn sort<K: Primitive>(stream: &Stream, keys: impl Destination<K>) -> Result<()> {
    let count = LIBRARY.kernel(stream, K::INSTANCES.count_digits)?;
    let pass = LIBRARY.kernel(stream, K::INSTANCES.sort_keys)?;
    launch_keys(stream, &count, &pass, Passes::of_number::<K>(), keys)
}

/// [`sort_pairs_by`] for keys that are numbers. The values are of any type of 4 or 8 bytes.
///
/// ```
/// # #[cfg(feature = "u32")] {
/// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
/// let (mut ages, mut people) = (stream.upload(&[40_u32, 7, 40])?, stream.upload(&[0, 1, 2])?);
/// cuferry_algorithms::sort_pairs(&stream, &mut ages, &mut people)?;
/// assert_eq!(stream.download(&people)?, [1, 0, 2]);
/// # }
/// # Ok::<(), cuferry::Error>(())
/// ```
///
/// # Errors
/// If the lengths differ, or the values do not start at a multiple of their size.
#[cfg(feature = "sort-pairs")]
pub fn sort_pairs<K: Primitive, V: Pod>(
    stream: &Stream,
    keys: impl Destination<K>,
    mut values: impl Destination<V>,
) -> Result<()> {
    const {
        assert!(
            matches!(size_of::<V>(), 4 | 8),
            "`sort_pairs` takes values of 4 or 8 bytes: sort indices, or use `sort_pairs_by`"
        );
    }
    let mut values = Output::new(stream, &mut values)?;
    let count = LIBRARY.kernel(stream, K::INSTANCES.count_digits)?;
    if size_of::<V>() == 4 {
        let pass = LIBRARY.kernel(stream, K::INSTANCES.sort_with_u32)?;
        launch_pairs(
            stream,
            &count,
            &pass,
            Passes::of_number::<K>(),
            keys,
            values.elements().cast()?,
        )?;
    } else {
        let pass = LIBRARY.kernel(stream, K::INSTANCES.sort_with_u64)?;
        launch_pairs(
            stream,
            &count,
            &pass,
            Passes::of_number::<K>(),
            keys,
            values.elements().cast()?,
        )?;
    }
    values.finish(stream)
}

/// Sorts keys of up to 128 bytes by their ranks, and keeps the order of equals.
///
/// `module` is that of the device crate which lists `count_digits::<O>` and `sort_keys::<O>`.
pub fn sort_by<O: Order>(
    stream: &Stream,
    module: &Module,
    keys: impl Destination<O::Key>,
) -> Result<()>
where
    Listed: CountDigitsKernel<O> + SortKeysKernel<O>,
{
    let (count, pass) =
        (module.kernel(device::count_digits::<O>)?, module.kernel(device::sort_keys::<O>)?);
    launch_keys(stream, &count, &pass, Passes::of::<O>(), keys)
}

/// Like [`sort_by`], and each value moves with its key. The two can have 128 bytes together.
///
/// `module` is that of the device crate which lists `count_digits::<O>` and `sort_pairs::<O, V>`.
///
/// # Errors
/// If the lengths differ.
pub fn sort_pairs_by<O: Order, V: Pod>(
    stream: &Stream,
    module: &Module,
    keys: impl Destination<O::Key>,
    values: impl Destination<V>,
) -> Result<()>
where
    Listed: CountDigitsKernel<O> + SortPairsKernel<O, V>,
{
    let (count, pass) =
        (module.kernel(device::count_digits::<O>)?, module.kernel(device::sort_pairs::<O, V>)?);
    launch_pairs(stream, &count, &pass, Passes::of::<O>(), keys, values)
}

#[derive(Clone, Copy)]
struct Passes {
    count: usize,
    /// Whether each surely writes every element. An `Order` whose ranks change leaves holes.
    leave_no_holes: bool,
}

impl Passes {
    fn of<O: Order>() -> Self {
        Self { count: passes::<O>(), leave_no_holes: false }
    }

    #[cfg(any(feature = "sort", feature = "sort-pairs"))]
    fn of_number<K>() -> Self {
        Self { count: size_of::<K>(), leave_no_holes: true }
    }

    /// A hole must not show what the pool's memory held before.
    fn spare<T: Pod>(self, stream: &Stream, len: usize) -> Result<Buffer<T>> {
        let mut spare = stream.zeros(len)?;
        if !self.leave_no_holes {
            stream.fill(&mut spare, T::zeroed())?;
        }
        Ok(spare)
    }
}

fn launch_keys<K: Pod>(
    stream: &Stream,
    count: &Kernel<CountParameters<K>>,
    kernel: &Kernel<KeysParameters<K>>,
    passes: Passes,
    mut keys: impl Destination<K>,
) -> Result<()> {
    let mut sorted = Output::new(stream, &mut keys)?;
    let mut keys = sorted.elements();
    let mut spare = passes.spare(stream, keys.len())?;
    let (shape, mut scratch) = count_digits::<K, ()>(stream, count, keys.read_only())?;
    let mut keys = Sides { from: keys.reborrow(), to: spare.slice_mut(..)? };
    for pass in 0..passes.count as u32 {
        let (from, to) = keys.borrow();
        kernel.launch_with(stream, shape, (from, pass, &mut scratch, to))?;
        keys.turn();
    }
    keys.finish(stream, passes.count)?;
    sorted.finish(stream)
}

fn launch_pairs<K: Pod, V: Pod>(
    stream: &Stream,
    count: &Kernel<CountParameters<K>>,
    kernel: &Kernel<PairsParameters<K, V>>,
    passes: Passes,
    mut keys: impl Destination<K>,
    mut values: impl Destination<V>,
) -> Result<()> {
    let (mut sorted_keys, mut sorted_values) =
        (Output::new(stream, &mut keys)?, Output::new(stream, &mut values)?);
    let (mut keys, mut values) = (sorted_keys.elements(), sorted_values.elements());
    check_lengths::<K>("sort", ("the keys", keys.len()), ("the values", values.len()))?;
    let (mut spare_keys, mut spare_values) =
        (passes.spare(stream, keys.len())?, passes.spare(stream, keys.len())?);
    let (shape, mut scratch) = count_digits::<K, V>(stream, count, keys.read_only())?;
    let mut keys = Sides { from: keys.reborrow(), to: spare_keys.slice_mut(..)? };
    let mut values = Sides { from: values.reborrow(), to: spare_values.slice_mut(..)? };
    for pass in 0..passes.count as u32 {
        let ((from_keys, to_keys), (from_values, to_values)) = (keys.borrow(), values.borrow());
        kernel.launch_with(
            stream,
            shape,
            (from_keys, from_values, pass, &mut scratch, to_keys, to_values),
        )?;
        keys.turn();
        values.turn();
    }
    keys.finish(stream, passes.count)?;
    values.finish(stream, passes.count)?;
    sorted_keys.finish(stream)?;
    sorted_values.finish(stream)
}

/// Queues the counting, and returns the shape and the scratch memory of the passes.
fn count_digits<K: Pod, V>(
    stream: &Stream,
    kernel: &Kernel<CountParameters<K>>,
    keys: Slice<K>,
) -> Result<(Shape, Buffer<Row>)> {
    /// Enough to fill any GPU. More would only have more counts to add up.
    const MOST_BLOCKS: usize = 2048;
    let tiles = keys.len().div_ceil(sort_tile_len::<K, V>());
    let mut scratch = stream.zeros(sort_scratch_rows(tiles))?;
    kernel.launch_with(
        stream,
        Shape::new(tiles.min(MOST_BLOCKS), THREADS),
        (keys, &mut scratch),
    )?;
    Ok((Shape::new(tiles, THREADS), scratch))
}

/// What the next pass reads, and what it writes.
struct Sides<'a, T> {
    from: Slice<'a, T, Writable>,
    to: Slice<'a, T, Writable>,
}

impl<T: Pod> Sides<'_, T> {
    fn borrow(&mut self) -> (Slice<'_, T>, Overwritten<'_, T>) {
        (self.from.read_only(), Overwritten(self.to.reborrow()))
    }

    fn turn(&mut self) {
        swap(&mut self.from, &mut self.to);
    }

    /// An odd number of passes ends in the spare copy.
    fn finish(self, stream: &Stream, passes: usize) -> Result<()> {
        if passes % 2 == 1 { stream.copy(self.from, self.to) } else { Ok(()) }
    }
}
