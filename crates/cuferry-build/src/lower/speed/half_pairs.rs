//! Does the same `f16` arithmetic on both halves of a word with one instruction.

use std::collections::HashMap;

use crate::lower::analysis::pieces;
use crate::lower::ir::{Block, Function, Module, Opcode, Value};

const ARITHMETIC: [Opcode; 3] = [Opcode::FloatAdd, Opcode::FloatSubtract, Opcode::FloatMultiply];

/// What an operand is in terms of pairs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// One half of a word.
    Word(pieces::Word),
    /// One half of the result of the step with this number.
    Step(usize),
    /// The same value for both halves.
    Both(Value),
}

/// One operation, with the instruction that does it to the low half and the one for the high half.
struct Step {
    opcode: Opcode,
    sources: [Source; 2],
    halves: [Option<Value>; 2],
    first: Value,
}

pub fn pack(module: &Module) {
    for block in module.functions().into_iter().flat_map(Function::blocks) {
        let mut pairs = HashMap::new();
        for (number, Step { opcode, sources, halves, first }) in
            steps(module, block).into_iter().enumerate()
        {
            let is_there =
                |source: &Source| !matches!(source, Source::Step(of) if !pairs.contains_key(of));
            let ([Some(low), Some(high)], true) = (halves, sources.iter().all(is_there)) else {
                continue;
            };
            // All that the earlier of the two needs is there before it, and so is the other half of that.
            let code = module.before(first);
            let [a, b] = sources.map(|source| match source {
                Source::Word(word) => {
                    code.reinterpret(word.value(module, code), first.type_of().vector(2))
                }
                Source::Step(of) => pairs[&of],
                Source::Both(value) => code.pair([value; 2]),
            });
            let pair = code.binary(opcode, a, b);
            pairs.insert(number, pair);
            (0..)
                .zip([low, high])
                .for_each(|(index, half)| half.redirect_uses_to(code.element(pair, index)));
        }
    }
}

/// The block's operations on halves of words, each after those that it needs.
fn steps(module: &Module, block: Block) -> Vec<Step> {
    let (mut steps, mut numbers, mut results) =
        (Vec::<Step>::new(), HashMap::new(), HashMap::new());
    for instruction in block.instructions().filter(|it| it.is_half()) {
        let Some(opcode) = instruction.opcode_among(&ARITHMETIC) else { continue };
        let operands = [0, 1].map(|index| {
            let operand = instruction.operand(index);
            // A parameter is the same for all elements.
            let in_word = pieces::locate(module, operand, 16)
                .filter(|(word, _)| word.whole.block().is_some());
            let half = results
                .get(&operand)
                .copied()
                .or(in_word.map(|(word, start)| (Source::Word(word), start as usize / 16)));
            half.map_or((Source::Both(operand), None), |(source, half)| (source, Some(half)))
        });
        let half = match operands.map(|(_, half)| half) {
            [Some(a), Some(b)] if a != b => continue,
            [Some(half), _] | [_, Some(half)] => half,
            _ => continue,
        };
        let sources = operands.map(|(source, _)| source);
        // Addition and multiplication take their operands in either order.
        let swapped = numbers
            .get(&(opcode as u8, [sources[1], sources[0]]))
            .filter(|_| opcode != Opcode::FloatSubtract);
        let number = swapped
            .copied()
            .unwrap_or_else(|| *numbers.entry((opcode as u8, sources)).or_insert(steps.len()));
        if number == steps.len() {
            steps.push(Step { opcode, sources, halves: [None; 2], first: instruction });
        }
        steps[number].halves[half].get_or_insert(instruction);
        results.insert(instruction, (Source::Step(number), half));
    }
    steps
}
