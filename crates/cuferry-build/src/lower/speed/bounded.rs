//! Does the bounds checks of all threads at once, with a test of the kernel's arguments.
//!
//! ```text
//! if side * side <= picture.len():
//!     the body without the checks of picture[y * side + x], and with that index in 32 bits
//! else:
//!     the body as it was
//! ```

use super::second_body;
use crate::lower::analysis::bounds::{Bound, Bounds};
use crate::lower::analysis::polynomial::Polynomial;
use crate::lower::analysis::{condition, loops};
use crate::lower::ir::{Block, Insertion, Module, Opcode, Predicate, Value};

/// A second body is worth its size and its test if it saves so many checks, and one for so many instructions.
const FEWEST_CHECKS: usize = 4;
const INSTRUCTIONS_FOR_A_CHECK: usize = 50;

/// A check that passes if nothing in `given` is negative.
struct Proof {
    block: Block,
    passes_if: bool,
    index: Value,
    bound: Bound,
}

pub fn drop_checks(module: &Module) {
    for kernel in module.kernels() {
        let (bounds, weights) = (Bounds::of(kernel), loops::weights(kernel));
        let proofs = Vec::from_iter(kernel.blocks().filter_map(|block| prove(&bounds, block)));
        let saved: usize = proofs.iter().map(|proof| weights(proof.block) as usize).sum();
        if saved < FEWEST_CHECKS.max(kernel.all_instructions().count() / INSTRUCTIONS_FOR_A_CHECK) {
            continue;
        }

        let given = Vec::from_iter(proofs.iter().flat_map(|proof| &proof.bound.given));
        let twin = second_body::add(module, kernel, |code| test(code, &bounds.variables, &given));
        for Proof { block, passes_if, index, bound } in &proofs {
            twin.block(*block).set_test(module.integer(1, (*passes_if).into()));
            // In a loop, an address that is stepped along is cheaper still.
            if !bound.follows_counter {
                cut_to_32_bits(module, twin.value(*index), twin.block(*block));
            }
        }
    }
}

fn prove(bounds: &Bounds, block: Block) -> Option<Proof> {
    let next = block.successors().find(|next| !bounds.doomed.contains(next))?;
    block.successors().find(|other| bounds.doomed.contains(other))?;
    let (test, passes_if) = block.test_for(next)?;
    let (predicate, a, b) =
        condition::comparison(test, passes_if).filter(|it| it.1.integer_bits() == Some(64))?;
    let (predicate, index, len) =
        if predicate.is_less() { (predicate, a, b) } else { (predicate.swapped(), b, a) };
    (predicate.is_less() && !predicate.is_signed()).then_some(())?;

    let (mut bound, len) = (bounds.at(index, block)?, bounds.exactly(len)?);
    let needed = bound.most.clone().plus(predicate.is_strict().into());
    // An array is as long as a product, such as `width * height`. A bound above one has probably missed a
    // condition of the kernel's, and would send every launch to the slow body.
    let is_product = needed.0.values().filter(|&&coefficient| coefficient > 0).count() == 1;
    let room = len.most.clone() - needed;
    let may_hold = |it: &Polynomial| it.is_never_negative() || it.0.values().any(|&of| of > 0);
    bound.given.extend(
        len.given.into_iter().chain([room, Polynomial::constant(u32::MAX.into()) - len.most]),
    );
    (is_product && bound.given.iter().all(may_hold)).then_some(Proof {
        block,
        passes_if,
        index,
        bound,
    })
}

/// Whether no polynomial is negative, and no variable is so large that one might overflow.
fn test(code: Insertion, variables: &[Value], polynomials: &[&Polynomial]) -> Value {
    let mut most_bits = vec![64; variables.len()];
    for (product, coefficient) in
        polynomials.iter().flat_map(|it| &it.0).filter(|(of, _)| !of.is_empty())
    {
        // There is room for the sum of 32 terms.
        let bits =
            57_u64.saturating_sub(coefficient.unsigned_abs().ilog2().into()) / product.len() as u64;
        product.iter().for_each(|&number| most_bits[number] = most_bits[number].min(bits).min(32));
    }
    let variable = |number: usize| code.resize(variables[number], 64, false);
    let excess = (0..variables.len())
        .filter(|&it| most_bits[it] < 64)
        .map(|it| code.binary(Opcode::ShiftRight, variable(it), code.number(most_bits[it])));
    let excess = excess.fold(code.number(0), |all, bits| code.binary(Opcode::Or, bits, all));

    // One that cannot be negative, or is never less than another, says nothing new.
    let least = |polynomial: &Polynomial| -> i128 {
        let largest = |product: &[usize]| {
            product.iter().map(|&it| (1 << most_bits[it]) - 1).product::<i128>()
        };
        let counts =
            |(product, coefficient): &(&Vec<_>, &i128)| product.is_empty() || **coefficient < 0;
        polynomial
            .0
            .iter()
            .filter(counts)
            .map(|(product, coefficient)| coefficient * largest(product))
            .sum()
    };
    let mut needed = Vec::<&Polynomial>::new();
    for &new in polynomials.iter().filter(|it| least(it) < 0) {
        if !needed.iter().any(|&old| implies(old, new)) {
            needed.retain(|&old| !implies(new, old));
            needed.push(new);
        }
    }
    let signs = needed.into_iter().fold(code.number(0), |signs, polynomial| {
        let sum = polynomial.0.iter().fold(code.number(0), |sum, (product, &coefficient)| {
            let term = product.iter().fold(code.number(coefficient as u64), |term, &it| {
                code.binary(Opcode::Multiply, term, variable(it))
            });
            code.binary(Opcode::Add, sum, term)
        });
        code.binary(Opcode::Or, sum, signs)
    });
    let zero = code.number(0);
    code.all([
        code.compare(Predicate::Equal, excess, zero),
        code.compare(Predicate::SignedGreaterOrEqual, signs, zero),
    ])
}

/// Whether `b` is at least `a` for all whole numbers.
fn implies(a: &Polynomial, b: &Polynomial) -> bool {
    (b.clone() - a.clone()).is_never_negative()
}

/// Tells LLVM that the addresses after a check need only the low half of its index.
fn cut_to_32_bits(module: &Module, index: Value, check: Block) {
    // A constant that is added becomes part of the load or the store.
    if index.is_any(&[Opcode::Add, Opcode::Multiply]) && index.operand(1).is_variable() {
        let is_guarded = |user: &Value| {
            user.is(Opcode::Offset) && user.block().and_then(Block::only_predecessor) == Some(check)
        };
        for address in
            index.users().into_iter().filter(is_guarded).filter(|it| it.operand(1) == index)
        {
            let code = module.before(address);
            address.set_operand(1, code.binary(Opcode::And, index, code.number(u32::MAX.into())));
        }
    }
}
