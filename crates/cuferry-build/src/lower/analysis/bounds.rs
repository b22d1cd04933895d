//! Upper bounds of indices, as polynomials in a kernel's parameters. This is symbolic range analysis.
//!
//! Where `x < side` and `y < side`, the index `y * side + x` is at most `side² - 1`, in every thread.

use std::collections::{HashMap, HashSet};

use super::condition;
use super::facts::Place;
use super::loops::{self, Loop};
use super::paths::doomed_blocks;
use super::polynomial::Polynomial;
use super::ranges::Ranges;
use crate::lower::ir::{Block, Function, Opcode, Predicate, Value};

/// How many instructions deep an index is followed.
const DEPTH: u32 = 10;
/// With more than these, a bound could not be worked out in 64 bits.
const HIGHEST_DEGREE: usize = 4;
const MOST_TERMS: usize = 8;
const LARGEST_COEFFICIENT: i128 = 1 << 16;

/// A value, read as an unsigned number, is at most `most`. That holds if no polynomial in `given` is
/// negative, and no variable is so large that one of them would overflow.
#[derive(Clone)]
pub struct Bound {
    pub most: Polynomial,
    pub given: Vec<Polynomial>,
    pub follows_counter: bool,
}

impl Bound {
    fn of(most: Polynomial) -> Self {
        Self { most, given: Vec::new(), follows_counter: false }
    }

    fn with(mut self, other: Self, combine: fn(Polynomial, Polynomial) -> Polynomial) -> Self {
        self.given.extend(other.given);
        let follows_counter = self.follows_counter || other.follows_counter;
        Self { most: combine(self.most, other.most), follows_counter, given: self.given }
    }

    fn plus(self, constant: i128) -> Self {
        Self { most: self.most.plus(constant), ..self }
    }

    /// A bound of both. It counts on the one that looks larger to be so.
    fn either(self, other: Self) -> Self {
        let difference = self.most.clone() - other.most.clone();
        let leading = difference.0.iter().max_by_key(|(variables, _)| variables.len());
        if leading.is_some_and(|(_, &coefficient)| coefficient < 0) {
            return other.either(self);
        }
        let mut both = self.with(other, |larger, _| larger);
        both.given.push(difference);
        both
    }

    /// It must also be shown that arithmetic of `bits` has not wrapped on the way.
    fn within(mut self, bits: u32) -> Option<Self> {
        let is_modest = self.most.degree() <= HIGHEST_DEGREE
            && self.most.0.len() <= MOST_TERMS
            && self.most.0.values().all(|coefficient| coefficient.abs() <= LARGEST_COEFFICIENT);
        // The variables that the next line mentions are tested for their size, though it is always true.
        self.given.push(match bits {
            64 => Polynomial(
                self.most.0.iter().map(|(variables, it)| (variables.clone(), it.abs())).collect(),
            ),
            _ => Polynomial::constant((1 << bits) - 1) - self.most.clone(),
        });
        is_modest.then_some(self)
    }
}

pub struct Bounds {
    /// The variables of the polynomials: the kernel's integer parameters.
    pub variables: Vec<Value>,
    ranges: Ranges,
    loops: HashMap<Block, Loop>,
    pub doomed: HashSet<Block>,
}

impl Bounds {
    pub fn of(kernel: Function) -> Self {
        let mut variables = kernel.arguments();
        variables.retain(|it| matches!(it.integer_bits(), Some(32 | 64)));
        let loops =
            loops::in_function(kernel).into_iter().map(|found| (found.header, found)).collect();
        Self { variables, ranges: Ranges::of(kernel), loops, doomed: doomed_blocks(kernel) }
    }

    /// If `value` is the same in all threads, a bound that it is equal to.
    pub fn exactly(&self, value: Value) -> Option<Bound> {
        let mut exact = self.formula(value, DEPTH)?;
        exact.given.push(exact.most.clone());
        exact.within(value.integer_bits()?)
    }

    /// What `value` is equal to, but for wrapping.
    fn formula(&self, value: Value, depth: u32) -> Option<Bound> {
        use Opcode::*;
        if let Some(number) = self.variables.iter().position(|&it| it == value) {
            return Some(Bound::of(Polynomial::variable(number)));
        }
        if let Some(constant) = value.as_signed() {
            return Some(Bound::of(Polynomial::constant(constant.into())));
        }
        let input = |index| self.formula(value.operand(index), depth.checked_sub(1)?);
        match value.opcode_among(&[Add, Subtract, Multiply, ShiftLeft, ZeroExtend])? {
            Add => Some(input(0)?.with(input(1)?, |a, b| a + b)),
            Subtract => Some(input(0)?.with(input(1)?, |a, b| a - b)),
            Multiply => input(0)?.with(input(1)?, |a, b| a * b).within(64),
            ShiftLeft => input(0)?.with(power_of_two(value.operand(1))?, |a, b| a * b).within(64),
            _ => self.exactly(value.operand(0)),
        }
    }

    pub fn at(&self, value: Value, block: Block) -> Option<Bound> {
        self.bound(value, Place::In(block), DEPTH)
    }

