//! The operations on numbers, for both the generator and the sweep.
//!
//! Each gives a value of its operands' type, and none can panic. In a template, `$a` and `$b` are
//! operands, `$s` and `$u` are signed and unsigned ones of the same width, `$k` is a `u32`, and `$T`
//! is the type. Kernels have no overflow checks, so the plain operators wrap.

use crate::number::{Kind, Type};

const INTEGER: &[&str] = &[
    "($a + $b)",
    "($a - $b)",
    "($a * $b)",
    "($a & $b)",
    "($a | $b)",
    "($a ^ $b)",
    "(!$a)",
    "($a << $k)",
    "($a >> $k)",
    "($a / 7)",
    "($a % 10)",
    "($a / 16)",
    "($a * 3)",
    "(1 - $a)",
    "$a.min($b)",
    "$a.max($b)",
    "$a.clamp(3, 100)",
    "(match $a.clamp(0, 100) { 0 => 5, 1 => 9, 2 => 2, 100 => 77, _ => 30 } as $T)",
    "(match $a.min(3) { 0 => $b, 1 => 17, 3 => 40, _ => !$b })",
    "(match $a.max(120) { 120 => 1, 121 => $b, 123 => 64, 127 => 9, _ => 3 })",
    "(match $a.min($b) { 0 => 11, 1 => 7, 2 => $b, 5 => 90, _ => 4 })",
    "($a.cmp(&$b) as $T)",
    "$a.midpoint($b)",
    "($a.abs_diff($b) as $T)",
    "$a.wrapping_neg()",
    "$a.checked_neg().unwrap_or(85)",
    "flagged($a.overflowing_neg())",
    "$a.saturating_add($b)",
    "$a.checked_add($b).unwrap_or(85)",
    "flagged($a.overflowing_add($b))",
    "$a.saturating_sub($b)",
    "$a.checked_sub($b).unwrap_or(85)",
    "flagged($a.overflowing_sub($b))",
    "$a.saturating_mul($b)",
    "$a.checked_mul($b).unwrap_or(85)",
    "flagged($a.overflowing_mul($b))",
    "$a.checked_div($b).unwrap_or(85)",
    "$a.checked_rem($b).unwrap_or(85)",
    "$a.checked_div_euclid($b).unwrap_or(85)",
    "$a.checked_rem_euclid($b).unwrap_or(85)",
    "$a.wrapping_div($b | 1)",
    "$a.wrapping_rem($b | 1)",
    "$a.saturating_div($b | 1)",
    "flagged($a.overflowing_div($b | 1))",
    "$a.checked_shl($k).unwrap_or(85)",
    "flagged($a.overflowing_shl($k))",
    "$a.unbounded_shl($k)",
    "$a.checked_shr($k).unwrap_or(85)",
    "flagged($a.overflowing_shr($k))",
    "$a.unbounded_shr($k)",
    "$a.rotate_left($k)",
    "$a.rotate_right($k)",
    "$a.rotate_left(3)",
    "$a.swap_bytes()",
    "$a.reverse_bits()",
    "($a.count_ones() as $T)",
    "($a.count_zeros() as $T)",
    "($a.leading_zeros() as $T)",
    "($a.trailing_zeros() as $T)",
    "($a.leading_ones() as $T)",
    "($a.trailing_ones() as $T)",
    "($a.checked_ilog2().unwrap_or(85) as $T)",
    "($a.checked_ilog10().unwrap_or(85) as $T)",
    "$a.wrapping_pow($k % 8)",
    "$a.saturating_pow($k % 8)",
    "$a.checked_pow($k % 8).unwrap_or(85)",
    "$T::try_from($s).unwrap_or(85)",
    "$T::try_from($u).unwrap_or(85)",
];

const SIGNED: &[&str] = &[
    "(-$a)",
    "($a * -1)",
    "$a.saturating_neg()",
    "$a.wrapping_abs()",
    "$a.saturating_abs()",
    "$a.checked_abs().unwrap_or(85)",
    "flagged($a.overflowing_abs())",
    "($a.unsigned_abs() as $T)",
    "$a.signum()",
    "$a.max(-$b).max($a / 2)",
    "$a.min(-$b).min(5)",
    "($a / -4)",
    "$a.checked_isqrt().unwrap_or(85)",
    "$a.saturating_add_unsigned($u)",
    "$a.saturating_sub_unsigned($u)",
    "$a.checked_add_unsigned($u).unwrap_or(85)",
];

const UNSIGNED: &[&str] = &[
    "$a.isqrt()",
    "$a.div_ceil($b.max(1))",
    "$a.checked_next_power_of_two().unwrap_or(85)",
    "$a.checked_next_multiple_of($b).unwrap_or(85)",
    "($a.is_power_of_two() as $T)",
    "($a.is_multiple_of($b) as $T)",
    "$a.saturating_add_signed($s)",
    "$a.checked_add_signed($s).unwrap_or(85)",
    "flagged($a.carrying_add($b, true))",
    "flagged($a.borrowing_sub($b, true))",
    "$a.carrying_mul($b, 1).1",
    "folded($a.carrying_mul_add($b, $u, !$b))",
];

/// Only what is exactly rounded, and so has one right answer.
const FLOAT: &[&str] = &[
    "($a + $b)",
    "($a - $b)",
    "($a * $b)",
    "($a / $b)",
    "($a % $b)",
    "($a * $b + $b)",
    "$a.mul_add($b, $b)",
    "(-$a)",
    "$a.abs()",
    "$a.signum()",
    "$a.recip()",
    "$a.sqrt()",
    "$a.floor()",
    "$a.ceil()",
    "$a.trunc()",
    "$a.round()",
    "$a.round_ties_even()",
    "$a.fract()",
    "$a.next_up()",
    "$a.clamp(-1.5, 300.0)",
    "$a.midpoint($b)",
    "$a.div_euclid($b)",
    // Rust leaves open which zero these give. Adding zero makes it the positive one.
    "($a.min($b) + 0.0)",
    "($a.max($b) + 0.0)",
    // It leaves open the sign of a NaN too, and `max` gives no NaN here.
    "$a.copysign($b.max(-1.0))",
];

pub fn of(kind: Kind) -> Vec<&'static str> {
    match kind {
        Kind::Unsigned => [INTEGER, UNSIGNED].concat(),
        Kind::Signed => [INTEGER, SIGNED].concat(),
        Kind::Float => FLOAT.to_vec(),
    }
}

pub fn is_binary(template: &str) -> bool {
    ["$b", "$s", "$u", "$k"].iter().any(|operand| template.contains(operand))
}

/// Replaces `$T` by the type, and each other `$` and its letter by what `operand` gives for it.
pub fn fill(template: &str, of: Type, mut operand: impl FnMut(char) -> String) -> String {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut letters = piece.chars();
        text += &match letters.next().expect("a letter follows each `$`") {
            'T' => of.to_string(),
            letter => operand(letter),
        };
        text += letters.as_str();
    }
    text
}
