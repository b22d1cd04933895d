//! One block's share of a pass.
//!
//! Keys that went straight to their new places would be scattered all over memory. So the block first
//! sorts its tile in shared memory. Neighbouring threads then hold keys of one digit, which go to
//! neighbouring places.

use bytemuck::Pod;
use cuferry_device::prelude::*;

use super::look_back::LookBack;
use super::{DIGITS, Order, Row, TICKETS, digit_of, rounds, tile_len};
use crate::tile::{self, REGISTERS, THREADS, WARPS, this_lane, this_warp};
use crate::unrolled::unrolled;
use crate::words;

/// The sorted tile: the first word of every key, then the second, and so on through the values.
#[address_space(shared)]
static STAGE: [u32; THREADS * REGISTERS];

/// For each warp and digit: at first the number of keys, and then the slot in `STAGE` for the next one.
#[address_space(shared)]
static CURSORS: [[u32; DIGITS]; WARPS];

/// For each digit, what turns a slot in `STAGE` into an index of the output.
#[address_space(shared)]
static OFFSETS: [u64; DIGITS];

/// Calls `put` with the new index of each key in this block's tile, the key and its value. It
/// must skip an index past the end, which stands for padding.
#[inline(always)]
pub fn run<O: Order, V: Pod>(
    keys: &[O::Key],
    values: &[V],
    pass: u32,
    scratch: &[AtomicCell<Row>],
    put: impl Fn(usize, O::Key, V),
) {
    for warp in 0..WARPS {
        CURSORS[warp][thread::rank_in_block()].set(0);
    }
    let tile = tile::draw_ticket(&scratch[TICKETS][pass as usize]);
    let look_back = LookBack { scratch, pass, tile };

    let (rounds, start) = (rounds::<O::Key, V>(), tile * tile_len::<O::Key, V>());
    let len = (keys.len() - start).min(tile_len::<O::Key, V>());
    let (keys, values) = (tile::load(&keys[start..], rounds), tile::load(&values[start..], rounds));
    let filled = tile::rounds_with_elements(len, rounds);
    let key_word = |i: usize, slot: usize| &STAGE[i * rounds * THREADS + slot];
    let value_word = |i: usize, slot: usize| key_word(words::count::<O::Key>() + i, slot);

    // Count first, so that later tiles need not wait for the sorting.
    let cursors = &CURSORS[this_warp()];
    let mut digits = [0_u32; REGISTERS / 4];
    unrolled!(self::rounds::<O::Key, V>(), |round| {
        // The last tile is padded with keys that sort after all its real ones.
        let digit = digit_of::<O>(keys[round], pass);
        let digit = if (round as u32) < filled { digit } else { DIGITS - 1 };
        cursors[digit].in_block().fetch_add(1);
        digits[round / 4] |= (digit as u32) << (round % 4 * 8);
    });
    thread::sync_threads();
    let (count, first_slot) = turn_counts_into_slots(&look_back);
    thread::sync_threads();

    // Four digits share a register. This shuffle changes nothing, but without it the compiler would undo
    // the packing, and run out of registers.
    let digits = digits.map(|four| warp::shuffle(four, warp::lane_id()));
    unrolled!(self::rounds::<O::Key, V>(), |round| {
        let digit = usize::from((digits[round / 4] >> (round % 4 * 8)) as u8);
        // The slot is in the tile already. Saying so spares the bounds checks.
        let slot = take_slot(cursors, digit).min(rounds * THREADS - 1);
        words::split(keys[round], |i, word| key_word(i, slot).set(word));
        words::split(values[round], |i, word| value_word(i, slot).set(word));
    });
    let first_index = look_back.find_start(count);
    OFFSETS[thread::rank_in_block()].set(first_index.wrapping_sub(first_slot.into()));
    thread::sync_threads();

    for round in 0..rounds {
        let slot = round * THREADS + thread::rank_in_block();
        let key = words::join(|i| key_word(i, slot).get());
        let value = words::join(|i| value_word(i, slot).get());
        let offset = OFFSETS[digit_of::<O>(key, pass)].get() as usize;
        put(if slot < len { offset.wrapping_add(slot) } else { usize::MAX }, key, value);
    }
}

/// Each thread does this for one digit, and gets the tile's count of it and its first slot.
#[inline(always)]
fn turn_counts_into_slots(look_back: &LookBack) -> (u32, u32) {
    let digit = thread::rank_in_block();
    let counts: [u32; WARPS] = core::array::from_fn(|warp| CURSORS[warp][digit].get());
    let count = counts.iter().sum();
    look_back.post_count(count);

    let first_slot = block::exclusive_scan(count, 0, u32::wrapping_add);
    let mut slot = first_slot;
    for warp in 0..WARPS {
        CURSORS[warp][digit].set(slot);
        slot += counts[warp];
    }
    (count, first_slot)
}

/// Lanes with the same digit take the next slots in their own order, which keeps the sort stable. An
/// atomic would hand them out in any order.
#[inline(always)]
fn take_slot(cursors: &AtomicCell<[u32; DIGITS]>, digit: usize) -> usize {
    let peers = warp::peers::<8>(digit as u32);
    let earlier_lanes = (1 << this_lane()) - 1;
    let slot = cursors[digit].get() + (peers & earlier_lanes).count_ones();
    warp::sync();
    let is_last_peer = peers & !earlier_lanes << 1 == 0;
    if is_last_peer {
        cursors[digit].set(slot + 1);
    }
    warp::sync();
    slot as usize
}
