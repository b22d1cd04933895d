//! Joins neighbouring bounds checks into one branch.
//!
//! The driver starts no load before the check in front of it, so `a[i] + a[j] + a[k]` would wait for
//! memory again and again. It becomes:
//!
//! ```text
//! work out i, j and k
//! if one of them is bad:
//!     make the checks in their order, and so panic as before
//! load and add
//! ```

use std::collections::{HashMap, HashSet};
use std::iter;

use super::latches::ANCHOR;
use super::read_ahead::ReadAhead;
use crate::lower::analysis::paths::doomed_blocks;
use crate::lower::ir::{Block, Function, Module, Opcode, Predicate, Value};

/// Each index waits in two registers until its load.
const MOST_IN_A_RUN: usize = 8;

/// A block that panics unless its test comes out as `passes_if`.
#[derive(Clone, Copy)]
struct Check {
    block: Block,
    passes_if: bool,
    next: Block,
}

/// Checks that follow each other with no effect in between.
struct Run {
    checks: Vec<Check>,
    /// The loads that come before the first check.
    done: Vec<Value>,
    /// What the later tests and their panics need from the blocks between the checks. A load among those
    /// has its way of being made early.
    early: HashMap<Value, Option<ReadAhead>>,
}

pub fn join_neighbours(module: &Module) {
    for function in module.functions() {
        let doomed = doomed_blocks(function);
        let check_in = |block: Block| {
            let next = block.successors().find(|next| !doomed.contains(next))?;
            let (_, passes_if) = block.test_for(next)?;
            let is_check = block.successors().any(|other| doomed.contains(&other))
                && next.only_predecessor().is_some()
                && next.phis().next().is_none();
            is_check.then_some(Check { block, passes_if, next })
        };

        let checks = Vec::from_iter(function.blocks().filter_map(check_in));
        let by_block: HashMap<_, _> = checks.iter().map(|&check| (check.block, check)).collect();
        let is_first = |check: &&Check| {
            check.block.only_predecessor().is_none_or(|it| !by_block.contains_key(&it))
        };
        for &first in Vec::from_iter(checks.iter().filter(is_first)) {
            let (mut run, mut next) = (Run::new(first), first.next);
            while let Some(&check) = by_block.get(&next) {
                if !run.add(module, check, &doomed) {
                    std::mem::replace(&mut run, Run::new(check)).join(module);
                }
                next = check.next;
            }
            run.join(module);
        }
    }
}

impl Check {
    fn test(self) -> Value {
        self.block.terminator().operand(0)
    }

    /// Gives the branch a comparison of its own, which keeps its work off the usual path.
    fn test_again(self, module: &Module) {
        let Some([left, _]) = self.test().operands_if(Opcode::Compare) else { return };
        if left.integer_bits() == Some(64) {
            let code = module.before(self.block.terminator());
            let (left, test) = (code.opaque(left), code.copy(self.test()));
            test.set_operand(0, left);
            self.block.set_test(test);
        }
    }
}

impl Run {
    fn new(first: Check) -> Self {
        let before = iter::successors(Some(first.block), |block| block.only_predecessor())
            .take(MOST_IN_A_RUN);
        let done = before.flat_map(Block::instructions).filter(|it| it.is(Opcode::Load)).collect();
        Self { checks: vec![first], done, early: HashMap::new() }
    }

    /// False if it is full, or if the check needs what cannot be had early.
    fn add(&mut self, module: &Module, check: Check, doomed: &HashSet<Block>) -> bool {
        if self.checks.len() == MOST_IN_A_RUN || check.block.instructions().any(has_effect) {
            return false;
        }
        let is_inside = |value: &Value| {
            self.checks[1..].iter().chain([&check]).any(|check| value.block() == Some(check.block))
        };
        let is_reported = |value: &Value| {
            value.users().iter().any(|user| user.block().is_some_and(|at| doomed.contains(&at)))
        };
        let mut early = self.early.clone();
        let mut pending = Vec::from_iter(check.block.instructions().filter(is_reported));
        pending.push(check.test());
        while let Some(value) = pending.pop() {
            if !is_inside(&value) || early.contains_key(&value) {
                continue;
            }
            let read_ahead = ReadAhead::of(module, value, &self.done);
            if read_ahead.is_none() {
                if !cannot_fail(value) {
                    return false;
                }
                pending.extend(value.operands());
            }
            early.insert(value, read_ahead);
        }
        self.checks.push(check);
        self.early = early;
        true
    }

    /// The old blocks keep only their branches, and are the way to the panic.
    fn join(&self, module: &Module) {
        let [first, .., last] = self.checks[..] else { return };
        let (before, after) =
            (module.split_before(first.block.terminator()), module.add_block_before(last.next));
        let mut rooms = HashMap::new();
        for Check { block, .. } in &self.checks[1..] {
            for value in Vec::from_iter(block.instructions().filter(|&it| it != block.terminator()))
            {
                let early = self.early.get(&value);
                if let Some(Some(read_ahead)) = early {
                    value.redirect_uses_to(read_ahead.make(
                        module,
                        module.at_end_of(before),
                        value,
                        &mut rooms,
                    ));
                }
                module.at_end_of(if let Some(None) = early { before } else { after }).take(value);
            }
        }
        last.block.map_successors(|to| if to == last.next { after } else { to });
        module.at_end_of(after).jump(last.next);

        // After a bad index, a later test may be undefined. And LLVM would compare only the largest
        // index, which in 64 bits takes twice the instructions.
        let code = module.at_end_of(before);
        let all_pass = code.all(self.checks.iter().map(|check| {
            let outcome = module.integer(1, check.passes_if.into());
            code.opaque_test(code.compare(Predicate::Equal, code.freeze(check.test()), outcome))
        }));
        code.branch(all_pass, after, first.block);
        self.checks.iter().for_each(|check| check.test_again(module));
        // If the others pass, this is the one that failed.
        last.block.set_test(module.integer(1, (!last.passes_if).into()));
    }
}

/// Whether it is harmless on any input.
fn cannot_fail(value: Value) -> bool {
    use Opcode::*;
    let arithmetic = [Add, Subtract, Multiply, ShiftLeft, ShiftRight, And, Or, Xor];
    let is_harmless = |callee: Function| callee.has_attribute("speculatable");
    let others = [SignedShiftRight, Truncate, ZeroExtend, SignExtend, Compare, Select, Offset];
    value.is_any(&arithmetic) || value.is_any(&others) || value.callee().is_some_and(is_harmless)
}

/// Whether anything could tell that it ran before a panic.
fn has_effect(value: Value) -> bool {
    use Opcode::*;
    let is_hint =
        || ["llvm.assume", ANCHOR].iter().any(|name| value.arguments_if::<0>(name).is_some());
    value.is_any(&[Store, Fence, CompareExchange, AtomicUpdate, Local])
        || value.is(Call) && !cannot_fail(value) && !is_hint()
}
