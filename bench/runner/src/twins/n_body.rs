//! The `n_body` rows.

use anyhow::Result;
use bench_kernels::n_body::*;

use super::{Rig, verify_sample};
use crate::timing::random_floats;

pub fn rows(rig: &mut Rig) -> Result<()> {
    let (stream, floats) = (rig.stream, random_floats(4 * rig.size(1 << 16, 256), 7));
    let bodies: &[Body] = floats.as_chunks().0;
    let input = stream.upload(bodies)?;
    let length = |[x, y, z]: [f32; 3]| f64::from(x.hypot(y).hypot(z));
    for (name, kernel) in [("n_body", n_body as fn() -> _), ("n_body_plain", n_body_plain)] {
        let (kernel, mut out) = (rig.module.kernel(kernel)?, stream.zeros(bodies.len())?);
        rig.time(name, || kernel.launch(stream, (&input, &mut out)))?;
        let lengths = Vec::from_iter(stream.download(&out)?.into_iter().map(length));
        verify_sample(name, &lengths, 1e-3, |i| {
            let mut sum = [0.0; 3];
            bodies.iter().for_each(|&other| pull(bodies[i], other, &mut sum));
            length(sum)
        })?;
    }
    Ok(())
}
