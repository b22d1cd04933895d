//! Tells which bytes of a wider value a narrow one is.

use crate::lower::ir::{Insertion, Module, Opcode, Value};

/// The 32 bits that are word `number` of `whole`, an integer or a vector.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Word {
    pub whole: Value,
    number: u64,
}

impl Word {
    pub fn value(self, module: &Module, code: Insertion) -> Value {
        let words = module.integer_type(32).vector(module.bits_of(self.whole) as u32 / 32);
        match self.whole.integer_bits() {
            Some(32) => self.whole,
            _ => code.element(code.reinterpret(self.whole, words), self.number),
        }
    }
}

/// Finds the lowest `bits` bits of `value` in a word, and returns it with the bit at which they start.
pub fn locate(module: &Module, value: Value, bits: u64) -> Option<(Word, u64)> {
    use Opcode::*;
    let width = |value| module.bits_of(value);
    let (mut whole, mut start) = (value, 0);
    while let Some(opcode) =
        whole.opcode_among(&[BitCast, Truncate, Element, ShiftRight, SignedShiftRight, ShiftLeft])
    {
        let amount = || whole.operand(1).as_integer();
        let inner_start = match opcode {
            BitCast => Some(start),
            // On a vector, the others would work on each element.
            Element => amount().map(|index| start + index * width(whole)),
            _ if whole.integer_bits().is_none() => None,
            Truncate => Some(start),
            ShiftLeft => amount().and_then(|by| start.checked_sub(by)),
            _ => amount().map(|by| start + by),
        };
        match inner_start.filter(|inner| inner + bits <= width(whole.operand(0))) {
            Some(inner) => (whole, start) = (whole.operand(0), inner),
            None => break,
        }
    }
    let fits = [32, 64, 128].contains(&width(whole));
    (fits && start.is_multiple_of(bits)).then_some((Word { whole, number: start / 32 }, start % 32))
}
