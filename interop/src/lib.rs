//! What the examples share: the compiled kernels, and a GPU to run them on.

use anyhow::{Result, bail, ensure};
use cuferry::{Device, DeviceChoice, Error, ModuleSource};

/// The PTX that `build.rs` compiled from `gpu/`.
pub static MODULE: ModuleSource = cuferry::include_module!("gpu");

/// Opens a GPU. The CPU device will not do, because the other libraries cannot run on it.
pub fn open_gpu(ordinal: u32) -> Result<Device> {
    match Device::open(DeviceChoice::Cuda(ordinal)) {
        Err(Error::NoGpu { reason, .. }) => bail!("this example needs an NVIDIA GPU, but {reason}"),
        opened => Ok(opened?),
    }
}

/// Fails at the first element that is not exactly what the host computed.
pub fn verify(what: &str, actual: &[f32], expected: &[f32]) -> Result<()> {
    let len = expected.len();
    ensure!(actual.len() == len, "{what}: there are {} elements, not {len}", actual.len());
    for (i, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        ensure!(actual == expected, "{what}: element {i} is {actual}, not {expected}");
    }
    println!("{what}: all {len} elements match the host's");
    Ok(())
}
