//! Picks the instructions for the architecture that a kernel is being built for.

mod copies;
#[cfg(target_os = "cuda")]
mod finite;
#[cfg(target_os = "cuda")]
mod mma;
mod plain;
#[cfg(target_os = "cuda")]
pub mod products;
#[cfg(target_os = "cuda")]
mod tma;
#[cfg(target_os = "cuda")]
mod warpgroup;
#[cfg(target_os = "cuda")]
mod wgmma;

#[cfg(target_os = "cuda")]
use core::arch::asm;

#[cfg(target_os = "cuda")]
use cuferry_device::built_for;
use cuferry_device::half::{f16, round_to_bf16};
use cuferry_device::thread;

use crate::element::Kind;
use crate::layout::{Share, SharedTile};
use crate::ring::Ring;
use crate::{Element, Fragment, Half, Orientation, Stage, Staged};

/// Runs the block and returns its value, in a build for a GPU that has the instructions of `$arch`.
macro_rules! return_on {
    ($arch:ident $(if $condition:expr)?, $body:block) => {
        #[cfg(target_os = "cuda")]
        if $($condition &&)? built_for!($arch) {
            return $body;
        }
    };
}

/// A stored matrix, which nothing writes during the launch. Its rows start at multiples of 16 bytes, and its
/// sides are below 2³¹.
#[derive(Clone, Copy)]
pub struct Source {
    pub start: *const u8,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub pitch: usize,
    pub layer_pitch: usize,
    /// The address of the same description in the form that Hopper's copy engine reads.
    pub tensor_map: u64,
}

/// The copy of one tile, which is `width` elements wide.
#[derive(Clone, Copy)]
pub struct TileCopy {
    pub from: Source,
    pub place: [usize; 3],
    pub width: usize,
    pub element_bytes: usize,
    pub to: SharedTile,
}

impl TileCopy {
    /// The position of its first element, unless all of it lies outside the matrix.
    #[inline(always)]
    fn corner(&self) -> Option<[usize; 3]> {
        let [column, row, layer] = self.place;
        let [x, y] = [column.min(1 << 31) * self.width, row.min(1 << 31) * self.to.rows as usize];
        ((x < self.from.width) & (y < self.from.height) & (layer < self.from.depth))
            .then_some([x, y, layer])
    }
}

/// The left factor of a product. Other crates cannot name this, which seals `LeftFactor`.
pub trait Factor {
    const IS_IN_REGISTERS: bool;
    const IS_TRANSPOSED: bool;

    fn left(&self) -> Left<'_>;
}

pub enum Left<'a> {
    Registers(&'a Share<u32>),
    Shared(SharedTile),
}

#[cold]
#[inline(always)]
#[track_caller]
fn fail_out_of_step() -> ! {
    panic!(
        "all threads of a block must load and multiply its tiles together, and some have not come"
    )
}

/// The address of the kernel's tensor map with this index.
///
/// # Safety
/// It is called in the entry point, and the host has made that map.
#[inline(always)]
pub unsafe fn tensor_map(_index: usize) -> u64 {
    // SAFETY: the conditions are the same.
    return_on!(sm_90a, { unsafe { tma::tensor_map(_index) } });
    0
}

/// Where the stages begin in dynamic shared memory.
#[inline(always)]
pub fn first_stage() -> u32 {
    return_on!(sm_90a, { tma::first_stage() });
    0
}

/// # Safety
/// Every thread of a kernel with stages calls it once, before any function below.
#[inline(always)]
pub unsafe fn begin() {
    // SAFETY: the conditions are the same.
    return_on!(sm_90a, { unsafe { tma::begin() } });
}

/// Called by each thread when the kernel's body has returned.
#[inline(always)]
pub fn end(_ring: &Ring) {
    return_on!(sm_90a, { tma::end(_ring) });
    return_on!(sm_80, { copies::wait_for_all_but(0) });
}

/// Starts to copy `tiles` to a stage.
///
/// # Safety
/// They fit, no copy to the stage is in flight, and this thread has finished with what it held. Before Hopper,
/// the whole block has.
#[inline(always)]
#[track_caller]
pub unsafe fn fill<S: Stage>(ring: &Ring, stage: u32, tiles: &S) {
    return_on!(sm_90a, {
        meet_warp();
        let copy = |barrier| {
            tiles.copies(ring.start_of(stage), &|tile| {
                // SAFETY: `release` calls this when the stage is free, and the barrier expects its bytes.
                unsafe {
                    tma::copy_tile(
                        &tile,
                        tile.corner().map_or(tma::OUTSIDE, |at| at.map(|i| i as u32)),
                        barrier,
                    )
                }
            })
        };
        // SAFETY: the warp is whole, and has finished with the stage.
        unsafe { tma::release(stage, S::BYTES, copy) }
    });
    // SAFETY: the conditions are the same.
    unsafe { copies::fill(ring.start_of(stage), tiles) }
}

/// Waits for the oldest stage that is in flight. Before Hopper, that is only for this thread's part of it.
#[inline(always)]
#[track_caller]
pub fn wait_for_oldest(_ring: &Ring) {
    return_on!(sm_90a, { tma::wait_for_oldest(_ring) });
    return_on!(sm_80, { copies::wait_for_all_but(_ring.in_flight() - 1) });
}

