//! Multiplies and adds four pairs of bytes with one `dp4a`.

use std::collections::HashMap;

use crate::lower::analysis::pieces::{self, Word};
use crate::lower::analysis::sums;
use crate::lower::ir::{Module, Opcode, Value};

/// A byte of a word, widened to 32 bits.
#[derive(Clone, Copy)]
struct Byte {
    word: Word,
    start: u64,
    is_signed: bool,
}

/// Finds the sums of 32-bit integers that have the products of all four bytes of two words among their terms.
pub fn use_dp4a(module: &Module) {
    for sum in sums::whole(module, 32) {
        let mut terms = Vec::from_iter(sums::terms(sum).into_iter().map(Some));
        let (mut products, mut complete) = (HashMap::<_, [Option<usize>; 4]>::new(), Vec::new());
        for (position, term) in terms.iter().flatten().enumerate() {
            let Some([Some(a), Some(b)]) =
                term.operands_if(Opcode::Multiply).map(|both| both.map(|it| byte(module, it)))
            else {
                continue;
            };
            if a.start != b.start {
                continue;
            }
            let mut sides = [a, b].map(|it| (it.word, it.is_signed));
            if products.contains_key(&[sides[1], sides[0]]) {
                sides.reverse();
            }
            let found = products.entry(sides).or_default();
            found[a.start as usize / 8].get_or_insert(position);
            if found.iter().all(Option::is_some) {
                complete.push((sides, std::mem::take(found)));
            }
        }
        if complete.is_empty() {
            continue;
        }

        let code = module.before(sum);
        complete
            .iter()
            .flat_map(|(_, found)| found.iter().flatten())
            .for_each(|&position| terms[position] = None);
        let rest = terms.into_iter().flatten().reduce(|a, b| code.binary(Opcode::Add, a, b));
        let total = complete.into_iter().rev().fold(
            rest.unwrap_or(module.integer(32, 0)),
            |total, (sides, _)| {
                let [a, b] = sides.map(|(_, is_signed)| if is_signed { "s" } else { "u" });
                let [first, second] = sides.map(|(word, _)| word.value(module, code));
                code.intrinsic(
                    &format!("llvm.nvvm.idp4a.{a}.{b}"),
                    Some(sum.type_of()),
                    &[first, second, total],
                )
            },
        );
        sum.redirect_uses_to(total);
    }
}

fn byte(module: &Module, value: Value) -> Option<Byte> {
    use Opcode::*;
    let opcode =
        value.opcode_among(&[ZeroExtend, SignExtend, And, ShiftRight, SignedShiftRight])?;
    let (source, amount) = (value.operand(0), || value.operand(1).as_integer());
    let low_byte_of = match opcode {
        ZeroExtend | SignExtend => (source.integer_bits() == Some(8)).then_some(source),
        And => (amount() == Some(0xFF)).then_some(source),
        _ => (amount() == Some(24)).then_some(value),
    };
    let (word, start) = pieces::locate(module, low_byte_of?, 8)?;
    Some(Byte { word, start, is_signed: matches!(opcode, SignExtend | SignedShiftRight) })
}
