//! A solution of `14_lost_updates.rs`.

use cuferry_device::prelude::*;

#[kernel]
pub fn highest_score(scores: &[u32], record: Cells<u32>) {
    if let Some(&score) = scores.get(thread::global_rank()) {
        record[0].fetch_max(score);
    }
}
