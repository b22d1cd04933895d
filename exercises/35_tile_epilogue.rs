//! Work out a layer of a neural network: the product `a × b`, plus a bias for each column, with
//! negative results replaced by zero.
//!
//! The code below is right, but the sums go out to memory, and a second kernel fetches them again.
//! `for_each_product` runs the chapter's loop for you, and hands you each tile with its sums.
//! The closure of `store` is the product's epilogue: it sees each sum while that is still in a
//! register, along with its `x` and `y` in the whole matrix. Finish the sums there.
//!
//! Budget: one launch.
//!
//! Read first: docs/guide/17-tensor-cores.md

use cuferry_device::half::f16;
use cuferry_device::prelude::*;
use cuferry_tiles::{InTiles, OutTiles, Stages};

#[kernel(block = 128)]
pub fn dense_layer(
    a: InTiles<f16, 64, 64>,
    b: InTiles<f16, 64, 64>,
    out: OutTiles<f32, 64, 64>,
    mut stages: Stages<'_>,
) {
    stages.for_each_product(a, b, out, |tile, sums| {
        // TODO: take `bias` as a parameter, and do the work of `finish_layer` here.
        tile.store(sums, |_, _, sum| sum);
    });
}

#[kernel]
pub fn finish_layer(out: Elements<f32>, bias: &[f32]) {
    out.for_each(|i, sum| *sum = (*sum + bias[i % bias.len()]).max(0.0));
}

/// The host's side, which is left out when this file is compiled for a GPU.
#[cfg(not(target_os = "cuda"))]
pub mod host {
    use cuferry::{Buffer, Module, Result, StageCount, Stream};

    use super::f16;

    /// `a` has `depth` columns. `b` and `out` have a column for each bias.
    pub fn layer(
        module: &Module,
        stream: &Stream,
        [a, b]: [&Buffer<f16>; 2],
        depth: usize,
        bias: &Buffer<f32>,
        out: &mut Buffer<f32>,
    ) -> Result<()> {
        let (a, b) = (a.matrix(depth)?, b.matrix(bias.len())?);
        let arguments = (a, b, out.matrix_mut(bias.len())?, StageCount(2));
        module.kernel(super::dense_layer)?.launch(stream, arguments)?;
        // TODO: do without this launch.
        module.kernel(super::finish_layer)?.launch(stream, (out, bias))
    }
}
