//! Takes a tree of integer additions apart.

use crate::lower::ir::{Module, Opcode, Value};

/// Each sum of this width that is not part of a longer one.
pub fn whole(module: &Module, bits: u32) -> impl Iterator<Item = Value> {
    let is_inner = |sum: Value| is_part_of_sum(sum) && sum.users()[0].is(Opcode::Add);
    let sums = module.instructions(Opcode::Add).into_iter();
    sums.filter(move |&sum| sum.integer_bits() == Some(bits) && !is_inner(sum))
}

pub fn terms(sum: Value) -> Vec<Value> {
    let (mut terms, mut pending) = (Vec::new(), Vec::from_iter(sum.operands()));
    while let Some(value) = pending.pop() {
        match is_part_of_sum(value) {
            true => pending.extend(value.operands()),
            false => terms.push(value),
        }
    }
    terms
}

/// Whether it is an addition whose result goes to one place, in its own block.
fn is_part_of_sum(value: Value) -> bool {
    value.is(Opcode::Add) && matches!(value.users()[..], [only] if only.block() == value.block())
}
