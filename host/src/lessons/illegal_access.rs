//! "An illegal memory access was encountered" usually comes out of a `cudaMemcpy`, and is never that
//! copy's fault. Launches are asynchronous, so a kernel's error surfaces in whichever call comes next.

use anyhow::Result;
use cuferry::{Compiler, Device, DeviceChoice, Options, Shape};

use super::{part, refused, verified};
use host::target::Workbench;

pub fn run(Workbench { device, module, stream }: &mut Workbench) -> Result<()> {
    let mut data = stream.zeros::<i32>(100)?;

    part("Copy 50 ints to offset 52 of 100", "cudaErrorInvalidValue, not an illegal access")?;
    refused(data.slice_mut(52..102).and_then(|to| stream.upload_into(&[1; 50], to)))?;
    stream.upload_into(&[1; 50], data.matrix_mut(50)?.row(1)?)?;
    verified(
        "as row 1 of 2, with no arithmetic; elements 48..52",
        stream.download(data.slice(48..52)?)?,
        vec![0, 0, 1, 1],
    )?;

    part(
        "Use an allocation that failed",
        "8 GiB may well succeed; 1 TiB fails, and the copy then gives cudaErrorInvalidValue",
    )?;
    refused(stream.zeros::<u8>(device.info().memory_bytes.max(1 << 39) * 2))?;

    part(
        "Read straight after a launch",
        "right on the default stream; stale, with no error, from a non-blocking one",
    )?;
    let (poke, other_stream) = (module.kernel(gpu::poke)?, device.stream()?);
    poke.launch(stream, (&mut data, 99, 7))?;
    verified(
        "element 99, from another stream",
        other_stream.download(data.slice(99..)?)?,
        vec![7],
    )?;

    part("A kernel writes one past the end", "no error at all")?;
    if module.compiler() == Compiler::CudaBuilder && device.is_gpu() {
        say!(
            "  This runs on the CPU device, because under rust-cuda a panic is a fault that ends all use of the GPU."
        );
        write_past_the_end(&Device::open(DeviceChoice::Cpu)?)?;
    } else {
        write_past_the_end(device)?;
    }

    part(
        "An unsafe kernel does so, in checking mode (CUFERRY_CHECK=1)",
        "no error at all, short of compute-sanitizer",
    )?;
    let choice =
        device.info().gpu.as_ref().map_or(DeviceChoice::Cpu, |gpu| DeviceChoice::Cuda(gpu.ordinal));
    refused(write_in_checking_mode(choice, 100))?;

    part(
        "A kernel writes far out of bounds",
        "the next cudaMemcpy is blamed, and every later call fails",
    )?;
    if !device.is_gpu() {
        say!("  Not run: only a GPU can survive this. On the CPU device it would end the process.");
        return Ok(());
    }
    module.kernel(gpu::modify_array)?.launch(stream, (&mut data,))?;
    // SAFETY: none. This breaks the kernel's contract on purpose, with an address that no memory has.
    let launched = unsafe {
        module.kernel(gpu::poke_unchecked)?.launch_with(
            stream,
            Shape::new(1, 1),
            (&mut data, 1 << 44, 7),
        )
    };
    refused(launched.and_then(|()| stream.download(&data)))
}

fn write_past_the_end(device: &Device) -> Result<()> {
    let (module, stream) = (device.load(&kernels::MODULE)?, device.stream()?);
    let mut data = stream.zeros::<i32>(100)?;
    // In checking mode, the launch itself returns the error.
    let launched = module.kernel(gpu::poke)?.launch(&stream, (&mut data, 100, 7));
    refused(launched.and_then(|()| stream.download(&data)))?;
    stream.fill(&mut data, 3)?;
    verified(
        "the device still works, once the buffer is overwritten",
        stream.download(data.slice(..2)?)?,
        vec![3, 3],
    )
}

fn write_in_checking_mode(choice: DeviceChoice, index: usize) -> cuferry::Result<()> {
    let mut options = Options::default();
    options.checking = true;
    let device = Device::open_with(choice, options)?;
    let (module, stream) = (device.load(&kernels::MODULE)?, device.stream()?);
    let mut data = stream.zeros::<i32>(100)?;
    // SAFETY: the write lands in the guard band, which is there to take it.
    unsafe {
        module.kernel(gpu::poke_unchecked)?.launch_with(
            &stream,
            Shape::new(1, 1),
            (&mut data, index, 7),
        )
    }
}
