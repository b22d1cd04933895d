//! The rows of hashes, random numbers and long integers.

use anyhow::Result;
use bytemuck::{cast_slice, pod_collect_to_vec};
use irregular_kernels::hashes::*;
use sha2::{Digest, Sha256};
use sha3::Sha3_256;

use super::{threads, verify_exactly, words};
use crate::twins::Rig;

pub fn rows(rig: &mut Rig) -> Result<()> {
    let (module, stream, len) = (rig.module, rig.stream, rig.size(1 << 20, 64));
    let words = words(len * MESSAGE / 4, 1);
    let messages: &[[u8; MESSAGE]] = cast_slice(&words);
    let mut digests = stream.zeros(len)?;

    let (name, kernel) = ("irregular_sha_256", module.kernel(sha_256)?);
    let input = stream.upload(messages.as_flattened())?;
    rig.time(name, || kernel.launch_with(stream, threads(len), (&input, &mut digests)))?;
    verify_exactly(name, &stream.download(&digests)?, |i| Sha256::digest(messages[i]).into())?;

    let (name, kernel, input) =
        ("irregular_sha_3", module.kernel(sha_3)?, stream.upload(messages)?);
    rig.time(name, || kernel.launch(stream, (&input, &mut digests)))?;
    verify_exactly(name, &stream.download(&digests)?, |i| Sha3_256::digest(messages[i]).into())?;

    let (name, kernel) = ("irregular_random_walks", module.kernel(random_walks)?);
    let mut ends = stream.zeros(len)?;
    rig.time(name, || kernel.launch(stream, (256, &mut ends)))?;
    verify_exactly(name, &stream.download(&ends)?, |i| walk(i as u64, 256))?;

    let (name, kernel) = ("irregular_long_products", module.kernel(long_products)?);
    let numbers: Vec<[u64; 4]> = pod_collect_to_vec(&words[..8 * len]);
    let (input, mut out) = (stream.upload(&numbers)?, stream.zeros(len)?);
    rig.time(name, || kernel.launch(stream, (&input, 32, &mut out)))?;
    verify_exactly(name, &stream.download(&out)?, |i| {
        (0..32).fold(numbers[i], |so_far, _| folded_product(&so_far, &numbers[i]))
    })
}
