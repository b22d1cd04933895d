//! Each math function in a loop that does little else.

use cuferry_device::prelude::*;

/// Sums `function` over `steps` arguments. Neighbouring threads start far apart in the lower half of
/// the function's range, and each walks half of its width. `y` goes from 0.5 to 2.5.
macro_rules! walk {
    ($float:ty, $rank:ident, $steps:ident, $low:literal, $high:literal, $function:expr) => {{
        let start = (($rank as u32).wrapping_mul(0x9E37_79B9) >> 16) as $float / 65536.0;
        let (half, y_step) = (($high - $low) / 2.0, 1.0 / $steps as $float);
        let (mut x, mut y) = ($low + half * start, 1.5 - start);
        // The sum starts well away from zero, so that its relative error means something.
        let mut sum = 2.0 * $steps as $float;
        let (function, x_step): (fn($float, $float) -> $float, _) = ($function, half * y_step);
        for _ in 0..$steps {
            sum += function(x, y);
            (x, y) = (x + x_step, y + y_step);
        }
        sum
    }};
}

macro_rules! functions {
    ($($name:ident, $low:literal, $high:literal, $function:expr;)*) => {
        /// A kernel's `function` is an index into this.
        pub const NAMES: &[&str] = &[$(stringify!($name)),*];

        #[allow(non_camel_case_types, reason = "named after the functions")]
        enum Index { $($name),* }

        functions!(f32, sum_f32; $($name, $low, $high, $function;)*);
        functions!(f64, sum_f64; $($name, $low, $high, $function;)*);
    };
    ($float:ty, $sum:ident; $($name:ident, $low:literal, $high:literal, $function:expr;)*) => {
        /// What one thread computes.
        #[inline(always)]
        pub fn $sum(function: u32, steps: u32, rank: usize) -> $float {
            $(if function == Index::$name as u32 {
                return walk!($float, rank, steps, $low, $high, $function);
            })*
            panic!("there is no such function")
        }
    };
}

functions! {
    sqrt, 0.25, 100.0, |x, _| x.sqrt();
    rsqrt, 0.25, 100.0, |x, _| x.rsqrt();
    cbrt, -100.0, 100.0, |x, _| x.cbrt();
    hypot, -10.0, 10.0, |x, y| x.hypot(y);
    rem, 0.25, 100.0, |x, y| x % y;
    round, 0.25, 100.0, |x, _| x.round();
    exp, -10.0, 10.0, |x, _| x.exp();
    exp2, -10.0, 10.0, |x, _| x.exp2();
    exp_m1, -2.0, 2.0, |x, _| x.exp_m1();
    ln, 0.25, 100.0, |x, _| x.ln();
    ln_1p, -0.5, 4.0, |x, _| x.ln_1p();
    log2, 0.25, 100.0, |x, _| x.log2();
    log10, 0.25, 100.0, |x, _| x.log10();
    powf, 0.25, 100.0, |x, y| x.powf(y);
    sin, -10.0, 10.0, |x, _| x.sin();
    cos, -10.0, 10.0, |x, _| x.cos();
    sin_cos, -10.0, 10.0, |x, _| x.sin_cos().0 * x.sin_cos().1;
    tan, -1.5, 1.5, |x, _| x.tan();
    asin, -0.875, 0.875, |x, _| x.asin();
    acos, -0.875, 0.875, |x, _| x.acos();
    atan, -4.0, 4.0, |x, _| x.atan();
    atan2, -4.0, 4.0, |x, y| y.atan2(x);
    sinh, -3.0, 5.0, |x, _| x.sinh();
    cosh, -4.0, 4.0, |x, _| x.cosh();
    tanh, -4.0, 4.0, |x, _| x.tanh();
    asinh, -10.0, 10.0, |x, _| x.asinh();
    acosh, 1.0, 10.0, |x, _| x.acosh();
    atanh, -0.875, 0.875, |x, _| x.atanh();
    erf, -3.0, 3.0, |x, _| GpuFloat::erf(x);
    erfc, -3.0, 3.0, |x, _| GpuFloat::erfc(x);
}

/// Times a function of `f32`.
#[kernel]
pub fn math_f32(function: u32, steps: u32, sums: Cells<f32>) {
    let i = thread::global_rank();
    sums[i].set(sum_f32(function, steps, i));
}

/// Times a function of `f64`.
#[kernel]
pub fn math_f64(function: u32, steps: u32, sums: Cells<f64>) {
    let i = thread::global_rank();
    sums[i].set(sum_f64(function, steps, i));
}
