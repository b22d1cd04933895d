//! The `monte_carlo` rows.

use anyhow::Result;
use bench_kernels::monte_carlo::*;
use cuferry::Pod;
use cuferry_device::{Cells, KernelDef};

use super::{Rig, verify_sample};

const PAIRS: u32 = 64;

pub fn rows(rig: &mut Rig) -> Result<()> {
    row(rig, "monte_carlo_f32", monte_carlo_f32)?;
    row(rig, "monte_carlo_f32_plain", monte_carlo_f32_plain)?;
    row(rig, "monte_carlo_f64", monte_carlo_f64)?;
    row(rig, "monte_carlo_f64_plain", monte_carlo_f64_plain)
}

fn row<F: Pod + Into<f64>>(
    rig: &mut Rig,
    name: &str,
    kernel: fn() -> KernelDef<(u32, Cells<'static, F>)>,
) -> Result<()> {
    let (kernel, stream) = (rig.module.kernel(kernel)?, rig.stream);
    let mut prices = stream.zeros(rig.size(1 << 20, 256))?;
    rig.time(name, || kernel.launch(stream, (PAIRS, &mut prices)))?;
    verify_sample(name, &stream.download(&prices)?, 1e-4, |i| price_f64(i, PAIRS))
}
