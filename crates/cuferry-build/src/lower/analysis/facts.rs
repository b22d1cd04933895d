//! What the branches on the way to a block say about its integers.

use std::collections::HashMap;

use super::condition;
use super::dominators::Dominators;
use crate::lower::ir::{Block, Function, Predicate, Value};

/// `value predicate other` is true on an edge from one block to another.
pub struct Fact {
    pub edge: (Block, Block),
    /// Whether that edge is the only way to the second block.
    is_only_way: bool,
    pub predicate: Predicate,
    pub other: Value,
}

/// Where a value is looked at.
#[derive(Clone, Copy)]
pub enum Place {
    In(Block),
    OnEdge(Block, Block),
}

pub struct Facts {
    pub dominators: Dominators,
    by_value: HashMap<Value, Vec<Fact>>,
}

impl Facts {
    pub fn of(function: Function) -> Self {
        let mut by_value = HashMap::<_, Vec<_>>::new();
        for edge in function.blocks().flat_map(|from| from.successors().map(move |to| (from, to))) {
            let parts = edge
                .0
                .test_for(edge.1)
                .into_iter()
                .flat_map(|(test, outcome)| condition::parts(test, outcome));
            let is_only_way = edge.1.only_predecessor().is_some();
            for (predicate, a, b) in
                parts.filter_map(|(test, outcome)| condition::comparison(test, outcome))
            {
                for (value, predicate, other) in [(a, predicate, b), (b, predicate.swapped(), a)] {
                    // LLVM writes `x < n && y < n` as `x.max(y) < n`.
                    let both = value
                        .arguments_if::<2>("llvm.umax.")
                        .filter(|_| predicate == Predicate::UnsignedLess);
                    for value in both
                        .into_iter()
                        .flatten()
                        .chain([value])
                        .filter(|value| value.is_variable())
                    {
                        by_value.entry(value).or_default().push(Fact {
                            edge,
                            is_only_way,
                            predicate,
                            other,
                        });
                    }
                }
            }
        }
        Self { dominators: Dominators::of(function), by_value }
    }

    pub fn about(&self, value: Value, place: Place) -> impl Iterator<Item = &Fact> {
        let (block, edge) = match place {
            Place::In(block) => (block, None),
            Place::OnEdge(from, to) => (from, Some((from, to))),
        };
        let holds = move |fact: &&Fact| {
            Some(fact.edge) == edge
                || fact.is_only_way && self.dominators.dominates(fact.edge.1, block)
        };
        self.by_value.get(&value).into_iter().flatten().filter(holds)
    }
}
