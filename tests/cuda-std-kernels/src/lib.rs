//! Written as for rust-cuda: no `#![no_std]`, unsafe kernels and `static mut`.
//!
//! With the feature `cuda-builder`, `tests/support` also builds this file against the real `cuda_std`.

#![allow(
    clippy::missing_safety_doc,
    clippy::too_many_arguments,
    reason = "each test is its kernel's only launcher"
)]

use core::mem::MaybeUninit;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};

use cuda_std::atomic::{AtomicF32, SystemAtomicF64, mid};
use cuda_std::prelude::*;
use cuda_std::warp::WarpReductionOp;
use cuda_std::{FloatExt, GpuFloat, address_space, shared, warp};

#[address_space(constant)]
#[unsafe(no_mangle)]
static mut GAINS: [f32; 4] = [1.0; 4];

#[address_space(constant)]
#[unsafe(no_mangle)]
static mut UNREAD: u32 = 77;

/// Never launched. Without it, rust-cuda folds one constant into its kernel, and removes the other.
#[kernel]
pub unsafe fn keep_constants(out: *mut u8) {
    // SAFETY: each has at least one byte.
    unsafe {
        *out = (&raw const GAINS).cast::<u8>().read_volatile();
        *out.add(1) = (&raw const UNREAD).cast::<u8>().read_volatile();
    }
}

/// Not `Pod`, which rust-cuda does not ask for.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Offset {
    applies: bool,
    amount: f32,
}

/// `out = sqrt(input) * GAINS[3] + offset`
#[kernel]
pub unsafe fn root_and_scale(input: &[f32], offset: Offset, out: *mut f32) {
    let i = thread::index_1d() as usize;
    if i < input.len() {
        let offset = if offset.applies { offset.amount } else { 0.0 };
        // SAFETY: `out` is as long as `input`.
        unsafe { *out.add(i) = GpuFloat::sqrt(input[i]) * GAINS[3] + offset };
    }
}

/// Reverses 64 values through static shared memory, and then again through dynamic.
#[kernel]
pub unsafe fn reverse_twice(data: *mut u32, halfway: *mut u32) {
    #[address_space(shared)]
    static mut TILE: [MaybeUninit<u32>; 64] = [MaybeUninit::uninit(); 64];

    let (i, dynamic) = (thread::thread_idx().x as usize, shared::dynamic_shared_mem::<u32>());
    // SAFETY: there are 64 threads, and 64 of everything.
    unsafe {
        TILE[i] = MaybeUninit::new(*data.add(i));
        thread::sync_threads();
        *halfway.add(i) = TILE[63 - i].assume_init();
        // With the real `cuda_std`, the two kinds of shared memory overlap.
        thread::sync_threads();
        *dynamic.add(i) = *halfway.add(i) + 1;
        thread::sync_threads();
        *data.add(i) = *dynamic.add(63 - i);
    }
}

/// One warp's shuffles in segments of eight, a vote, and a counting barrier.
#[kernel]
pub unsafe fn shuffle_in_eights(out: *mut [u32; 6]) {
    let lane = warp::lane_id();
    let encode = |(value, in_range): (u32, bool)| value + 100 * u32::from(in_range);
    // SAFETY: all 32 lanes are here, and `out` has a row for each.
    unsafe {
        *out.add(lane as usize) = [
            encode(warp::warp_shuffle_down(u32::MAX, lane, 3, 8)),
            encode(warp::warp_shuffle_up(u32::MAX, lane, 3, 8)),
            encode(warp::warp_shuffle_idx(u32::MAX, lane, 10, 8)),
            encode(warp::warp_shuffle_xor(u32::MAX, lane, 1, 8)),
            warp::warp_vote_ballot(u32::MAX, lane < 3),
            thread::sync_threads_count(lane % 4),
        ];
    }
}

/// The most parameters that a kernel can have.
#[kernel]
pub unsafe fn fifteen_slices(
    a: &[u8],
    b: &[u8],
    c: &[u8],
    d: &[u8],
    e: &[u8],
    f: &[u8],
    g: &[u8],
    h: &[u8],
    i: &[u8],
    j: &[u8],
    k: &[u8],
    l: &[u8],
    m: &[u8],
    n: &[u8],
    o: &[u8],
    out: *mut usize,
) {
    let slices = [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o];
    // SAFETY: there is one thread, and `out` has one element.
    unsafe { *out = slices.iter().map(|slice| slice.len() + usize::from(slice[0])).sum() };
}

