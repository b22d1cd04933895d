//! Gives each loop one latch, and keeps it.
//!
//! A `continue` is a second way back to a loop's header, and LLVM makes a loop with two of those into one
//! loop inside another. The lanes that take the outer way then wait until all the others have left the
//! inner loop. With one latch, they all start each round together.

use std::collections::HashMap;

use crate::lower::analysis::paths::{back_edges, doomed_blocks};
use crate::lower::ir::{Block, Module};

/// A call that does nothing. LLVM would remove a latch that is empty.
pub const ANCHOR: &str = "llvm.sideeffect";

pub fn merge(module: &Module) {
    for function in module.functions() {
        let mut ways_back = HashMap::<_, Vec<_>>::new();
        for (latch, header) in back_edges(function) {
            ways_back.entry(header).or_default().push(latch);
        }
        for header in Vec::from_iter(function.blocks()) {
            let latch = match ways_back.get(&header).map(Vec::as_slice) {
                None => continue,
                Some(&[only]) if is_empty_join(only) => only,
                Some([_]) => continue,
                Some(several) => module.join_edges(several, header),
            };
            module.before(latch.terminator()).intrinsic(ANCHOR, None, &[]);
        }
    }
}

/// Whether several paths meet in the block, and it may come to do nothing else.
fn is_empty_join(block: Block) -> bool {
    block.predecessors().len() > 1 && block.successors().count() == 1
}

/// LLVM moves a loop's first test to the end of the round only if the latch has no test of its own, as it
/// has after a `break`. So such a loop gets a new latch. A bounds check is better left where it is.
pub fn prepare_rotation(module: &Module) {
    for function in module.functions() {
        let doomed = doomed_blocks(function);
        for (latch, header) in back_edges(function) {
            let starts_with_check = header.successors().any(|next| doomed.contains(&next));
            if latch.successors().count() > 1 && latch != header && !starts_with_check {
                module.join_edges(&[latch], header);
            }
        }
    }
}
