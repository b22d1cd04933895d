//! Which address space a pointer is in.
//!
//! A Rust pointer is a *generic* address, in which each space has a window. rust-cuda starts from a static's
//! address within its own space, and forgets to convert that if it is stored, as in a tuple of references.

#![allow(clippy::pointers_in_nomem_asm_block, reason = "an address is converted, and not followed")]

use core::arch::asm;

// LLVM nearly always knows the answer, and removes the test.
unsafe extern "C" {
    #[link_name = "llvm.nvvm.isspacep.shared"]
    safe fn isspacep_shared(address: *const u8) -> bool;
    #[link_name = "llvm.nvvm.isspacep.global"]
    safe fn isspacep_global(address: *const u8) -> bool;
    #[link_name = "llvm.nvvm.isspacep.const"]
    safe fn isspacep_const(address: *const u8) -> bool;
}

#[inline(always)]
pub(crate) fn is_shared<T>(address: *const T) -> bool {
    isspacep_shared(address.cast())
}

/// Whether it is in global or shared memory, and so not on a thread's stack.
#[inline(always)]
pub(crate) fn is_in_gpu_memory<T>(address: *const T) -> bool {
    isspacep_global(address.cast()) || is_shared(address)
}

/// Returns the reference. rust-cuda does convert an argument, so the call must last until its back end.
#[inline(always)]
#[cfg_attr(not(cuferry_build), rustc_no_mir_inline)]
pub fn in_generic_space<T>(item: &'static T) -> &'static T {
    item
}

/// The generic address of a static in shared memory.
#[inline(always)]
pub(crate) fn generic_of_shared<T>(mut address: *const T) -> *const T {
    if cfg!(not(cuferry_build)) && !is_shared(address) {
        // SAFETY: the instruction touches only a register.
        unsafe {
            asm!("cvta.shared.u64 {0}, {0};", inout(reg64) address, options(pure, nomem, nostack))
        };
    }
    address
}

/// The generic address of a static in constant or global memory. A global one needs no conversion.
#[inline(always)]
pub(crate) fn generic_of_symbol<T>(mut address: *mut T) -> *mut T {
    const CONSTANT_BANK_BYTES: usize = 64 << 10;
    if cfg!(not(cuferry_build))
        && !isspacep_const(address.cast())
        && address.addr() < CONSTANT_BANK_BYTES
    {
        // SAFETY: the instruction touches only a register.
        unsafe {
            asm!("cvta.const.u64 {0}, {0};", inout(reg64) address, options(pure, nomem, nostack))
        };
    }
    address
}
