//! Takes an address apart, to tell which accesses are a constant distance from each other.

use std::collections::HashSet;

use crate::lower::ir::{Module, Opcode, Value};

/// How many instructions deep an address is followed.
const DEPTH: u32 = 10;

/// The sum of `terms` and `offset`, wrapping.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Address {
    /// Each value with its factor. A value of fewer than 64 bits stands for its zero extension.
    pub terms: Vec<(Value, u64)>,
    pub offset: u64,
}

impl Address {
    pub fn of(module: &Module, pointer: Value) -> Self {
        let mut address = Self::default();
        address.add(module, pointer, 1, DEPTH);
        address.terms.sort();
        address
    }

    fn add(&mut self, module: &Module, value: Value, factor: u64, depth: u32) {
        if let Some(constant) = value.as_integer() {
            self.offset = self.offset.wrapping_add(constant.wrapping_mul(factor));
        } else if let Some(parts) = parts(module, value).filter(|_| depth > 0) {
            for (part, times) in parts {
                self.add(module, part, factor.wrapping_mul(times), depth - 1);
            }
        } else if let Some((_, sum)) = self.terms.iter_mut().find(|(term, _)| *term == value) {
            *sum = sum.wrapping_add(factor);
        } else {
            self.terms.push((value, factor));
        }
    }

    /// The address that is `bytes` further on.
    pub fn plus(&self, bytes: u64) -> Self {
        Self { terms: self.terms.clone(), offset: self.offset.wrapping_add(bytes) }
    }
}

/// The values that this is the sum of, each with its factor.
fn parts(module: &Module, value: Value) -> Option<Vec<(Value, u64)>> {
    use Opcode::*;
    if let Some((pointer, index, size)) = module.as_element_offset(value) {
        return Some(vec![(pointer, 1), (index, size)]);
    }
    let opcode = value.opcode_among(&[Add, Subtract, Or, Multiply, ShiftLeft, ZeroExtend])?;
    // Narrower arithmetic wraps sooner than an address does.
    let is_exact = || value.integer_bits() == Some(64) || value.cannot_wrap();
    let (a, b) = (value.operand(0), || value.operand(1));
    match opcode {
        ZeroExtend => Some(vec![(a, 1)]),
        Or => value.is_disjoint().then(|| vec![(a, 1), (b(), 1)]),
        _ if !is_exact() => None,
        Add => Some(vec![(a, 1), (b(), 1)]),
        Subtract => Some(vec![(a, 1), (b(), u64::MAX)]),
        Multiply => Some(vec![(a, b().as_integer()?)]),
        _ => Some(vec![(a, 1_u64.checked_shl(b().as_integer()? as u32)?)]),
    }
}

/// The one pointer that this is an offset from, whichever way the branches go.
pub fn origin(pointer: Value) -> Option<Value> {
    let (mut seen, mut pending, mut found) = (HashSet::new(), vec![pointer], None);
    while let Some(next) = pending.pop() {
        match next.opcode_among(&[Opcode::Offset, Opcode::Select, Opcode::Phi]) {
            _ if !seen.insert(next) => {}
            Some(Opcode::Offset) => pending.push(next.operand(0)),
            Some(Opcode::Select) => pending.extend(next.operands().skip(1)),
            Some(_) => pending.extend(next.operands()),
            None if found.replace(next).is_some() => return None,
            None => {}
        }
    }
    found
}
