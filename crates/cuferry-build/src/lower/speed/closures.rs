//! Tells the library which closures of a `for_each` are heavy.
//!
//! A light closure waits for memory, so a thread takes 16 bytes of elements, and has a copy of the closure
//! for each. A heavy one is compiled once, and neighbouring threads take neighbouring elements.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use crate::error::Result;
use crate::lower::analysis::calls::Reach;
use crate::lower::analysis::paths::{back_edges, doomed_blocks, usual_blocks};
use crate::lower::correctness::entries::{IS_HEAVY, TAKES_SINGLE_ELEMENTS, VISITS_ELEMENTS};
use crate::lower::correctness::facts;
use crate::lower::ir::{Block, Function, Module, Value};

const MOST_LIGHT_INSTRUCTIONS: usize = 150;

/// Leaves only the loops whose rounds are many, or are not known.
const SIMPLIFY: &str = "lower-expect,instcombine<no-verify-fixpoint>,\
    loop(indvars,loop-deletion,loop-unroll-full),sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg";

pub fn weigh(module: &mut Module) -> Result<()> {
    let closure = |call: Value| call.operand(0).as_function();
    let closures = |module: &Module, name| {
        Vec::from_iter(module.calls_to(name).into_iter().filter_map(closure))
    };
    let mut is_heavy = HashMap::new();
    for function in [IS_HEAVY, VISITS_ELEMENTS]
        .into_iter()
        .flat_map(|name| closures(module, name))
        .collect::<Vec<_>>()
    {
        if let Entry::Vacant(unknown) = is_heavy.entry(function) {
            module.run_on(function, SIMPLIFY)?;
            unknown.insert(size(module, function, &mut HashSet::new()).is_none());
        }
    }

    let yes = module.integer(1, 1);
    for question in module.calls_to(IS_HEAVY) {
        if closure(question).is_some_and(|function| is_heavy[&function]) {
            question.redirect_uses_to(yes);
        }
    }
    // All the `Elements` of a kernel must be shared out alike.
    let mut heavy = closures(module, VISITS_ELEMENTS);
    heavy.retain(|function| is_heavy[function]);
    for question in module.calls_to(TAKES_SINGLE_ELEMENTS) {
        let Some(kernel) = question.function().filter(|function| function.is_kernel()) else {
            continue;
        };
        if !heavy.is_empty() && Reach::of(module, kernel).functions().any(|it| heavy.contains(&it))
        {
            facts::record(module, format!("single_elements_in_{}", kernel.name()));
            question.redirect_uses_to(yes);
        }
    }
    Ok(())
}

/// The instructions that a call runs at most, but for its panics and cold calls. `None` if it has
/// too many, or a loop that is not on a cold path.
fn size(module: &Module, function: Function, callers: &mut HashSet<Function>) -> Option<usize> {
    let usual = usual_blocks(module, function);
    let has_loop = back_edges(function).iter().any(|(_, header)| usual.contains(header));
    (!has_loop && callers.insert(function)).then_some(())?;
    let (doomed, mut sum) = (doomed_blocks(function), 0);
    for instruction in
        function.blocks().filter(|block| !doomed.contains(block)).flat_map(Block::instructions)
    {
        sum += 1;
        if let Some(callee) = instruction.callee().filter(|callee| !callee.has_attribute("cold")) {
            sum += size(module, callee, callers)?;
        }
        (sum <= MOST_LIGHT_INSTRUCTIONS).then_some(())?;
    }
    callers.remove(&function);
    Some(sum)
}
