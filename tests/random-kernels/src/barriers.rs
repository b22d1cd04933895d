//! Counts each kernel's barriers and votes in the PTX. One too many means that a compiler copied it
//! into the sides of a branch, where threads that should meet would wait at different places.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::case::Plan;
use crate::side::LOWERINGS;

const WAITS: [&str; 4] = ["barrier.sync", "barrier.red", "bar.warp.sync", "vote.sync"];

/// Returns whether every kernel has as many as the generator wrote.
pub fn check(folder: &Path) -> Result<bool> {
    let plan = Plan::load(folder)?;
    let (mut total, mut wrong) = (0, 0);
    let batches = plan.batches(1);
    for (batch, lowering) in
        batches.iter().flat_map(|batch| LOWERINGS.map(|lowering| (batch, lowering)))
    {
        let file = batch.ptx_file(folder, lowering);
        let ptx =
            fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
        for case in &batch.cases {
            let body = body_of(&ptx, &case.name)
                .with_context(|| format!("{} has no kernel {}", file.display(), case.name))?;
            let found: usize = WAITS.iter().map(|wait| body.matches(wait).count()).sum();
            total += found;
            // The whole launch takes one of a kernel's two bodies, so each may have them all.
            let bodies = if body.contains("picks the body") { 2 } else { 1 };
            let expected = *case.waits.start()..=bodies * case.waits.end();
            if !expected.contains(&found) {
                wrong += 1;
                println!(
                    "{} has {found} barriers and votes, and should have {expected:?}",
                    case.name
                );
            }
        }
    }
    println!(
        "seed {}: {total} barriers and votes, and {wrong} kernels with a wrong count",
        plan.seed
    );
    Ok(wrong == 0)
}

fn body_of<'a>(ptx: &'a str, kernel: &str) -> Option<&'a str> {
    let (_, entry) = ptx.split_once(&format!(".entry {kernel}("))?;
    entry.split_once("\n}").map(|(body, _)| body)
}
