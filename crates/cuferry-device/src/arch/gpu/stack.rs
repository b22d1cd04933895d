//! The stack check, and what else the lowering step adds to kernels that recurse.

use core::arch::asm;

use super::panic::fail_on_stack;
use crate::Shared;

crate::__place!(
    shared,
    START_AND_ALLOWANCE,
    // SAFETY: the macro places it in shared memory.
    static START_AND_ALLOWANCE: Shared<[u32; 2]> = unsafe { Shared::new(None) };
);

/// Each thread has a stack of its own, but all at the same addresses. It grows downwards.
#[inline(always)]
fn stack_pointer() -> u32 {
    let address;
    // SAFETY: the instruction only reads a register.
    unsafe { asm!("stacksave.u32 {};", out(reg32) address, options(nomem)) };
    address
}

/// Follows each call that can recurse. Lanes that went to different depths can come back apart. The
/// driver takes it that they come back together, and so the next warp call would not wait for them all.
/// It makes no such guess after a loop that sleeps. This one never runs, as no lane's own bit is zero.
#[unsafe(no_mangle)]
extern "C" fn __cuferry_stack_return() {
    let own_bit = || {
        let mask: u32;
        // SAFETY: the instruction only reads a register.
        unsafe { asm!("mov.u32 {}, %lanemask_eq;", out(reg32) mask, options(nomem)) };
        mask
    };
    while own_bit() == 0 {
        super::sleep(100);
    }
}

/// Every thread writes the same two numbers, so none has to wait for another.
#[unsafe(no_mangle)]
extern "C" fn __cuferry_stack_start(allowance: u32) {
    START_AND_ALLOWANCE.set([stack_pointer(), allowance]);
}

/// # Safety
/// `file` points at `file_len` bytes of UTF-8 that never change.
#[unsafe(no_mangle)]
unsafe extern "C" fn __cuferry_stack_check(file: *const u8, file_len: usize, line: u32) {
    let [start, allowance] = START_AND_ALLOWANCE.get();
    if start.wrapping_sub(stack_pointer()) > allowance {
        // SAFETY: the lowering passes a static that it has made from a `str`.
        let file = unsafe { str::from_utf8_unchecked(core::slice::from_raw_parts(file, file_len)) };
        fail_on_stack(file, line, allowance)
    }
}
