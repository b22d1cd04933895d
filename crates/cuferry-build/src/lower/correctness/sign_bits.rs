//! Makes `-x` and `x.abs()` change only the sign bit, even of a NaN.
//!
//! Rust promises that, and `total_cmp` and `to_bits` show it. But PTX's `neg` and `abs` may turn a NaN into any
//! other. They cost nothing as part of an arithmetic instruction, so they stay wherever only arithmetic sees them.

use std::collections::{HashMap, HashSet};

use crate::lower::ptx::{self, Instruction};

/// Given a NaN, these may give any NaN in Rust too, or they do not look at its bits.
const ARITHMETIC: [&str; 18] = [
    "add", "sub", "mul", "fma", "div", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh",
    "min", "max", "cvt", "setp", "testp",
];

pub fn keep_bits_of_nans(ptx: &str) -> String {
    // Each function numbers its registers afresh.
    ptx.split_inclusive("\n}\n").map(keep_in_function).collect()
}

fn keep_in_function(function: &str) -> String {
    let visible = registers_with_visible_bits(function);
    ptx::rewrite(function, |Instruction { opcode, operands }| {
        let ((name, float), &[result, a]) = (opcode.split_once('.')?, &operands[..]) else {
            return None;
        };
        let (bits, sign) = sign_bits_of(float).filter(|_| visible.contains(result))?;
        match name {
            "neg" => Some(format!("xor.b{bits} {result}, {a}, {sign:#x};")),
            "abs" => {
                let magnitude = !sign & u64::MAX >> (64 - bits);
                Some(format!("and.b{bits} {result}, {a}, {magnitude:#x};"))
            }
            _ => None,
        }
    })
}

/// The width of a register of this type, and the signs in it.
fn sign_bits_of(float: &str) -> Option<(u32, u64)> {
    match float {
        "f16" | "bf16" => Some((16, 1 << 15)),
        "f16x2" | "bf16x2" => Some((32, 1 << 31 | 1 << 15)),
        "f32" => Some((32, 1 << 31)),
        "f64" => Some((64, 1 << 63)),
        _ => None,
    }
}

/// The registers that something other than arithmetic reads, directly or through copies.
fn registers_with_visible_bits(function: &str) -> HashSet<&str> {
    let (mut pending, mut copied_from) = (Vec::new(), HashMap::<_, Vec<&str>>::new());
    for line in function.lines() {
        match Instruction::parse(line) {
            Some(Instruction { opcode, .. }) if is_on_floats(opcode, &ARITHMETIC) => {}
            // With braces, a `mov` packs or unpacks a word.
            Some(Instruction { opcode, operands }) if is_copy(opcode) && !line.contains('{') => {
                copied_from.entry(operands[0]).or_default().extend(&operands[1..]);
            }
            _ => {
                let words = line.split([' ', '\t', ',', ';', '{', '}']);
                pending.extend(words.filter(|word| word.starts_with('%')));
            }
        }
    }
    let mut visible = HashSet::new();
    while let Some(register) = pending.pop() {
        if visible.insert(register) {
            pending.extend(copied_from.remove(register).unwrap_or_default());
        }
    }
    visible
}

/// Whether it hands an operand's bits on to its result, perhaps with another sign.
fn is_copy(opcode: &str) -> bool {
    opcode.starts_with("mov.")
        || opcode.starts_with("selp.")
        || is_on_floats(opcode, &["neg", "abs"])
}

/// An opcode's first part is its name, and its last part is the type of its operands.
fn is_on_floats(opcode: &str, names: &[&str]) -> bool {
    let mut parts = opcode.split('.');
    parts.next().is_some_and(|name| names.contains(&name))
        && parts.next_back().and_then(sign_bits_of).is_some()
}
