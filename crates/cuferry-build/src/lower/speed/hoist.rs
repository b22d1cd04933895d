//! Does the bounds checks of a whole loop in front of it. This is loop versioning.
//!
//! A check is cheap, but it is also a way out of the loop. A thread starts no load before
//! the check in front of it, and so cannot start several at once. So the loop gets a copy without the
//! checks that can be foreseen:
//!
//! ```text
//! guess the number of rounds
//! if every check and every test for the end passes in those rounds:
//!     run that many rounds of the copy
//! run the loop as it was, for the rounds that are left
//! ```
//!
//! Usually none is left. A bad index is still found by the original loop, in its own round and with its
//! own numbers. A wrong guess only costs time. A loop with a barrier is never copied.

use std::collections::HashSet;

use super::twin::Twin;
use super::unroll::{KEEP_ROLLED, must_stay_single};
use crate::lower::analysis::condition;
use crate::lower::analysis::linear::Claim;
use crate::lower::analysis::loops::{self, Loop};
use crate::lower::analysis::paths::doomed_blocks;
use crate::lower::ir::{Block, Module, Opcode, Predicate, Value};

/// A longer body gains nothing from being unrolled.
const MOST_INSTRUCTIONS: usize = 600;
/// A loop without checks is copied only to be counted, which pays for a short body.
const MOST_INSTRUCTIONS_WITHOUT_CHECKS: usize = 60;

/// What must be true for a round not to leave the loop.
struct Stay {
    claim: Claim,
    /// Where it is tested.
    block: Block,
    /// Whether leaving here means a panic.
    is_check: bool,
    /// Whether it is tested at the end of a round.
    is_at_latch: bool,
}

/// Every value that is used after a loop must pass through a phi, as it does after LLVM's `lcssa`.
pub fn hoist_checks(module: &Module) {
    for function in module.functions() {
        let (loops, doomed) = (loops::in_function(function), doomed_blocks(function));
        for found in loops::innermost(&loops).filter(|found| may_be_copied(found)) {
            if let Some(stays) = stays(module, found, &doomed).filter(|stays| gains(found, stays)) {
                add_unchecked_copy(module, found, &stays);
            }
        }
    }
}

fn may_be_copied(found: &Loop) -> bool {
    found.instructions().count() <= MOST_INSTRUCTIONS && !found.instructions().any(must_stay_single)
}

/// `None` if some way out of the loop cannot be foreseen. A check that cannot stays in the copy.
fn stays(module: &Module, found: &Loop, doomed: &HashSet<Block>) -> Option<Vec<Stay>> {
    let mut stays = Vec::new();
    for (block, exit) in found.exits() {
        let ((test, leaves_if), is_check) = (block.test_for(exit)?, doomed.contains(&exit));
        let stay = |(part, outcome)| {
            let claim = Claim::new(module, found, condition::comparison(part, outcome)?)?;
            Some(Stay { claim, block, is_check, is_at_latch: block == found.latch })
        };
        match condition::parts(test, !leaves_if).into_iter().map(stay).collect::<Option<Vec<_>>>() {
            None if is_check && block != found.latch => {}
            foreseen => stays.extend(foreseen?),
        }
    }
    Some(stays)
}

impl Stay {
    fn ends_loop(&self) -> bool {
        !self.is_check && self.claim.may_end()
    }
}

fn gains(found: &Loop, stays: &[Stay]) -> bool {
    let llvm_can_count = matches!(stays, [only] if only.claim.is_easy_to_count());
    let is_short = found.instructions().count() <= MOST_INSTRUCTIONS_WITHOUT_CHECKS;
    stays.iter().any(Stay::ends_loop)
        && (stays.iter().any(|stay| stay.is_check) || is_short && !llvm_can_count)
}

fn add_unchecked_copy(module: &Module, found: &Loop, stays: &[Stay]) {
    let ends = || stays.iter().filter(|stay| stay.ends_loop());
    let (forecast, after_copy) =
        (module.add_block_before(found.header), module.add_block_before(found.header));
    let entry = found.preheader.terminator();

    // For a round or two, the forecast would cost more than it saves.
    let code = module.before(entry);
    let is_long = code.all(ends().flat_map(|Stay { claim, .. }| {
        let (distance, stride) = claim.distance_and_stride(code);
        let two_strides = code.binary(Opcode::Add, stride, stride);
        [
            claim.holds_at_first(code),
            code.compare(Predicate::UnsignedGreaterOrEqual, distance, two_strides),
        ]
    }));
    code.branch(code.freeze(is_long), forecast, found.header);

    // The test at the end of the copy's last round is really made, so it need not be foreseen.
    let code = module.at_end_of(forecast);
    let last_rounds = ends().map(|stay| {
        code.binary(
            Opcode::Add,
            stay.claim.guess_last_round(code),
            code.number(stay.is_at_latch.into()),
        )
    });
    let last = last_rounds.fold(code.number(i32::MAX as u64 - 1), |least, other| {
        code.choose(Predicate::UnsignedLess, code.freeze(other), least)
    });
    let before_last = code.binary(
        Opcode::Subtract,
        code.choose(Predicate::UnsignedGreater, last, code.number(1)),
        code.number(1),
    );
    let all_pass = code.all(stays.iter().map(|stay| {
        stay.claim.holds_until(code, if stay.is_at_latch { before_last } else { last })
    }));
    let rounds = code.resize(code.binary(Opcode::Add, last, code.number(1)), 32, false);

    let copy = counted_copy(module, found, stays, [forecast, after_copy], rounds);
    module.at_end_of(forecast).branch(all_pass, copy.block(found.header), found.header);
    for phi in found.header.phis() {
        let (start, next) = (phi.from(found.preheader), phi.from(found.latch));
        phi.add_incoming(forecast, start.expect("the preheader leads here"));
        phi.add_incoming(after_copy, copy.value(next.expect("the latch leads here")));
    }
    module.before(found.header.first_after_phis()).effect(KEEP_ROLLED);
    // SAFETY: a branch has no result, and the new one has taken its place.
    unsafe { entry.erase() };
}

/// Copies the loop without the ways out that `stays` foresee. The copy runs a given number of rounds, and
/// then goes through `to` to wherever the loop's latch would.
fn counted_copy(
    module: &Module,
    found: &Loop,
    stays: &[Stay],
    [from, to]: [Block; 2],
    rounds: Value,
) -> Twin {
    let twin = Twin::of(module, &found.blocks, from, to);
    let (header, latch) = (twin.block(found.header), twin.block(found.latch));
    module.at_end_of(to).take(latch.terminator());
    to.map_successors(|next| if next == header { found.header } else { next });
    for (block, exit) in found.exits() {
        let way_out = if block == found.latch { to } else { twin.block(block) };
        for phi in exit.phis() {
            phi.add_incoming(way_out, twin.value(phi.from(block).expect("the block leads here")));
        }
        if block != found.latch && stays.iter().any(|stay| stay.block == block) {
            let (_, leaves_if) = block.test_for(exit).expect("a stay comes from a test");
            way_out.set_test(module.integer(1, (!leaves_if).into()));
        }
    }

    let left = module.before(header.first()).phi(rounds.type_of());
    let code = module.at_end_of(latch);
    let next = code.binary(Opcode::Subtract, left, module.integer(32, 1));
    code.branch(code.compare(Predicate::NotEqual, next, module.integer(32, 0)), header, to);
    left.add_incoming(from, rounds);
    left.add_incoming(latch, next);
    twin
}
