//! The least and the greatest value that each 64-bit integer of a function can have. This is interval analysis.

use std::collections::HashMap;

use super::condition;
use super::facts::{Facts, Place};
use super::loops::{self, Counter, Loop};
use crate::lower::ir::{Block, Function, Opcode, Predicate, Value};

/// Both ends are included, and are signed numbers.
#[derive(Clone, Copy, PartialEq)]
pub struct Range(pub i128, pub i128);

const ANY: Range = Range(i64::MIN as i128, i64::MAX as i128);

/// A loop's variable that keeps growing is tried at each of these bounds in turn.
const BOUNDS: [i128; 4] = [0, 1 << 16, (1 << 32) - 1, i64::MAX as i128];

impl Range {
    pub fn fits_unsigned(self) -> bool {
        self.0 >= 0 && self.1 <= u32::MAX.into()
    }

    pub fn fits_signed(self) -> bool {
        self.0 >= i32::MIN.into() && self.1 <= i32::MAX.into()
    }

    fn either(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    /// Code in which the two contradict each other never runs, and any answer will do for it.
    fn both(self, other: Self) -> Self {
        Some(Self(self.0.max(other.0), self.1.min(other.1)))
            .filter(|it| it.0 <= it.1)
            .unwrap_or(self)
    }

    /// The results of an operation that is monotonic in each operand, unless one of them wraps.
    fn with(self, other: Self, apply: fn(i128, i128) -> i128) -> Self {
        let corners = [(self.0, other.0), (self.0, other.1), (self.1, other.0), (self.1, other.1)];
        let all =
            corners.map(|(a, b)| Self(apply(a, b), apply(a, b))).into_iter().reduce(Self::either);
        all.filter(|all| all.either(ANY) == ANY).unwrap_or(ANY)
    }

    /// What is left of it if `self predicate other` is true.
    fn given(self, predicate: Predicate, other: Self) -> Self {
        let gap = i128::from(predicate.is_strict());
        match predicate {
            Predicate::Equal => self.both(other),
            Predicate::NotEqual => {
                let is_out = |end| i128::from(other == Self(end, end));
                self.both(Self(self.0 + is_out(self.0), self.1 - is_out(self.1)))
            }
            _ if predicate.is_signed() && predicate.is_less() => {
                self.both(Self(ANY.0, other.1 - gap))
            }
            _ if predicate.is_signed() => self.both(Self(other.0 + gap, ANY.1)),
            // A negative number is a large one here.
            _ if predicate.is_less() && other.0 >= 0 => self.both(Self(0, other.1 - gap)),
            _ if !predicate.is_less() && self.0 >= 0 => {
                self.both(Self(other.0.max(0) + gap, ANY.1))
            }
            _ => self,
        }
    }
}

pub struct Ranges {
    pub facts: Facts,
    ranges: HashMap<Value, Range>,
}

impl Ranges {
    pub fn of(function: Function) -> Self {
        let mut all = Self { facts: Facts::of(function), ranges: HashMap::new() };
        let loops = loops::in_function(function);
        let counters: HashMap<_, _> = loops
            .iter()
            .flat_map(|found| found.counters().map(move |it| (it.current, (found, it))))
            .collect();
        let blocks = all.facts.dominators.order.iter().copied();
        let values = Vec::from_iter(
            blocks.flat_map(Block::instructions).filter(|it| it.integer_bits() == Some(64)),
        );
        // Each range starts with what the first round gives, and grows until nothing changes.
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &value in &values {
                let counted = counters
                    .get(&value)
                    .and_then(|&(found, counter)| all.of_counter(found, counter));
                let mut new = counted.unwrap_or_else(|| all.work_out(value));
                if let Some(&old) = all.ranges.get(&value) {
                    let beyond =
                        |end: i128| BOUNDS.into_iter().find(|&bound| bound >= end).unwrap_or(ANY.1);
                    new = new.either(old);
                    if value.is(Opcode::Phi) {
                        new.0 = if new.0 < old.0 {
                            if new.0 >= 0 { 0 } else { -1 - beyond(-1 - new.0) }
                        } else {
                            new.0
                        };
                        new.1 = if new.1 > old.1 { beyond(new.1) } else { new.1 };
                    }
                }
                has_changed |= all.ranges.insert(value, new) != Some(new);
            }
        }
        all
    }

    /// Wherever it is used.
    pub fn anywhere(&self, value: Value) -> Range {
        let constant = value.as_signed().map(|it| Range(it.into(), it.into()));
        constant.or(self.ranges.get(&value).copied()).unwrap_or(ANY)
    }

    /// With what the branches on the way to `place` say.
    pub fn at(&self, value: Value, place: Place) -> Range {
        let facts = self.facts.about(value, place);
        facts.fold(self.anywhere(value), |range, fact| {
            range.given(fact.predicate, self.anywhere(fact.other))
        })
    }

