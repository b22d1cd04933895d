//! The passes, in their order. README.md says what each needs and keeps.

use super::correctness::{
    address_spaces, atomics, barriers, bulk_copies, cells, entries, facts, floats, lines,
    narrow_integers, panics, refusals, rust_cuda, sign_bits, stack, tables, variants, wrapping,
};
use super::ir::Module;
use super::speed::{
    self, alignment, bounded, carry_chains, checks, closures, copies, dot_products, fusing,
    half_pairs, hints, hoist, independence, last_round, latches, narrowing, references, reporters,
    sines, stand_ins, step_by, unroll,
};
use crate::arch::Arch;
use crate::error::Result;

/// What a pass is for, which decides when it runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Correctness,
    Speed,
    /// Checking or mending what rust-cuda's compiler makes of the same crate.
    RustCuda,
}

pub struct Pass<W> {
    pub name: &'static str,
    pub purpose: Purpose,
    pub work: W,
}

/// What a pass over the IR does.
#[derive(Clone, Copy)]
pub enum Work {
    Ours(fn(&Module)),
    /// One of ours that can refuse the module.
    Checked(fn(&Module) -> Result<()>),
    /// One of ours that runs LLVM's passes on some functions.
    Mixed(fn(&mut Module) -> Result<()>),
    /// One of ours that depends on the architectures.
    ForArchs(fn(&mut Module, &[Arch]) -> Result<()>),
    /// LLVM's own passes, as `opt -passes=` takes them.
    Llvm(&'static str),
    /// Those that LLVM would skip if it knew the target to be a GPU.
    LlvmAsForCpu(&'static str),
}

use Work::*;

impl Work {
    pub fn run(self, module: &mut Module, archs: &[Arch]) -> Result<()> {
        match self {
            Ours(pass) => pass(module),
            Checked(pass) => pass(module)?,
            Mixed(pass) => pass(module)?,
            ForArchs(pass) => pass(module, archs)?,
            Llvm(passes) => module.run(passes, true)?,
            LlvmAsForCpu(passes) => module.run(passes, false)?,
        }
        Ok(())
    }
}

const fn always<W>(name: &'static str, work: W) -> Pass<W> {
    Pass { name, purpose: Purpose::Correctness, work }
}

const fn speed<W>(name: &'static str, work: W) -> Pass<W> {
    Pass { name, purpose: Purpose::Speed, work }
}

const fn for_rust_cuda<W>(name: &'static str, work: W) -> Pass<W> {
    Pass { name, purpose: Purpose::RustCuda, work }
}

pub const ON_IR: &[Pass<Work>] = &[
    always("place-statics", Ours(address_spaces::place_statics)),
    always("redirect-panics", Checked(panics::redirect)),
    speed("redirect-math", Ours(stand_ins::redirect)),
    always("hide-functions", Ours(entries::hide_all_but_kernels_and_support)),
    always("drop-unused", Llvm("globaldce")),
    always("refuse-inexact-halves", Checked(refusals::inexact_halves)),
    always("add-variants", ForArchs(variants::add)),
    for_rust_cuda("mark-miscompiled", Ours(rust_cuda::mark_miscompiled)),
    always("cell-accesses", Checked(cells::make_accesses)),
    always("own-indices", Ours(facts::record_own_indices)),
    always("float-remainders", Checked(floats::replace_remainders)),
    always("signed-zeros", Ours(floats::keep_signs_of_zeros)),
    speed("small-formatting", Ours(hints::keep_formatting_small)),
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
    speed("merge-latches", Ours(latches::merge)),
    speed("whole-quotients", Ours(step_by::keep_quotients_whole)),
    speed("untangle-iterators", LlvmAsForCpu(UNTANGLE_ITERATORS)),
    speed("plain-latches", Ours(latches::prepare_rotation)),
    speed("rotate-loops", LlvmAsForCpu(ROTATE_LOOPS)),
    speed("last-round", Ours(last_round::drop_special_cases)),
    speed("step-by", Ours(step_by::undo_divisions)),
    speed("unroll-hints", Ours(unroll::pass_on_hints)),
    speed("pair-sines", Ours(sines::pair)),
    speed("weigh-closures", Mixed(closures::weigh)),
    speed("independent-elements", Ours(independence::record)),
    always("drop-hints", Ours(entries::drop_hints)),
    speed("single-calls", Ours(hints::inline_single_calls)),
    always("optimize", Llvm("default<O3>")),
    for_rust_cuda("refuse-miscompiled", Checked(rust_cuda::refuse_miscompiled)),
    always("refuse-waits-in-for-each", Checked(refusals::waits_in_for_each)),
    always("refuse-changing-statics", Checked(refusals::changing_statics)),
    always("read-only-globals", Ours(facts::record_read_only_globals)),
    speed("limit-fusing", Checked(fusing::keep_where_asked)),
    always("stack-checks", Checked(stack::add_checks)),
    always("stack-returns", Checked(stack::mark_returns)),
    speed("align-variables", Ours(copies::align_variables)),
    speed("long-copies", Checked(copies::loop_over_long)),
    always("hide-support", Ours(entries::hide_all_but_kernels)),
    always("inline-support", Llvm("always-inline,globaldce,function(loop-simplify)")),
    always("connect-entries", Checked(entries::connect)),
    speed("last-round", Ours(last_round::drop_special_cases)),
    speed("step-by", Ours(step_by::undo_divisions)),
    speed("optional-references", Ours(references::see_through_phis)),
    speed("array-loops", Ours(unroll::unroll_for_arrays)),
    speed("tidy-loops", Llvm(TIDY_LOOPS)),
    speed("bounded-body", Ours(bounded::drop_checks)),
    speed("tidy-bodies", Llvm("function(simplifycfg,loop-simplify,lcssa)")),
    speed("limit-growth", Ours(unroll::limit_growth)),
    speed("hoist-checks", Ours(hoist::hoist_checks)),
    speed("optimize-again", Llvm("default<O3>,function(loop-simplify)")),
    speed("exempt-rolled-loops", Ours(unroll::exempt_rolled_loops)),
    speed("short-copies", Ours(copies::spell_out_short)),
    speed("unroll-counts", Ours(unroll::pick_counts)),
    speed("unroll", Llvm(UNROLL)),
    speed("spare-rounds", Ours(unroll::unroll_spare_rounds)),
    speed("unroll-again", Llvm(UNROLL_AS_ASKED)),
    speed("plain-cells", Ours(speed::cells::make_plain)),
    always("cell-scopes", Ours(cells::give_device_scope)),
    speed("join-checks", Ours(checks::join_neighbours)),
    speed("aligned-body", Ours(alignment::specialize)),
    speed("join-accesses", Llvm("function(infer-alignment,load-store-vectorizer,dce)")),
    speed("dot-products", Ours(dot_products::use_dp4a)),
    speed("carry-chains", Ours(carry_chains::use_carries)),
    speed("half-pairs", Ours(half_pairs::pack)),
    speed("narrow-integers", Ours(narrowing::narrow)),
    speed("join-reporters", Ours(reporters::join)),
    speed("inline-reporters", Llvm("always-inline,globaldce,function(adce)")),
    always("wait-before-exits", Ours(bulk_copies::wait_before_exits)),
    always("local-atomics", Ours(atomics::update_locals_plainly)),
    always("stack-sizes", Checked(stack::record_sizes)),
    always("shared-tables", Checked(tables::rebuild_in_shared_memory)),
    always("integers-as-pointers", Ours(address_spaces::hide_integers_as_pointers)),
    always("local-memory", Ours(lines::mark_local_memory)),
    always("user-lines", Ours(lines::point_at_user_code)),
    always("refuse-undefined", Checked(refusals::undefined_items)),
];

/// What a pass over the PTX does.
pub type Rewrite = fn(&str) -> String;

/// These follow LLVM's code generator. None is for speed.
pub const ON_PTX: &[Pass<Rewrite>] = &[
    for_rust_cuda("cast-nan-to-zero", rust_cuda::cast_nan_to_zero),
    always("keep-bits-of-nans", sign_bits::keep_bits_of_nans),
    always("spell-out-negations", wrapping::spell_out_negations),
    always("promote-narrow-integers", narrow_integers::promote),
    always("forbid-unrolling", wrapping::forbid_unrolling),
    always("declare-tensor-maps", bulk_copies::declare_tensor_maps),
    always("raise-ptx-version", stack::raise_ptx_version),
];

/// Brings an iterator's methods into its loop, and its fields into registers.
const OPEN_ITERATORS: &str =
    "cgscc(inline,function-attrs,function(sroa,early-cse,simplifycfg<no-speculate-blocks>))";

/// A `for` loop asks an iterator for an `Option`, and at once looks which it got. Jump threading joins
/// the two steps, and leaves the loop that one would have written by hand.
const UNTANGLE_ITERATORS: &str =
    "function(instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,simplifycfg)";

/// Moves the iterator's test to the end of the round.
const ROTATE_LOOPS: &str = "function(loop(loop-rotate),jump-threading,simplifycfg,loop-simplify)";

/// Brings loops into the form that `hoist-checks` reads.
const TIDY_LOOPS: &str = "function(loop(loop-unroll-full),sroa,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(loop-rotate,licm,simple-loop-unswitch<no-nontrivial>,indvars),instcombine<no-verify-fixpoint>,adce,loop-simplify,lcssa)";

/// Unrolls loops in part, and then completely those that this has made short enough. LLVM leaves a loop
/// with a barrier alone if rounds could be left over, since those would need a copy of it.
const UNROLL: &str = "function(loop-unroll<O3;runtime;partial;no-peeling>,instcombine<no-verify-fixpoint>,\
    loop-unroll<O3;no-runtime;no-partial;no-peeling>,sroa,instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify)";

/// Unrolls only the loops that a pass has asked for.
const UNROLL_AS_ASKED: &str = "function(loop-unroll<O3;no-runtime;no-partial;no-peeling>,\
    instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify)";
