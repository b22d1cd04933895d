//! Sine, cosine and tangent. An angle is a number of quarter turns, and a rest `r` of at most π/4.

use core::f64::consts::FRAC_2_PI;

use super::choice::Choice;
use super::coefficients::{COS, EIGHTH_TURN, QUARTER_TURN, SIN, TAN, TWO_OVER_PI};
use super::real::Real;
use super::roots::reciprocal;
use crate::arch;

/// Whether three floats hold enough of π/2 to reduce `x`.
#[inline(always)]
fn is_moderate<F: Real>(x: F) -> bool {
    x.is_within(F::two_to(if F::IS_SINGLE { 17 } else { 31 }))
}

/// `r` and the quarter turns of a moderate angle.
#[inline(always)]
fn reduce<F: Real>(x: F) -> (F, i32) {
    let (whole, turns) = x.round_product(F::of(FRAC_2_PI));
    let parts = F::constants(QUARTER_TURN);
    (whole.fma(-parts[2], whole.fma(-parts[1], whole.fma(-parts[0], x))), turns)
}

/// The same for any other angle, in integers (Payne and Hanek's method).
#[inline(always)]
fn reduce_huge<F: Real>(x: F) -> (F, i32) {
    let magnitude = x.high_word() & i32::MAX;
    if magnitude >= F::INFINITY.constant_word() {
        return (F::NAN, 0);
    }
    // |x| is `digits` times 2 to the power of `exponent`.
    let digits = x.bits() & ((1 << F::FRACTION_BITS) - 1) | 1 << F::FRACTION_BITS;
    let exponent = (magnitude >> F::SHIFT) - F::BIAS - F::FRACTION_BITS;

    // Earlier bits of 2/π only add whole turns, and those after the next 192 add next to nothing.
    let first = (exponent + 62) as u32;
    let word = |i: u32| TWO_OVER_PI.get((first / 64 + i) as usize).copied().unwrap_or(0);
    let window = |i| word(i) << (first % 64) | word(i + 1) >> 1 >> (63 - first % 64);
    let times = |a: u64, b: u64| u128::from(a) * u128::from(b);
    let product = (times(digits, window(0)) << 64)
        .wrapping_add(times(digits, window(1)))
        .wrapping_add(times(digits, window(2)) >> 64);

    // The top two bits count quarter turns. The others are a signed fraction of one.
    let fraction = (product << 2) as i128;
    let turns = (product >> 126) as i32 + i32::from(fraction < 0);
    // rust-cuda cannot count the bits of a 64-bit integer.
    let [high, low] = [96, 64].map(|shift| (fraction.unsigned_abs() >> shift) as u32);
    let zeros = if high == 0 { 32 + (low | 1).leading_zeros() } else { high.leading_zeros() };
    let leading = (fraction.unsigned_abs() << zeros >> 64) as u64;
    let radians = (times(leading, EIGHTH_TURN) >> 64) as u64;
    let r = F::from_u64(radians) * F::two_to(-63 - zeros as i32);
    let r = if fraction < 0 { -r } else { r };
    if x < F::ZERO { (-r, -turns) } else { (r, turns) }
}

#[inline(always)]
fn reduced_sin_cos<F: Real>((r, turns): (F, i32)) -> (F, F) {
    let square = r * r;
    // Adding zero to the cube makes the sine of -0 come out as -0.
    let sin = r.fma(square, F::ZERO).fma(square.polynomial(SIN), r);
    let cos = square.fma(square.polynomial(COS), F::ONE);
    let (sin, cos) = if turns & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    (with_half_turns(sin, turns), with_half_turns(cos, turns))
}

/// Each half turn among these quarter turns changes the sign.
#[inline(always)]
fn with_half_turns<F: Real>(y: F, turns: i32) -> F {
    y.with_high_word(y.high_word() ^ (turns << 30 & i32::MIN))
}

#[inline(always)]
pub fn sin_cos<F: Real>(x: F) -> (F, F) {
    #[cold]
    #[inline(never)]
    fn of_huge<F: Real>(x: F) -> (F, F) {
        reduced_sin_cos(reduce_huge(x))
    }
    // With the usual work ahead of the branch, `x.sin()` and `x.cos()` share all of it.
    let usual = reduced_sin_cos(reduce(x));
    if is_moderate(x) { usual } else { of_huge(x) }
}

/// The sine of `x` if `more_turns` is 0, and its cosine, a quarter turn on, if that is 1. It has the bits that
/// [`sin_cos`] gives, for less work.
#[inline(always)]
pub fn turned_sin(x: f64, more_turns: i32) -> f64 {
    #[inline(always)]
    fn of_reduced((r, turns): (f64, i32), more_turns: i32) -> f64 {
        let (square, turns) = (r * r, turns.wrapping_add(more_turns));
        let is_cos = turns & 1 == 1;
        let series = const { &Choice::<7>::between(SIN, COS) }.at(is_cos, square);
        let first_term = if is_cos { 1.0 } else { r };
        with_half_turns(first_term.fma(square, 0.0).fma(series, first_term), turns)
    }
    #[cold]
    #[inline(never)]
    fn of_huge(x: f64, more_turns: i32) -> f64 {
        of_reduced(reduce_huge(x), more_turns)
    }
    if arch::has_partner(x, more_turns) {
        let (sin, cos) = sin_cos(x);
        return if more_turns == 0 { sin } else { cos };
    }
    let usual = of_reduced(reduce(x), more_turns);
    if is_moderate(x) { usual } else { of_huge(x, more_turns) }
}

#[inline(always)]
fn reduced_tan<F: Real>((r, turns): (F, i32)) -> F {
    let square = r * r;
    let (cube, series) = (r * square, square.polynomial(TAN));
    let tan = cube.fma(series, r);
    let inverse = reciprocal(-tan);
    let turned = if F::IS_SINGLE {
        inverse
    } else {
        // Rounding `tan` and then its reciprocal would lose too much.
        let lost = cube.fma(series, r - tan);
        inverse.fma(inverse.fma(lost, inverse.fma(tan, F::ONE)), inverse)
    };
    if turns & 1 == 0 { tan } else { turned }
}

#[inline(always)]
pub fn tan<F: Real>(x: F) -> F {
    #[cold]
    #[inline(never)]
    fn of_huge<F: Real>(x: F) -> F {
        reduced_tan(reduce_huge(x))
    }
    let usual = reduced_tan(reduce(x));
    if is_moderate(x) { usual } else { of_huge(x) }
}
