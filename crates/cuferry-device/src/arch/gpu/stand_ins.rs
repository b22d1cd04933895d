//! What the lowering step calls in place of other crates' functions, which know nothing of GPUs.

use crate::math::{self, GpuFloat};

#[unsafe(no_mangle)]
fn __cuferry_half_f16_to_f32_fallback(bits: u16) -> f32 {
    f16::from_bits(bits) as f32
}

#[unsafe(no_mangle)]
fn __cuferry_half_f32_to_f16_fallback(value: f32) -> u16 {
    (value as f16).to_bits()
}

/// Each line has `libm`'s name for the `f64` function. Its `f32` one ends in `f`.
macro_rules! libm {
    ($($name:ident($($argument:ident),*) $(-> $pair:ident)? = $ours:path;)*) => {$(
        libm!(@ f64, "", $name($($argument),*) $(-> $pair)? = $ours);
        libm!(@ f32, "f", $name($($argument),*) $(-> $pair)? = $ours);
    )*};
    (@ $float:ty, $suffix:literal, $name:ident($($argument:ident),*) $(-> $pair:ident)? = $ours:path) => {
        const _: () = {
            #[unsafe(export_name = concat!("__cuferry_libm_", stringify!($name), $suffix))]
            fn stand_in($($argument: $float),*) -> libm!(@ $float $(, $pair)?) {
                $ours($($argument),*)
            }
        };
    };
    (@ $float:ty) => { $float };
    (@ $float:ty, pair) => { ($float, $float) };
}

libm! {
    sqrt(x) = GpuFloat::sqrt;
    cbrt(x) = GpuFloat::cbrt;
    hypot(x, y) = GpuFloat::hypot;
    fma(x, y, z) = GpuFloat::mul_add;
    fmod(x, y) = math::remainder;
    floor(x) = GpuFloat::floor;
    ceil(x) = GpuFloat::ceil;
    trunc(x) = GpuFloat::trunc;
    round(x) = GpuFloat::round;
    rint(x) = GpuFloat::round_ties_even;
    roundeven(x) = GpuFloat::round_ties_even;
    exp(x) = GpuFloat::exp;
    exp2(x) = GpuFloat::exp2;
    expm1(x) = GpuFloat::exp_m1;
    log(x) = GpuFloat::ln;
    log1p(x) = GpuFloat::ln_1p;
    log2(x) = GpuFloat::log2;
    log10(x) = GpuFloat::log10;
    pow(x, n) = GpuFloat::powf;
    sin(x) = GpuFloat::sin;
    cos(x) = GpuFloat::cos;
    sincos(x) -> pair = GpuFloat::sin_cos;
    tan(x) = GpuFloat::tan;
    asin(x) = GpuFloat::asin;
    acos(x) = GpuFloat::acos;
    atan(x) = GpuFloat::atan;
    atan2(y, x) = GpuFloat::atan2;
    sinh(x) = GpuFloat::sinh;
    cosh(x) = GpuFloat::cosh;
    tanh(x) = GpuFloat::tanh;
    asinh(x) = GpuFloat::asinh;
    acosh(x) = GpuFloat::acosh;
    atanh(x) = GpuFloat::atanh;
    erf(x) = GpuFloat::erf;
    erfc(x) = GpuFloat::erfc;
}
