//! Many values in, one out.

use cuferry::__private::{Input, Output, Overwritten, check_lengths};
use cuferry::{Destination, Kernel, Module, Pod, Result, Source, Stream};
use cuferry_algorithms_device::__private::reduce_tile_len;
use cuferry_algorithms_device::{self as device, Operator, ReduceKernel, Reduction};
use cuferry_device::{Cells, Listed};
#[cfg(feature = "reduce")]
pub use primitives::*;

use crate::arrays::{chain, fetch};

pub(crate) type ReduceParameters<T, V> = (&'static [T], Cells<'static, u64>, Cells<'static, V>);
type Value<R> = <<R as Reduction>::Operator as Operator>::Value;

/// Combines all of `input` in order, and waits for the result. With no elements it is the identity.
///
/// `module` is that of the device crate which lists `reduce::<R>`.
pub fn reduce<R: Reduction>(
    stream: &Stream,
    module: &Module,
    input: impl Source<R::Element>,
) -> Result<Value<R>>
where
    Listed: ReduceKernel<R>,
{
    fetch(stream, |result| reduce_into::<R>(stream, module, input, result))
}

/// [`reduce`], which leaves its result in one element on the device and does not wait.
pub fn reduce_into<R: Reduction>(
    stream: &Stream,
    module: &Module,
    input: impl Source<R::Element>,
    result: impl Destination<Value<R>>,
) -> Result<()>
where
    Listed: ReduceKernel<R>,
{
    launch(stream, &module.kernel(device::reduce::<R>)?, input, result)
}

fn launch<T: Copy, V: Pod>(
    stream: &Stream,
    kernel: &Kernel<ReduceParameters<T, V>>,
    input: impl Source<T>,
    mut result: impl Destination<V>,
) -> Result<()> {
    let (input, mut output) = (Input::new(stream, &input)?, Output::new(stream, &mut result)?);
    let (input, result) = (input.elements(), output.elements());
    check_lengths::<V>("reduce", ("a result", 1), ("the output", result.len()))?;
    let (shape, mut scratch) = chain::<V>(stream, input.len(), reduce_tile_len::<T>())?;
    kernel.launch_with(stream, shape, (input, &mut scratch, Overwritten(result)))?;
    output.finish(stream)
}

#[cfg(feature = "reduce")]
mod primitives {
    use cuferry::{Destination, Result, Source, Stream};

    use super::launch;
    use crate::Primitive;
    use crate::arrays::fetch;
    use crate::primitive::LIBRARY;

    /// Waits for the sum. Integers wrap. Floats are added in a fixed tree, so the same elements always
    /// give the same bits.
    ///
    /// ```
    /// # #[cfg(feature = "f32")] {
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// assert_eq!(cuferry_algorithms::sum(&stream, &stream.upload(&[0.5_f32, 2.0])?)?, 2.5);
    /// # }
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn sum<T: Primitive>(stream: &Stream, input: impl Source<T>) -> Result<T> {
        fetch(stream, |result| sum_into(stream, input, result))
    }

    /// [`sum`], which leaves its result in one element on the device and does not wait.
    pub fn sum_into<T: Primitive>(
        stream: &Stream,
        input: impl Source<T>,
        result: impl Destination<T>,
    ) -> Result<()> {
        launch(stream, &*LIBRARY.kernel(stream, T::INSTANCES.sum)?, input, result)
    }

    /// Waits for the element at [`index_of_min`].
    pub fn min<T: Primitive>(stream: &Stream, input: impl Source<T>) -> Result<Option<T>> {
        Ok(extreme(stream, input, false)?.map(|(_, element)| element))
    }

    /// Waits for the element at [`index_of_max`].
    pub fn max<T: Primitive>(stream: &Stream, input: impl Source<T>) -> Result<Option<T>> {
        Ok(extreme(stream, input, true)?.map(|(_, element)| element))
    }

    /// Waits for the index of the first of the smallest elements, or `None` if there are no elements.
    /// Any number wins over a NaN, and `-0.0` equals `0.0`.
    ///
    /// ```
    /// # #[cfg(feature = "f32")] {
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let values = stream.upload(&[f32::NAN, 7.0, 2.0, 2.0])?;
    /// assert_eq!(cuferry_algorithms::index_of_min(&stream, &values)?, Some(2));
    /// # }
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn index_of_min<T: Primitive>(
        stream: &Stream,
        input: impl Source<T>,
    ) -> Result<Option<usize>> {
        Ok(extreme(stream, input, false)?.map(|(index, _)| index))
    }

    /// Like [`index_of_min`], for the first of the largest.
    pub fn index_of_max<T: Primitive>(
        stream: &Stream,
        input: impl Source<T>,
    ) -> Result<Option<usize>> {
        Ok(extreme(stream, input, true)?.map(|(index, _)| index))
    }

    fn extreme<T: Primitive>(
        stream: &Stream,
        input: impl Source<T>,
        is_maximum: bool,
    ) -> Result<Option<(usize, T)>> {
        let kernel =
            LIBRARY.kernel(stream, if is_maximum { T::INSTANCES.max } else { T::INSTANCES.min })?;
        Ok(fetch(stream, |found| launch(stream, &kernel, input, found))?.get())
    }
}
