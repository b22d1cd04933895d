//! Makes panics cheap and informative.
//!
//! A GPU gives each thread the registers that its worst path needs, so a panic that is never taken
//! still slows a kernel down if it can reach `core`'s formatting code.

use super::support;
use crate::error::{Error, Result};
use crate::lower::ir::{Function, Module, Opcode};
use crate::rust::PANIC_STAND_INS;

/// The module still holds all of `core`, so a function that is missing has been renamed or removed.
pub fn redirect(module: &Module) -> Result<()> {
    // A crate that does not use `cuferry-device` has a panic handler of its own.
    if PANIC_STAND_INS.iter().all(|(_, stand_in)| module.function(stand_in).is_none()) {
        return Ok(());
    }
    let functions =
        Vec::from_iter(module.functions().into_iter().map(|found| (found.name(), found)));
    for (original, stand_in) in PANIC_STAND_INS {
        let changed = |how| {
            Error::new(format!(
                "`{original}` {how} in this Rust's `core`, so a kernel's panics would be slow and \
                 say less\n  help: build the kernels with a Rust that cuferry has been tested with, and its own source"
            ))
        };
        // Demangling all of `core` would be slow.
        let last_word = original.rsplit("::").next().unwrap_or(original);
        let (_, function) = functions
            .iter()
            .find(|(name, found)| name.contains(last_word) && found.path() == original)
            .ok_or_else(|| changed("does not exist"))?;
        let stand_in = support::function(module, stand_in)?;
        if function.contents_type() != stand_in.contents_type() {
            return Err(changed("has other parameters"));
        }
        function.redirect_uses_to(stand_in.value());
    }
    Ok(())
}

/// Whether it is one of the small functions in which every panic ends.
pub fn is_reporter(function: Function) -> bool {
    function.path().starts_with("cuferry_device::arch::gpu::panic::fail_with_")
}

/// With a panic's whole path inlined, the optimizer sees that its arguments are never formatted.
pub fn inline_paths(module: &Module) {
    let mut inlined = Vec::new();
    for function in module.functions() {
        if function.has_attribute("noreturn")
            && !function.is_declaration()
            && !function.is_kernel()
            && !is_reporter(function)
        {
            function.remove_attribute("noinline");
            module.add_attribute(function, "alwaysinline");
            inlined.push(function);
        }
    }
    for call in module.instructions(Opcode::Call) {
        if call.callee().is_some_and(|callee| inlined.contains(&callee)) {
            call.remove_call_attribute("noinline");
        }
    }
}
