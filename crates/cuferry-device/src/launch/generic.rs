//! What `instances!` needs to know of a generic kernel.

use super::{Header, Signature};

/// Stands for the instances that [`instances!`](crate::instances) has listed. Host code that is generic
/// too needs a bound such as `Listed: gpu::ScaleKernel<T>` to name `gpu::scale::<T>`.
pub enum Listed {}

/// A generic kernel with its arguments filled in.
///
/// # Safety
/// All the items describe one function.
pub unsafe trait GenericKernel {
    type Parameters;
    type Safety;
    /// A tuple of the entry point's parameters, and then of references to the instance's statics.
    type Parts;
    const SIGNATURE: Signature;

    /// # Safety
    /// Called once by an entry point, with the arguments that the signature lists.
    unsafe fn run(parts: Self::Parts, header: Header);
}

/// The type of part `I`, or what it holds if it is a static.
pub trait Part<const I: usize> {
    type Type;
}
