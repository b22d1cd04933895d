//! Which blocks every path to a block passes through, by Cooper, Harvey and Kennedy's algorithm.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::lower::ir::{Block, Function};

pub struct Dominators {
    /// The blocks that can be reached, in reverse postorder: each comes after all that dominate it.
    pub order: Vec<Block>,
    numbers: HashMap<Block, usize>,
    /// The places of each block and of all that it dominates, in a walk of the dominator tree.
    spans: Vec<Range<usize>>,
}

impl Dominators {
    pub fn of(function: Function) -> Self {
        let (mut order, mut seen) = (Vec::new(), HashSet::new());
        let mut path =
            Vec::from_iter(function.blocks().take(1).map(|entry| (entry, entry.successors())));
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|&next| seen.insert(next)) {
                Some(next) => path.push((next, next.successors())),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        let numbers: HashMap<_, _> = order.iter().copied().zip(0..).collect();

        let (mut parents, mut has_changed) = (vec![usize::MAX; order.len()], true);
        while std::mem::take(&mut has_changed) {
            for (number, block) in order.iter().enumerate().skip(1) {
                let before =
                    block.predecessors().into_iter().filter_map(|from| numbers.get(&from).copied());
                let common = before
                    .filter(|&from| from == 0 || parents[from] != usize::MAX)
                    .reduce(|mut a, mut b| {
                        while a != b {
                            (a, b) = (parents[a.max(b)], a.min(b));
                        }
                        a
                    });
                let parent = common.expect("one of its predecessors comes before it");
                has_changed |= std::mem::replace(&mut parents[number], parent) != parent;
            }
        }

        let mut sizes = vec![1; order.len()];
        (1..order.len()).rev().for_each(|number| sizes[parents[number]] += sizes[number]);
        let (mut spans, mut taken) = (vec![0..order.len(); order.len()], vec![1; order.len()]);
        for (number, &parent) in parents.iter().enumerate().skip(1) {
            let start = spans[parent].start + taken[parent];
            taken[parent] += sizes[number];
            spans[number] = start..start + sizes[number];
        }
        Self { order, numbers, spans }
    }

    /// Whether every path to `block` passes through `above`. A block dominates itself.
    pub fn dominates(&self, above: Block, block: Block) -> bool {
        let span = |block| self.numbers.get(&block).map(|&number| &self.spans[number]);
        span(above).zip(span(block)).is_some_and(|(above, block)| above.contains(&block.start))
    }
}
