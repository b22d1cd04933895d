//! Finishes the kernels' entry points.
//!
//! Each begins with a call to `__cuferry_enter`, whose arguments say what is known only there. Code
//! elsewhere asks for one of those with a call such as `__cuferry_current_report()`. None of these
//! functions exists: this pass connects them.

use super::support;
use crate::error::{Error, Result};
use crate::lower::analysis::calls::Reach;
use crate::lower::ir::{Function, Module, Value};

/// The functions that ask for an argument of `__cuferry_enter`, and that argument's position.
pub const REQUESTS: [(&str, u32); 3] =
    [("__cuferry_current_report", 0), ("__cuferry_blocks_above", 5), ("__cuferry_blocks_below", 6)];

/// Takes a kernel's parameter that points at memory which nothing writes during the launch.
pub const NEVER_WRITTEN: &str = "__cuferry_never_written";

/// What `cuferry-device` asks about closures and sines, and wishes for loops. The passes for speed deal with them.
pub const IS_HEAVY: &str = "__cuferry_is_heavy";
pub const VISITS_ELEMENTS: &str = "__cuferry_visits_elements";
pub const TAKES_SINGLE_ELEMENTS: &str = "__cuferry_takes_single_elements";
pub const HAS_PARTNER: &str = "__cuferry_has_partner";
pub const UNROLL: &str = "__cuferry_unroll";

/// Answers each question that is still open with no, and drops each hint that no pass has taken.
pub fn drop_hints(module: &Module) {
    for name in
        [NEVER_WRITTEN, IS_HEAVY, VISITS_ELEMENTS, TAKES_SINGLE_ELEMENTS, HAS_PARTNER, UNROLL]
    {
        for call in module.calls_to(name) {
            if call.integer_bits().is_some() {
                call.redirect_uses_to(module.integer(1, 0));
            }
            // SAFETY: nothing uses the call any more, and the loop moves on.
            unsafe { call.erase() };
        }
    }
}

/// Leaves only the kernels visible, and the functions that a later pass may add calls to.
pub fn hide_all_but_kernels_and_support(module: &Module) {
    hide_functions(module, |function| !support::is_called_by_lowering(&function.name()));
}

pub fn hide_all_but_kernels(module: &Module) {
    hide_functions(module, |_| true);
}

fn hide_functions(module: &Module, may_go: impl Fn(Function) -> bool) {
    for function in module.functions() {
        if !function.is_declaration() && !function.is_kernel() && may_go(function) {
            function.make_internal();
        }
    }
}

/// What a kernel's `#[kernel(..)]` attribute says.
pub struct Entry {
    pub kernel: Function,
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
    module.calls_to("__cuferry_enter").into_iter().map(read).collect::<Option<_>>().ok_or_else(
        || Error::new("LLVM did not inline the start of a kernel; this is a bug in cuferry"),
    )
}

pub fn connect(module: &Module) -> Result<()> {
    let entries = find(module)?;
    let reaches = Vec::from_iter(entries.iter().map(|entry| Reach::of(module, entry.kernel)));
    for (name, position) in REQUESTS {
        let (mut relay, mut relaying) = (None, Vec::new());
        for request in module.calls_to(name) {
            let function = request.function().expect("a request is a call");
            let callers =
                entries.iter().zip(&reaches).filter(|(_, reach)| reach.contains(*function));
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
                    module
                        .before(request)
                        .load(request.type_of(), relay.get_or_insert_with(add).value())
                }
            };
            // SAFETY: the loop moves on.
            unsafe { request.replace(answer) };
        }
        for Entry { start, .. } in entries.iter().filter(|entry| relaying.contains(&entry.start)) {
            module
                .before(*start)
                .store(start.operand(position), relay.expect("it is in use").value());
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
