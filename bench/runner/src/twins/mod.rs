//! Kernels as users write them, each timed beside its twin in `bench/twins`.

mod countdown;
mod monte_carlo;
mod n_body;
mod softmax;
mod stencil;

use anyhow::{Result, ensure};
use cuferry::{Module, Stream};
pub use stencil::diffused;

use crate::figures::Figures;
use crate::timing::on_device;

/// Ends the name of a row whose kernel has neither views nor fusing. Its twin is that of the other row.
pub const PLAIN: &str = "_plain";

/// Whether a row is one of these.
pub fn has_row(name: &str) -> bool {
    ["monte_carlo", "n_body", "softmax", "stencil", "countdown"]
        .iter()
        .any(|of| name.starts_with(of))
}

/// What a row needs. `module` holds the kernels of its group.
pub struct Rig<'a> {
    pub module: &'a Module,
    pub stream: &'a Stream,
    pub is_gpu: bool,
    pub large_bytes: usize,
    pub repeats: usize,
    pub figures: &'a mut Figures,
}

pub fn measure(rig: &mut Rig) -> Result<()> {
    let groups = [monte_carlo::rows, n_body::rows, softmax::rows, stencil::rows, countdown::rows];
    groups.into_iter().try_for_each(|rows| rows(rig))
}

impl Rig<'_> {
    /// The twin's size on a GPU, and a token one on the CPU device.
    pub fn size(&self, full: usize, token: usize) -> usize {
        if self.is_gpu { full } else { token }
    }

    pub fn time(&mut self, name: &str, launch: impl FnMut() -> cuferry::Result<()>) -> Result<()> {
        self.figures.time(name, on_device(self.stream, self.repeats, launch)?);
        Ok(())
    }
}

/// About 50 indices below `len`, with the first and the last among them.
pub fn sample(len: usize) -> impl Iterator<Item = usize> {
    (0..=49).map(move |part| (len - 1) * part / 49)
}

/// Compares a [`sample`] of the results to within a relative `tolerance`.
pub fn verify_sample<T: Copy + Into<f64>>(
    name: &str,
    results: &[T],
    tolerance: f64,
    expected: impl Fn(usize) -> f64,
) -> Result<()> {
    for i in sample(results.len()) {
        let (got, right) = (results[i].into(), expected(i));
        ensure!(
            (got - right).abs() <= tolerance * right.abs(),
            "{name} gave {got} for {right} at {i}"
        );
    }
    Ok(())
}
