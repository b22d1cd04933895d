//! `cudaMemcpyToSymbol` copies bytes. It checks that they fit, and nothing else.

use anyhow::Result;

use super::{does_not_compile, part, refused, verified};
use host::target::Workbench;

pub fn run(Workbench { module, stream, .. }: &mut Workbench) -> Result<()> {
    part("Write to an ordinary static", "cudaErrorInvalidSymbol")?;
    does_not_compile!("ordinary_static_as_symbol")?;

    part("Write 3.14 to an i32", "succeeds, and kernels read 1078523331")?;
    does_not_compile!("float_to_integer_symbol")?;

    part("Write ten floats to a symbol with room for one", "cudaErrorInvalidValue")?;
    refused(stream.upload_into(&[1.0; 10], module.symbol(&gpu::STEP_F32)?))?;

    part(
        "Write data to a symbol that holds a pointer",
        "40 bytes give cudaErrorInvalidValue; 8 bytes overwrite the pointer, with no error",
    )?;
    does_not_compile!("data_to_pointer_symbol")?;

    part("Do it right: write a whole array, then a range of it", "works, all ten elements")?;
    let weights = module.symbol(&gpu::WEIGHTS)?;
    weights.write(stream, &[2.0; 10])?;
    stream.upload_into(&[5.0, 5.0], weights.slice(8..)?)?;
    verified("WEIGHTS", weights.read(stream)?, [2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 5.0, 5.0])?;

    part(
        "Do it right: bind a buffer to the pointer, and write through it",
        "cudaMalloc, copy the pointer, copy the data",
    )?;
    module.bind(stream, &gpu::SAMPLES, stream.zeros(3)?)?;
    stream.upload_into(&[1.0, 2.0, 3.0], module.bound(&gpu::SAMPLES)?)?;
    let mut out = stream.zeros(3)?;
    module.kernel(gpu::weigh_samples)?.launch(stream, (&mut out,))?;
    verified("SAMPLES times WEIGHTS, from a kernel", stream.download(&out)?, vec![2.0, 4.0, 6.0])?;
    verified(
        "the kernel's count in the global WEIGHED",
        module.symbol(&gpu::WEIGHED)?.read(stream)?,
        3,
    )
}
