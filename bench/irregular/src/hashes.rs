//! Hashes, random numbers and long integers.

use cuferry_device::prelude::*;
use rand_core::RngCore;
use rand_pcg::Pcg32;
use sha2::{Digest, Sha256};
use sha3::Sha3_256;

/// The bytes in a message.
pub const MESSAGE: usize = 64;

/// Hashes each message.
#[kernel]
pub fn sha_256(messages: &[u8], digests: Cells<[u8; 32]>) {
    let i = thread::global_rank();
    if let Some(message) = messages.chunks_exact(MESSAGE).nth(i) {
        digests[i].set(Sha256::digest(message).into());
    }
}

/// Hashes each message.
#[kernel]
pub fn sha_3(messages: &[[u8; MESSAGE]], digests: OutElements<[u8; 32]>) {
    digests.for_each(|i, digest| digest.copy_from_slice(&Sha3_256::digest(messages[i])));
}

/// Where a walk on a line ends, which steps by a die's throw until it is far out or out of steps.
pub fn walk(stream: u64, steps: u32) -> i32 {
    let (mut random, mut place) = (Pcg32::new(42, stream), 0_i32);
    for _ in 0..steps {
        place += match random.next_u32() % 6 {
            0 => -3,
            1 | 2 => -1,
            3 | 4 => 1,
            _ => 3,
        };
        if place.abs() > 40 {
            break;
        }
    }
    place
}

/// One walk for each element.
#[kernel]
pub fn random_walks(steps: u32, ends: OutElements<i32>) {
    ends.for_each(|i, end| *end = walk(i as u64, steps));
}

/// Multiplies two numbers of 256 bits, and folds the two halves of the product into one.
pub fn folded_product(a: &[u64; 4], b: &[u64; 4]) -> [u64; 4] {
    let mut product = [0_u64; 8];
    for (i, &a) in a.iter().enumerate() {
        let mut carry = 0;
        for (j, &b) in b.iter().enumerate() {
            let sum = u128::from(a) * u128::from(b) + u128::from(product[i + j]) + carry;
            product[i + j] = sum as u64;
            carry = sum >> 64;
        }
        product[i + 4] = carry as u64;
    }
    core::array::from_fn(|i| product[i] ^ product[i + 4])
}

/// Multiplies by each number again and again.
#[kernel]
pub fn long_products(numbers: &[[u64; 4]], rounds: u32, out: OutElements<[u64; 4]>) {
    out.zip(numbers).for_each(|_, (out, number)| {
        *out = (0..rounds).fold(number, |so_far, _| folded_product(&so_far, &number));
    });
}
