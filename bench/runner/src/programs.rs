//! The rows that time a whole pattern of calls, by the host's clock. Their twins are in
//! `bench/twins/programs.cuh`.

use anyhow::{Result, ensure};
use bench_kernels::programs::*;
use cuferry::Recording;

use crate::timing::{on_host, random_floats};
use crate::twins::{Rig, diffused, verify_sample};

/// How many temporaries are queued before the host waits.
const TEMPORARIES: usize = 50;
/// How many stencil steps a recording holds. It is even, so the result ends up where the input was.
const STEPS: usize = 100;
/// How many replays are queued before the host waits.
const REPLAYS: usize = 10;

/// The rows that are mostly the fixed cost of their calls.
pub fn small(rig: &mut Rig) -> Result<()> {
    temporary(rig, "temporary_1m", rig.size(1 << 20, 1 << 10), 10 * rig.repeats)?;
    replay(rig)
}

pub fn large(rig: &mut Rig) -> Result<()> {
    temporary(rig, "temporary_256m", rig.size(1 << 28, 1 << 14), rig.repeats)?;
    pipeline_add(rig)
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

fn replay(rig: &mut Rig) -> Result<()> {
    let (step, stream, side) = (rig.module.kernel(diffuse)?, rig.stream, rig.size(128, 16));
    let values = random_floats(side * side, 10);
    let (mut a, mut b) = (stream.upload(&values)?, stream.zeros::<f32>(values.len())?);
    let recording = Recording::new(stream, |stream| {
        for _ in 0..STEPS / 2 {
            step.launch(stream, (a.matrix(side)?, b.matrix_mut(side)?))?;
            step.launch(stream, (b.matrix(side)?, a.matrix_mut(side)?))?;
        }
        Ok(())
    })?;
    let time = on_host(3 * rig.repeats, || {
        for _ in 0..REPLAYS {
            recording.replay(stream)?;
        }
        stream.synchronize()
    })?;

    // By now the square is nearly flat, and a lost step would not show. So the check starts afresh.
    stream.upload_into(&values, &mut a)?;
    recording.replay(stream)?;
    let expected = (0..STEPS).fold(values, |values, _| {
        (0..values.len()).map(|i| diffused(&values, side, 2, i) as f32).collect()
    });
    verify_sample("replay", &stream.download(&a)?, 2e-5, |i| expected[i].into())?;
    rig.figures.time("replay", time / (REPLAYS * STEPS) as f64);
    Ok(())
}

fn pipeline_add(rig: &mut Rig) -> Result<()> {
    let (kernel, len) = (rig.module.kernel(add_streamed)?, rig.size(rig.large_bytes / 4, 1 << 16));
    // No sum is negative, so a lost chunk shows. Filling `c` also maps its pages.
    let (a, b, mut c) = (random_floats(len, 11), random_floats(len, 12), vec![-1.0_f32; len]);
    let time = on_host(rig.repeats, || kernel.pipeline(rig.stream, (&a[..], &b[..], &mut c[..])))?;
    ensure!(
        a.iter().zip(&b).map(|(a, b)| a + b).eq(c.iter().copied()),
        "pipeline_add gave wrong values"
    );
    rig.figures.rate("pipeline_add", 2 * len * size_of::<f32>(), time);
    Ok(())
}
