//! What a library of kernels, such as `cuferry-algorithms`, needs beyond the public API.

use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use cuferry_device::{Cells, KernelDef};
use cuferry_ptx::Extractor;

use crate::launch::{ArgumentList, Cover};
use crate::memory::HasRegion;
use crate::order::Access;
use crate::{Argument, Error, Kernel, Module, ModuleSource, Result, Slice, Stream, Writable};

/// A module whose kernels are loaded one by one, when a device first needs them. They share no symbols.
pub struct Library {
    source: ModuleSource,
    extractor: OnceLock<Result<Extractor<'static>>>,
}

impl Library {
    /// Loads nothing yet.
    pub const fn new(source: ModuleSource) -> Self {
        Self { source, extractor: OnceLock::new() }
    }

    /// The kernel on the stream's device, which keeps it until the device and its streams are dropped.
    pub fn kernel<P: 'static>(
        &'static self,
        stream: &Stream,
        kernel: fn() -> KernelDef<P>,
    ) -> Result<Arc<Kernel<P>>> {
        let signature = kernel().signature();
        stream.kept.get_or_make(signature.path, || {
            let read =
                || Extractor::new(self.source.ptx()).map_err(|error| self.source.refusal(error));
            let extractor = self.extractor.get_or_init(read).as_ref().map_err(Error::clone)?;
            let ptx =
                extractor.extract(&[signature.name, &crate::fingerprints::name_of(signature.name)]);
            Module::load_part(stream.context(), &self.source, &ptx)?.kernel(kernel)
        })
    }
}

/// Passes a slice for `Cells` that the kernel writes all of and does not read. So the slice needs no
/// zeros first, and loses its poison.
///
/// An element that the kernel leaves out keeps whatever its memory held, perhaps for another buffer.
pub struct Overwritten<'a, T>(pub Slice<'a, T, Writable>);

impl<T: Pod> Argument<Cells<'_, T>> for Overwritten<'_, T> {
    fn pack<'a>(&'a self, list: &mut ArgumentList<'a>) {
        let len = self.0.len();
        list.buffer::<T>(self.0.region(), Access::Overwrite, &[len], Cover::Threads(len));
    }
}

/// Fails unless two named arrays of `operation` are equally long. `T` is the first one's element.
pub fn check_lengths<T>(
    operation: &'static str,
    (from, from_len): (&str, usize),
    (to, to_len): (&str, usize),
) -> Result<()> {
    if from_len == to_len {
        return Ok(());
    }
    let (element, from, to) = (std::any::type_name::<T>(), from.into(), to.into());
    Err(Error::LengthMismatch { operation, element, from, from_len, to, to_len })
}
