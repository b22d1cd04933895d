//! Turns an instruction's text into a form that is quick to run.

use super::arithmetic::{self, Compute, Type};
use super::floats;
use super::memory::Space;
use super::program::{Names, Slot};
use super::statements::{items, list, number};
use crate::protocol::BLOCK;

pub struct Instruction {
    /// The predicate register that it depends on, and the value for which it runs.
    pub guard: Option<(usize, bool)>,
    pub action: Action,
    /// Registers.
    pub outputs: Vec<usize>,
    pub inputs: Vec<Operand>,
    pub text: String,
}

#[derive(Clone, Copy)]
pub enum Operand {
    /// Plus an offset, which only an address has.
    Register(usize, u64),
    Constant(u64),
    /// The address at an offset in the function's frame.
    Frame(u64),
    Thread,
    Lane,
    LaneBit,
    Block,
    Blocks,
}

/// In a memory access, the first input is the address.
pub enum Action {
    Compute(Compute),
    /// An addition or a subtraction that can read and write the carry flag.
    Carry {
        of: Type,
        /// If its first term is a product, the bit at which the part that it takes starts.
        product_from: Option<u32>,
        subtracts: bool,
        reads: bool,
        writes: bool,
    },
    /// A `mov` to several registers, each of which gets this many bits.
    Unpack(u32),
    Load(Option<Space>, Type),
    Store(Option<Space>, Type),
    /// Computes the new value from the old one and the other inputs.
    Atomic(Option<Space>, Type, Compute),
    IsIn(Space),
    StackPointer,
    /// To the label that the input picks, or to the only one.
    Jump(Vec<usize>),
    Call {
        arguments: Vec<Slot>,
        result: Option<Slot>,
    },
    Return,
    Exit,
    Trap,
    Wait(Wait),
    Nothing,
}

/// What a thread can only do together with others. The last input of a warp's is its mask of lanes.
#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    /// Its output, if it has one, is how many threads had a true last input.
    Barrier,
    WarpBarrier,
    Ballot,
    ShuffleFrom,
    ShuffleUp,
    ShuffleXor,
}

