//! cudarc both ways: its memory under our kernel, and our memory under its kernel.
//!
//! Both libraries use the GPU's primary context, so an address or a stream of one is valid in the
//! other. What neither can see is the other's queued work.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use anyhow::{Result, ensure};
use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtrMut};
use cudarc::driver::{LaunchConfig, PushKernelArg};
use cudarc::nvrtc;
use cuferry::{Buffer, Loan, Stream};

const AMOUNT: f32 = 9.0;

/// Turns a slice of cudarc's into a buffer, with no copy and no wait on the host.
fn adopt(stream: &Stream, mut slice: CudaSlice<f32>) -> Result<Buffer<f32>> {
    let theirs = slice.stream().clone();
    // cudarc keeps events for a slice's last read and write, which may be on other streams. Asking
    // for the address to write makes `theirs` wait for both, so following `theirs` is enough.
    let (address, guard) = slice.device_ptr_mut(&theirs);
    drop(guard);
    // That call cannot return an error, so it leaves one here.
    theirs.context().check_err()?;

    let (len, after) = (slice.len(), theirs.cu_stream().cast());
    // SAFETY: the memory must stay allocated and be used by nobody else, and `release` owns the
    // slice. Its earlier work must be on a live stream, and `theirs` is one that follows it all.
    // cudarc frees with no regard for our work, but `release` is called only after that is done.
    Ok(unsafe { stream.adopt(address, len, after, move || drop(slice)) }?)
}

/// Has cudarc queue `slow_add` over our buffer, on our stream.
fn add_to_buffer(
    stream: &Stream,
    context: &Arc<CudaContext>,
    slow_add: &CudaFunction,
    buffer: &mut Buffer<f32>,
) -> Result<()> {
    let len = buffer.len();
    let foreign = |raw: *mut std::ffi::c_void, [address]: [u64; 1]| {
        // SAFETY: the stream must be of this context and outlive the wrapper. Both libraries use
        // the primary context, and the wrapper, which does not destroy it, ends with this closure.
        let lent_stream = unsafe { context.wrap_borrowed_stream(raw.cast()) };
        // SAFETY: the address must hold `len` floats, and it is the start of the whole buffer.
        let slice = unsafe { lent_stream.upgrade_device_ptr(address, len) };
        // Dropping a slice frees its memory. That must not happen to ours, even in a panic.
        let mut slice = ManuallyDrop::new(slice);
        let queued = add_to_slice(&lent_stream, slow_add, &mut slice);
        // Unlike forgetting the slice, this destroys the events that cudarc made for it.
        ManuallyDrop::into_inner(slice).leak();
        queued
    };
    // SAFETY: the work must touch only the loan and be queued on the lent stream. It is one launch
    // on that stream, over that one slice, and neither outlives the closure.
    unsafe { stream.lend([Loan::write(buffer)], foreign) }?
}

/// Plain cudarc code, which cannot tell whose stream and memory it has.
fn add_to_slice(
    stream: &CudaStream,
    slow_add: &CudaFunction,
    values: &mut CudaSlice<f32>,
) -> Result<()> {
    let len = u32::try_from(values.len())?;
    let mut launch = stream.launch_builder(slow_add);
    launch.arg(values).arg(&len).arg(&AMOUNT);
    // SAFETY: the arguments must match the kernel's, which are a `float*`, an `unsigned` and a
    // `float`. It must stay inside the slice, and it checks its index against `len`.
    unsafe { launch.launch(LaunchConfig::for_num_elems(len)) }?;
    Ok(())
}

fn compile_slow_add(context: &Arc<CudaContext>) -> Result<CudaFunction> {
    // SAFETY: this runs NVRTC's initializers, which have no preconditions.
    let has_nvrtc = unsafe { nvrtc::sys::is_culib_present() };
    ensure!(has_nvrtc, "cannot load libnvrtc\n  help: add its folder to LD_LIBRARY_PATH");
    let ptx = nvrtc::compile_ptx(include_str!("slow_add.cu"))?;
    Ok(context.load_module(ptx)?.load_function("slow_add")?)
}

fn main() -> Result<()> {
    // Ours first, because cudarc panics if there is no driver.
    let device = interop::open_gpu(0)?;
    println!("device: {}", device.info());
    let (module, stream) = (device.load(&interop::MODULE)?, device.stream()?);
    let square_root = module.kernel(gpu::square_root)?;

    let context = CudaContext::new(0)?;
    let slow_add = compile_slow_add(&context)?;
    let (first, second) = (context.new_stream()?, context.new_stream()?);

    let values: Vec<f32> = (0..10_000_u16).map(f32::from).collect();

    // cudarc makes the slice on one stream, and is still writing it on another when we adopt it.
    let mut slice = first.clone_htod(&values)?;
    add_to_slice(&second, &slow_add, &mut slice)?;
    let mut adopted = adopt(&stream, slice)?;
    square_root.launch(&stream, (&mut adopted,))?;
    let expected: Vec<f32> = values.iter().map(|x| (x + AMOUNT).sqrt()).collect();
    interop::verify("cudarc's slice, adopted", &stream.download(&adopted)?, &expected)?;
    drop(adopted);

    // The loan is on a stream of its own here, so only the data orders the three kernels.
    let lender = device.stream()?;
    let mut buffer = stream.upload(&values)?;
    square_root.launch(&stream, (&mut buffer,))?;
    add_to_buffer(&lender, &context, &slow_add, &mut buffer)?;
    square_root.launch(&stream, (&mut buffer,))?;
    let expected: Vec<f32> = values.iter().map(|x| (x.sqrt() + AMOUNT).sqrt()).collect();
    interop::verify("our buffer, lent to cudarc", &stream.download(&buffer)?, &expected)?;

    // cudarc keeps the errors of its drops, such as a bad free, until it is asked.
    Ok(context.check_err()?)
}
