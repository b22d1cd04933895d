//! The exact `x % y`.

use super::exp::scale_far;
use super::real::Real;
use super::roots::reciprocal;

/// How many bits of a quotient one step finds.
#[inline(always)]
fn step_bits<F: Real>() -> i32 {
    F::FRACTION_BITS - 4
}

/// `a % b`, given the nearest integer to their quotient. That is right or one too large, and either
/// way what is left fits in a float.
#[inline(always)]
fn left_over<F: Real>(a: F, b: F, quotient: F) -> F {
    let left = quotient.fma(-b, a);
    if left < F::ZERO { left + b } else { left }
}

/// A positive number as one from 1 to 2, and an exponent.
#[inline(always)]
fn split<F: Real>(x: F) -> (F, i32) {
    let (x, offset) = if x.is_ordinary() { (x, 0) } else { (x * F::two_to(54), -54) };
    let n = (x.high_word() >> F::SHIFT) - F::BIAS;
    (x.scaled(-n), n + offset)
}

#[cold]
#[inline(never)]
fn long_division<F: Real>(a: F, b: F) -> F {
    if !(a < F::INFINITY && b > F::ZERO && a >= b) {
        return F::NAN;
    }
    let ((mut left, mut exponent), (divisor, last)) = (split(a), split(b));
    let inverse = reciprocal(divisor);
    loop {
        let step = (exponent - last).min(step_bits::<F>());
        (left, exponent) = (left * F::two_to(step), exponent - step);
        left = left_over(left, divisor, left.round_product(inverse).0);
        if exponent == last {
            return scale_far(left, last);
        }
    }
}

#[inline(always)]
pub fn remainder<F: Real>(x: F, y: F) -> F {
    let (a, b) = (x.abs(), y.abs());
    let (quotient, _) = a.round_product(reciprocal(b));
    let mut left = left_over(a, b, quotient);
    // A huge `b` has no reciprocal among the normal numbers.
    if !(quotient.is_within(F::two_to(step_bits::<F>())) & b.is_within(F::two_to(F::BIAS - 2))) {
        left = long_division(a, b);
    }
    if a < b { x } else { left.copysign(x) }
}

#[inline(always)]
pub fn euclidean<F: Real>(x: F, y: F) -> F {
    let left = remainder(x, y);
    if left < F::ZERO { left + y.abs() } else { left }
}