    fn bound(&self, value: Value, place: Place, depth: u32) -> Option<Bound> {
        let depth = depth.checked_sub(1)?;
        let by_branches = || {
            // That an index has passed one check says little about the next.
            let is_check =
                |block: Block| block.successors().any(|next| self.doomed.contains(&next));
            let bounds = self
                .ranges
                .facts
                .about(value, place)
                .filter(|fact| !is_check(fact.edge.0))
                .filter_map(|fact| {
                    let is_upper = fact.predicate.is_less() && !fact.predicate.is_signed();
                    let other = is_upper.then(|| self.bound(fact.other, place, depth / 2))??;
                    Some(other.plus(-i128::from(fact.predicate.is_strict())))
                });
            bounds.reduce(
                |a, b| if (a.most.clone() - b.most.clone()).is_never_negative() { b } else { a },
            )
        };
        let by_range = || {
            let range = Some(self.ranges.anywhere(value)).filter(|range| range.0 >= 0)?;
            Bound::of(Polynomial::constant(range.1)).within(64)
        };
        self.exactly(value)
            .or_else(by_branches)
            .or_else(|| self.by_parts(value, place, depth)?.within(value.integer_bits()?))
            .or_else(by_range)
    }

    fn by_parts(&self, value: Value, place: Place, depth: u32) -> Option<Bound> {
        use Opcode::*;
        let input = |index| self.bound(value.operand(index), place, depth);
        let calls = |name| value.arguments_if::<2>(name).is_some();
        match value.opcode_among(&[
            Add, Or, Multiply, ShiftLeft, Remainder, ZeroExtend, Select, Phi, Call,
        ])? {
            Add if let Some(step @ ..0) = value.operand(1).as_signed() => {
                let block = value.block().filter(|_| value.integer_bits() == Some(64))?;
                let least =
                    [place, Place::In(block)].map(|at| self.ranges.at(value.operand(0), at).0);
                (least[0].max(least[1]) + i128::from(step) >= 0)
                    .then(|| Some(input(0)?.plus(step.into())))?
            }
            // `a | b` is never more than `a + b`.
            Add | Or => Some(input(0)?.with(input(1)?, |a, b| a + b)),
            Multiply => Some(input(0)?.with(input(1)?, |a, b| a * b)),
            ShiftLeft => Some(input(0)?.with(power_of_two(value.operand(1))?, |a, b| a * b)),
            Remainder => Some(input(1)?.plus(-1)),
            ZeroExtend => input(0),
            Select => Some(input(1)?.either(input(2)?)),
            Phi => self.of_phi(value, depth),
            _ if calls("llvm.umin.") => {
                let exact = |index| self.exactly(value.operand(index));
                exact(0).or_else(|| exact(1)).or_else(|| input(0)).or_else(|| input(1))
            }
            _ => calls("llvm.usub.sat.").then(|| input(0))?,
        }
    }

    fn of_phi(&self, phi: Value, depth: u32) -> Option<Bound> {
        let block = phi.block()?;
        let found = self.loops.get(&block);
        if let Some(end) = found.and_then(|found| self.end_of_counter(found, phi)) {
            return Some(Bound {
                follows_counter: true,
                ..self.bound(end, Place::In(block), depth)?.plus(-1)
            });
        }
        // Round a loop, this finds a bound only where a branch gives one. Otherwise the depth runs out.
        let mut ways_in = phi
            .incoming()
            .map(|(from, value)| self.bound(value, Place::OnEdge(from, block), depth / 2));
        let first = ways_in.next()??;
        let all = ways_in.try_fold(first, |all, next| Some(all.either(next?)))?;
        Some(Bound { follows_counter: all.follows_counter || found.is_some(), ..all })
    }

    /// The `end` of a loop over `start..end` that LLVM has made to go on while `next != end`.
    fn end_of_counter(&self, found: &Loop, phi: Value) -> Option<Value> {
        let counter = found.counters().find(|it| it.current == phi && !it.is_falling)?;
        let (test, stays_if) = found.latch.test_for(found.header)?;
        let (Predicate::NotEqual, tested, end) = condition::comparison(test, stays_if)? else {
            return None;
        };
        let is_range = tested == counter.next
            && counter.step.as_integer() == Some(1)
            && found.is_invariant(end);
        (is_range && self.is_above(end, counter.start, Place::In(found.preheader))).then_some(end)
    }

    fn is_above(&self, end: Value, start: Value, place: Place) -> bool {
        let says_so = |predicate| {
            predicate == Predicate::UnsignedGreater
                || predicate == Predicate::NotEqual && start.as_integer() == Some(0)
        };
        end.as_integer().zip(start.as_integer()).is_some_and(|(end, start)| end > start)
            || self
                .ranges
                .facts
                .about(end, place)
                .any(|fact| fact.other == start && says_so(fact.predicate))
            || end
                .arguments_if::<2>("llvm.umin.")
                .is_some_and(|both| both.iter().all(|&it| self.is_above(it, start, place)))
    }
}

fn power_of_two(count: Value) -> Option<Bound> {
    Some(Bound::of(Polynomial::constant(1 << count.as_integer().filter(|&count| count < 32)?)))
}
