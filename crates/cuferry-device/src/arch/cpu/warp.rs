//! The calls among the lanes of a warp. In each, the lanes meet and exchange one word.

use core::panic::Location;

use super::{WarpCall, with_thread};

#[track_caller]
fn exchange(call: WarpCall, mask: u32, word: u32) -> ([u32; 32], u32) {
    let at = Location::caller();
    with_thread(|thread| thread.runtime.exchange(call, mask, word, at))
}

#[track_caller]
pub(crate) unsafe fn shuffle(mask: u32, word: u32, from_lane: u32) -> u32 {
    let ((words, present), lane) = (exchange(WarpCall::Shuffle, mask, word), from_lane % 32);
    assert!(
        present >> lane & 1 == 1 || std::thread::panicking(),
        "a shuffle reads lane {lane}, which has returned or does not exist, so a GPU would give junk\n  \
         help: keep all 32 lanes running, or use `warp::reduce` and the scans, which skip such lanes"
    );
    words[lane as usize]
}

#[track_caller]
pub(crate) fn shuffle_up(word: u32, by: u32) -> u32 {
    let lane = crate::warp::lane_id();
    // SAFETY: the mask names every lane.
    unsafe { shuffle(u32::MAX, word, lane.checked_sub(by).unwrap_or(lane)) }
}

#[track_caller]
pub(crate) fn shuffle_xor(word: u32, by: u32) -> u32 {
    // SAFETY: the mask names every lane.
    unsafe { shuffle(u32::MAX, word, crate::warp::lane_id() ^ by) }
}

#[track_caller]
pub(crate) unsafe fn ballot(mask: u32, vote: bool) -> u32 {
    let (votes, present) = exchange(WarpCall::Ballot, mask, vote.into());
    (0..32).map(|lane| (votes[lane] & 1) << lane).sum::<u32>() & present
}

#[track_caller]
pub(crate) fn peers(label: u32, bits: u32) -> u32 {
    lanes_with(u32::MAX, label & u32::MAX.unbounded_shr(32 - bits))
}

#[track_caller]
pub(crate) unsafe fn warp_barrier(mask: u32) {
    exchange(WarpCall::Barrier, mask, 0);
}

#[track_caller]
pub(crate) unsafe fn match_any(mask: u32, bits: u64) -> u32 {
    lanes_with(mask, bits as u32) & lanes_with(mask, (bits >> 32) as u32)
}

#[track_caller]
fn lanes_with(mask: u32, word: u32) -> u32 {
    let (words, present) = exchange(WarpCall::Ballot, mask, word);
    (0..32).map(|lane| u32::from(words[lane] == word) << lane).sum::<u32>() & present
}

pub(crate) fn active_lanes() -> u32 {
    1 << crate::warp::lane_id()
}
