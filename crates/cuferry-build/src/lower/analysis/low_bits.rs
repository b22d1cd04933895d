//! Works out the low bits of addresses from those of a kernel's parameters. This is congruence analysis.

use std::collections::HashMap;

use crate::lower::ir::{Module, Opcode, Value};

/// No more bits than this are followed.
pub const MOST_BITS: u32 = 10;

/// A number whose `count` lowest bits are `bits`.
#[derive(Clone, Copy, PartialEq)]
struct Known {
    count: u32,
    bits: u64,
}

impl Known {
    fn new(count: u32, bits: u64) -> Self {
        let count = count.min(MOST_BITS);
        Self { count, bits: bits & ((1 << count) - 1) }
    }

    fn zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.count)
    }

    /// What is true of both.
    fn either(self, other: Self) -> Self {
        let agreeing = (self.bits ^ other.bits).trailing_zeros();
        Self::new(self.count.min(other.count).min(agreeing), self.bits)
    }

    fn times(self, other: Self) -> Self {
        Self::new(
            (self.count + other.zeros()).min(other.count + self.zeros()),
            self.bits * other.bits,
        )
    }

    fn with(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self::new(self.count.min(other.count), combine(self.bits, other.bits))
    }
}

/// How a value follows from its inputs.
enum Rule {
    Constant(u64),
    /// It has no inputs, and nothing is known of it unless something is assumed.
    Unknown,
    /// It is one of its inputs.
    Either,
    /// A pointer plus an index times this size.
    Offset(u64),
    Binary(Opcode),
    ShiftRight(u32),
}

struct Node {
    rule: Rule,
    inputs: Vec<usize>,
    width: u32,
}

/// All that some addresses are computed from.
#[derive(Default)]
pub struct LowBits {
    numbers: HashMap<Value, usize>,
    nodes: Vec<Node>,
}

impl LowBits {
    pub fn of(module: &Module, addresses: impl IntoIterator<Item = Value>) -> Self {
        let (mut graph, mut values) = (Self::default(), Vec::new());
        let mut number = |value: Value, values: &mut Vec<Value>| {
            *graph.numbers.entry(value).or_insert_with(|| {
                values.push(value);
                values.len() - 1
            })
        };
        addresses.into_iter().for_each(|address| _ = number(address, &mut values));
        while let Some(&value) = values.get(graph.nodes.len()) {
            let (rule, inputs) = rule(module, value).unwrap_or((Rule::Unknown, Vec::new()));
            let inputs = inputs.into_iter().map(|input| number(input, &mut values)).collect();
            graph.nodes.push(Node { rule, inputs, width: value.integer_bits().unwrap_or(64) });
        }
        graph
    }

    pub fn depends_on(&self, value: Value) -> bool {
        self.numbers.contains_key(&value)
    }

    /// Gives each address's alignment, if each of `assumed` ends in so many zero bits.
    pub fn alignments(&self, assumed: &[(Value, u32)]) -> impl Fn(Value) -> u64 + use<'_> {
        let assumed: HashMap<_, _> =
            assumed.iter().map(|(value, zeros)| (self.numbers[value], *zeros)).collect();
        // A loop's variable starts out with its first value, and loses bits until nothing changes.
        let (mut all, mut has_changed) = (vec![None::<Known>; self.nodes.len()], true);
        while std::mem::take(&mut has_changed) {
            for (number, node) in self.nodes.iter().enumerate().rev() {
                let found = match node.rule {
                    Rule::Unknown => Some(Known::new(*assumed.get(&number).unwrap_or(&0), 0)),
                    _ => node.apply(|input| all[input]),
                };
                let found = found.map(|known| Known::new(known.count.min(node.width), known.bits));
                let new = found.into_iter().chain(all[number]).reduce(Known::either);
                has_changed |= std::mem::replace(&mut all[number], new) != new;
            }
        }
        move |address| all[self.numbers[&address]].map_or(1, |known| 1 << known.zeros())
    }
}

fn rule(module: &Module, value: Value) -> Option<(Rule, Vec<Value>)> {
    use Opcode::*;
    value.integer_bits().or(value.address_space())?;
    if let Some(constant) = value.as_integer() {
        return Some((Rule::Constant(constant), Vec::new()));
    }
    if let Some((pointer, index, size)) = module.as_element_offset(value) {
        return Some((Rule::Offset(size), vec![pointer, index]));
    }
    let extremes = ["llvm.umin.", "llvm.umax.", "llvm.smin.", "llvm.smax."];
    if let Some(both) = extremes.into_iter().find_map(|name| value.arguments_if::<2>(name)) {
        return Some((Rule::Either, both.into()));
    }
    let (binary, shifts) =
        ([Add, Subtract, Multiply, ShiftLeft, And, Or], [ShiftRight, SignedShiftRight]);
    let operands = || Vec::from_iter(value.operands());
    Some(match value.opcode_among(&binary) {
        Some(opcode) => (Rule::Binary(opcode), operands()),
        None if value.is_any(&shifts) => {
            (Rule::ShiftRight(value.operand(1).as_integer()? as u32), vec![value.operand(0)])
        }
        None if value.is(Select) => (Rule::Either, operands().split_off(1)),
        None => (
            value.is_any(&[Phi, ZeroExtend, SignExtend, Truncate]).then_some(Rule::Either)?,
            operands(),
        ),
    })
}

impl Node {
    /// `None` while an input has not been reached.
    fn apply(&self, known: impl Fn(usize) -> Option<Known>) -> Option<Known> {
        let (input, constant) =
            (|index: usize| known(self.inputs[index]), |bits| Known::new(MOST_BITS, bits));
        Some(match self.rule {
            Rule::Constant(bits) => constant(bits),
            Rule::Unknown | Rule::Either => {
                self.inputs.iter().filter_map(|&it| known(it)).reduce(Known::either)?
            }
            Rule::Offset(size) => {
                input(0)?.with(input(1)?.times(constant(size)), u64::wrapping_add)
            }
            Rule::ShiftRight(by) => {
                Known::new(input(0)?.count.saturating_sub(by), input(0)?.bits.unbounded_shr(by))
            }
            Rule::Binary(opcode) => {
                let (a, b) = (input(0)?, input(1)?);
                match opcode {
                    Opcode::Add => a.with(b, u64::wrapping_add),
                    Opcode::Subtract => a.with(b, u64::wrapping_sub),
                    Opcode::Multiply => a.times(b),
                    Opcode::Or => a.with(b, |a, b| a | b),
                    Opcode::And => Known::new(
                        a.count.min(b.count).max(a.zeros()).max(b.zeros()),
                        a.bits & b.bits,
                    ),
                    // A count is less than the width, so its low seven bits are all of it.
                    _ if b.count >= 7 => a.times(constant(1_u64.unbounded_shl(b.bits as u32))),
                    _ => Known::new(a.zeros(), 0),
                }
            }
        })
    }
}
