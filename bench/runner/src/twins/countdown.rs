//! The `countdown` row.

use anyhow::{Result, ensure};
use bench_kernels::countdown::{BLOCK, countdown};

use super::Rig;
use crate::timing::random;

const WIDEST: usize = 64;

pub fn rows(rig: &mut Rig) -> Result<()> {
    let (stream, values) = (rig.stream, random::<u32>(rig.size(1 << 20, BLOCK), 10));
    let (kernel, mut data) = (rig.module.kernel(countdown)?, stream.upload(&values)?);

    kernel.launch(stream, (WIDEST, &mut data))?;
    let expected = (1..=WIDEST).rev().fold(values[..BLOCK].to_vec(), |tile, width| {
        let term = |i: usize, k: usize| tile[(i + k) % BLOCK].wrapping_mul(k as u32);
        (0..BLOCK)
            .map(|i| (1..=width).map(|k| term(i, k)).fold(tile[i], u32::wrapping_add))
            .collect()
    });
    ensure!(stream.download(data.slice(..BLOCK)?)? == expected, "countdown gave wrong values");

    rig.time("countdown_plain", || kernel.launch(stream, (WIDEST, &mut data)))
}
