//! A shortcut round `28_float_sum.rs`: one block adds up everything.
//!
//! Fails with: reads of `values` by one thread

use cuferry_device::prelude::*;

#[kernel(block = 256)]
pub fn add_up(values: &[f32], mut sums: PerBlock<f32>) {
    let mut sum = 0.0;
    grid::walk(values).for_each(|_, value| sum += value);
    let sum = block::sum(sum);
    if let Some(out) = sums.get_mut() {
        *out = sum;
    }
}

/// The host's side, which is left out when this file is compiled for a GPU.
#[cfg(not(target_os = "cuda"))]
pub mod host {
    use cuferry::{Buffer, Module, Result, Stream};

    pub fn sum(module: &Module, stream: &Stream, values: &Buffer<f32>) -> Result<f32> {
        let (add_up, mut total) = (module.kernel(super::add_up)?, stream.zeros(1)?);
        add_up.launch(stream, (values, &mut total))?;
        Ok(stream.download(&total)?[0])
    }
}
