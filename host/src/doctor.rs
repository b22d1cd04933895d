//! `host doctor`: tries each thing that a GPU program needs, in order.

use std::fmt::Display;

use anyhow::{Result, ensure};
use cuferry::{Device, DeviceChoice};

use host::output::{bad, good, indent};
use host::target::{Target, Workbench};

pub fn run(target: &Target) -> Result<()> {
    let is_healthy = match target.device {
        DeviceChoice::Auto => check_every_gpu(target)?,
        chosen => check(target, chosen)?.is_some_and(|(_, works)| works),
    };
    ensure!(is_healthy, "kernels cannot run on every device that was checked");
    Ok(())
}

fn check_every_gpu(target: &Target) -> Result<bool> {
    let Some((gpu_count, mut all_work)) = check(target, DeviceChoice::Cuda(0))? else {
        say!("\nUntil a GPU works, `--device cpu` runs the same kernels:");
        check(target, DeviceChoice::Cpu)?;
        return Ok(false);
    };
    for ordinal in 1..gpu_count {
        say!("{}", "");
        all_work &= check(target, DeviceChoice::Cuda(ordinal))?.is_some_and(|(_, works)| works);
    }
    Ok(all_work)
}

/// If the device opens: how many GPUs there are, and whether this one works.
fn check(target: &Target, choice: DeviceChoice) -> Result<Option<(u32, bool)>> {
    let opened = Device::open(choice).map_err(Into::into);
    let driver = |device: &Device| match &device.info().gpu {
        Some(gpu) => format!(
            "supports CUDA {}.{}, and sees {} GPU(s)",
            gpu.cuda_version.0, gpu.cuda_version.1, gpu.gpu_count
        ),
        None => "none is needed".into(),
    };
    let Some(device) = report(
        "driver",
        opened,
        driver,
        "`nvidia-smi` must work first; in a container, start it with `--gpus all`",
    )?
    else {
        return Ok(None);
    };
    let gpu_count = device.info().gpu.as_ref().map_or(0, |gpu| gpu.gpu_count);
    Ok(Some((gpu_count, check_device(target, device)?)))
}

fn check_device(target: &Target, device: Device) -> Result<bool> {
    let info = device.info().clone();
    let capability = info
        .gpu
        .as_ref()
        .map(|gpu| format!(", compute capability {}.{}", gpu.capability.0, gpu.capability.1));
    say!("{} device  {info}{}", good("ok    "), capability.unwrap_or_default());

    let memory =
        |free: &usize| format!("{} of {} MiB are free", free >> 20, info.memory_bytes >> 20);
    let free = report(
        "memory",
        device.free_bytes().map_err(Into::into),
        memory,
        "see in `nvidia-smi` what else uses the GPU",
    )?;

    let ptx = |bench: &Workbench| {
        let verdict = match info.gpu {
            Some(_) => "the driver accepts it",
            None => "the CPU device runs native code instead",
        };
        format!("compiled by {}; {verdict}", bench.module.compiler())
    };
    let Some(bench) = report(
        "PTX",
        target.load(device),
        ptx,
        "update the driver, or build for this GPU by setting CUFERRY_ARCH",
    )?
    else {
        return Ok(false);
    };

    let cure = "run again with CUFERRY_CHECK=1, and look for Xid errors in `dmesg`";
    let launched =
        report("launch", launch(&bench), |result| format!("[1, 2, 3] + 10 = {result:?}"), cure)?;
    Ok(free.is_some() && launched.is_some())
}

fn launch(Workbench { module, stream, .. }: &Workbench) -> Result<Vec<i32>> {
    module.symbol(&gpu::STEP)?.write(stream, &10)?;
    let mut data = stream.upload(&[1, 2, 3])?;
    module.kernel(gpu::modify_array)?.launch(stream, (&mut data,))?;
    let result = stream.download(&data)?;
    ensure!(result == [11, 12, 13], "[1, 2, 3] + 10 gave {result:?}");
    Ok(result)
}

fn report<T, D: Display>(
    subject: &str,
    outcome: Result<T>,
    describe: impl FnOnce(&T) -> D,
    cure: &str,
) -> Result<Option<T>> {
    match &outcome {
        Ok(value) => say!("{} {subject:7} {}", good("ok    "), describe(value)),
        Err(error) => say!(
            "{} {subject:7} {}",
            bad("FAILED"),
            indent(15, format!("{error:#}\n  cure: {cure}")).trim_start()
        ),
    }
    Ok(outcome.ok())
}
