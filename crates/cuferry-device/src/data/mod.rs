//! Which types can cross between the host and the device.
//!
//! A value crosses as its bytes. That is right if it holds no address, and if both compilers lay it out
//! alike. [`DeviceCopy`] promises the first, and describes the [`Layout`] so that the host can check the
//! second.

mod layout;
mod standard;

use core::mem::MaybeUninit;

use bytemuck::Pod;
pub use layout::{Bytes, Cure, Layout, Layouts, Record, Sample, offset_in};

/// A type whose values can be copied to the device and back. Every [`Pod`] type is one, and your own
/// structs and enums derive it.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[derive(Clone, Copy, DeviceCopy)]
/// pub enum Shape {
///     Point,
///     Circle { radius: f32 },
/// }
///
/// #[derive(Clone, Copy, DeviceCopy)]
/// pub struct Sprite {
///     shape: Shape,
///     is_visible: bool,
///     target: Option<(u16, f32)>,
/// }
///
/// #[kernel]
/// pub fn hide_points(sprites: Elements<Sprite>) {
///     sprites.for_each(|_, sprite| sprite.is_visible &= !matches!(sprite.shape, Shape::Point));
/// }
/// ```
///
/// `bool`, `char`, `NonZero`, and an `Option`, a tuple or an array of any of these cross too, as fields
/// or on their own. Rust does not let a trait cover both them and every `Pod` type, so they cannot stand
/// for a type parameter with this bound. Put them in a struct for that.
///
/// Only a `Pod` type is valid whatever its bytes are. So the others cannot be in memory that threads race
/// on, or that starts with leftovers: `Cells`, a global, shared memory or an `OutElements`.
///
/// # Safety
/// The type holds no reference or pointer, `LAYOUT` describes it, and `SAMPLE` is one of its values.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `DeviceCopy`",
    note = "give a struct or an enum of your own `#[derive(Clone, Copy, DeviceCopy)]`",
    note = "a `bool`, an `Option` or a tuple can stand for a type parameter only inside such a struct"
)]
pub unsafe trait DeviceCopy: Copy + 'static {
    /// [`Derived`] if it is not `Pod`.
    #[doc(hidden)]
    type Origin;
    #[doc(hidden)]
    const LAYOUT: &'static Layout;
    /// It is wrapped so that safe code cannot make a value whose fields are private.
    #[doc(hidden)]
    const SAMPLE: MaybeUninit<Self>;
}

// SAFETY: a `Pod` type holds no address, its `repr` fixes its layout, and zeros are one of its values.
#[diagnostic::do_not_recommend]
unsafe impl<T: Pod> DeviceCopy for T {
    type Origin = ();
    const LAYOUT: &'static Layout = &Layout::FIXED;
    const SAMPLE: MaybeUninit<Self> = MaybeUninit::zeroed();
}

/// The origin of a [`DeviceCopy`] that comes from `#[derive]`.
pub enum Derived {}

/// A [`DeviceCopy`] type, or one of the standard types around one.
///
/// `Option<T>` and `[T; N]` are `Pod` for some `T`, so one trait cannot have an impl for them and another
/// for every `Pod`. `How` keeps the impls apart. The macros write `_` for it, and only one fits.
///
/// # Safety
/// As for `DeviceCopy`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot cross to the device",
    label = "not `DeviceCopy`",
    note = "give a struct or an enum of your own `#[derive(Clone, Copy, DeviceCopy)]`",
    note = "for another crate's type, such as `glam`'s, turn on that crate's feature `bytemuck`",
    note = "a reference or a pointer means nothing on the device: keep an index, and pass the buffer too",
    note = "a struct of views derives `Parameter`, and a kernel names it with its lifetime, as in `Scene<'_>`"
)]
pub unsafe trait Crosses<How>: Copy + 'static {
    /// As in `DeviceCopy`.
    const LAYOUT: &'static Layout;
    /// As in `DeviceCopy`.
    const SAMPLE: MaybeUninit<Self>;
}

/// How a [`DeviceCopy`] type crosses.
pub enum Itself {}

// SAFETY: the conditions are the same.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceCopy> Crosses<Itself> for T {
    const LAYOUT: &'static Layout = <T as DeviceCopy>::LAYOUT;
    const SAMPLE: MaybeUninit<Self> = <T as DeviceCopy>::SAMPLE;
}

/// The layout of a type that crosses.
pub const fn layout_of<T: Crosses<How>, How>() -> &'static Layout {
    T::LAYOUT
}

/// Some value of a type that crosses.
///
/// # Safety
/// It may break the type's own invariants, so it must only be measured.
pub const unsafe fn sample<T: Crosses<How>, How>() -> T {
    // SAFETY: the sample must be a valid value, which the trait promises.
    unsafe { T::SAMPLE.assume_init() }
}