    /// LLVM ends a loop with `!=`, which bounds a counter only if the counter cannot step past its end.
    fn of_counter(&self, found: &Loop, counter: Counter) -> Option<Range> {
        let (test, stays_if) = found.latch.test_for(found.header)?;
        let (Predicate::NotEqual, tested, end) = condition::comparison(test, stays_if)? else {
            return None;
        };
        let step =
            i128::from(counter.step.as_signed().filter(|&step| step != 0 && !counter.is_falling)?);
        ([counter.current, counter.next].contains(&tested) && found.is_invariant(end))
            .then_some(())?;

        let [start, end] =
            [counter.start, end].map(|value| self.at(value, Place::In(found.preheader)));
        let ahead = if tested == counter.next { step } else { 0 };
        let last = Range(end.0 - ahead, end.1 - ahead);
        let is_met = step.abs() == 1
            || start.0 == start.1 && last.0 == last.1 && (last.0 - start.0) % step == 0;
        let is_ahead = if step > 0 { start.1 <= last.0 } else { start.0 >= last.1 };
        (is_met && is_ahead).then(|| start.either(last))
    }

    fn work_out(&self, value: Value) -> Range {
        use Opcode::*;
        let block = value.block().expect("it is an instruction");
        let input = |index| self.at(value.operand(index), Place::In(block));
        let half_width = || 1 << (value.operand(0).integer_bits().expect("it is an integer") - 1);
        let opcodes = [
            Phi, Select, ZeroExtend, SignExtend, Add, Subtract, Multiply, And, Or, Xor, ShiftLeft,
            ShiftRight, Divide, Remainder, Call,
        ];
        let Some(opcode) = value.opcode_among(&opcodes) else { return ANY };
        match opcode {
            Phi => {
                // What comes round a loop has no range at first.
                let reached = value
                    .incoming()
                    .filter(|(_, it)| it.block().is_none() || self.ranges.contains_key(it));
                return reached
                    .map(|(from, it)| self.at(it, Place::OnEdge(from, block)))
                    .reduce(Range::either)
                    .unwrap_or(ANY);
            }
            Select => return input(1).either(input(2)),
            ZeroExtend if value.is_never_negative() => {
                return Range(0, largest(value.operand(0)).min(half_width() - 1));
            }
            ZeroExtend => return Range(0, largest(value.operand(0)).min(2 * half_width() - 1)),
            SignExtend => return Range(-half_width(), half_width() - 1),
            Call if Clamp::of(value).is_none() => return ANY,
            _ => {}
        }

        let (a, b) = (input(0), input(1));
        let (are_natural, is_count) = (a.0 >= 0 && b.0 >= 0, b.0 >= 0 && b.1 < 64);
        let least_natural = [a, b].into_iter().filter(|it| it.0 >= 0).map(|it| it.1).min();
        match (opcode, Clamp::of(value)) {
            (Add, _) => a.with(b, |a, b| a + b),
            (Subtract, _) => a.with(b, |a, b| a - b),
            (Multiply, _) => a.with(b, |a, b| a * b),
            (ShiftLeft, _) if is_count => a.with(b, |a, b| a << b),
            (ShiftRight, _) if is_count && a.0 >= 0 => a.with(b, |a, b| a >> b),
            (ShiftRight, _) if is_count && b.0 > 0 => Range(0, i128::from(u64::MAX) >> b.0),
            (Or | Xor, _) if are_natural => {
                Range(0, (a.1.max(b.1) as u128 + 1).next_power_of_two() as i128 - 1)
            }
            (Xor, _) if b == Range(-1, -1) => b.with(a, |a, b| a - b),
            (And | Remainder, _) | (_, Some(Clamp::Min)) => {
                least_natural.map_or(ANY, |most| Range(0, most))
            }
            (Divide, _) | (_, Some(Clamp::SaturatingSubtract)) if a.0 >= 0 => Range(0, a.1),
            (_, Some(Clamp::Max)) if are_natural => a.with(b, i128::max),
            _ => ANY,
        }
    }
}

/// A number that a narrower integer never exceeds, as an unsigned one.
fn largest(narrow: Value) -> i128 {
    let name = narrow.callee().map(|callee| callee.name()).unwrap_or_default();
    match narrow.operands_if(Opcode::And).and_then(|[_, mask]| mask.as_integer()) {
        Some(mask) => mask.into(),
        None if ["sreg.tid.", "sreg.ntid."].iter().any(|register| name.contains(register)) => 1024,
        None => i128::MAX,
    }
}

/// LLVM's functions that keep a 64-bit unsigned number within a bound.
#[derive(Clone, Copy)]
pub enum Clamp {
    Min,
    Max,
    SaturatingSubtract,
}

impl Clamp {
    pub fn of(value: Value) -> Option<Self> {
        match value.callee()?.name().as_str() {
            "llvm.umin.i64" => Some(Self::Min),
            "llvm.umax.i64" => Some(Self::Max),
            "llvm.usub.sat.i64" => Some(Self::SaturatingSubtract),
            _ => None,
        }
    }
}
