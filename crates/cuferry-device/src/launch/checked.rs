//! Reports a type that cannot cross to the device in one error.
//!
//! The macros' output names a type many times, and each use would fail with an error of its own. So
//! one constant checks the type, and each use goes through [`Checked`], which depends on that
//! constant. If it does not compile, rustc says nothing more of what depends on it.

use bytemuck::Pod;

use super::Parameter;
use crate::data::Crosses;

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be here, because it is not `Pod`",
    label = "not valid for all bytes",
    note = "this memory can hold leftovers, or parts of several threads' writes, and only a `Pod` type is valid whatever its bytes are",
    note = "use an `Elements<T>` to write such a type, and a `&[T]` or a constant to read it",
    note = "or use `u8` for a `bool`, `u32` for an enum, and give a struct `#[repr(C)]` and `#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]`"
)]
pub trait AnyBytes {}

#[diagnostic::do_not_recommend]
impl<T: Pod> AnyBytes for T {}

pub const fn is_pod<T: AnyBytes + ?Sized>() -> bool {
    true
}

pub const fn crosses<T: Crosses<How>, How>() -> bool {
    true
}

pub const fn is_parameter<P: Parameter>() -> bool {
    true
}

/// `T`, once `PASSED` has compiled.
pub type Checked<T, const PASSED: bool> = <T as After<PASSED>>::Same;

pub trait After<const PASSED: bool> {
    type Same: ?Sized;
}

impl<T: ?Sized, const PASSED: bool> After<PASSED> for T {
    type Same = T;
}
