//! Moves statics to their address spaces. Rust has no way to say which, so the macros name it in a
//! link section.

use std::collections::HashMap;

use crate::lower::ir::{Global, Module, Space};

/// Declared but never defined: the launch says how large it is.
pub const DYNAMIC_SHARED: &str = "__cuferry_dynamic_shared";

pub fn place_statics(module: &Module) {
    for global in module.statics() {
        let space = match global.section().as_deref() {
            Some(".cuferry.constant") => Space::Constant,
            Some(".cuferry.global") => Space::Global,
            Some(".cuferry.shared") => Space::Shared,
            _ if global.name() == DYNAMIC_SHARED => Space::Shared,
            _ => continue,
        };
        // A static written for rust-cuda may be mangled. The host has to spell its name, so it gets
        // the plain one unless that is ambiguous.
        let short = short_name(*global);
        let is_mangled = space != Space::Shared && short != global.name();
        let is_clear = is_mangled && short.is_ascii() && count_namesakes(module, &short) == 1;
        let name = if is_clear { short } else { global.name() };
        // SAFETY: the loop moves on to the next static.
        unsafe { module.move_to_space(global, space, &name) };
    }
}

fn count_namesakes(module: &Module, short: &str) -> usize {
    let functions = module.functions().into_iter().map(|function| *function);
    let items = functions.chain(module.statics().into_iter().map(|global| *global));
    // Demangling all of `core` would be slow.
    items.filter(|&item| item.name().contains(short) && short_name(item) == short).count()
}

fn short_name(item: Global) -> String {
    item.path().rsplit("::").next().unwrap_or_default().into()
}

/// An enum keeps other things in a reference's place: null for `None`, any number for an `Err(usize)`.
/// If the reference is to shared or local memory, the code generator moves that number into the same
/// memory, and it comes back changed. It leaves alone a number that it cannot recognize. This comes
/// after the optimizer, which needs to.
pub fn hide_integers_as_pointers(module: &Module) {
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
