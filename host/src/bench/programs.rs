//! The rows that time a whole pattern of calls, by the host's clock. Their twins are in
//! `bench/twins/programs.cuh`.

use anyhow::{Result, ensure};
use bench_kernels::programs::*;

use super::timing::on_host;
use super::twins::Rig;

/// How many temporaries are queued before the host waits.
const TEMPORARIES: usize = 50;

/// The rows that are mostly the fixed cost of their calls.
pub fn small(rig: &mut Rig) -> Result<()> {
    temporary(rig, "temporary_1m", rig.size(1 << 20, 1 << 10), 10 * rig.repeats)
}

pub fn large(rig: &mut Rig) -> Result<()> {
    temporary(rig, "temporary_256m", rig.size(1 << 28, 1 << 14), rig.repeats)
}

fn temporary(rig: &mut Rig, name: &str, bytes: usize, repeats: usize) -> Result<()> {
    let (kernel, stream, mut seed) = (rig.module.kernel(add_noise)?, rig.stream, 0_u32);
    let mut noisy = || {
        seed += 1;
        let mut temporary = stream.zeros::<u32>(bytes / 4)?;
        kernel.launch(stream, (&mut temporary, seed)).map(|()| temporary)
    };
    let time = on_host(repeats, || {
        (0..TEMPORARIES).try_for_each(|_| noisy().map(drop))?;
        stream.synchronize()
    })?;
    // One more, which gets the memory that the others have left their noise in.
    let result = stream.download(&noisy()?)?;
    ensure!(
        result.into_iter().eq((0..bytes / 4).map(|i| noise(i, seed))),
        "{name} gave wrong values"
    );
    rig.figures.time(name, time / TEMPORARIES as f64);
    Ok(())
}