/// A barrier that fails unless all threads agree on whether a stage has arrived. If one has, all must be there.
#[inline(always)]
#[track_caller]
pub fn meet_block(has_arrived: bool) {
    #[cfg(not(target_os = "cuda"))]
    let count = cuferry_device::__private::meet(has_arrived.into()) * u32::from(has_arrived);
    #[cfg(target_os = "cuda")]
    let count: u32;
    // SAFETY: a barrier for the whole block does not wait for threads that have ended. The kernel's own
    // barriers have another number, and so cannot be taken for this one.
    #[cfg(target_os = "cuda")]
    unsafe {
        asm!("{{ .reg .pred p; setp.ne.u32 p, {}, 0; barrier.red.popc.u32 {}, 1, p; }}",
            in(reg32) u32::from(has_arrived), out(reg32) count);
    }
    if count != thread::block_dim_x() * u32::from(has_arrived) {
        fail_out_of_step();
    }
}

/// Fails unless all 32 lanes are alive and have come from the same call in the kernel's source. The tensor cores'
/// instructions need them all.
#[inline(always)]
#[track_caller]
fn meet_warp() {
    let call = core::panic::Location::caller();
    let call = call.line() << 12 | call.column();
    // The CPU device can afford to ask the whole block.
    #[cfg(not(target_os = "cuda"))]
    let are_all_here = cuferry_device::__private::meet(call) == thread::block_dim_x();
    #[cfg(target_os = "cuda")]
    let are_all_here = {
        let lanes: u32;
        // SAFETY: the instruction waits only for the lanes that are alive, and touches only registers.
        unsafe { asm!("match.all.sync.b32 {}, {}, -1;", out(reg32) lanes, in(reg32) call) };
        lanes == u32::MAX
    };
    if !are_all_here {
        fail_out_of_step();
    }
}

pub const fn check_factors<T>(left_is_transposed: bool, right_is_transposed: bool) {
    assert!(
        size_of::<T>() == 2 || (!left_is_transposed && right_is_transposed),
        "tensor cores multiply `i8` only as `a × bᵀ`: the right factor must be `Transposed`, and the left not"
    );
}

/// Adds `left × right` to `sums`. Unless `keeps_sums` is set they are zeros, which Hopper need not read.
#[inline(always)]
#[track_caller]
pub fn multiply<T: Element, const W: usize, const K: usize, L: Factor, O: Orientation>(
    sums: &mut Share<[T::Sum; 2]>,
    left: L,
    right: Staged<T, W, K, O>,
    _keeps_sums: bool,
) {
    const { check_factors::<T>(L::IS_TRANSPOSED, O::IS_TRANSPOSED) };
    meet_warp();
    return_on!(sm_90a, {
        warpgroup::meet(right.ring);
        // The tensor cores stay busy despite the wait, if another warpgroup takes turns with this one.
        let mut running = wgmma::Running::<W>::new(sums);
        // SAFETY: all four warps are here and whole, and a `Staged` tile has arrived.
        unsafe {
            running.start::<T, K, L, O>(left, right.tile, _keeps_sums);
            running.finish(sums);
        }
    });
    // Turing has no `bf16`.
    return_on!(sm_75 if (!matches!(T::KIND, Kind::Bf16) || built_for!(sm_80)), {
        // SAFETY: the warp is whole, and a `Staged` tile has arrived.
        unsafe { mma::multiply::<T, W, K, L, O>(sums, left, right.tile) }
    });
    // SAFETY: a `Staged` tile has arrived.
    unsafe { plain::multiply::<T, W, K, L, O>(sums, left, right.tile, |_, _| true) }
}

/// Adds the terms of `left × right` for which `keeps(x, y)` holds, where that is a position in `left`.
#[inline(always)]
#[track_caller]
pub fn multiply_masked<T: Half, const W: usize, const H: usize, const K: usize, O: Orientation>(
    sums: &mut Share<[f32; 2]>,
    left: &Fragment<T, K, H>,
    right: Staged<T, W, K, O>,
    keeps: impl Fn(usize, usize) -> bool,
) {
    return_on!(sm_75 if finite::is_finite(&right), { multiply(sums, &left.masked(keeps), right, true) });
    meet_warp();
    // The plain product indexes this copy, which puts it in local memory. The original stays in registers.
    let left = left.masked(&keeps);
    // SAFETY: a `Staged` tile has arrived.
    unsafe { plain::multiply::<T, W, K, _, O>(sums, &left, right.tile, keeps) }
}

/// The two nearest 16-bit floats, with the first in the low half.
#[inline(always)]
pub fn round_pair<T: Half>([low, high]: [f32; 2]) -> u32 {
    let is_f16 = matches!(T::KIND, Kind::F16);
    return_on!(sm_80, {
        let pair;
        // SAFETY: the instructions touch only registers.
        unsafe {
            match is_f16 {
                true => {
                    asm!("cvt.rn.f16x2.f32 {}, {}, {};", out(reg32) pair, in(reg32) high, in(reg32) low, options(pure, nomem, nostack))
                }
                false => {
                    asm!("cvt.rn.bf16x2.f32 {}, {}, {};", out(reg32) pair, in(reg32) high, in(reg32) low, options(pure, nomem, nostack))
                }
            }
        }
        pair
    });
    let bits = |value| {
        if is_f16 { f16::from_f32(value).to_bits() } else { round_to_bf16(value).to_bits() }
    };
    u32::from(bits(low)) | u32::from(bits(high)) << 16
}

/// The address in shared memory, as PTX's instructions take it, of a byte of dynamic shared memory.
#[cfg(target_os = "cuda")]
#[inline(always)]
#[allow(clippy::pointers_in_nomem_asm_block, reason = "nothing is read through the pointer")]
fn shared_address(offset: u32) -> u32 {
    let start: u64;
    // SAFETY: the instruction only converts the address.
    unsafe {
        asm!("cvta.to.shared.u64 {}, {};", out(reg64) start, in(reg64) cuferry_device::__private::dynamic_shared(),
            options(pure, nomem, nostack));
    }
    start as u32 + offset
}