/// Each thread updates every total.
#[kernel]
pub unsafe fn update_totals(
    single: *const AtomicF32,
    double: *const SystemAtomicF64,
    words: *mut u32,
    least: *mut i64,
) {
    let i = thread::index_1d();
    // The real one emits PTX that does not assemble, as does its `SeqCst` for a device.
    #[cfg(cuferry_build)]
    thread::nanosleep(i % 4 * 20);
    // SAFETY: `words` has four elements and the others have one, and all are only used atomically.
    unsafe {
        (*single).fetch_add(0.5, Relaxed);
        (*double).fetch_sub(0.25, Relaxed);
        mid::atomic_fetch_add_u32_device(words, Relaxed, i);
        mid::atomic_fetch_or_u32_system(words.add(1), SeqCst, 1 << (i % 20));
        mid::atomic_fetch_min_i64_device(least, Relaxed, -i64::from(i) << 32);
        if mid::atomic_compare_and_swap_u32_device(words.add(2), 0, 9, Relaxed) == 0 {
            mid::atomic_fetch_add_u32_device(words.add(3), Relaxed, 1);
        }
    }
}

/// One warp compares and combines its lanes' numbers, as a whole and in its odd lanes.
#[kernel]
pub unsafe fn match_and_reduce(out: *mut [u32; 6]) {
    const ODD: u32 = 0xAAAA_AAAA;
    let lane = warp::lane_id();
    // SAFETY: all 32 lanes are here, each mask names those that make the call, and `out` has a row for each.
    unsafe {
        let mut row = [
            warp::activemask() >> lane & 1,
            warp::warp_match_any(u32::MAX, u64::from(lane / 8) << 40),
            warp::warp_reduce(u32::MAX, lane, WarpReductionOp::Add),
            warp::warp_match_all(u32::MAX, lane % 2).unwrap_or(7),
            0,
            0,
        ];
        if lane % 2 == 1 {
            row[4] = warp::warp_match_all(ODD, lane % 2).unwrap_or(7);
            row[5] = warp::warp_reduce(ODD, 9 - lane as i32, WarpReductionOp::Min) as u32;
        }
        *out.add(lane as usize) = row;
    }
}

/// Numbers the threads of a 2-D grid by rows, with `glam`'s arithmetic.
#[cfg(target_os = "cuda")]
#[kernel]
pub unsafe fn number_by_vectors(out: *mut u32) {
    use cuda_std::glam::{UVec2, UVec3};

    let size: UVec3 = thread::grid_dim() * thread::block_dim();
    let place: UVec2 = thread::index_2d();
    let number = place.dot(UVec2::new(1, size.x));
    // SAFETY: `out` has an element for each thread.
    unsafe { *out.add(number as usize) = number + 100 * size.y };
}

/// Every function of `FloatExt`, for an `x` between 0 and 1.
#[rustfmt::skip]
pub fn special_functions<F: FloatExt + Copy + From<i16>>(x: F) -> [F; 26] {
    let ((fraction, power), (sin, cos)) = (x.frexp(), x.sincospi());
    [
        x.sinpi(), x.cospi(), sin, cos, x.error_function(), x.complementary_error_function(),
        x.inv_complementary_error_function(), x.scaled_complementary_error_function(), x.norm_cdf(),
        x.inv_norm_cdf(), FloatExt::gamma(x), x.log_gamma(), x.log1p(), x.rcbrt(), x.saturate(), x.ldexp(3),
        x.scale_by_n(-2), x.j0(), x.j1(), x.jn(3), x.y0(), x.y1(), x.yn(2), fraction,
        F::from(power as i16), F::from(x.unbiased_exp() as i16),
    ]
}

/// A thread for each value, in both precisions.
#[kernel]
pub unsafe fn evaluate(values: &[f32], singles: *mut [f32; 26], doubles: *mut [f64; 26]) {
    let i = thread::index_1d() as usize;
    // SAFETY: each output has a row for each value.
    unsafe {
        *singles.add(i) = special_functions(values[i]);
        *doubles.add(i) = special_functions(f64::from(values[i]));
    }
}