pub fn instruction<'a>(text: &'a str, names: &mut Names<'a>) -> Option<Instruction> {
    let first_word =
        |text: &'a str| text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    let (guard, rest) = match text.strip_prefix('@').map(first_word) {
        Some((test, rest)) => {
            (Some((names.register(test.trim_start_matches('!')), !test.starts_with('!'))), rest)
        }
        None => (None, text),
    };
    let (opcode, operands) = first_word(rest);
    let (words, operands) = (Vec::from_iter(opcode.split('.')), Vec::from_iter(list(operands)));
    let space = words.iter().find_map(|word| Space::named(word));
    let of = Type::named(words.last()?);

    // Most instructions write their first operand, and read the others.
    let (mut outputs, mut inputs) = operands.split_at(operands.len().min(1));
    let action = match words[..] {
        ["ld", ..] => Action::Load(space, of?),
        ["atom", .., operation, _] => {
            Action::Atomic(space, of?, arithmetic::atomic(operation, of?)?)
        }
        ["isspacep", _] => Action::IsIn(space?),
        ["stacksave", _] => Action::StackPointer,
        ["barrier", "red", "popc", _] => Action::Wait(Wait::Barrier),
        ["vote", "sync", "ballot", _] => Action::Wait(Wait::Ballot),
        ["shfl", "sync", "idx", _] => Action::Wait(Wait::ShuffleFrom),
        ["shfl", "sync", "up", _] => Action::Wait(Wait::ShuffleUp),
        ["shfl", "sync", "bfly", _] => Action::Wait(Wait::ShuffleXor),
        ["mov", _] if outputs[0].starts_with('{') => {
            Action::Unpack(of?.bits / items(outputs[0]).count() as u32)
        }
        ["mov", _] if inputs[0].starts_with('{') => {
            Action::Compute(arithmetic::pack(of?.bits / items(inputs[0]).count() as u32))
        }
        [name @ ("addc" | "subc" | "madc"), ..] | [name @ ("add" | "sub" | "mad"), .., "cc", _] => {
            Action::Carry {
                of: of?,
                product_from: name.starts_with("mad").then_some(if words[1] == "hi" {
                    of?.bits
                } else {
                    0
                }),
                subtracts: name.starts_with("sub"),
                reads: name.ends_with('c'),
                writes: words.contains(&"cc"),
            }
        }
        _ if let Some(compute) =
            floats::compute(&words).or_else(|| arithmetic::compute(&words)) =>
        {
            Action::Compute(compute)
        }
        _ => {
            (outputs, inputs) = (&[], &operands);
            match words[..] {
                ["st", ..] => Action::Store(space, of?),
                ["barrier", "sync"] => Action::Wait(Wait::Barrier),
                ["bar", "warp", "sync"] => Action::Wait(Wait::WarpBarrier),
                ["bra", ..] => {
                    inputs = &[];
                    Action::Jump(vec![names.label(operands[0])])
                }
                ["brx", ..] => {
                    inputs = &operands[..1];
                    Action::Jump(
                        list(names.tables.get(operands[1])?)
                            .map(|label| names.label(label))
                            .collect(),
                    )
                }
                ["call", ..] => {
                    // `call (result), callee, (arguments)`, where both lists may be missing.
                    let callee = usize::from(operands[0].starts_with('('));
                    inputs = &operands[callee..=callee];
                    let slots = |list: Option<&&str>| {
                        let listed = list
                            .filter(|list| list.starts_with('('))
                            .into_iter()
                            .flat_map(|list| items(list));
                        listed
                            .map(|name| names.slots.get(name).copied())
                            .collect::<Option<Vec<_>>>()
                    };
                    Action::Call {
                        arguments: slots(operands.get(callee + 1))?,
                        result: slots(operands.first())?.pop(),
                    }
                }
                ["ret"] => Action::Return,
                ["exit"] => Action::Exit,
                ["trap"] => Action::Trap,
                // One thread runs at a time, so every access is in order already.
                ["fence" | "membar" | "nanosleep" | "prefetch", ..] => Action::Nothing,
                _ => return None,
            }
        }
    };
    Some(Instruction {
        guard,
        action,
        outputs: outputs
            .iter()
            .flat_map(|list| items(list))
            .map(|name| names.register(name))
            .collect(),
        inputs: inputs
            .iter()
            .flat_map(|list| items(list))
            .map(|text| operand(text, names))
            .collect::<Option<_>>()?,
        text: text.into(),
    })
}

fn operand<'a>(text: &'a str, names: &mut Names<'a>) -> Option<Operand> {
    let text = text.trim_matches(['[', ']']);
    let (name, offset) = text.split_once('+').unwrap_or((text, "0"));
    let offset = number(offset)?;
    if let Some(value) = number(name).or(names.addresses.get(name).copied()) {
        return Some(Operand::Constant(value.wrapping_add(offset)));
    }
    if let Some(slot) = names.slots.get(name) {
        return Some(Operand::Frame(slot.offset.wrapping_add(offset)));
    }
    // Every launch has one dimension.
    Some(match name.split_once('.').unwrap_or((name, "")) {
        ("%tid", "x") => Operand::Thread,
        ("%ntid", "x") => Operand::Constant(BLOCK as u64),
        ("%ctaid", "x") => Operand::Block,
        ("%nctaid", "x") => Operand::Blocks,
        ("%tid" | "%ctaid", _) => Operand::Constant(0),
        ("%ntid" | "%nctaid", _) => Operand::Constant(1),
        ("%laneid", _) => Operand::Lane,
        ("%lanemask_eq", _) => Operand::LaneBit,
        (_, "") if !name.starts_with('!') => Operand::Register(names.register(name), offset),
        _ => return None,
    })
}
