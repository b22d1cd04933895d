//! Makes the math of `libm` and the conversions of `half` the GPU's own instructions.
//!
//! Those crates know nothing of GPUs, so they work with shifts, branches and tables. `num-traits` and
//! `glam` call `libm` in turn. `cuferry-device` has a stand-in `__cuferry_CRATE_FUNCTION` for each.

use crate::lower::ir::{Function, Module};

const MODULES: [(&str, &str); 2] = [("libm", "libm::math::"), ("half", "half::binary16::arch::")];

pub fn redirect(module: &Module) {
    // Every crate that calls an inline function has a copy of its own.
    let may_match =
        |function: &Function| MODULES.iter().any(|(library, _)| function.name().contains(library));
    for original in module.functions().into_iter().filter(may_match) {
        let path = original.path();
        let stand_in = MODULES.into_iter().find_map(|(library, start)| {
            let name = path.strip_prefix(start)?.rsplit("::").next()?;
            module.function(&format!("__cuferry_{library}_{name}"))
        });
        // A function of the same name that takes other parameters does something else.
        if let Some(stand_in) = stand_in.filter(|it| it.contents_type() == original.contents_type())
        {
            original.redirect_uses_to(stand_in.value());
        }
    }
}
