//! Running totals.

use cuferry::__private::{Input, Output, Overwritten, check_lengths};
use cuferry::{Destination, Kernel, Module, Pod, Result, Source, Stream};
use cuferry_algorithms_device::__private::scan_tile_len;
use cuferry_algorithms_device::{self as device, Operator, ScanKernel};
use cuferry_device::{Cells, Listed};
#[cfg(feature = "scan")]
pub use primitives::*;

use crate::arrays::chain;

pub(crate) type ScanParameters<T> = (&'static [T], T, u32, Cells<'static, u64>, Cells<'static, T>);

/// Sets each element of `output` to the input up to and including its own, combined in order.
///
/// `module` is that of the device crate which lists `scan::<O>`.
///
/// # Errors
/// If the lengths differ.
pub fn inclusive_scan<O: Operator>(
    stream: &Stream,
    module: &Module,
    input: impl Source<O::Value>,
    output: impl Destination<O::Value>,
) -> Result<()>
where
    Listed: ScanKernel<O>,
{
    launch(stream, &module.kernel(device::scan::<O>)?, input, None, output)
}

/// Like [`inclusive_scan`], but it starts from `initial` and leaves out each element's own input.
pub fn exclusive_scan<O: Operator>(
    stream: &Stream,
    module: &Module,
    input: impl Source<O::Value>,
    initial: O::Value,
    output: impl Destination<O::Value>,
) -> Result<()>
where
    Listed: ScanKernel<O>,
{
    launch(stream, &module.kernel(device::scan::<O>)?, input, Some(initial), output)
}

/// Only an exclusive scan has an `initial`.
fn launch<T: Pod>(
    stream: &Stream,
    kernel: &Kernel<ScanParameters<T>>,
    input: impl Source<T>,
    initial: Option<T>,
    mut output: impl Destination<T>,
) -> Result<()> {
    let (from, mut to) = (Input::new(stream, &input)?, Output::new(stream, &mut output)?);
    let (input, output) = (from.elements(), to.elements());
    check_lengths::<T>("scan", ("the input", input.len()), ("the output", output.len()))?;
    let (shape, mut scratch) = chain::<T>(stream, input.len(), scan_tile_len::<T>())?;
    let (is_inclusive, initial) = (u32::from(initial.is_none()), initial.unwrap_or(T::zeroed()));
    let arguments = (input, initial, is_inclusive, &mut scratch, Overwritten(output));
    kernel.launch_with(stream, shape, arguments)?;
    to.finish(stream)
}

#[cfg(feature = "scan")]
mod primitives {
    use cuferry::{Destination, Result, Source, Stream};

    use super::launch;
    use crate::Primitive;
    use crate::primitive::LIBRARY;

    /// Sets each element of `output` to the sum of the input up to and including its own. Integers wrap.
    /// Floats are added in a fixed tree, so the same elements always give the same bits.
    ///
    /// ```
    /// # #[cfg(feature = "u32")] {
    /// # let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
    /// let mut sums = stream.zeros(3)?;
    /// cuferry_algorithms::inclusive_sum(&stream, &stream.upload(&[1_u32, 2, 3])?, &mut sums)?;
    /// assert_eq!(stream.download(&sums)?, [1, 3, 6]);
    /// # }
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the lengths differ.
    pub fn inclusive_sum<T: Primitive>(
        stream: &Stream,
        input: impl Source<T>,
        output: impl Destination<T>,
    ) -> Result<()> {
        let kernel = LIBRARY.kernel(stream, T::INSTANCES.scan)?;
        launch(stream, &kernel, input, None, output)
    }

    /// Like [`inclusive_sum`], but it leaves out each element's own input: `[1, 2, 3]` gives `[0, 1, 3]`.
    pub fn exclusive_sum<T: Primitive>(
        stream: &Stream,
        input: impl Source<T>,
        output: impl Destination<T>,
    ) -> Result<()> {
        let kernel = LIBRARY.kernel(stream, T::INSTANCES.scan)?;
        launch(stream, &kernel, input, Some(T::zeroed()), output)
    }
}
