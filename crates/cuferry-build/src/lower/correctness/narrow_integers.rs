//! Does all arithmetic on 8-bit and 16-bit integers in 32 bits, as C does.
//!
//! A GPU keeps a narrow integer in a 32-bit register, so the driver has to emulate PTX's 16-bit
//! instructions, and it gets some of them wrong. It forgets to cut a result back, so that
//! `i16::MIN.wrapping_neg()` is +32768, and it fuses a `min` with the comparison after it into something
//! else. C promotes narrow integers first, and the driver is well tested on that. After this pass a
//! 16-bit register is only moved, loaded, stored or widened.

use crate::lower::ptx::{self, Instruction};

const ARITHMETIC: [&str; 16] = [
    "add", "sub", "mul", "mad", "div", "rem", "abs", "min", "max", "shl", "shr", "and", "or",
    "xor", "not", "setp",
];

pub fn promote(ptx: &str) -> String {
    ptx::rewrite(ptx, |found| {
        promote_arithmetic(found)
            .or_else(|| extend_sign(found))
            .or_else(|| convert_float(found))
            .or_else(|| narrow_before_store(found))
    })
}

/// Extends the operands, runs the 32-bit form of the instruction, and cuts the result back.
fn promote_arithmetic(Instruction { opcode, operands }: &Instruction) -> Option<String> {
    let (operation, kind) = opcode.strip_suffix("16")?.rsplit_once('.')?;
    let (name, part) = operation.split_once('.').unwrap_or((operation, ""));
    (ARITHMETIC.contains(&name) && matches!(kind, "s" | "u" | "b")).then_some(())?;
    let (result, inputs) = operands.split_first()?;
    // The low bits of these do not depend on the extension, and the driver can often omit a zero extension.
    let ignores_sign = matches!(operation, "add" | "sub" | "mul.lo" | "mad.lo");
    let sign = if kind == "s" && !ignores_sign { "s" } else { "u" };

    let (mut work, mut promoted) = (String::from(".reg .b32 %a0, %a1, %a2; "), Vec::new());
    for (position, &input) in inputs.iter().enumerate() {
        // A shift's count, what a widening product is added to, and a predicate are not narrow.
        if matches!(
            (name, part, position),
            ("shl" | "shr", _, 1) | ("mad", "wide", 2) | ("setp", _, 2)
        ) {
            promoted.push(input.into());
        } else {
            work += &format!("cvt.{sign}32.{sign}16 %a{position}, {input}; ");
            promoted.push(format!("%a{position}"));
        }
    }
    let (inputs, cut) = (promoted.join(", "), format!("cvt.u16.u32 {result}, %a0;"));
    Some(
        work + &match (name, part) {
            ("setp", _) => format!("{operation}.{kind}32 {result}, {inputs};"),
            // The whole product of two 16-bit numbers fits in 32 bits.
            (_, "wide") => format!("{name}.lo.{kind}32 {result}, {inputs};"),
            ("mul", "hi") => format!("mul.lo.{kind}32 %a0, {inputs}; shr.u32 %a0, %a0, 16; {cut}"),
            (_, "" | "lo") => format!("{operation}.{kind}32 %a0, {inputs}; {cut}"),
            _ => return None,
        },
    )
}

/// An `i8` that is loaded or converted into a 16-bit register goes through 32 bits too.
fn extend_sign(Instruction { opcode, operands }: &Instruction) -> Option<String> {
    let &[result, input] = &operands[..] else { return None };
    let wide = match *opcode {
        "cvt.s16.s8" => "cvt.s32.s8",
        load if load.starts_with("ld.") && load.ends_with(".s8") => load,
        _ => return None,
    };
    (register_bits(result) == Some(16))
        .then(|| format!(".reg .b32 %a0; {wide} %a0, {input}; cvt.u16.u32 {result}, %a0;"))
}

/// The driver takes it that a cast from a float clears the upper half of a register, even where it keeps
/// another 16-bit value there. The cast saturates in PTX, and so does its replacement.
fn convert_float(Instruction { opcode, operands }: &Instruction) -> Option<String> {
    let (to, from) = opcode.strip_prefix("cvt.rzi.")?.split_once('.')?;
    let (wide, clamp) = match to {
        "u16" => ("u32", "min.u32 %a0, %a0, 65535;"),
        "s16" => ("s32", "min.s32 %a0, %a0, 32767; max.s32 %a0, %a0, -32768;"),
        _ => return None,
    };
    let &[result, input] = &operands[..] else { return None };
    Some(format!(
        ".reg .b32 %a0; cvt.rzi.{wide}.{from} %a0, {input}; {clamp} cvt.u16.u32 {result}, %a0;"
    ))
}

/// A store may take the low bits of a wider register. If a float instruction wrote that register, the
/// driver converts its value instead, so `x.to_bits() as u16` would store `x as u16`.
fn narrow_before_store(Instruction { opcode, operands }: &Instruction) -> Option<String> {
    let stored: u32 = opcode.strip_prefix("st.")?.rsplit_once(".b")?.1.parse().ok()?;
    let (address, values) = operands.split_first()?;
    let (mut work, mut narrowed) = (String::new(), Vec::new());
    for (position, &value) in values.iter().enumerate() {
        match register_bits(value).filter(|&bits| bits > stored) {
            Some(bits) => {
                // There are no 8-bit registers.
                let (name, room) = (format!("%a{position}"), stored.max(16));
                work += &format!(".reg .b{room} {name}; cvt.u{stored}.u{bits} {name}, {value}; ");
                narrowed.push(name);
            }
            None => narrowed.push(value.into()),
        }
    }
    let list = narrowed.join(", ");
    let list = if values.len() > 1 { format!("{{{list}}}") } else { list };
    (!work.is_empty()).then(|| format!("{work}{opcode} {address}, {list};"))
}

/// LLVM names its registers by their size.
fn register_bits(operand: &str) -> Option<u32> {
    match operand.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "%rs" => Some(16),
        "%r" => Some(32),
        "%rd" => Some(64),
        _ => None,
    }
}
