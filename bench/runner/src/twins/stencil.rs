//! The `stencil` rows.

use anyhow::Result;
use bench_kernels::stencil::*;
use cuferry::{Buffer, Shape};

use super::{Rig, verify_sample};
use crate::timing::random_floats;

pub fn rows(rig: &mut Rig) -> Result<()> {
    let (stream, square, cube) = (rig.stream, rig.size(8192, 64), rig.size(384, 32));
    let plain = [
        (2, square, stencil_2d_plain as fn() -> _, Shape::new([square / 32, square / 8], (32, 8))),
        (3, cube, stencil_3d_plain, Shape::new([cube / 32, cube / 4, cube / 2], (32, 4, 2))),
    ];
    for (axes, side, kernel, shape) in plain {
        let (name, values) = (format!("stencil_{axes}d_plain"), random_floats(side.pow(axes), 9));
        let (kernel, input) = (rig.module.kernel(kernel)?, stream.upload(&values)?);
        let mut out = stream.zeros(values.len())?;
        rig.time(&name, || kernel.launch_with(stream, shape, (&input, side, &mut out)))?;
        verify_sample(&name, &stream.download(&out)?, 1e-6, |i| diffused(&values, side, axes, i))?;
    }

    let kernel = rig.module.kernel(stencil_2d)?;
    with_views(rig, 2, square, |input, out| {
        kernel.launch(stream, (input.matrix(square)?, out.matrix_mut(square)?))
    })?;
    let kernel = rig.module.kernel(stencil_3d)?;
    with_views(rig, 3, cube, |input, out| {
        kernel.launch(
            stream,
            (input.matrix(cube)?.layers(cube)?, out.matrix_mut(cube)?.layers(cube)?),
        )
    })
}

fn with_views(
    rig: &mut Rig,
    axes: u32,
    side: usize,
    launch: impl Fn(&Buffer<f32>, &mut Buffer<f32>) -> cuferry::Result<()>,
) -> Result<()> {
    let (name, values) = (format!("stencil_{axes}d"), random_floats(side.pow(axes), 9));
    let (input, mut out) = (rig.stream.upload(&values)?, rig.stream.zeros(values.len())?);
    rig.time(&name, || launch(&input, &mut out))?;
    verify_sample(&name, &rig.stream.download(&out)?, 1e-6, |i| diffused(&values, side, axes, i))
}

/// A point moves a tenth of the way towards each of its neighbours.
pub fn diffused(values: &[f32], side: usize, axes: u32, i: usize) -> f64 {
    let neighbours = (0..axes).map(|axis| side.pow(axis)).flat_map(|stride| {
        let place = i / stride % side;
        [if place > 0 { i - stride } else { i }, if place < side - 1 { i + stride } else { i }]
    });
    let own = f64::from(values[i]);
    own + neighbours.map(|other| 0.1 * (f64::from(values[other]) - own)).sum::<f64>()
}
