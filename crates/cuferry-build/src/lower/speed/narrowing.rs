//! Computes in 32 bits what provably fits in them.
//!
//! Rust's indices are `usize`s, and a GPU's registers have 32 bits. In 64 bits a comparison takes two
//! instructions and not one, a `min` four, and a division a hundred.

use std::collections::{HashMap, HashSet};

use crate::lower::analysis::facts::Place;
use crate::lower::analysis::ranges::{Clamp, Range, Ranges};
use crate::lower::ir::{Block, Function, Insertion, Module, Opcode, Predicate, Value};

use Opcode::*;

/// The low 32 bits of these follow from the low 32 bits of their operands.
const MODULAR: [Opcode; 6] = [Add, Subtract, Multiply, And, Or, Xor];

/// Nothing that follows may run `instcombine`, which would widen them again.
pub fn narrow(module: &Module) {
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        narrow_function(module, function);
        widen_divisions(module, function);
    }
}

/// LLVM divides in 8 or 16 bits where it can, and a GPU then has to cut back each step's result.
fn widen_divisions(module: &Module, function: Function) {
    for division in Vec::from_iter(function.all_instructions()) {
        if let (Some(opcode), Some(bits @ ..32)) =
            (division.opcode_among(&[Divide, Remainder]), division.integer_bits())
        {
            let code = module.before(division);
            let [a, b] = [0, 1].map(|index| code.resize(division.operand(index), 32, false));
            division.redirect_uses_to(code.resize(
                code.freeze(code.binary(opcode, a, b)),
                bits,
                false,
            ));
        }
    }
}

fn narrow_function(module: &Module, function: Function) {
    let ranges = Ranges::of(function);
    let instructions =
        Vec::from_iter(ranges.facts.dominators.order.iter().copied().flat_map(Block::instructions));
    let operands = |value: Value| {
        [0, 1].map(|index| {
            ranges.at(value.operand(index), Place::In(value.block().expect("it is an instruction")))
        })
    };
    let can_narrow = |value: Value| match value.integer_bits() {
        Some(1) if value.is(Compare) && value.operand(0).integer_bits() == Some(64) => {
            operands(value).iter().all(|it| it.fits_signed())
                || operands(value).iter().all(|it| it.fits_unsigned())
        }
        Some(64)
            if ranges.anywhere(value).fits_signed() || ranges.anywhere(value).fits_unsigned() =>
        {
            match value.opcode_among(&[Phi, Select, ShiftLeft, ShiftRight, Divide, Remainder]) {
                Some(Phi | Select) => true,
                Some(ShiftLeft | ShiftRight) => {
                    let [shifted, count] = operands(value);
                    count.0 >= 0 && count.1 < 32 && (value.is(ShiftLeft) || shifted.fits_unsigned())
                }
                Some(_) => operands(value).iter().all(|it| it.fits_unsigned()),
                // A constant is the small side of many a `min` that counts bytes, and is no index.
                None if Clamp::of(value).is_some() => {
                    let [a, b] = operands(value).map(Range::fits_unsigned);
                    a || b
                        && value.operand(1).is_variable()
                        && matches!(Clamp::of(value), Some(Clamp::Min))
                }
                None => value.is_any(&MODULAR),
            }
        }
        _ => false,
    };

    // An addition that only leads to an address costs no more in 64 bits.
    let is_dear = |value: Value| !value.is_any(&[Phi, Add, Subtract, ShiftLeft, And, Or, Xor]);
    let (mut chosen, mut pending) = (HashSet::new(), instructions.clone());
    pending.retain(|&value| is_dear(value));
    while let Some(value) = pending.pop() {
        if !chosen.contains(&value) && can_narrow(value) {
            chosen.insert(value);
            pending.extend(value.operands().filter(|operand| operand.block().is_some()));
        }
    }

    let mut narrowed = Narrowed { module, low: HashMap::new() };
    let chosen = Vec::from_iter(instructions.into_iter().filter(|value| chosen.contains(value)));
    for &value in &chosen {
        let low = match value.opcode_among(&[Phi, Select]) {
            Some(Phi) => module.before(value).phi(module.integer_type(32)),
            Some(_) => {
                let code = module.before(value);
                code.select(
                    value.operand(0),
                    narrowed.of(code, value.operand(1)),
                    narrowed.of(code, value.operand(2)),
                )
            }
            None => narrowed.binary(value, operands(value)),
        };
        narrowed.low.insert(value, low);
    }
    for &phi in chosen.iter().filter(|value| value.is(Phi)) {
        let mut taken = HashMap::new();
        for (from, value) in phi.incoming() {
            let low = *taken
                .entry(from)
                .or_insert_with(|| narrowed.of(module.before(from.terminator()), value));
            narrowed.low[&phi].add_incoming(from, low);
        }
    }
    for cast in function
        .instructions(UnsignedToFloat)
        .into_iter()
        .chain(function.instructions(SignedToFloat))
    {
        let (integer, code) = (cast.operand(0), module.before(cast));
        let range = ranges.at(integer, Place::In(cast.block().expect("it is an instruction")));
        if integer.integer_bits() == Some(64)
            && (range.fits_unsigned() || range.fits_signed() && cast.is(SignedToFloat))
        {
            cast.redirect_uses_to(code.to_float(
                narrowed.of(code, integer),
                cast.type_of(),
                !range.fits_unsigned(),
            ));
        }
    }
    for &value in &chosen {
        let (low, block) = (narrowed.low[&value], value.block().expect("it is an instruction"));
        // A constant that is added in 64 bits becomes part of a load or a store.
        if value.is(Compare) {
            value.redirect_uses_to(low);
        } else if !(value.is_any(&[Add, Or]) && value.operand(1).as_integer().is_some()) {
            let code = module.before(if value.is(Phi) { block.first_after_phis() } else { value });
            value.redirect_uses_to(code.resize(low, 64, !ranges.anywhere(value).fits_unsigned()));
        }
    }
}

