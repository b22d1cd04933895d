//! The `math` rows: each function in each precision. Their twins are in `bench/twins/math.cuh`.

use anyhow::Result;
use bench_kernels::math::*;
use cuferry::Pod;
use cuferry_device::{Cells, KernelDef};

use crate::twins::{Rig, verify_sample};

pub fn measure(rig: &mut Rig) -> Result<()> {
    rows(rig, "math_f32", math_f32, sum_f32)?;
    rows(rig, "math_f64", math_f64, sum_f64)
}

type Parameters<F> = (u32, u32, Cells<'static, F>);

/// `on_host` is the kernel's own loop, in which `std`'s methods take the place of the GPU's.
fn rows<F: Pod + Into<f64>>(
    rig: &mut Rig,
    prefix: &str,
    kernel: fn() -> KernelDef<Parameters<F>>,
    on_host: fn(u32, u32, usize) -> F,
) -> Result<()> {
    let (kernel, stream) = (rig.module.kernel(kernel)?, rig.stream);
    let (mut sums, steps) = (stream.zeros(rig.size(1 << 20, 256))?, rig.size(256, 4) as u32);
    for (function, name) in (0..).zip(NAMES) {
        let name = format!("{prefix}_{name}");
        rig.time(&name, || kernel.launch(stream, (function, steps, &mut sums)))?;
        let expected = |i| on_host(function, steps, i).into();
        verify_sample(&name, &stream.download(&sums)?, 1e-4, expected)?;
    }
    Ok(())
}
