//! Where the branches of a function lead.

use std::collections::HashSet;

use crate::lower::ir::{Block, Function, Module, Opcode};

/// The blocks from which every path ends in a panic.
pub fn doomed_blocks(function: Function) -> HashSet<Block> {
    let ends_thread = |block: &Block| block.terminator().is(Opcode::Unreachable);
    let mut pending = Vec::from_iter(function.blocks().filter(ends_thread));
    let mut doomed = HashSet::from_iter(pending.iter().copied());
    while let Some(block) = pending.pop() {
        for before in block.predecessors() {
            if before.successors().all(|next| doomed.contains(&next)) && doomed.insert(before) {
                pending.push(before);
            }
        }
    }
    doomed
}

/// The blocks that can be reached without taking a cold branch, such as one that leads to `cold_path()`.
pub fn usual_blocks(module: &Module, function: Function) -> HashSet<Block> {
    // LLVM weighs a cold branch 1 against 2,000, and shifts that a little when it merges branches.
    const COLD_RATIO: u64 = 100;
    let (mut usual, mut pending) = (HashSet::new(), Vec::from_iter(function.blocks().take(1)));
    while let Some(block) = pending.pop() {
        if usual.insert(block) {
            let weights = module.branch_weights(block);
            let total = weights.iter().sum();
            let is_usual = |index| weights.get(index).is_none_or(|own| own * COLD_RATIO >= total);
            let successors = block.successors().enumerate();
            pending.extend(successors.filter_map(|(index, next)| is_usual(index).then_some(next)));
        }
    }
    usual
}

/// The edges that lead back to a block on the way there, in a depth-first search from the entry.
pub fn back_edges(function: Function) -> Vec<(Block, Block)> {
    let (mut seen, mut on_path, mut edges) = (HashSet::new(), HashSet::new(), Vec::new());
    let mut path =
        Vec::from_iter(function.blocks().take(1).map(|entry| (entry, entry.successors())));
    while let Some((block, successors)) = path.last_mut() {
        match successors.next() {
            Some(next) if on_path.contains(&next) => edges.push((*block, next)),
            Some(next) if seen.insert(next) => {
                on_path.insert(next);
                path.push((next, next.successors()));
            }
            Some(_) => {}
            None => {
                on_path.remove(block);
                path.pop();
            }
        }
    }
    edges
}
