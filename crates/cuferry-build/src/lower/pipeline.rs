//! The passes, in their order. README.md says what each needs and keeps.

use super::correctness::{
    address_spaces, atomics, barriers, entries, facts, floats, lines, narrow_integers, panics,
    refusals, stack, tables, wrapping,
};
use super::ir::Module;
use super::speed::{
    checks, fusing, half, hints, hoist, last_round, narrowing, reporters, step_by, unroll,
};
use crate::error::Result;

pub struct Pass<W> {
    pub name: &'static str,
    pub is_for_speed: bool,
    pub work: W,
}

/// What a pass over the IR does.
#[derive(Clone, Copy)]
pub enum Work {
    Ours(fn(&Module)),
    /// One of ours that can refuse the module.
    Checked(fn(&Module) -> Result<()>),
    /// LLVM's own passes, as `opt -passes=` takes them.
    Llvm(&'static str),
    /// Those that LLVM would skip if it knew the target to be a GPU.
    LlvmAsForCpu(&'static str),
}

use Work::*;

impl Work {
    pub fn run(self, module: &mut Module) -> Result<()> {
        match self {
            Ours(pass) => pass(module),
            Checked(pass) => pass(module)?,
            Llvm(passes) => module.run(passes, true)?,
            LlvmAsForCpu(passes) => module.run(passes, false)?,
        }
        Ok(())
    }
}

const fn always<W>(name: &'static str, work: W) -> Pass<W> {
    Pass { name, is_for_speed: false, work }
}

const fn speed<W>(name: &'static str, work: W) -> Pass<W> {
    Pass { name, is_for_speed: true, work }
}

pub const ON_IR: &[Pass<Work>] = &[
    always("place-statics", Ours(address_spaces::place_statics)),
    always("redirect-panics", Checked(panics::redirect)),
    speed("redirect-half", Checked(half::redirect)),
    always("hide-functions", Ours(entries::hide_all_but_kernels_and_support)),
    always("drop-unused", Llvm("globaldce")),
    always("refuse-inexact-halves", Checked(refusals::inexact_halves)),
    always("own-indices", Ours(facts::record_own_indices)),
    always("float-remainders", Checked(floats::replace_remainders)),
    always("signed-zeros", Ours(floats::keep_signs_of_zeros)),
    speed("pure-requests", Ours(hints::mark_requests_pure)),
    speed("inline-operators", Ours(fusing::inline_operators)),
    always("order-atomics", Ours(atomics::add_fences)),
    always("mark-convergent", Ours(barriers::mark_convergent)),
    always("inline-panics", Ours(panics::inline_paths)),
    always("inline-marked", Llvm("always-inline")),
    speed("allow-fusing", Ours(fusing::allow_outside_libraries)),
    speed("open-parameters", Llvm("function(sroa)")),
    speed("read-only-parameters", Ours(hints::mark_read_only_parameters)),
    speed("open-iterators", Llvm(OPEN_ITERATORS)),
    speed("whole-quotients", Ours(step_by::keep_quotients_whole)),
    speed("untangle-iterators", LlvmAsForCpu(UNTANGLE_ITERATORS)),
    speed("last-round", Ours(last_round::drop_special_cases)),
    speed("step-by", Ours(step_by::undo_divisions)),
    always("optimize", Llvm("default<O3>")),
    always("refuse-waits-in-for-each", Checked(refusals::waits_in_for_each)),
    always("refuse-changing-statics", Checked(refusals::changing_statics)),
    always("read-only-globals", Ours(facts::record_read_only_globals)),
    speed("limit-fusing", Checked(fusing::keep_where_asked)),
    always("stack-checks", Checked(stack::add_checks)),
    always("stack-returns", Checked(stack::mark_returns)),
    always("hide-support", Ours(entries::hide_all_but_kernels)),
    always("inline-support", Llvm("always-inline,globaldce,function(loop-simplify)")),
    always("connect-entries", Checked(entries::connect)),
    speed("last-round", Ours(last_round::drop_special_cases)),
    speed("step-by", Ours(step_by::undo_divisions)),
    speed("tidy-loops", Llvm(TIDY_LOOPS)),
    speed("limit-growth", Ours(unroll::limit_growth)),
    speed("hoist-checks", Ours(hoist::hoist_checks)),
    speed("optimize-again", Llvm("default<O3>")),
    speed("exempt-rolled-loops", Ours(unroll::exempt_rolled_loops)),
    speed("unroll", Llvm(UNROLL)),
    speed("join-checks", Ours(checks::join_neighbours)),
    speed("join-reporters", Ours(reporters::join)),
    speed("inline-reporters", Llvm("always-inline,globaldce,function(instsimplify)")),
    speed("narrow-clamps", Ours(narrowing::clamp_in_32_bits)),
    always("local-atomics", Ours(atomics::update_locals_plainly)),
    always("stack-sizes", Checked(stack::record_sizes)),
    always("shared-tables", Checked(tables::rebuild_in_shared_memory)),
    always("integers-as-pointers", Ours(address_spaces::hide_integers_as_pointers)),
    always("user-lines", Ours(lines::point_at_user_code)),
    always("refuse-undefined", Checked(refusals::undefined_items)),
];

/// What a pass over the PTX does.
pub type Rewrite = fn(&str) -> String;

/// These follow LLVM's code generator. None is for speed.
pub const ON_PTX: &[Pass<Rewrite>] = &[
    always("spell-out-negations", wrapping::spell_out_negations),
    always("promote-narrow-integers", narrow_integers::promote),
    always("forbid-unrolling", wrapping::forbid_unrolling),
    always("raise-ptx-version", stack::raise_ptx_version),
];

/// Brings an iterator's methods into its loop, and its fields into registers.
const OPEN_ITERATORS: &str =
    "cgscc(inline,function-attrs,function(sroa,early-cse,simplifycfg<no-speculate-blocks>))";

/// A `for` loop asks an iterator for an `Option`, and at once looks which it got. Jump threading joins
/// the two steps, and leaves the loop that one would have written by hand. Rotation then moves the
/// iterator's test to the end of the round, and the broken edges let it do so after a `break` too.
const UNTANGLE_ITERATORS: &str = "function(instcombine<no-verify-fixpoint>,jump-threading,\
    correlated-propagation,simplifycfg,break-crit-edges,loop(loop-rotate),\
    jump-threading,simplifycfg,loop-simplify)";

/// Brings loops into the form that `hoist-checks` reads.
const TIDY_LOOPS: &str = "function(instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(loop-rotate,licm,simple-loop-unswitch<no-nontrivial>,indvars),instcombine<no-verify-fixpoint>,adce,loop-simplify,lcssa)";

/// Unrolls loops in part, and then completely those that this has made short enough. LLVM leaves a loop
/// with a barrier alone if rounds could be left over, since those would need a copy of it.
const UNROLL: &str = "function(loop-unroll<O3;runtime;partial;no-peeling>,instcombine<no-verify-fixpoint>,\
    loop-unroll<O3;no-runtime;no-partial;no-peeling>,sroa,instcombine<no-verify-fixpoint>,simplifycfg)";
