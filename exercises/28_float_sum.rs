//! Add up many floats, so that the sum is accurate, and the same on every run.
//!
//! The code below adds each value to one cell. A large total rounds away part of every small value,
//! and on a GPU the order of the additions, and so the rounding, changes from run to run.
//!
//! A `grid::walk` is like `grid::for_each`, but its closure also gets an index. Have each thread add
//! up its share of one, and each block combine those with `block::sum` and write its own element of
//! `sums`. A second launch, of one block, then adds up the blocks' sums.
//!
//! Budget: no atomic updates, several blocks share the values, and only the answer comes to the host.
//!
//! Read first: docs/guide/11-floats.md

use cuferry_device::prelude::*;

// TODO: make `sums` a `PerBlock`, with one element for each block.
#[kernel(block = 256)]
pub fn add_up(values: &[f32], sums: Cells<f32>) {
    grid::walk(values).for_each(|_, value| _ = sums[0].fetch_add(value));
}

/// The host's side, which is left out when this file is compiled for a GPU.
#[cfg(not(target_os = "cuda"))]
pub mod host {
    use cuferry::{Buffer, Module, Result, Stream};

    pub fn sum(module: &Module, stream: &Stream, values: &Buffer<f32>) -> Result<f32> {
        let (add_up, mut total) = (module.kernel(super::add_up)?, stream.zeros(1)?);
        // TODO: launch twice. A `PerBlock` gets as many blocks as it has elements.
        add_up.launch(stream, (values, &mut total))?;
        Ok(stream.download(&total)?[0])
    }
}
