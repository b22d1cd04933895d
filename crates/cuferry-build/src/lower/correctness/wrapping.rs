//! Keeps the driver from assuming that integers never wrap.
//!
//! In C a signed overflow is undefined behaviour, and the driver's compiler relies on that. In a Rust
//! kernel every integer wraps.

use crate::lower::ptx::{self, Instruction};

/// The driver unrolls `while i != end` into `while i < end - 3`, and it guesses a loop's direction from
/// the sign of its step. If `i` or `end - 3` wraps, the loop runs the wrong number of rounds, or for
/// ever. So only LLVM unrolls, which knows that they may. The pragma is for the whole module, because
/// the driver sometimes loses one that is for a single loop.
pub fn forbid_unrolling(ptx: &str) -> String {
    ptx.replacen(".address_size 64\n", ".address_size 64\n.pragma \"nounroll\";\n", 1)
}

/// The driver takes it that `abs` is never negative, but `i32::MIN.wrapping_abs()` is. It also treats
/// `neg` as a mark on an operand, and loses the mark when it joins two `max`es into one instruction, so
/// that `a.max(-b).max(c)` takes `b`. It leaves `!b + 1` as it is.
pub fn spell_out_negations(ptx: &str) -> String {
    ptx::rewrite(ptx, |Instruction { opcode, operands }| {
        let ((name, bits), &[result, a]) = (opcode.split_once(".s")?, &operands[..]) else {
            return None;
        };
        // Each instruction has a line of its own, so that a later pass can rewrite it in turn.
        let not = format!(".reg .b{bits} %n;\n\tnot.b{bits} %n, {a};\n\t");
        match (name, bits) {
            ("neg", "16" | "32") => Some(format!("{not}add.s{bits} {result}, %n, 1;\n\t")),
            ("abs", "32" | "64") => {
                Some(format!("{not}add.s{bits} %n, %n, 1;\n\tmax.s{bits} {result}, {a}, %n;\n\t"))
            }
            _ => None,
        }
    })
}