struct Narrowed<'m> {
    module: &'m Module,
    /// The 32-bit twins made so far.
    low: HashMap<Value, Value>,
}

impl Narrowed<'_> {
    /// The low 32 bits of any 64-bit value.
    fn of(&self, code: Insertion, value: Value) -> Value {
        self.low.get(&value).copied().unwrap_or_else(|| code.resize(value, 32, false))
    }

    fn binary(&self, value: Value, ranges: [Range; 2]) -> Value {
        let code = self.module.before(value);
        let [a, b] = [0, 1].map(|index| self.of(code, value.operand(index)));
        if value.is(Compare) {
            let is_signed = ranges.iter().all(|range| range.fits_signed());
            return code.compare(
                if is_signed { value.predicate() } else { value.predicate().unsigned() },
                a,
                b,
            );
        }
        let Some(clamp) = Clamp::of(value) else {
            let opcode = value
                .opcode_among(&MODULAR)
                .or(value.opcode_among(&[ShiftLeft, ShiftRight, Divide, Remainder]));
            let low = code.binary(opcode.expect("nothing else is chosen"), a, b);
            // Strength reduction would see through the extension, and divide in 64 bits again.
            return if value.is_any(&[Divide, Remainder]) { code.freeze(low) } else { low };
        };

        // Beside a small operand, a large one acts as the largest `u32` does.
        let [a, b] = [(0, a), (1, b)].map(|(index, low)| {
            if ranges[index as usize].fits_unsigned() {
                return low;
            }
            let high = code.resize(
                code.binary(ShiftRight, value.operand(index), code.number(32)),
                32,
                false,
            );
            let is_large = code.compare(Predicate::NotEqual, high, self.module.integer(32, 0));
            code.binary(Or, low, code.resize(is_large, 32, true))
        });
        let larger = || code.choose(Predicate::UnsignedGreater, a, b);
        match clamp {
            Clamp::Min => code.choose(Predicate::UnsignedLess, a, b),
            Clamp::Max => larger(),
            Clamp::SaturatingSubtract => code.binary(Subtract, larger(), b),
        }
    }
}
