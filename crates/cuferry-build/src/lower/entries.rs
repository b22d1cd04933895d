//! Finishes the kernels' entry points.
//!
//! Each begins with a call to `__cuferry_enter`, whose arguments say what is known only there. Code
//! elsewhere asks for one of those with a call such as `__cuferry_current_report()`. None of these
//! functions exists: this step connects them.

use super::calls::Reach;
use super::ir::{Module, Value};
use crate::error::{Error, Result};

/// The functions that ask for an argument of `__cuferry_enter`, and that argument's position.
const REQUESTS: [(&str, u32); 3] =
    [("__cuferry_current_report", 0), ("__cuferry_blocks_above", 5), ("__cuferry_blocks_below", 6)];

/// Tells the optimizer that a request always gives the same answer, and does nothing else.
pub fn mark_requests_pure(module: &Module) {
    for request in REQUESTS.iter().filter_map(|(name, _)| module.function(name)) {
        // With no value, `memory` means that it touches none.
        for attribute in ["memory", "nounwind", "willreturn", "speculatable"] {
            module.add_attribute(request, attribute);
        }
    }
}

/// Leaves only the kernels visible, and the functions that a later step may add calls to.
pub fn hide_other_functions(module: &Module, needed_later: impl Fn(&str) -> bool) {
    for function in module.functions() {
        if !function.is_declaration() && !function.is_kernel() && !needed_later(&function.name()) {
            function.make_internal();
        }
    }
}

/// What a kernel's `#[kernel(..)]` attribute says.
pub struct Entry {
    pub kernel: Value,
    /// The call to `__cuferry_enter`.
    pub start: Value,
    block: Option<[u64; 3]>,
    pub stack_bytes: Option<u64>,
    pub is_fused: bool,
    resident_blocks: Option<u64>,
}

/// Inlining must have brought each call to `__cuferry_enter` into its kernel.
pub fn find(module: &Module) -> Result<Vec<Entry>> {
    let read = |start: Value| {
        let kernel = start.function().filter(|function| function.is_kernel())?;
        let [x, y, z, stack, fused, resident] =
            [1, 2, 3, 4, 7, 8].map(|index| start.operand(index).as_integer());
        let block = Some([x?, y?, z?]).filter(|&block| block != [0; 3]);
        Some(Entry {
            kernel,
            start,
            block,
            is_fused: fused? != 0,
            resident_blocks: Some(resident?).filter(|&blocks| blocks != 0),
            stack_bytes: Some(stack?).filter(|&bytes| bytes != 0),
        })
    };
    calls_to(module, "__cuferry_enter").into_iter().map(read).collect::<Option<_>>().ok_or_else(
        || Error::new("LLVM did not inline the start of a kernel; this is a bug in cuferry"),
    )
}

pub fn connect(module: &Module) -> Result<()> {
    let entries = find(module)?;
    let reaches = Vec::from_iter(entries.iter().map(|entry| Reach::of(module, entry.kernel)));
    for (name, position) in REQUESTS {
        let (mut relay, mut relaying) = (None, Vec::new());
        for request in calls_to(module, name) {
            let function = request.function().expect("a request is a call");
            let callers =
                entries.iter().zip(&reaches).filter(|(_, reach)| reach.contains(function));
            let starts = Vec::from_iter(callers.map(|(entry, _)| entry.start));
            let answers = Vec::from_iter(starts.iter().map(|start| start.operand(position)));
            let answer = match answers[..] {
                [own] if function.is_kernel() => own,
                [first, ..]
                    if answers.iter().all(|&other| other == first && !other.is_variable()) =>
                {
                    first
                }
                // A function that was not inlined cannot see the kernel's parameters, so the answer
                // goes through shared memory.
                _ => {
                    relaying.extend(starts);
                    let add = || module.add_shared(&format!("{name}_relay"), request.type_of());
                    module.before(request).load(*relay.get_or_insert_with(add))
                }
            };
            // SAFETY: the loop moves on.
            unsafe { request.replace(answer) };
        }
        for Entry { start, .. } in entries.iter().filter(|entry| relaying.contains(&entry.start)) {
            module.before(*start).store(start.operand(position), relay.expect("it is in use"));
        }
    }

    for Entry { kernel, start, block, resident_blocks, .. } in entries {
        if let Some([x, y, z]) = block {
            module.set_property(kernel, "nvvm.reqntid", &format!("{x},{y},{z}"));
        }
        if let Some(blocks) = resident_blocks {
            module.set_property(kernel, "nvvm.minctasm", &blocks.to_string());
        }
        // SAFETY: the call has no result, and the loop moves on.
        unsafe { start.erase() };
    }
    Ok(())
}

/// The code generator reads a parameter with `ld.global.nc` if it is `noalias` and `readonly`. Without
/// `nonnull`, each `slice.get(i)` would also test the address, since null is how `None` is stored.
pub fn mark_read_only_parameters(module: &Module) {
    for call in calls_to(module, "__cuferry_never_written") {
        if let Some(kernel) = call.function().filter(|function| function.is_kernel()) {
            for attribute in ["noalias", "readonly", "nonnull"] {
                module.add_parameter_attribute(kernel, call.operand(0), attribute);
            }
        }
        // SAFETY: the call has no result, and the loop moves on.
        unsafe { call.erase() };
    }
}

fn calls_to(module: &Module, name: &str) -> Vec<Value> {
    module.function(name).map(Value::users).unwrap_or_default()
}
