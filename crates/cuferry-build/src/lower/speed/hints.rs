//! Tells LLVM what it cannot know about a kernel's parameters and calls.

use crate::lower::correctness::entries::{NEVER_WRITTEN, REQUESTS};
use crate::lower::ir::{Function, Module, Value};
use crate::rust::FLOAT_FORMATTING;

/// Tells the optimizer that a request always gives the same answer, and does nothing else.
pub fn mark_requests_pure(module: &Module) {
    for request in REQUESTS.iter().filter_map(|(name, _)| module.function(name)) {
        // With no value, `memory` means that it touches none.
        for attribute in ["memory", "nounwind", "willreturn", "speculatable"] {
            module.add_attribute(request, attribute);
        }
    }
}

/// The code generator reads a parameter with `ld.global.nc` if it is `noalias` and `readonly`. Without
/// `nonnull`, each `slice.get(i)` would also test the address, since null is how `None` is stored.
pub fn mark_read_only_parameters(module: &Module) {
    for call in module.calls_to(NEVER_WRITTEN) {
        if let Some(kernel) = call.function().filter(|function| function.is_kernel()) {
            for attribute in ["noalias", "readonly", "nonnull"] {
                module.add_parameter_attribute(kernel, call.operand(0), attribute);
            }
            let position = |index| kernel.parameters().position(|it| it == call.operand(index));
            if let (Some(start), Some(len), Some(size)) =
                (position(0), position(1), call.operand(2).as_integer())
            {
                module.set_property(kernel, &slice_key(start), &format!("{len} {size}"));
            }
        }
        // SAFETY: the call has no result, and the loop moves on.
        unsafe { call.erase() };
    }
}

/// A function with one caller costs nothing to inline, however large it is.
pub fn inline_single_calls(module: &Module) {
    for function in module
        .functions()
        .into_iter()
        .filter(|it| !it.is_declaration() && !it.has_attribute("noinline"))
    {
        if matches!(function.users()[..], [only] if only.callee() == Some(function) && only.function() != Some(function))
        {
            module.add_attribute(function, "alwaysinline");
        }
    }
}

/// Formatting a float takes long arithmetic, whose copies would keep the driver's compiler busy for minutes.
pub fn keep_formatting_small(module: &Module) {
    let is_formatting =
        |it: &Function| FLOAT_FORMATTING.iter().any(|part| it.name().contains(part));
    for function in module.functions().into_iter().filter(is_formatting) {
        if !function.has_attribute("alwaysinline") {
            module.add_attribute(function, "noinline");
        }
    }
}

fn slice_key(position: usize) -> String {
    format!("cuferry-slice-{position}")
}

/// If a kernel's parameter is the start of a `&[T]`: the parameter that is its length, and the size of a `T`.
pub fn slice_at(kernel: Function, start: Value) -> Option<(Value, u64)> {
    let described = kernel.property(&slice_key(kernel.parameters().position(|it| it == start)?))?;
    let (len, size) = described.split_once(' ')?;
    Some((kernel.parameters().nth(len.parse().ok()?)?, size.parse().ok()?))
}
