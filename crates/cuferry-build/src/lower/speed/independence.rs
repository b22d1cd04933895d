//! Finds the kernels that could not tell if their `Elements` were shared out among other threads.
//!
//! The CPU device runs such a kernel as a plain loop on each core. A kernel could tell if it asked where its
//! thread is, waited for others or printed, or if a closure carried something from one element to the next.
//! The host looks at the rest: shared memory, globals and the other views.

use std::collections::HashSet;

use crate::lower::analysis::addresses::origin;
use crate::lower::analysis::calls::Reach;
use crate::lower::analysis::paths::doomed_blocks;
use crate::lower::correctness::entries::VISITS_ELEMENTS;
use crate::lower::correctness::facts;
use crate::lower::ir::{Block, Function, Module, Opcode, Value};

/// How many calls deep a closure is followed.
const DEPTH: u32 = 6;

pub fn record(module: &Module) {
    let visits = module.calls_to(VISITS_ELEMENTS);
    for kernel in module.kernels().into_iter().filter(|&kernel| !facts::asks_for_its_place(kernel))
    {
        let functions = HashSet::<Function>::from_iter(Reach::of(module, kernel).functions());
        let own = visits
            .iter()
            .filter(|visit| visit.function().is_some_and(|it| functions.contains(&it)));
        let closures = Vec::from_iter(own.map(|visit| visit.operand(0).as_function()));
        // Its first parameter is the closure itself, with all that it has captured.
        let keeps_nothing = |closure: &Option<Function>| {
            closure
                .and_then(|it| writes(it, DEPTH))
                .is_some_and(|all| all.iter().all(|write| write.parameter > 0))
        };
        let is_noticed = |it: &Function| {
            it.name() == "vprintf" || it.all_instructions().any(involves_other_threads)
        };
        if !closures.is_empty()
            && closures.iter().all(keeps_nothing)
            && !functions.iter().any(is_noticed)
        {
            facts::record(module, format!("independent_elements_in_{}", kernel.name()));
        }
    }
}

fn involves_other_threads(instruction: Value) -> bool {
    let is_hardware = || instruction.callee().is_none_or(|callee| callee.is_intrinsic());
    instruction.is(Opcode::Call) && instruction.is_convergent() && is_hardware()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Write {
    parameter: usize,
    /// Whether it goes through a pointer that was loaded from there.
    is_indirect: bool,
}

/// What a call can write besides its own variables, unless it panics. `None` if that is not known.
fn writes(function: Function, depth: u32) -> Option<HashSet<Write>> {
    let (doomed, mut found) = (doomed_blocks(function), HashSet::new());
    for instruction in
        function.blocks().filter(|block| !doomed.contains(block)).flat_map(Block::instructions)
    {
        for (pointer, mut is_indirect) in targets(instruction, depth)? {
            let mut source = origin(pointer)?;
            if source.is(Opcode::Load) {
                (source, is_indirect) = (origin(source.operand(0))?, true);
            }
            if is_indirect || !source.is(Opcode::Local) {
                let parameter = function.parameters().position(|it| it == source)?;
                found.insert(Write { parameter, is_indirect });
            }
        }
    }
    Some(found)
}

/// The pointers that an instruction writes through, each with whether it does so indirectly.
fn targets(instruction: Value, depth: u32) -> Option<Vec<(Value, bool)>> {
    let pointers =
        || instruction.operands().filter(|it| it.address_space().is_some() && it.is_variable());
    match instruction.opcode_among(&[
        Opcode::Store,
        Opcode::AtomicUpdate,
        Opcode::CompareExchange,
        Opcode::Call,
    ]) {
        None => Some(Vec::new()),
        Some(Opcode::Store) => Some(vec![(instruction.operand(1), false)]),
        Some(Opcode::Call) => match instruction.callee() {
            Some(callee) if !callee.is_declaration() => {
                let inside = writes(callee, depth.checked_sub(1)?)?.into_iter();
                Some(
                    inside
                        .map(|it| (instruction.operand(it.parameter as u32), it.is_indirect))
                        .collect(),
                )
            }
            Some(callee) if callee.name().starts_with("llvm.mem") => {
                Some(vec![(instruction.operand(0), false)])
            }
            _ => Some(pointers().map(|pointer| (pointer, false)).collect()),
        },
        Some(_) => None,
    }
}
