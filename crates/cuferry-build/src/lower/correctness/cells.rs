//! Gives the loads and stores of cells their scope, which Rust has no way to say.

use crate::error::{Error, Result};
use crate::lower::ir::{Function, Module, Scope, Value};

/// Replaces each `__cuferry_load(cell, bits, scope)` and `__cuferry_store(cell, bits, scope, word)` by a
/// relaxed atomic access.
pub fn make_accesses(module: &Module) -> Result<()> {
    let read = |call: Value| {
        let scopes = [Scope::Cell, Scope::Block, Scope::Device];
        Some((
            call.operand(1).as_integer()? as u32,
            *scopes.get(call.operand(2).as_integer()? as usize)?,
        ))
    };
    let not_constant =
        || Error::new("a cell's access has no constant scope; this is a bug in cuferry");
    for call in module.calls_to("__cuferry_load") {
        let (code, (bits, scope)) = (module.before(call), read(call).ok_or_else(not_constant)?);
        let load = code.load(module.integer_type(bits), call.operand(0));
        module.set_scope(load, Some(scope));
        // SAFETY: the loop moves on.
        unsafe { call.replace(code.resize(load, 64, false)) };
    }
    for call in module.calls_to("__cuferry_store") {
        let (code, (bits, scope)) = (module.before(call), read(call).ok_or_else(not_constant)?);
        let store = code.store(code.resize(call.operand(3), bits, false), call.operand(0));
        module.set_scope(store, Some(scope));
        // SAFETY: the call has no result, and the loop moves on.
        unsafe { call.erase() };
    }
    Ok(())
}

/// A `get` or a `set` that is still atomic sees, and is seen by, the whole device.
pub fn give_device_scope(module: &Module) {
    for access in module.functions().into_iter().flat_map(Function::all_instructions) {
        if module.is_cell_access(access) {
            module.set_scope(access, Some(Scope::Device));
        }
    }
}
