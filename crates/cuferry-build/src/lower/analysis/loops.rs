//! Finds natural loops, and their counters (basic induction variables).
//!
//! ```text
//! preheader -> header -> .. -> latch -> after the loop
//!                ^---------------'
//! ```
//!
//! LLVM's `loop-simplify` gives loops this form, with one way in and one way back.

use std::collections::{HashMap, HashSet};
use std::iter;

use super::condition;
use super::paths::back_edges;
use crate::lower::ir::{Block, Function, Module, Opcode, Value};

/// How many blocks before a loop are searched for the condition that guards it.
const LONGEST_APPROACH: usize = 8;

pub struct Loop {
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
    /// In the function's order.
    pub blocks: Vec<Block>,
    members: HashSet<Block>,
}

/// A variable that each round of a loop changes by the same amount.
#[derive(Clone, Copy)]
pub struct Counter {
    /// Its value in the first round, in this one, and in the next.
    pub start: Value,
    pub current: Value,
    pub next: Value,
    pub step: Value,
    /// Whether the step is subtracted. LLVM adds every constant one.
    pub is_falling: bool,
}

pub fn in_module(module: &Module) -> impl Iterator<Item = Loop> {
    module.functions().into_iter().flat_map(in_function)
}

/// One that can be entered in the middle is left out.
pub fn in_function(function: Function) -> Vec<Loop> {
    let positions: HashMap<Block, usize> = function.blocks().zip(0..).collect();
    let closed_by = |(latch, header): (Block, Block)| {
        let &[a, b] = &header.predecessors()[..] else { return None };
        let preheader = if a == latch { b } else { a };
        (preheader.successors().count() == 1).then_some(())?;
        // The body is all that leads to the latch without passing the header.
        let (mut members, mut pending) = (HashSet::from([header]), vec![latch]);
        while let Some(block) = pending.pop() {
            if members.insert(block) {
                pending.extend(Some(block.predecessors()).filter(|ways_in| !ways_in.is_empty())?);
            }
        }
        let mut blocks = Vec::from_iter(members.iter().copied());
        blocks.sort_by_key(|block| positions[block]);
        (!members.contains(&preheader)).then_some(Loop {
            preheader,
            header,
            latch,
            blocks,
            members,
        })
    };
    let mut loops = Vec::from_iter(back_edges(function).into_iter().filter_map(closed_by));
    loops.sort_by_key(|found| positions[&found.header]);
    loops
}

/// Those of one function's loops that have no other inside.
pub fn innermost(all: &[Loop]) -> impl Iterator<Item = &Loop> {
    let headers: HashSet<_> = all.iter().map(|found| found.header).collect();
    all.iter().filter(move |found| {
        found.blocks.iter().filter(|block| headers.contains(block)).count() == 1
    })
}

/// How many of `loops` each block is in. A block that is in none is left out.
pub fn depths(loops: &[Loop]) -> HashMap<Block, u32> {
    let mut depths = HashMap::new();
    loops
        .iter()
        .flat_map(|found| &found.blocks)
        .for_each(|&block| *depths.entry(block).or_default() += 1);
    depths
}

/// A guess at how often each block runs: eight times for each of up to three loops that it is in.
pub fn weights(function: Function) -> impl Fn(Block) -> u64 {
    let depths = depths(&in_function(function));
    move |block| 8_u64.pow(depths.get(&block).map_or(0, |&depth| depth.min(3)))
}

/// The innermost of `loops` that holds `block`.
pub fn around(loops: &[Loop], block: Block) -> Option<&Loop> {
    loops.iter().filter(|found| found.contains(block)).min_by_key(|found| found.blocks.len())
}

impl Loop {
    pub fn contains(&self, block: Block) -> bool {
        self.members.contains(&block)
    }

    /// Whether it is the same in every round.
    pub fn is_invariant(&self, value: Value) -> bool {
        value.block().is_none_or(|block| !self.contains(block))
    }

    /// Whether each round that reaches the latch has passed through `block`.
    pub fn is_in_every_round(&self, block: Block) -> bool {
        let (mut seen, mut pending) = (HashSet::from([block]), vec![self.header]);
        while let Some(next) = pending.pop() {
            if self.contains(next) && seen.insert(next) {
                pending.extend(next.successors());
            }
        }
        block == self.latch || !seen.contains(&self.latch)
    }

    pub fn counters(&self) -> impl Iterator<Item = Counter> {
        self.header.phis().filter_map(|current| {
            let (start, next) = (current.from(self.preheader)?, current.from(self.latch)?);
            let is_falling = next.is(Opcode::Subtract);
            let step =
                match next.operands_if(if is_falling { Opcode::Subtract } else { Opcode::Add })? {
                    [from, step] if from == current => step,
                    [step, from] if from == current && !is_falling => step,
                    _ => return None,
                };
            self.is_invariant(step).then_some(Counter { start, current, next, step, is_falling })
        })
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().copied().flat_map(Block::instructions)
    }

    /// Each way out: from which block, and to which.
    pub fn exits(&self) -> impl Iterator<Item = (Block, Block)> {
        let edges =
            self.blocks.iter().flat_map(|&block| block.successors().map(move |next| (block, next)));
        edges.filter(|&(_, next)| !self.contains(next))
    }

    /// Branch conditions that are known to be true or false on entry to the loop.
    pub fn facts_on_entry(&self) -> impl Iterator<Item = (Value, bool)> {
        let approach = iter::successors(Some(self.preheader), |block| block.only_predecessor());
        let tests = approach
            .take(LONGEST_APPROACH)
            .filter_map(|block| block.only_predecessor()?.test_for(block));
        tests.flat_map(|(test, outcome)| condition::parts(test, outcome))
    }
}
