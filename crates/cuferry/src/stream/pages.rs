//! New memory is mapped a page at a time as it is first written, which takes longer than a transfer
//! into it.

use std::mem::MaybeUninit;
use std::{slice, thread};

use crate::staging::copier_count;
use crate::system::prefer_huge_pages;

const PAGE: usize = 4 << 10;
/// Below this the allocator often reuses memory that is mapped already.
const LEAST_BYTES: usize = 32 << 20;

/// Has `memory` mapped in few steps and on several cores. It only saves time, so it cannot fail.
pub fn map_ahead<T>(memory: &mut [MaybeUninit<T>]) {
    // SAFETY: it is the same memory, and any bytes are a valid `MaybeUninit`.
    let bytes: &mut [MaybeUninit<u8>] =
        unsafe { slice::from_raw_parts_mut(memory.as_mut_ptr().cast(), size_of_val(memory)) };
    prefer_huge_pages(bytes);
    if bytes.len() < LEAST_BYTES {
        return;
    }
    // The copiers work side by side, so they would all wait for the same page. These work far apart.
    let part_bytes = bytes.len().div_ceil(copier_count());
    thread::scope(|scope| {
        for part in bytes.chunks_mut(part_bytes) {
            let touch = || part.iter_mut().step_by(PAGE).for_each(|byte| _ = byte.write(0));
            _ = thread::Builder::new().spawn_scoped(scope, touch);
        }
    });
}
