//! CUDA copies to a symbol and from a symbol, but not between two. Here a symbol is one more thing
//! that `Stream::copy` takes, on either side.

use anyhow::Result;
use gpu::Settings;

use super::{does_not_compile, part, refused, verified};
use host::target::Workbench;

pub fn run(Workbench { module, stream, .. }: &mut Workbench) -> Result<()> {
    part(
        "Copy a part of one constant to another of a different length",
        "works if the byte count that you pass fits",
    )?;
    let (table, weights) = (module.symbol(&gpu::TABLE)?, module.symbol(&gpu::WEIGHTS)?);
    table.write(stream, &std::array::from_fn(|i| i as f32))?;
    refused(stream.copy(table.slice(100..120)?, weights.slice(..)?))?;

    part(
        "Do it right: constant to constant",
        "no such call; cudaGetSymbolAddress twice, then cudaMemcpy",
    )?;
    stream.copy(table.slice(100..110)?, weights.slice(..)?)?;
    verified("WEIGHTS", weights.read(stream)?, std::array::from_fn(|i| 100.0 + i as f32))?;

    part(
        "Put a struct with padding in a symbol",
        "compiles, and the padding's junk is copied along",
    )?;
    does_not_compile!("padded_struct_symbol")?;

    part(
        "Do it right: a struct, from constant to global",
        "passing &symbol gives cudaErrorInvalidValue, because that is a host address",
    )?;
    let (settings, saved) = (module.symbol(&gpu::SETTINGS)?, module.symbol(&gpu::SAVED_SETTINGS)?);
    settings.write(stream, &Settings { rounds: 7, gain: 0.5 })?;
    stream.copy(settings, saved)?;
    verified("SAVED_SETTINGS", saved.read(stream)?, Settings { rounds: 7, gain: 0.5 })?;

    part(
        "Do it right: between the buffers behind two pointers",
        "read both pointers back, then cudaMemcpy",
    )?;
    module.bind(stream, &gpu::SAMPLES, stream.upload(&[1.5, 2.5, 3.5])?)?;
    module.bind(stream, &gpu::SAVED_SAMPLES, stream.zeros(3)?)?;
    stream.copy(module.bound(&gpu::SAMPLES)?, module.bound(&gpu::SAVED_SAMPLES)?)?;
    verified(
        "behind SAVED_SAMPLES",
        stream.download(module.bound(&gpu::SAVED_SAMPLES)?)?,
        vec![1.5, 2.5, 3.5],
    )
}
