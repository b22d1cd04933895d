//! The arguments whose types belong to a device crate: values, and structs of buffers.
//!
//! `cuferry` packs all arguments. A device crate does not depend on it, so these reach it as a [`Host`].

use core::marker::PhantomData;

use crate::DeviceCopy;

pub trait Host {
    /// A launch's arguments so far.
    type List<'a>;

    fn pack_value<'a, T: Copy>(value: &'a T, list: &mut Self::List<'a>);
}

/// Says that the host can pass an `A` for a parameter of type `P`.
#[diagnostic::on_unimplemented(
    message = "the struct has a field of type `{P}`, which `{A}` cannot be passed for",
    note = "each field takes what a kernel's parameter of its type would take"
)]
pub trait Accepts<A, P>: Host {
    fn pack<'a>(argument: &'a A, list: &mut Self::List<'a>);
}

/// # Safety
/// It packs just what the entry point expects for a `P`.
pub unsafe trait Packs<P, H: Host> {
    fn pack<'a>(&'a self, list: &mut H::List<'a>);
}

// SAFETY: a value is passed as it is.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceCopy, H: Host> Packs<T, H> for T {
    #[inline]
    fn pack<'a>(&'a self, list: &mut H::List<'a>) {
        H::pack_value(self, list);
    }
}

/// Stands in a kernel's handle for a parameter that crosses without being [`DeviceCopy`], such as a `bool`
/// or an `Option<f32>`. The host passes a plain `T`.
pub struct ByValue<T>(PhantomData<T>);

// SAFETY: `#[kernel]` writes `ByValue<T>` only for a value of type `T`.
#[diagnostic::do_not_recommend]
unsafe impl<T: Copy, H: Host> Packs<ByValue<T>, H> for T {
    #[inline]
    fn pack<'a>(&'a self, list: &mut H::List<'a>) {
        H::pack_value(self, list);
    }
}

/// `Probe::<T>::IS_DEVICE_COPY` finds the inherent constant if it applies, and otherwise the trait's.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: DeviceCopy> Probe<T> {
    pub const IS_DEVICE_COPY: bool = true;
}

pub trait Otherwise {
    const IS_DEVICE_COPY: bool = false;
}

impl<T: ?Sized> Otherwise for Probe<T> {}

/// How a value parameter stands in a kernel's handle.
pub type InHandle<T, const IS_DEVICE_COPY: bool> = <T as Handle<IS_DEVICE_COPY>>::Type;

pub trait Handle<const IS_DEVICE_COPY: bool> {
    type Type;
}

impl<T> Handle<true> for T {
    type Type = T;
}

impl<T> Handle<false> for T {
    type Type = ByValue<T>;
}
