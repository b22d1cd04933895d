//! The stack that a kernel needs where the driver cannot work it out.

use crate::launch::loaded::Loaded;

/// `core::fmt` calls through pointers, and formatting a float overflows the driver's usual 1 KiB.
const FORMATTING_BYTES: usize = 8 << 10;

/// What the calls of a kernel take, beyond its own frame. Zero leaves it to the driver.
///
/// `cuferry-build` records it for each kernel that recurses or calls through a pointer. Another
/// compiler does not, so there it is what the kernel has `asked` for, or a guess.
pub fn bytes_for_calls(module: &Loaded, kernel: &str, asked: usize) -> usize {
    let declarations = &module.declarations;
    let formats = || declarations.names_used_by(kernel).any(|used| used.contains("4core3fmt"));
    let record = declarations.symbol(&format!("__cuferry_stack_of_{kernel}"));
    match record.and_then(|record| record.initial_bytes.as_deref()?.try_into().ok()) {
        Some(bytes) => u64::from_le_bytes(bytes) as usize,
        None if module.is_lowered => 0,
        None => asked.max(if formats() { FORMATTING_BYTES } else { 0 }),
    }
}
