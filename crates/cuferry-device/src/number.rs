//! Arithmetic on a type parameter.
//!
//! ```
//! use cuferry_device::number::{self, FloatNumber};
//!
//! fn root_mean_square<T: FloatNumber>(values: &[T]) -> T {
//!     let mut sum: T = number::zero();
//!     for &x in values {
//!         sum += x * x;
//!     }
//!     (sum / number::cast(values.len())).sqrt()
//! }
//! assert_eq!(root_mean_square(&[1.0_f32, 7.0]), 5.0);
//! ```
//!
//! The traits bring the operators. The rest are functions, so that no name clashes with one of
//! `num-traits` when a type has bounds from both.

use core::fmt::Debug;
use core::iter::{Product, Sum};
use core::ops::{Add, AddAssign, BitAnd, BitOr, BitXor, Div, DivAssign, Mul, MulAssign};
use core::ops::{Neg, Not, Rem, RemAssign, Shl, Shr, Sub, SubAssign};

use bytemuck::Pod;

/// Kept apart, so that `use number::*` does not make `f32::sqrt` ambiguous.
pub mod methods {
    pub use crate::math::by_reference::FloatMethods;
}

/// An integer of up to 64 bits, an `f32` or an `f64`.
#[rustfmt::skip]
pub trait Number:
    Pod + Debug + Default + PartialOrd + Send + Sync + Sum + Product + sealed::Primitive
    + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Rem<Output = Self>
    + AddAssign + SubAssign + MulAssign + DivAssign + RemAssign
{
}

/// An `f32` or an `f64`, with [`sqrt`, `exp` and the rest](methods::FloatMethods).
pub trait FloatNumber: Number + Neg<Output = Self> + methods::FloatMethods {}

/// An integer of up to 64 bits.
#[rustfmt::skip]
pub trait IntegerNumber:
    Number + Ord + Not<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
    + Shl<u32, Output = Self> + Shr<u32, Output = Self>
{
}

/// 0.
#[inline(always)]
pub fn zero<T: Number>() -> T {
    cast(0)
}

/// 1.
#[inline(always)]
pub fn one<T: Number>() -> T {
    cast(1)
}

/// The value that no other is below: `MIN` for an integer, and minus infinity for a float.
#[inline(always)]
pub fn lowest<T: Number>() -> T {
    cast(f32::NEG_INFINITY)
}

/// The value that no other is above: `MAX` for an integer, and infinity for a float.
#[inline(always)]
pub fn highest<T: Number>() -> T {
    cast(f32::INFINITY)
}

/// `x as U`.
#[inline(always)]
pub fn cast<T: Number, U: Number>(x: T) -> U {
    T::__cast(x)
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident: $hidden:ident,)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<T: Number>(a: T, b: T) -> T {
            T::$hidden(a, b)
        }
    )*};
}

operations! {
    /// `a + b`. Integers wrap in every build.
    wrapping_add: __add,
    /// `a - b`. Integers wrap in every build.
    wrapping_sub: __sub,
    /// `a * b`. Integers wrap in every build.
    wrapping_mul: __mul,
    /// The smaller value. Any float wins over a NaN.
    min: __min,
    /// The larger value. Any float wins over a NaN.
    max: __max,
}

mod sealed {
    /// Generic code sees these names too, so they are ones that it cannot have.
    pub trait Primitive {
        fn __cast<U: Primitive>(x: Self) -> U;
        fn __from_i64(x: i64) -> Self;
        fn __from_u64(x: u64) -> Self;
        fn __from_f32(x: f32) -> Self;
        fn __from_f64(x: f64) -> Self;
        fn __add(a: Self, b: Self) -> Self;
        fn __sub(a: Self, b: Self) -> Self;
        fn __mul(a: Self, b: Self) -> Self;
        fn __min(a: Self, b: Self) -> Self;
        fn __max(a: Self, b: Self) -> Self;
    }
}

/// A cast goes through a type that holds every value of the source, so it rounds only once.
macro_rules! numbers {
    ($kind:ident, $from:ident, $operations:tt: $($number:ty),*) => {$(
        impl Number for $number {}
        impl $kind for $number {}

        impl sealed::Primitive for $number {
            #[inline(always)]
            fn __cast<U: sealed::Primitive>(x: Self) -> U {
                U::$from(x as _)
            }
            numbers!(@casts __from_i64 i64, __from_u64 u64, __from_f32 f32, __from_f64 f64);
            numbers!(@operations $operations);
        }
    )*};
    (@casts $($name:ident $from:ty),*) => {$(
        #[inline(always)]
        fn $name(x: $from) -> Self {
            x as Self
        }
    )*};
    (@operations [$add:ident, $sub:ident, $mul:ident]) => {
        numbers!(@each __add $add, __sub $sub, __mul $mul, __min min, __max max);
    };
    (@each $($name:ident $method:ident),*) => {$(
        #[inline(always)]
        fn $name(a: Self, b: Self) -> Self {
            a.$method(b)
        }
    )*};
}

numbers!(IntegerNumber, __from_i64, [wrapping_add, wrapping_sub, wrapping_mul]: i8, i16, i32, i64, isize);
numbers!(IntegerNumber, __from_u64, [wrapping_add, wrapping_sub, wrapping_mul]: u8, u16, u32, u64, usize);
numbers!(FloatNumber, __from_f32, [add, sub, mul]: f32);
numbers!(FloatNumber, __from_f64, [add, sub, mul]: f64);
