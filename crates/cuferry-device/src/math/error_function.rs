//! The error function and its complement.

use super::choice::Choice;
use super::coefficients::{ERF, ERF_TAIL, ERFC, EXP2};
use super::exp;
use super::real::{Real, select};
use super::roots::reciprocal;

/// The base-2 logarithm of `1 - erf(|x|)`, for `|x|` of 1 or more.
#[inline(always)]
fn log_of_tail<F: Real>(x: F) -> F {
    // Beyond this limit `erf` rounds to 1.
    (x.abs().at_most(F::either(4.0, 6.0)) - F::ONE).polynomial(ERF_TAIL)
}

#[inline(always)]
pub fn erf_f32(x: f32) -> f32 {
    let near = x.fma((x * x).polynomial(ERF), x);
    let far = (1.0 - exp::normal_exp2(log_of_tail(x))).copysign(x);
    // Both ways are so short that taking both costs less than a branch.
    select(x.abs() >= 1.0, far, near)
}

/// The lanes near zero work out their series while the others work out that of `exp2`.
#[inline(always)]
pub fn erf_f64(x: f64) -> f64 {
    let is_far = x.abs() >= 1.0;
    let (r, n) = if is_far { exp::reduce_base_2(log_of_tail(x)) } else { (x * x, 0) };
    let series = const { &Choice::<12>::between(ERF, EXP2) }.at(is_far, r);
    select(is_far, (1.0 - series.fma(r, 1.0).scaled(n)).copysign(x), x.fma(series, x))
}

/// `erfc(a)` is near `exp(-a²) / (1 + 2a)` for every positive `a`, and a polynomial does the rest.
#[inline(always)]
pub fn erfc<F: Real>(x: F) -> F {
    // Beyond this limit the result rounds to 0.
    let a = x.abs().at_most(F::either(10.1, 27.3));
    let (twice, centre) = (a + a, F::either(2.0, 4.0));
    let excess = twice.fma(reciprocal(a + centre), -F::ONE).polynomial(ERFC);

    // (1 + excess) / (1 + 2a), with neither sum rounded.
    let inverse = reciprocal(twice + F::ONE);
    let guess = excess.fma(inverse, inverse);
    let left = guess.fma(-twice, F::ONE) - guess + excess;
    let quotient = left.fma(inverse, guess);

    let (exponent, exponent_low) = a.exact_product(-a);
    let (rest, n) = exp::reduce_pair(exponent, exponent_low);
    let y = exp::scale_far(quotient.fma(rest, quotient), n);
    if x < F::ZERO { F::of(2.0) - y } else { y }
}
