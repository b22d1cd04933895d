//! Any `Pod` value as 32-bit words, which is what registers and shared memory are made of.

use bytemuck::Pod;

/// How many words a `T` takes.
pub const fn count<T>() -> usize {
    size_of::<T>().div_ceil(4)
}

/// Gives `put` the position and the bits of each word.
#[inline(always)]
pub fn split<T: Pod>(value: T, mut put: impl FnMut(usize, u32)) {
    for (i, piece) in bytemuck::bytes_of(&value).chunks(4).enumerate() {
        let mut word = [0; 4];
        word[..piece.len()].copy_from_slice(piece);
        put(i, u32::from_ne_bytes(word));
    }
}

/// The value whose words `take` gives.
#[inline(always)]
pub fn join<T: Pod>(mut take: impl FnMut(usize) -> u32) -> T {
    let mut value = T::zeroed();
    for (i, piece) in bytemuck::bytes_of_mut(&mut value).chunks_mut(4).enumerate() {
        piece.copy_from_slice(&take(i).to_ne_bytes()[..piece.len()]);
    }
    value
}
