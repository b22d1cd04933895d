//! PTX from other compilers.

use cuferry::{Error, Shape};
use test_support::{CUDA_STD_PTX, assert_says, device, gpu};

use crate::common::*;

const NVCC: &str = include_str!("../../crates/cuferry-ptx/tests/samples/nvcc.ptx");
const TRITON: &str = include_str!("../../crates/cuferry-ptx/tests/samples/triton.ptx");

#[test]
fn a_missed_name_lists_the_nearest_ones_demangled() -> Result {
    let module = device().load_ptx("symbols.cu", NVCC)?;
    assert_says(
        module.symbol::<f32>("tapz").unwrap_err(),
        &["`symbols.cu`", "symbol `tapz`", "nearest: taps", "may also remove"],
    );
    assert_says(
        module.symbol::<f64>("scale").unwrap_err(),
        &["nearest: _ZN3cfg5scaleE (cfg::scale)"],
    );
    assert_says(
        module.kernel::<()>("fill").unwrap_err(),
        &["nearest: _Z4fillIsEvPT_S0_ (void fill<short>"],
    );
    Ok(())
}

#[test]
fn a_symbol_is_checked_for_size_and_alignment() -> Result {
    let module = device().load_ptx("symbols.cu", NVCC)?;
    assert_says(module.symbol::<[f32; 4]>("taps").unwrap_err(), &["20 bytes", "has 16"]);
    assert_says(module.symbol::<u64>("pair").unwrap_err(), &["aligned to 4", "aligned to 8"]);
    Ok(())
}

#[test]
fn text_that_cannot_be_loaded_is_refused_with_the_cause() {
    assert_says(device().load_ptx("notes", "hello").unwrap_err(), &["`notes`", "line 1"]);
    assert_says(
        device().load_ptx("unlinked", &NVCC.replace("vprintf", "elsewhere")).unwrap_err(),
        &["does not define: elsewhere"],
    );
}

#[test]
fn the_cpu_device_says_that_it_cannot_run_ptx() -> Result {
    let cpu = cuferry::Device::open(cuferry::DeviceChoice::Cpu)?;
    assert_says(
        cpu.load_ptx("theirs", CUDA_STD_PTX[0].1)?.kernel::<()>("root_and_scale").unwrap_err(),
        &["`root_and_scale`", "CPU device"],
    );
    // SAFETY: it is the module's own PTX.
    let loaded = unsafe { cpu.load_with_ptx(&kernels::MODULE, kernels::MODULE.ptx()) };
    assert!(matches!(loaded, Err(Error::NeedsGpu { .. })));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn ptx_that_the_driver_refuses_comes_with_its_log_or_both_versions() {
    let refusal = |from, to| {
        gpu().load_ptx("edited", &kernels::MODULE.ptx().replacen(from, to, 1)).unwrap_err()
    };
    assert_says(refusal("ret;", "frobnicate;"), &["`edited`", "frobnicate"]);
    assert_says(refusal(".version ", ".version 9.9 // "), &["PTX 9.9", "too new", "CUDA 1"]);
}

#[test]
#[ignore = "needs a GPU"]
fn a_module_from_nvcc_runs_with_its_symbols() -> Result {
    let device = gpu();
    let (module, stream) = (
        device.load_ptx("symbols.cu", &format!("{}\0", NVCC.replace('\n', "\r\n")))?,
        device.stream()?,
    );
    let taps = module.symbol::<[f32; 5]>("taps")?;
    assert_eq!(taps.read(&stream)?, [1.0, 2.0, 3.0, 4.0, 5.0]);
    stream.upload_into(&[10.0], taps.slice(..1)?)?;

    let (input, mut out) = (stream.upload(&[1.0_f32; 6])?, stream.zeros(6)?);
    let weigh = module.kernel::<(*const f32, *mut f32, u64)>("weigh")?;
    // SAFETY: both buffers have the six elements that the kernel is told of.
    unsafe { weigh.launch_with(&stream, Shape::new(1, 32), (&input, &mut out, 6)) }?;
    assert_eq!(device.stream()?.download(&out)?, [17.0, 9.0, 10.0, 11.0, 12.0, 17.0]);
    assert_eq!(module.symbol::<u32>("hits")?.read(&stream)?, 6);

    let narrow = module.kernel::<(*const f32, *mut f32, u32)>("weigh")?;
    // SAFETY: the launch is refused.
    let error = unsafe { narrow.launch_with(&stream, Shape::new(1, 32), (&input, &mut out, 6)) }
        .unwrap_err();
    assert_says(error, &["`weigh`", "[8, 8, 8]", "[8, 8, 4]"]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_module_from_triton_runs_with_the_block_that_it_requires() -> Result {
    let device = gpu();
    // The sample uses nothing that is particular to its target.
    let (module, stream) =
        (device.load_ptx("triton", &TRITON.replace("sm_90a", "sm_75"))?, device.stream()?);
    let (kernel, mut data) =
        (module.kernel::<(*mut i32, u32, i32, u64, u64)>("add_step")?, stream.zeros(2048)?);
    // SAFETY: two blocks cover the 2,048 elements, and the last two parameters are unused.
    let mut launch = |block| unsafe {
        kernel.launch_with(&stream, Shape::new(2, block), (&mut data, 2048, 9, 0, 0))
    };
    assert_says(launch(64_u32).unwrap_err(), &["requires blocks of [128, 1, 1]"]);
    launch(128)?;
    assert_eq!(stream.download(&data)?, [9; 2048]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn dynamic_shared_memory_fits_beside_over_aligned_statics() -> Result {
    let device = gpu();
    let module = device.load_ptx("padded", include_str!("padded_statics.ptx"))?;
    let (kernel, stream) = (module.kernel::<(*mut u32, u32)>("padded")?, device.stream()?);
    let (mut sum, bytes) = (stream.zeros(1)?, device.info().shared_bytes_per_block - 512);
    let shape = Shape::new(1, 1).with_shared_bytes(bytes);
    // SAFETY: the offset is that of the last word of dynamic shared memory.
    unsafe { kernel.launch_with(&stream, shape, (&mut sum, bytes as u32 - 4)) }?;
    assert_eq!(stream.download(&sum)?, [10]);
    Ok(())
}
