//! The special functions of `cuda_std`'s `FloatExt`. Those of `f32` are computed in `f64`, and rounded.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, PI, SQRT_2};

use crate::GpuFloat;

macro_rules! float_ext {
    ($($(#[$doc:meta])* fn $name:ident($x:ident $(, $n:ident)?) = $value:expr;)*) => {
        /// Functions that neither `std` nor [`GpuFloat`] has, or not under these names.
        pub trait FloatExt: GpuFloat {
            $(
                $(#[$doc])*
                fn $name(self $(, $n: i32)?) -> Self;
            )*
            /// A fraction from 0.5 up to 1, and the power of two that makes it `x`.
            fn frexp(self) -> (Self, i32);
            /// The power of two in `x`: its binary logarithm, rounded down.
            fn unbiased_exp(self) -> i32;
            /// The sine and the cosine of `x` half turns.
            fn sincospi(self) -> (Self, Self) {
                (self.sinpi(), self.cospi())
            }
        }

        float_ext!(@ f32 { $($name($x $(, $n)?) = $value;)* });
        float_ext!(@ f64 { $($name($x $(, $n)?) = $value;)* });
    };
    (@ $float:ty { $($name:ident($x:ident $(, $n:ident)?) = $value:expr;)* }) => {
        impl FloatExt for $float {
            $(
                #[inline]
                fn $name(self $(, $n: i32)?) -> Self {
                    let $x = f64::from(self);
                    ($value) as Self
                }
            )*

            #[inline]
            fn frexp(self) -> (Self, i32) {
                let (fraction, power) = libm::frexp(self.into());
                (fraction as Self, power)
            }

            #[inline]
            fn unbiased_exp(self) -> i32 {
                libm::ilogb(self.into())
            }
        }
    };
}

float_ext! {
    /// `sin(πx)`.
    fn sinpi(x) = sin_cos_of_half_turns(x).0;
    /// `cos(πx)`.
    fn cospi(x) = sin_cos_of_half_turns(x).1;
    /// `erf(x)`.
    fn error_function(x) = GpuFloat::erf(x);
    /// `erfc(x)`, which is `1 - erf(x)`.
    fn complementary_error_function(x) = GpuFloat::erfc(x);
    /// The inverse of `erfc`, for `x` from 0 to 2.
    fn inv_complementary_error_function(x) = inverse_erfc(x);
    /// `exp(x²) erfc(x)`, which does not underflow.
    fn scaled_complementary_error_function(x) = scaled_erfc(x);
    /// The cumulative distribution function of the standard normal distribution.
    fn norm_cdf(x) = 0.5 * GpuFloat::erfc(-x * FRAC_1_SQRT_2);
    /// Its inverse, for `x` from 0 to 1.
    fn inv_norm_cdf(x) = -SQRT_2 * inverse_erfc(2.0 * x);
    /// The gamma function.
    fn gamma(x) = libm::tgamma(x);
    /// The logarithm of the gamma function's magnitude.
    fn log_gamma(x) = libm::lgamma(x);
    /// `ln(1 + x)`.
    fn log1p(x) = GpuFloat::ln_1p(x);
    /// One over the cube root.
    fn rcbrt(x) = 1.0 / GpuFloat::cbrt(x);
    /// The nearest number from 0 to 1, and 0 for NaN.
    fn saturate(x) = if x > 0.0 { x.min(1.0) } else { 0.0 };
    /// `x 2ⁿ`.
    fn ldexp(x, n) = libm::scalbn(x, n);
    /// `x 2ⁿ`, under its other name.
    fn scale_by_n(x, n) = libm::scalbn(x, n);
    /// The Bessel function of the first kind and order 0.
    fn j0(x) = libm::j0(x);
    /// That of order 1.
    fn j1(x) = libm::j1(x);
    /// That of order `n`.
    fn jn(x, n) = libm::jn(n, x);
    /// The Bessel function of the second kind and order 0.
    fn y0(x) = libm::y0(x);
    /// That of order 1.
    fn y1(x) = libm::y1(x);
    /// That of order `n`.
    fn yn(x, n) = libm::yn(n, x);
}

/// Whole quarter turns come off exactly, before anything is multiplied by π.
#[inline]
fn sin_cos_of_half_turns(x: f64) -> (f64, f64) {
    let within_a_turn = x - 2.0 * GpuFloat::trunc(0.5 * x);
    let quarters = GpuFloat::round_ties_even(2.0 * within_a_turn);
    let (sin, cos) = GpuFloat::sin_cos(PI * (within_a_turn - 0.5 * quarters));
    match quarters as i32 & 3 {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    }
}

#[inline]
fn scaled_erfc(x: f64) -> f64 {
    let square = x * x;
    if x > 25.0 {
        // Here `erfc` is about to underflow, and eight terms of its asymptotic series are enough.
        let series = (1..8).rev().fold(1.0, |rest, n| 1.0 - (f64::from(n) - 0.5) / square * rest);
        return 0.5 * FRAC_2_SQRT_PI / x * series;
    }
    // `exp` would magnify what the square has lost by rounding.
    let lost = if x > -27.0 { GpuFloat::mul_add(x, x, -square) } else { 0.0 };
    GpuFloat::exp(square) * (1.0 + lost) * GpuFloat::erfc(x)
}

/// By Newton's method. Both functions are concave, so it closes in from one side.
#[inline]
fn inverse_erfc(y: f64) -> f64 {
    const STEPS: usize = 6;
    let (y, sign) = if y > 1.0 { (2.0 - y, -1.0) } else { (y, 1.0) };
    if y > 0.5 {
        // Solve `erf(x) = 1 - y`, which keeps the digits of a small `x`.
        let step =
            |x: f64, _| x - (GpuFloat::erf(x) - (1.0 - y)) * GpuFloat::exp(x * x) / FRAC_2_SQRT_PI;
        return sign * (0..STEPS).fold(0.0, step);
    }
    // Solve `ln(erfc(x)) = ln(y)`, which is close to a parabola.
    let log = GpuFloat::ln(y);
    let step = |x: f64, _| {
        let scaled = scaled_erfc(x);
        x + (GpuFloat::ln(scaled) - x * x - log) * scaled / FRAC_2_SQRT_PI
    };
    sign * if y == 0.0 { f64::INFINITY } else { (0..STEPS).fold(GpuFloat::sqrt(-log), step) }
}
