//! Exponentials. With `x = n ln(2) + r`, `exp(x)` is `2ⁿ exp(r)`, and `r` is small.

use super::coefficients::{EXP, EXP_M1, EXP2, LN_2, LOG2_E};
use super::real::{Real, Table, rarely};
use crate::arch;

/// Up to this magnitude of `x`, `exp(x)` is a normal number.
#[inline(always)]
pub fn normal_limit<F: Real>() -> F {
    F::either(86.0, 707.0)
}

/// `r` and `n`.
#[inline(always)]
pub fn reduce<F: Real>(x: F) -> (F, i32) {
    let (ln_2, ln_2_low) = F::pair(LN_2);
    let (whole, n) = x.round_product(F::pair(LOG2_E).0);
    (whole.fma(-ln_2_low, whole.fma(-ln_2, x)), n)
}

/// `exp(r) - 1` and `n`, for the argument `x + x_low`.
#[inline(always)]
pub fn reduce_pair<F: Real>(x: F, x_low: F) -> (F, i32) {
    let (whole, n) = x.round_product(F::pair(LOG2_E).0);
    (rest_m1(x, x_low, whole, EXP), n)
}

#[inline(always)]
fn rest_m1<F: Real>(x: F, x_low: F, whole: F, table: Table) -> F {
    let (ln_2, ln_2_low) = F::pair(LN_2);
    let (high, low) = (whole.fma(-ln_2, x), whole.fma(-ln_2_low, x_low));
    let r = high + low;
    high + (r * r).fma(r.polynomial(table), low)
}

/// `y` times 2ⁿ, where the product may overflow or be subnormal.
#[inline(always)]
pub fn scale_far<F: Real>(y: F, n: i32) -> F {
    y * F::two_to(n >> 1) * F::two_to(n - (n >> 1))
}

/// Finishes an exponential of `x` that is `2ⁿ y`, unless `x` is so large that `y` and `n` are nonsense.
#[inline(always)]
pub fn finish_far<F: Real>(x: F, y: F, n: i32) -> F {
    if x.is_within(F::either(160.0, 1200.0)) {
        scale_far(y, n)
    } else if x < F::ZERO {
        F::ZERO
    } else {
        x * F::INFINITY
    }
}

#[inline(always)]
fn finish(x: f64, y: f64, n: i32) -> f64 {
    if x.is_within(normal_limit()) {
        return y.scaled(n);
    }
    rarely();
    finish_far(x, y, n)
}

/// `exp(r)` and `n`.
#[inline(always)]
pub fn exp_parts<F: Real>(x: F) -> (F, i32) {
    let (r, n) = reduce(x);
    (r.polynomial(EXP).fma(r, F::ONE).fma(r, F::ONE), n)
}

#[inline(always)]
pub fn exp_f64(x: f64) -> f64 {
    let (y, n) = exp_parts(x);
    finish(x, y, n)
}

#[inline(always)]
pub fn exp_f32(x: f32) -> f32 {
    // `n` stops where 2ⁿ is still normal. `r` takes the excess, and so overflow, underflow and
    // NaN come out right by themselves.
    #[allow(clippy::manual_clamp, reason = "`clamp` keeps a NaN, which takes more instructions")]
    scaled_exp(x, x.max(-87.3).min(88.3), 0)
}

/// `exp(x)` times 2 to the power of `doublings`, from the hardware's `exp2`. `near` chooses `n`.
#[inline(always)]
pub fn scaled_exp(x: f32, near: f32, doublings: i32) -> f32 {
    let (log2_e, log2_e_low) = f32::pair(LOG2_E);
    // As in `round_product`, but the last bits of the sum are the stored exponent of the scale.
    let large = 1.5 * f32::two_to(23) + (f32::BIAS + doublings) as f32;
    let sum = near.fma(log2_e, large);
    let fraction = x.fma(log2_e_low, x.fma(log2_e, large - sum));
    arch::flushing_exp2(fraction) * f32::from_bits(sum.to_bits() << f32::SHIFT)
}

/// `r` and `n`, where `x = n + r`.
#[inline(always)]
pub fn reduce_base_2<F: Real>(x: F) -> (F, i32) {
    let (whole, n) = x.round_product(F::ONE);
    (x - whole, n)
}

#[inline(always)]
fn exp2_parts<F: Real>(x: F) -> (F, i32) {
    let (r, n) = reduce_base_2(x);
    (r.polynomial(EXP2).fma(r, F::ONE), n)
}

#[inline(always)]
pub fn exp2_f64(x: f64) -> f64 {
    let (y, n) = exp2_parts(x);
    finish(x, y, n)
}

/// `exp2(x)`, where that is a normal number.
#[inline(always)]
pub fn normal_exp2<F: Real>(x: F) -> F {
    if F::IS_SINGLE {
        return F::from_f32(arch::flushing_exp2(x.to_f32()));
    }
    let (y, n) = exp2_parts(x);
    y.scaled(n)
}

#[inline(always)]
pub fn exp_m1<F: Real>(x: F) -> F {
    // Just above ln(2) / 2, `2 exp(r) - 1` would cancel, so `n` stays 0 a little longer.
    let (whole, n) =
        if x.is_within(F::of(0.40625)) { F::ZERO } else { x }.round_product(F::pair(LOG2_E).0);
    let rest = rest_m1(x, -F::ZERO, whole, EXP_M1);
    if !x.is_within(normal_limit()) {
        rarely();
        return finish_far(x, rest + F::ONE, n) - F::ONE;
    }
    let scale = F::two_to(n);
    scale.fma(rest, scale - F::ONE).copysign(x)
}
