//! Turns rustc's LLVM module into PTX.

mod address_spaces;
mod api;
mod calls;
mod checks;
mod child;
mod driver_faults;
mod entries;
mod fusing;
mod half;
mod ir;
mod lines;
mod loops;
mod mends;
mod narrowing;
mod panics;
mod paths;
mod stack;
mod support;
mod tables;

use std::path::Path;

pub use child::in_child_process;
use ir::{Machine, Module};

use crate::error::Result;
use crate::limits::undefined;
use crate::toolchain::Llvm;

/// Brings an iterator's methods into its loop, and its fields into registers.
const OPEN_ITERATORS: &str =
    "cgscc(inline,function-attrs,function(sroa,early-cse,simplifycfg<no-speculate-blocks>))";

/// A `for` loop asks an iterator for an `Option`, and at once looks which it got. Jump threading joins
/// the two steps, and leaves the loop that one would have written by hand. Rotation then moves the
/// iterator's test to the end of the round, and the broken edges let it do so after a `break` too.
const UNTANGLE_ITERATORS: &str = "function(instcombine<no-verify-fixpoint>,jump-threading,\
    correlated-propagation,simplifycfg,break-crit-edges,loop(loop-rotate),\
    jump-threading,simplifycfg,loop-simplify)";

/// Brings loops into the form that `loops` reads.
const TIDY_LOOPS: &str = "function(instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(loop-rotate,licm,simple-loop-unswitch<no-nontrivial>,indvars),instcombine<no-verify-fixpoint>,adce,loop-simplify,lcssa)";

fn lower(llvm: &Llvm, bitcode: &Path, arch: &str, features: &str) -> Result<String> {
    api::load(llvm)?;
    let machine = Machine::new(arch, features)?;
    let module = Module::read(bitcode)?;

    address_spaces::place_statics(&module);
    panics::redirect(&module)?;
    half::redirect(&module)?;
    entries::hide_other_functions(&module, support::is_called_by_lowering);
    module.run("globaldce", &machine)?;

    mends::replace_float_remainders(&module)?;
    mends::keep_signs_of_zeros(&module);
    entries::mark_requests_pure(&module);
    fusing::inline_operators(&module);
    mends::order_atomics(&module);
    mends::keep_barriers_whole(&module);
    panics::inline_paths(&module);
    module.run("always-inline", &machine)?;
    fusing::allow_outside_libraries(&module);
    // An instance of a generic kernel passes its parameters on in a tuple, which this takes apart.
    module.run("function(sroa)", &machine)?;
    entries::mark_read_only_parameters(&module);

    module.run(OPEN_ITERATORS, &machine)?;
    loops::keep_quotients_whole(&module);
    module.run_as_for_cpu(UNTANGLE_ITERATORS)?;
    loops::simplify_counters(&module);
    module.run("default<O3>", &machine)?;

    // Inlining has by now brought most of a kernel's code into its entry, and has shown which
    // recursion is real.
    fusing::keep_where_asked(&module, &entries::find(&module)?);
    let allowances = stack::add_checks(&module)?;
    stack::mark_returns(&module)?;
    entries::hide_other_functions(&module, |_| false);
    module.run("always-inline,globaldce,function(loop-simplify)", &machine)?;
    entries::connect(&module)?;

    // Short loops are unrolled by now, so that local arrays can stay in registers.
    loops::simplify_counters(&module);
    module.run(TIDY_LOOPS, &machine)?;
    loops::hoist_checks(&module);
    module.run("default<O3>", &machine)?;
    loops::unroll(&module, &machine)?;
    checks::join_neighbours(&module);
    panics::inline_reporters(&module);
    module.run("always-inline,globaldce,function(instsimplify,loop-simplify)", &machine)?;

    loops::count_down_to_zero(&module);
    narrowing::clamp_in_32_bits(&module);
    stack::record_sizes(&module, &allowances)?;
    tables::rebuild_in_shared_memory(&module)?;
    mends::keep_integers_out_of_address_spaces(&module);
    lines::point_at_user_code(&module);
    refuse_undefined(&module)?;
    let ptx = driver_faults::avoid(&module.emit_ptx(&machine)?);
    Ok(stack::with_version_for_checks(ptx))
}

fn refuse_undefined(module: &Module) -> Result<()> {
    let functions = module.functions().into_iter().map(|function| ("function", function));
    let statics = module.globals().into_iter().map(|global| ("static", global));
    for (kind, value) in functions.chain(statics).filter(|(_, value)| value.is_declaration()) {
        let name = value.name();
        let is_supplied =
            value.is_intrinsic() || name == "vprintf" || name == address_spaces::DYNAMIC_SHARED;
        if let Some(user) = value.users().first()
            && !is_supplied
        {
            return Err(undefined(
                kind,
                &name,
                user.function().map(|function| function.name()).as_deref(),
            ));
        }
    }
    Ok(())
}
