//! Refuses the kernels that a GPU could not load, or would get wrong without a word.

use super::address_spaces::DYNAMIC_SHARED;
use super::{entries, lines};
use crate::error::{Error, Result};
use crate::limits::undefined;
use crate::lower::analysis::calls::Reach;
use crate::lower::ir::{Module, Opcode, Value};

/// A GPU has no linker to find what the module does not define.
pub fn undefined_items(module: &Module) -> Result<()> {
    let functions = module.functions().into_iter().map(|function| ("function", *function));
    let statics = module.statics().into_iter().map(|global| ("static", *global));
    for (kind, item) in functions.chain(statics).filter(|(_, item)| item.is_declaration()) {
        let name = item.name();
        let is_supplied = item.is_intrinsic() || name == "vprintf" || name == DYNAMIC_SHARED;
        if let Some(user) = item.users().first().filter(|_| !is_supplied) {
            let user = user.function().map(|function| function.name());
            return Err(undefined(kind, &name, user.as_deref()));
        }
    }
    Ok(())
}

/// The `half` crate drops the low bits of an `f64` before it rounds. Its native build is as wrong, and
/// out of our reach, so a better function here would only make the two devices differ.
pub fn inexact_halves(module: &Module) -> Result<()> {
    const CONVERSIONS: [(&str, &str); 2] = [
        ("f16", "half::binary16::arch::f64_to_f16_fallback"),
        ("bf16", "half::bfloat::convert::f64_to_bf16"),
    ];
    let paths = Vec::from_iter(module.functions().iter().map(|function| function.path()));
    match CONVERSIONS.iter().find(|(_, path)| paths.iter().any(|used| used == path)) {
        None => Ok(()),
        Some((half, _)) => Err(Error::new(format!(
            "a kernel calls `{half}::from_f64`, which rounds some values the wrong way\n  \
             help: call `cuferry_device::half::{half}_from_f64`, with that crate's feature `half`"
        ))),
    }
}

/// The host cannot name such a static, so it could neither order the launches that change it nor tell
/// that a failed one has left it half done. The CPU device would even share it among all modules.
pub fn changing_statics(module: &Module) -> Result<()> {
    let mut changing = module.statics();
    changing
        .retain(|it| it.address_space() == Some(0) && !it.is_immutable() && !it.is_declaration());
    // A kernel with rust-cuda's ABI has no report, and is `unsafe` to launch.
    for entry in entries::find(module)?.iter().filter(|entry| entry.start.operand(0).is_variable())
    {
        let reach = Reach::of(module, entry.kernel);
        if let Some(found) = changing.iter().find(|&&it| reach.contains(*it)) {
            return Err(Error::new(format!(
                "kernel `{}` can change the static `{}`, which has no address space\n  \
                 help: write `#[address_space(global)] static NAME: u32 = 0;`, which has `fetch_add` and the other atomics",
                entry.kernel.name(),
                found.path()
            )));
        }
    }
    Ok(())
}

/// The files in which `cuferry-device` calls the closure of a `for_each`. They have no wait of their own.
const FOR_EACH_FILES: [&str; 2] = ["/src/view/division.rs", "/src/view/walk.rs"];

/// Threads get different numbers of elements, so they cannot all come to a wait inside a `for_each`.
/// The CPU device finds those that hide behind a function pointer.
pub fn waits_in_for_each(module: &Module) -> Result<()> {
    let is_for_each = |file: String| {
        file.contains("/cuferry-device") && FOR_EACH_FILES.iter().any(|end| file.ends_with(end))
    };
    let leads_to_wait = |call: Value| match call.callee() {
        Some(callee) => {
            Reach::of(module, callee).functions().any(|it| it.all_instructions().any(waits_for_all))
        }
        None => waits_for_all(call),
    };
    let mut calls =
        module.instructions(Opcode::Call).into_iter().filter(|call| call.is_convergent());
    let Some(wait) = calls
        .find(|&call| call.locations().any(|at| is_for_each(at.file())) && leads_to_wait(call))
    else {
        return Ok(());
    };
    let place = lines::in_user_code(wait).map(|at| format!(", at {}:{}", at.file(), at.line()));
    Err(Error::new(format!(
        "a barrier or a warp call stands inside `for_each`{}\n  \
         help: threads get different numbers of elements, and some get none: wait before or after the \
         `for_each`, or take `Cells` and index it with `thread::global_rank()`",
        place.unwrap_or_default()
    )))
}

/// Whether it is a barrier, or a warp instruction whose mask names every lane.
fn waits_for_all(instruction: Value) -> bool {
    let Some(text) = instruction.assembly() else { return false };
    // The mask is in the text, or else it is the last input.
    let has_full_mask = || {
        text.contains(", -1;")
            || instruction
                .operands()
                .filter(|it| it.integer_bits().is_some())
                .last()
                .is_some_and(|mask| mask.as_signed() == Some(-1))
    };
    text.contains("barrier.") || text.contains(".sync") && has_full_mask()
}
