//! Arithmetic on a type parameter.
//!
//! The traits here are those of `num-traits` together with `Pod`. So `T::zero()` works, and so does other
//! crates' generic code.
//!
//! ```
//! use cuferry_device::number::{self, FloatNumber};
//!
//! fn root_mean_square<T: FloatNumber>(values: &[T]) -> T {
//!     let mut sum = T::zero();
//!     for &x in values {
//!         sum += x * x;
//!     }
//!     (sum / number::cast(values.len())).sqrt()
//! }
//! assert_eq!(root_mean_square(&[1.0_f32, 7.0]), 5.0);
//! ```
//!
//! The functions here are for integers and floats alike, which `num-traits` keeps apart.

use core::fmt::Debug;
use core::iter::{Product, Sum};
use core::ops::{Add, Mul, Sub};

use bytemuck::Pod;
use num_traits::{AsPrimitive, Float, FloatConst, FromPrimitive, NumAssign, NumCast, PrimInt};

use crate::math::GpuFloat;

/// An integer of up to 64 bits, an `f32` or an `f64`.
#[rustfmt::skip]
pub trait Number:
    Pod + Debug + Default + PartialOrd + Send + Sync + Sum + Product + sealed::Primitive
    + NumAssign + NumCast + FromPrimitive
{
}

/// An `f32` or an `f64`. Beside the methods of [`Float`], it has [`GpuFloat`]'s `rsqrt`, `erf`, `erfc`,
/// `round_ties_even`, `rem_euclid` and `div_euclid`.
pub trait FloatNumber: Number + Float + FloatConst + sealed::BeyondFloat {}

/// An integer of up to 64 bits.
pub trait IntegerNumber: Number + PrimInt {}

/// The value that no other is below: `MIN` for an integer, and minus infinity for a float.
#[inline(always)]
pub fn lowest<T: Number>() -> T {
    T::LOWEST
}

/// The value that no other is above: `MAX` for an integer, and infinity for a float.
#[inline(always)]
pub fn highest<T: Number>() -> T {
    T::HIGHEST
}

/// `x as U`.
#[inline(always)]
pub fn cast<T: Number, U: Number>(x: T) -> U {
    U::cast_from(x)
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident: $method:ident,)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<T: Number>(a: T, b: T) -> T {
            T::$method(a, b)
        }
    )*};
}

operations! {
    /// `a + b`. Integers wrap in every build.
    wrapping_add: sum_of,
    /// `a - b`. Integers wrap in every build.
    wrapping_sub: difference_of,
    /// `a * b`. Integers wrap in every build.
    wrapping_mul: product_of,
    /// The smaller value. Any float wins over a NaN.
    min: smaller_of,
    /// The larger value. Any float wins over a NaN.
    max: larger_of,
}

mod sealed {
    use super::{AsPrimitive, GpuFloat};

    #[rustfmt::skip]
    pub trait Primitive:
        AsPrimitive<u8> + AsPrimitive<u16> + AsPrimitive<u32> + AsPrimitive<u64> + AsPrimitive<usize> + AsPrimitive<f32>
        + AsPrimitive<i8> + AsPrimitive<i16> + AsPrimitive<i32> + AsPrimitive<i64> + AsPrimitive<isize> + AsPrimitive<f64>
    {
        const LOWEST: Self;
        const HIGHEST: Self;

        fn cast_from<T: Primitive>(x: T) -> Self;
        fn sum_of(a: Self, b: Self) -> Self;
        fn difference_of(a: Self, b: Self) -> Self;
        fn product_of(a: Self, b: Self) -> Self;
        fn smaller_of(a: Self, b: Self) -> Self;
        fn larger_of(a: Self, b: Self) -> Self;
    }

    macro_rules! beyond_float {
        ($($name:ident($($argument:ident)?)),*) => {
            /// The methods that `num_traits::Float` lacks.
            pub trait BeyondFloat {
                $(fn $name(self $(, $argument: Self)?) -> Self;)*
            }

            impl<F: GpuFloat> BeyondFloat for F {$(
                #[inline(always)]
                fn $name(self $(, $argument: Self)?) -> Self {
                    GpuFloat::$name(self $(, $argument)?)
                }
            )*}
        };
    }

    beyond_float!(rsqrt(), erf(), erfc(), round_ties_even(), rem_euclid(y), div_euclid(y));
}

macro_rules! numbers {
    ($kind:ident, $operations:tt: $($number:ty),*) => {$(
        impl Number for $number {}
        impl $kind for $number {}

        impl sealed::Primitive for $number {
            // The casts saturate.
            const LOWEST: Self = f32::NEG_INFINITY as Self;
            const HIGHEST: Self = f32::INFINITY as Self;

            #[inline(always)]
            fn cast_from<T: sealed::Primitive>(x: T) -> Self {
                x.as_()
            }
            numbers!(@ $operations);
        }
    )*};
    (@ [$add:ident, $sub:ident, $mul:ident]) => {
        numbers!(@ sum_of $add, difference_of $sub, product_of $mul, smaller_of min, larger_of max);
    };
    (@ $($name:ident $method:ident),*) => {$(
        #[inline(always)]
        fn $name(a: Self, b: Self) -> Self {
            a.$method(b)
        }
    )*};
}

numbers!(IntegerNumber, [wrapping_add, wrapping_sub, wrapping_mul]: i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
numbers!(FloatNumber, [add, sub, mul]: f32, f64);
