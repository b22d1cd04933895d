//! Work on the four bytes of a word.
//!
//! Plain Rust needs none of this where the compiler can see the pattern: `swap_bytes` and a fixed
//! shuffle of `to_le_bytes` become one instruction, and so does the sum of four products of bytes.

/// Picks four of eight bytes, with one instruction on a GPU. CUDA's `__byte_perm`.
///
/// Each hexadecimal digit of `picks` names the byte for one place, with the last digit for the lowest
/// place. The bytes of `low` are 0 to 3, and those of `high` are 4 to 7. A digit counts modulo 8.
///
/// ```
/// assert_eq!(cuferry_device::bytes::permute(0x3322_1100, 0x7766_5544, 0x7041), 0x7700_4411);
/// ```
#[inline(always)]
pub fn permute(low: u32, high: u32, picks: u16) -> u32 {
    crate::arch::permute_bytes(low, high, u32::from(picks) & 0x7777)
}
