//! Makes panics cheap and informative.
//!
//! A GPU gives each thread the registers that its worst path needs, so a panic that is never taken
//! still slows a kernel down if it can reach `core`'s formatting code.

use rustc_demangle::demangle;

use super::ir::{Module, Opcode, Value};
use super::support;
use crate::error::{Error, Result};
use crate::rust::PANIC_STAND_INS;

/// The small functions in which every panic ends.
const REPORTERS: &str = "cuferry_device::arch::gpu::panic::fail_with_";

/// The module still holds all of `core`, so a function that is missing has been renamed or removed.
pub fn redirect(module: &Module) -> Result<()> {
    // A crate that does not use `cuferry-device` has a panic handler of its own.
    if PANIC_STAND_INS.iter().all(|(_, stand_in)| module.function(stand_in).is_none()) {
        return Ok(());
    }
    let functions =
        Vec::from_iter(module.functions().into_iter().map(|found| (path(found), found)));
    for (original, stand_in) in PANIC_STAND_INS {
        let changed = |how| {
            Error::new(format!(
                "`{original}` {how} in this Rust's `core`, so a kernel's panics would be slow and \
                 say less\n  help: build the kernels with a Rust that cuferry has been tested with, and its own source"
            ))
        };
        let (_, function) = functions
            .iter()
            .find(|(path, _)| path == original)
            .ok_or_else(|| changed("does not exist"))?;
        let stand_in = support::function(module, stand_in)?;
        if function.contents_type() != stand_in.contents_type() {
            return Err(changed("has other parameters"));
        }
        function.redirect_uses_to(stand_in);
    }
    Ok(())
}

fn path(function: Value) -> String {
    format!("{:#}", demangle(&function.name()))
}

/// With a panic's whole path inlined, the optimizer sees that its arguments are never formatted.
pub fn inline_paths(module: &Module) {
    let mut inlined = Vec::new();
    for function in module.functions() {
        let is_reporter = path(function).starts_with(REPORTERS);
        if function.has_attribute("noreturn")
            && !function.is_declaration()
            && !function.is_kernel()
            && !is_reporter
        {
            function.remove_attribute("noinline");
            module.add_attribute(function, "alwaysinline");
            inlined.push(function);
        }
    }
    for call in module.instructions(Opcode::Call) {
        if call.callee().is_some_and(|callee| inlined.contains(&callee)) {
            call.remove_attribute("noinline");
        }
    }
}

/// Gives each kernel one copy of each reporter, which all its checks jump to.
///
/// The driver takes it that any call returns, with some registers changed. So a call that is never made
/// still costs the code around it instructions, and its place in the uniform registers.
pub fn inline_reporters(module: &Module) {
    let mut reporters = module.functions();
    reporters.retain(|&function| path(function).starts_with(REPORTERS));
    for kernel in module.kernels() {
        reporters.iter().for_each(|&reporter| join_calls(module, kernel, reporter));
    }
}

fn join_calls(module: &Module, kernel: Value, reporter: Value) {
    let mut calls = kernel.instructions(Opcode::Call);
    calls.retain(|call| call.callee() == Some(reporter) && call.next().is(Opcode::Unreachable));
    let Some(&first) = calls.first() else { return };

    let common = module.add_last_block(kernel);
    let code = module.at_end_of(common);
    // The last operand is the callee.
    let arguments = first.operands().take(first.operand_count() as usize - 1);
    let phis = Vec::from_iter(arguments.map(|argument| code.phi(argument.type_of())));
    let call = code.call_like(first, &phis);
    module.add_attribute(call, "alwaysinline");
    code.copy(first.next());

    for call in calls {
        let block = call.block().expect("a call is an instruction");
        phis.iter()
            .zip(call.operands())
            .for_each(|(phi, argument)| phi.add_incoming(block, argument));
        // SAFETY: neither has a result, and the loop moves on.
        unsafe {
            call.next().erase();
            call.erase();
        }
        // Without an instruction of its own, the block's moves would be made before the check.
        module.at_end_of(block).effect("nanosleep.u32 0;");
        module.at_end_of(block).jump(common);
    }
}
