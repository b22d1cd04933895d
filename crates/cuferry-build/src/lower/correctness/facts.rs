//! Tells the host what it must know about a kernel to launch it rightly.
//!
//! Each fact is a static of one byte, whose name says it. `cuferry` looks for those names.

use std::collections::HashSet;

use crate::lower::analysis::calls::Reach;
use crate::lower::ir::{Function, Module, Opcode, Space, Static};

pub fn record(module: &Module, fact: String) {
    module.add_static(&format!("__cuferry_{fact}"), module.integer(8, 1));
}

const ASKS_FOR_ITS_PLACE: &str = "cuferry-asks-for-its-place";

/// Whether it asks where its thread is, in the grid or in the block.
pub fn asks_for_its_place(kernel: Function) -> bool {
    kernel.property(ASKS_FOR_ITS_PLACE).is_some()
}

/// A kernel that asks where it is in the grid counts on a thread for each element. One that asks for
/// its row counts on a grid that has rows.
pub fn record_own_indices(module: &Module) {
    for (question, concerns_the_grid) in
        [("own_index", true), ("own_row", true), ("own_thread", false)]
    {
        let Some(marker) = module.function(&format!("__cuferry_{question}")) else { continue };
        for kernel in module.kernels() {
            if Reach::of(module, kernel).contains(*marker) {
                module.set_property(kernel, ASKS_FOR_ITS_PLACE, "yes");
                if concerns_the_grid {
                    record(module, format!("{question}_in_{}", kernel.name()));
                }
            }
        }
        for call in marker.users() {
            // SAFETY: the call has no result, and the loop moves on.
            unsafe { call.erase() };
        }
    }
}

/// Launches that only read a global need not wait for each other.
pub fn record_read_only_globals(module: &Module) {
    let mut globals = module.statics();
    globals.retain(|global| global.address_space() == Some(Space::Global as u32));
    let globals =
        Vec::from_iter(globals.into_iter().filter_map(|global| Some((global, writers(global)?))));
    for kernel in module.kernels() {
        let reach = Reach::of(module, kernel);
        for (global, writers) in globals.iter().filter(|(global, _)| reach.contains(**global)) {
            if !writers.iter().any(|&writer| reach.contains(*writer)) {
                record(module, format!("only_reads_{}$${}", kernel.name(), global.name()));
            }
        }
    }
}

/// The functions that do more with the address than load from it. `None` if a static holds it.
fn writers(global: Static) -> Option<HashSet<Function>> {
    use Opcode::*;
    let (mut writers, mut seen, mut pending) = (HashSet::new(), HashSet::new(), global.users());
    while let Some(user) = pending.pop() {
        match user.function() {
            _ if user.as_static().is_some() => return None,
            _ if user.is_any(&[Load, Compare]) || !seen.insert(user) => {}
            Some(function) if !user.is_any(&[Offset, AddressSpaceCast, Phi, Select]) => {
                _ = writers.insert(function)
            }
            _ => pending.extend(user.users()),
        }
    }
    Some(writers)
}
