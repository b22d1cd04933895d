//! What rust-cuda's compiler gets wrong.
//!
//! Its own output no longer shows most of these mistakes. Ours is made from the same source, so this
//! looks for the operations there. Each gets a mark, and the marks in dead code go away with that code.

use super::lines;
use crate::error::{Error, Result};
use crate::lower::analysis::calls::Reach;
use crate::lower::ir::{Function, Module, Opcode, Ordering, Value};
use crate::lower::ptx::{self, Instruction};

const MARK: &str = "// rust-cuda miscompiles ";

// Each is what the kernel does, and then the cure.
const BIT_COUNT: &str = "counting the bits of a 64-bit integer, as `count_ones`, `leading_zeros`, \
    `is_power_of_two` and printing a float do; count in each 32-bit half, or in a `const`";
const REMAINDER: &str = "`%` of floats; call `rem_euclid` or `libm::fmod`";
const CAST_TO_BYTE: &str =
    "a cast from a float to an 8-bit integer; write `(x as i32).clamp(0, 255) as u8`";
const ORDERED_ATOMIC: &str =
    "an atomic with an ordering other than `Relaxed`; use `Relaxed` and `thread::device_fence`";

fn mistake_in(instruction: Value) -> Option<&'static str> {
    use Opcode::*;
    let callee = instruction.callee().map(|callee| callee.name()).unwrap_or_default();
    match Vec::from_iter(callee.split('.'))[..] {
        ["llvm", "ctpop" | "ctlz" | "cttz", "i64"] => Some(BIT_COUNT),
        ["llvm", "fptoui" | "fptosi", "sat", "i8", _] => Some(CAST_TO_BYTE),
        _ if instruction.is(FloatRemainder) => Some(REMAINDER),
        _ if instruction.is_any(&[Load, Store, AtomicUpdate, CompareExchange]) => {
            (instruction.ordering() != Ordering::Relaxed).then_some(ORDERED_ATOMIC)
        }
        _ => None,
    }
}

pub fn mark_miscompiled(module: &Module) {
    let all = Vec::from_iter(module.functions().into_iter().flat_map(Function::all_instructions));
    for instruction in all {
        if let Some(mistake) = mistake_in(instruction) {
            module.before(instruction).effect(&format!("{MARK}{mistake}"));
        }
    }
}

pub fn refuse_miscompiled(module: &Module) -> Result<()> {
    for kernel in module.kernels() {
        for mark in Reach::of(module, kernel).functions().flat_map(Function::all_instructions) {
            let text = mark.assembly().unwrap_or_default();
            let Some((what, cure)) = text.strip_prefix(MARK).and_then(|it| it.split_once("; "))
            else {
                continue;
            };
            let in_function = || mark.function().map(|it| format!(", in `{}`", it.path()));
            let place = lines::in_user_code(mark)
                .map(|at| format!(", at {}:{}", at.file(), at.line()))
                .or_else(in_function);
            return Err(Error::new(format!(
                "rust-cuda would miscompile kernel `{}`{}: it gets wrong {what}\n  \
                 help: {cure}, or build without `cuda-builder`",
                kernel.name(),
                place.unwrap_or_default()
            )));
        }
    }
    Ok(())
}

/// PTX's cast saturates as Rust's does. But if either side has 64 bits, NaN becomes the sign bit alone.
pub fn cast_nan_to_zero(ptx: &str) -> String {
    ptx::rewrite(ptx, |Instruction { opcode, operands }| {
        let (to, from) = opcode.strip_prefix("cvt.rzi.")?.split_once('.')?;
        let (bits, &[result, input]) = (to.strip_prefix(['s', 'u'])?, &operands[..]) else {
            return None;
        };
        // The cast has a line of its own, so that a later pass can rewrite it in turn.
        (bits == "64" || from == "f64").then(|| {
            format!(
                ".reg .pred %nan; testp.notanumber.{from} %nan, {input};\n\t\
                 {opcode} {result}, {input};\n\t@%nan mov.b{bits} {result}, 0;"
            )
        })
    })
}
