//! Makes a cell's `get` and `set` plain loads and stores, as they would be in C.
//!
//! An atomic access skips the nearest cache, and is never joined with its neighbours into a wider one.
//! LLVM's optimizer needs it to be atomic, or a race would be undefined behaviour. PTX does not: a plain
//! load that races gives a value that was stored. But it may give an old one for ever, so a function that
//! might wait with `get` stays as it is.

use std::collections::HashSet;

use crate::lower::analysis::loops::{self, Loop};
use crate::lower::analysis::paths::{back_edges, doomed_blocks};
use crate::lower::ir::{Function, Module, Opcode, Value};

/// A function that was not inlined might be called in a loop that waits, so only kernels are changed.
pub fn make_plain(module: &Module) {
    for kernel in module.kernels().into_iter().filter(|&kernel| !may_wait(module, kernel)) {
        for access in kernel.all_instructions().filter(|&it| module.is_cell_access(it)) {
            module.set_scope(access, None);
        }
    }
}

/// Whether it has a `get` in a loop whose end depends on what is in memory.
fn may_wait(module: &Module, function: Function) -> bool {
    let (loops, doomed) = (loops::in_function(function), doomed_blocks(function));
    let is_get = |it: Value| it.is(Opcode::Load) && module.is_cell_access(it);
    let waits = |found: &Loop| {
        let mut exits = found.exits().filter(|(_, to)| !doomed.contains(to)).peekable();
        exits.peek().is_none()
            || !is_foregone(found, exits.map(|(from, _)| from.terminator()).collect())
    };
    loops.len() != back_edges(function).len()
        || loops.iter().any(|found| found.instructions().any(is_get) && waits(found))
}

/// Whether the branches in `pending` follow from the number of the round, and from what was known before the loop.
fn is_foregone(found: &Loop, mut pending: Vec<Value>) -> bool {
    use Opcode::*;
    let mut seen = HashSet::new();
    // A branch that only some rounds reach depends on the branches before it.
    if !pending
        .iter()
        .all(|branch| branch.block().is_some_and(|block| found.is_in_every_round(block)))
    {
        return false;
    }
    while let Some(value) = pending.pop() {
        if !found.is_invariant(value) && seen.insert(value) {
            let is_arithmetic =
                match value.opcode_among(&[Phi, Call, Load, AtomicUpdate, CompareExchange]) {
                    Some(Phi) => value.block() == Some(found.header),
                    Some(Call) => value.callee().is_some_and(|it| it.has_attribute("speculatable")),
                    other => other.is_none(),
                };
            if !is_arithmetic {
                return false;
            }
            pending.extend(value.operands());
        }
    }
    true
}
