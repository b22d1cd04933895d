//! Mends what LLVM would compile wrongly for a GPU, most of it without a word.

use std::collections::HashMap;

use super::ir::{Module, Opcode, Ordering};
use super::support;
use crate::error::Result;

/// Parts of the PTX instructions whose effect depends on which threads run them together.
const WAITS: [&str; 6] = ["bar", ".sync", ".aligned", "activemask", "vote", "call"];

/// LLVM may copy a barrier into both sides of a branch, and then the threads of one block wait at
/// different barriers. It leaves alone what is marked `convergent`, and takes the mark off again
/// from the functions that turn out not to need it.
pub fn keep_barriers_whole(module: &Module) {
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        module.add_attribute(function, "convergent");
    }
    for call in module.instructions(Opcode::Call) {
        // A function pointer may lead to a barrier. Other assembly, as in math, may be copied freely.
        let may_wait = match call.assembly() {
            Some(text) => WAITS.iter().any(|word| text.contains(word)),
            None => call.callee().is_some_and(|callee| !callee.is_function()),
        };
        if may_wait {
            module.add_attribute(call, "convergent");
        }
    }
}

/// NVPTX drops the ordering of `fetch_add` and its kin, and has no `compiler_fence` at all.
pub fn order_atomics(module: &Module) {
    for fence in
        module.instructions(Opcode::Fence).into_iter().filter(|fence| fence.is_single_thread())
    {
        module.before(fence).compiler_fence();
        // SAFETY: a fence has no result, and the loop moves on.
        unsafe { fence.erase() };
    }
    for update in module.instructions(Opcode::AtomicUpdate) {
        let ordering = update.ordering();
        if matches!(ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst) {
            module.before(update).fence(ordering);
        }
        if matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst) {
            module.after(update).fence(Ordering::Acquire);
        }
        update.set_ordering(Ordering::Relaxed);
    }
}

/// NVPTX computes `x % y` as `x - trunc(x / y) * y`, which makes `1e10 % 3.0` 256.
pub fn replace_float_remainders(module: &Module) -> Result<()> {
    for remainder in module.instructions(Opcode::FloatRemainder) {
        if let Some(bits) = remainder.float_bits() {
            let exact = support::function(module, &format!("__cuferry_rem_f{bits}"))?;
            let result =
                module.before(remainder).call(exact, &Vec::from_iter(remainder.operands()));
            // SAFETY: the loop moves on.
            unsafe { remainder.replace(result) };
        }
    }
    Ok(())
}

/// From Rust 1.96 on, a float's `min` and `max` tell LLVM that either zero will do. LLVM then also
/// drops the addition from `x.min(y) + 0.0`, which is how one gets rid of a negative zero.
pub fn keep_signs_of_zeros(module: &Module) {
    for call in module.instructions(Opcode::Call) {
        let arguments = call.arguments_if::<2>("llvm.min").or(call.arguments_if("llvm.max"));
        if let Some(arguments) = arguments.filter(|_| call.ignores_sign_of_zero()) {
            let exact = module.before(call).call_like(call, &arguments);
            // SAFETY: the loop moves on.
            unsafe { call.replace(exact) };
        }
    }
}

/// An enum keeps other things in a reference's place: null for `None`, any number for an `Err(usize)`.
/// If the reference is to shared or local memory, the code generator moves that number into the same
/// memory, and it comes back changed. It leaves alone a number that it cannot recognize. This comes
/// after the optimizer, which needs to.
pub fn keep_integers_out_of_address_spaces(module: &Module) {
    for function in module.functions() {
        let mut hidden = HashMap::new();
        for user in Vec::from_iter(function.all_instructions()) {
            for (index, integer) in (0..).zip(user.operands()) {
                if integer.is_integer_as_pointer() {
                    let hide = || module.at_start_of(function).opaque(integer);
                    user.set_operand(index, *hidden.entry(integer).or_insert_with(hide));
                }
            }
        }
    }
}
