use core::ops::Rem;

use cuferry_device::math::{GpuFloat, fast};
use cuferry_device::prelude::*;

macro_rules! functions {
    ($x:ident, $y:ident; $($name:ident: $value:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Function { $($name),* }

        // Generic, so that the CPU device calls the trait's methods too, and not `std`'s. Not
        // inlined, so that the driver compiles each function once.
        #[inline(never)]
        fn apply<F: GpuFloat + Rem<Output = F>>(function: u32, $x: F, $y: F) -> F {
            match function {
                $(_ if function == Function::$name as u32 => $value,)*
                _ => $x,
            }
        }
    };
}

functions! {
    x, y;
    Floor: x.floor(),
    Ceil: x.ceil(),
    Trunc: x.trunc(),
    Round: x.round(),
    RoundTiesEven: x.round_ties_even(),
    Fract: x.fract(),
    Sqrt: x.sqrt(),
    MulAdd: x.mul_add(y, x),
    Remainder: x % y,
    RemEuclid: x.rem_euclid(y),
    DivEuclid: x.div_euclid(y),
    Powi: x.powi(-3),
    Rsqrt: x.rsqrt(),
    Cbrt: x.cbrt(),
    Hypot: x.hypot(y),
    Exp: x.exp(),
    Exp2: x.exp2(),
    ExpM1: x.exp_m1(),
    Ln: x.ln(),
    Ln1p: x.ln_1p(),
    Log2: x.log2(),
    Log10: x.log10(),
    Log: x.log(y),
    Powf: x.powf(y),
    Sin: x.sin(),
    Cos: x.cos(),
    SinCos: if y < F::from(0) { x.sin_cos().0 } else { x.sin_cos().1 },
    Tan: x.tan(),
    Asin: x.asin(),
    Acos: x.acos(),
    Atan: x.atan(),
    Atan2: x.atan2(y),
    Sinh: x.sinh(),
    Cosh: x.cosh(),
    Tanh: x.tanh(),
    Asinh: x.asinh(),
    Acosh: x.acosh(),
    Atanh: x.atanh(),
    Erf: GpuFloat::erf(x),
    Erfc: GpuFloat::erfc(x),
}

#[kernel]
pub fn single(function: u32, inputs: &[[f32; 2]], out: Elements<f32>) {
    out.zip(inputs).for_each(|_, (out, [x, y])| *out = apply(function, x, y));
}

#[kernel]
pub fn double(function: u32, inputs: &[[f64; 2]], out: Elements<f64>) {
    out.zip(inputs).for_each(|_, (out, [x, y])| *out = apply(function, x, y));
}

/// How many floats lie between two results, counting one of them. A wrong sign is as far as can be.
pub fn distance(got: f64, right: f64, bits: impl Fn(f64) -> u64) -> u32 {
    if got.is_nan() || right.is_nan() {
        return if got.is_nan() && right.is_nan() { 0 } else { u32::MAX };
    }
    bits(got).abs_diff(bits(right)).min(u32::MAX.into()) as u32
}

/// Compares a function of every `f32` with that of the same `f64`. The inputs are shared among the
/// elements of `worst`, and each gets its largest distance, followed by the 32 bits of that input.
#[kernel]
pub fn every_single(function: u32, worst: Cells<u64>) {
    let (rank, mut found) = (thread::global_rank(), 0);
    for bits in (rank..1 << 32).step_by(worst.len()) {
        let x = f32::from_bits(bits as u32);
        let (got, right) = (apply(function, x, 0.0), apply(function, f64::from(x), 0.0));
        let error = distance(got.into(), right, |y| (y as f32).to_bits().into());
        found = found.max(u64::from(error) << 32 | bits as u64);
    }
    worst[rank].set(found);
}

#[kernel]
pub fn approximate(inputs: &[f32], out: Elements<[f32; 5]>) {
    out.zip(inputs).for_each(|_, (out, x)| {
        *out = [fast::sin(x), fast::cos(x), fast::exp(x), fast::ln(x.abs()), fast::rsqrt(x.abs())]
    });
}
