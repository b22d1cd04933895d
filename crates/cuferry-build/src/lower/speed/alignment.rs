//! Gives a kernel a second body, for the launches whose buffers are aligned.
//!
//! A slice of structs is aligned only as their fields are, so each field would be a load of its own. But
//! nearly every slice starts where its buffer does, at a multiple of 16 bytes:
//!
//! ```text
//! if the pointers, and the sizes that rows start at, are multiples of what is needed:
//!     the body, with each access as aligned as it then is
//! else:
//!     the body as it was
//! ```
//!
//! LLVM's `load-store-vectorizer` then joins the neighbours.

use std::collections::HashSet;

use super::second_body::{self, SecondBody};
use super::twin::Twin;
use crate::lower::analysis::addresses::Address;
use crate::lower::analysis::loops;
use crate::lower::analysis::low_bits::{LowBits, MOST_BITS};
use crate::lower::ir::{Block, Function, Insertion, Module, Opcode, Predicate, Value};

const WIDEST: u64 = 16;
/// A second body is worth its size if it saves one access for so many instructions.
const INSTRUCTIONS_FOR_AN_ACCESS: u64 = 100;

struct Access {
    instruction: Value,
    address: Value,
    /// For each alignment above its own that would save accesses, how many.
    savings: Vec<(u64, u64)>,
}

pub fn specialize(module: &Module) {
    for kernel in module.kernels() {
        let existing = SecondBody::of(kernel);
        let blocks =
            existing.as_ref().map_or_else(|| kernel.blocks().collect(), |body| body.blocks.clone());
        let accesses = accesses(module, kernel, &blocks);
        let low_bits = LowBits::of(module, accesses.iter().map(|access| access.address));
        let saved = |assumed: &[(Value, u32)]| -> u64 {
            let alignment = low_bits.alignments(assumed);
            let is_reached = |access: &Access, (bytes, count)| {
                u64::from(alignment(access.address) >= bytes) * count
            };
            accesses
                .iter()
                .flat_map(|it| it.savings.iter().map(move |&saving| is_reached(it, saving)))
                .sum()
        };

        // A struct that is passed by value is a pointer here, and has no address that could be tested.
        let by_value = Vec::from_iter(kernel.parameters_with("byval"));
        let parameters = kernel
            .arguments()
            .into_iter()
            .filter(|it| low_bits.depends_on(*it) && !by_value.contains(it));
        let mut assumed = Vec::from_iter(parameters.map(|parameter| (parameter, MOST_BITS)));
        let most = saved(&assumed);
        if most * INSTRUCTIONS_FOR_AN_ACCESS
            <= blocks.into_iter().flat_map(Block::instructions).count() as u64
        {
            continue;
        }
        // The less is assumed, the more launches take the second body.
        for index in 0..assumed.len() {
            // A buffer that is aligned at all is aligned for the widest access.
            let step = assumed[index].0.address_space().map_or(1, |_| WIDEST.ilog2() as usize);
            for zeros in (0..MOST_BITS).step_by(step).chain([MOST_BITS]) {
                assumed[index].1 = zeros;
                if saved(&assumed) == most {
                    break;
                }
            }
        }
        assumed.retain(|&(_, zeros)| zeros > 0);

        let (test, alignment) =
            (|code: Insertion| test(module, code, &assumed), low_bits.alignments(&assumed));
        let twin = match existing {
            Some(body) => {
                body.require(module, test);
                Twin::default()
            }
            None => second_body::add(module, kernel, test),
        };
        for Access { instruction, address, .. } in accesses {
            twin.value(instruction)
                .set_alignment(alignment(address).min(WIDEST).max(instruction.alignment()));
        }
    }
}

fn accesses(module: &Module, kernel: Function, blocks: &[Block]) -> Vec<Access> {
    let (weights, mut all) = (loops::weights(kernel), Vec::new());
    for &block in blocks {
        let weight = weights(block);
        let plain = block
            .instructions()
            .filter_map(|it| Some((it, it.as_access().filter(|_| it.is_plain())?)));
        let plain = Vec::from_iter(plain.map(|(it, (address, of))| {
            (it, address, Address::of(module, address), module.size_of(of))
        }));
        let places: HashSet<_> =
            plain.iter().map(|(it, _, place, _)| (it.is(Opcode::Load), place.clone())).collect();
        for (instruction, address, place, size) in plain {
            let is_load = instruction.is(Opcode::Load);
            // It is split into fewer parts, or joined with a neighbour.
            let saving = |bytes: u64| match size / bytes {
                0 => places.contains(&(is_load, place.plus(bytes / 2))).into(),
                parts => parts,
            };
            let wider =
                [2, 4, 8, WIDEST].into_iter().filter(|&bytes| bytes > instruction.alignment());
            let savings = wider.map(|bytes| (bytes, weight * saving(bytes))).collect();
            all.push(Access { instruction, address, savings });
        }
    }
    all
}

/// Whether each of `assumed` ends in so many zero bits.
fn test(module: &Module, code: Insertion, assumed: &[(Value, u32)]) -> Value {
    let stray_bits = assumed.iter().fold(module.integer(32, 0), |all, &(parameter, zeros)| {
        let low = code.resize(code.as_number(parameter), 32, false);
        code.binary(
            Opcode::Or,
            code.binary(Opcode::And, low, module.integer(32, (1 << zeros) - 1)),
            all,
        )
    });
    code.compare(Predicate::Equal, stray_bits, module.integer(32, 0))
}
