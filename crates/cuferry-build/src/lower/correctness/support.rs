//! The functions of `cuferry-device` that the lowering adds calls to.

use crate::error::{Error, Result};
use crate::lower::ir::{Function, Module};

/// Such a function must outlive the first round of optimization, though nothing calls it yet.
pub fn is_called_by_lowering(name: &str) -> bool {
    name == "memcmp"
        || ["__cuferry_bytes_", "__cuferry_rem_", "__cuferry_stack_"]
            .iter()
            .any(|of| name.starts_with(of))
}

pub fn function(module: &Module, name: &str) -> Result<Function> {
    module.function(name).filter(|function| !function.is_declaration()).ok_or_else(|| {
        Error::new(format!(
            "the kernels need `{name}`, which `cuferry-device` should define\n  \
             help: use that crate, in the same version as `cuferry-build`"
        ))
    })
}
