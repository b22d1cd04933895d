use cuferry_device::prelude::*;

#[address_space(global)]
pub static COUNTDOWN: i32 = 0;

/// Neighbouring cells are in one word, and each gets another update.
macro_rules! narrow_updates {
    ($name:ident, $type:ty) => {
        #[kernel]
        pub fn $name(values: &[$type], cells: Cells<$type>) {
            let Some(&value) = values.get(thread::global_rank()) else { return };
            cells[0].fetch_add(value);
            cells[1].fetch_sub(value);
            cells[2].fetch_min(value);
            cells[3].fetch_max(value);
            cells[4].fetch_and(value | 0x15);
            cells[5].fetch_or(value & 0x15);
            cells[6].fetch_xor(value);
            let mut seen = cells[7].load();
            loop {
                match cells[7].compare_and_swap(seen, seen.wrapping_add(1)) {
                    found if found == seen => break,
                    found => seen = found,
                }
            }
            // What is swapped out is added up, so nothing may be lost or counted twice.
            cells[9].fetch_add(cells[8].swap(value));
        }
    };
}

narrow_updates!(update_bytes, i8);
narrow_updates!(update_halves, u16);

#[kernel(block = 128)]
pub fn count_in_shared_bytes(out: Cells<[u8; 4]>) {
    #[address_space(shared)]
    static COUNTS: [u8; 4];

    if thread::rank_in_block() == 0 {
        COUNTS.set([0; 4]);
    }
    thread::sync_threads();
    COUNTS[thread::rank_in_block() % 3].fetch_add(1);
    thread::sync_threads();
    if thread::rank_in_block() == 0 {
        out[0].set(COUNTS.get());
    }
}

#[kernel]
pub fn subtract(floats: Cells<f64>, wide: Cells<u64>) {
    floats[0].fetch_sub(0.5);
    wide[0].in_block().fetch_sub(1 << 32);
    COUNTDOWN.fetch_sub(3);
}

/// Each cell takes its value from as many threads as a block has.
#[kernel]
pub fn add_to_each(values: &[f32], cells: Cells<f32>) {
    let i = thread::block_rank();
    cells[i].fetch_add(values[i]);
}
