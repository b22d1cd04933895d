//! The `softmax` rows.

use anyhow::Result;
use bench_kernels::softmax::*;
use cuferry::{Argument, Kernel, Matrix, Shape, Writable};

use super::{Rig, verify_sample};
use crate::timing::random_floats;

pub fn rows(rig: &mut Rig) -> Result<()> {
    let (stream, scores) = (rig.stream, random_floats(rig.size(1 << 26, 8192), 8));
    let (plain, input) = (rig.module.kernel(softmax_plain)?, stream.upload(&scores)?);
    for columns in [4096, 512] {
        let name = format!("softmax_f32_{columns}_plain");
        let (shape, mut out) =
            (Shape::new(scores.len() / columns, BLOCK), stream.zeros(scores.len())?);
        rig.time(&name, || plain.launch_with(stream, shape, (&input, columns, &mut out)))?;
        verify_sample(&name, &stream.download(&out)?, 1e-5, |i| probability(&scores, columns, i))?;
    }

    let module = rig.module;
    with_views::<f32, _, _>(rig, "f32", 4096, 1e-5, &scores, module.kernel(long_softmax_f32)?)?;
    with_views::<f32, _, _>(rig, "f32", 512, 1e-5, &scores, module.kernel(short_softmax_f32)?)?;
    with_views::<f16, _, _>(rig, "f16", 4096, 1e-3, &scores, module.kernel(long_softmax_f16)?)?;
    with_views::<f16, _, _>(rig, "f16", 512, 1e-3, &scores, module.kernel(short_softmax_f16)?)
}

fn with_views<T: Score + Into<f64>, Input, Output>(
    rig: &mut Rig,
    type_name: &str,
    columns: usize,
    tolerance: f64,
    scores: &[f32],
    kernel: Kernel<(Input, Output)>,
) -> Result<()>
where
    for<'a> Matrix<'a, T>: Argument<Input>,
    for<'a> Matrix<'a, T, Writable>: Argument<Output>,
{
    let (stream, name) = (rig.stream, format!("softmax_{type_name}_{columns}"));
    let scores = Vec::from_iter(scores.iter().map(|&score| T::nearest(score)));
    let (input, mut out) = (stream.upload(&scores)?, stream.zeros::<T>(scores.len())?);
    rig.time(&name, || kernel.launch(stream, (input.matrix(columns)?, out.matrix_mut(columns)?)))?;
    verify_sample(&name, &stream.download(&out)?, tolerance, |i| probability(&scores, columns, i))
}

fn probability<T: Copy + Into<f64>>(scores: &[T], columns: usize, i: usize) -> f64 {
    let weight = |&score: &T| score.into().exp();
    weight(&scores[i]) / scores[i - i % columns..][..columns].iter().map(weight).sum::<f64>()
}
