//! Keeping some elements, in their order.

use cuferry::__private::{Input, Output, Overwritten, check_lengths};
use cuferry::{Destination, Kernel, Module, Result, Source, Stream};
use cuferry_algorithms_device::__private::select_tile_len;
use cuferry_algorithms_device::{self as device, Predicate, SelectKernel};
use cuferry_device::{Cells, Listed};
#[cfg(feature = "select")]
pub use primitives::*;

use crate::arrays::{chain, fetch};

pub(crate) type SelectParameters<P, T = <P as Predicate>::Element> =
    (&'static [T], P, Cells<'static, u64>, Cells<'static, T>, Cells<'static, u64>);

/// Packs the elements that `predicate` keeps at the start of `output`, in their order, and waits for
/// their number. The rest of `output` stays as it was.
///
/// `module` is that of the device crate which lists `select::<P>`.
///
/// # Errors
/// If the lengths differ: all might be kept.
pub fn select_if<P: Predicate>(
    stream: &Stream,
    module: &Module,
    input: impl Source<P::Element>,
    predicate: P,
    output: impl Destination<P::Element>,
) -> Result<usize>
where
    Listed: SelectKernel<P>,
{
    Ok(fetch(stream, |count| select_if_into(stream, module, input, predicate, output, count))?
        as usize)
}

/// [`select_if`], which leaves the number in one element on the device and does not wait.
pub fn select_if_into<P: Predicate>(
    stream: &Stream,
    module: &Module,
    input: impl Source<P::Element>,
    predicate: P,
    output: impl Destination<P::Element>,
    count: impl Destination<u64>,
) -> Result<()>
where
    Listed: SelectKernel<P>,
{
    launch(stream, &module.kernel(device::select::<P>)?, input, predicate, output, count)
}

fn launch<P: Predicate>(
    stream: &Stream,
    kernel: &Kernel<SelectParameters<P>>,
    input: impl Source<P::Element>,
    predicate: P,
    mut output: impl Destination<P::Element>,
    mut count: impl Destination<u64>,
) -> Result<()> {
    let from = Input::new(stream, &input)?;
    let (mut to, mut counter) =
        (Output::new(stream, &mut output)?, Output::new(stream, &mut count)?);
    let (input, output, count) = (from.elements(), to.elements(), counter.elements());
    check_lengths::<P::Element>(
        "select",
        ("the input", input.len()),
        ("the output", output.len()),
    )?;
    check_lengths::<u64>("select", ("a number", 1), ("the count", count.len()))?;
    let (shape, mut scratch) = chain::<u64>(stream, input.len(), select_tile_len::<P::Element>())?;
    kernel.launch_with(
        stream,
        shape,
        (input, predicate, &mut scratch, output, Overwritten(count)),
    )?;
    to.finish(stream)?;
    counter.finish(stream)
}

#[cfg(feature = "select")]
mod primitives {
    use cuferry::{Destination, Result, Source, Stream};

    use super::launch;
    use crate::arrays::fetch;
    use crate::primitive::LIBRARY;
    use crate::{Keep, Primitive};

    /// [`select_if`](super::select_if), for the numbers inside or outside a range.
    ///
    /// ```
    /// # #[cfg(feature = "i32")] {
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// use cuferry_algorithms::{Keep, select};
    ///
    /// let (values, mut kept) = (stream.upload(&[4, -1, 0, 9])?, stream.zeros(4)?);
    /// let count = select(&stream, &values, Keep::inside(1..), &mut kept)?;
    /// assert_eq!(stream.download(kept.slice(..count)?)?, [4, 9]);
    /// # }
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn select<T: Primitive>(
        stream: &Stream,
        input: impl Source<T>,
        keep: Keep<T>,
        output: impl Destination<T>,
    ) -> Result<usize> {
        Ok(fetch(stream, |count| select_into(stream, input, keep, output, count))? as usize)
    }

    /// [`select`], which leaves the number in one element on the device and does not wait.
    pub fn select_into<T: Primitive>(
        stream: &Stream,
        input: impl Source<T>,
        keep: Keep<T>,
        output: impl Destination<T>,
        count: impl Destination<u64>,
    ) -> Result<()> {
        launch(stream, &*LIBRARY.kernel(stream, T::INSTANCES.select)?, input, keep, output, count)
    }
}
