//! `host bench`. Every row goes through the public API with its checks on, and verifies its result.

mod algorithms;
mod compute;
mod figures;
mod latency;
mod math;
mod parts;
mod processes;
mod programs;
mod report;
mod timing;
mod transfers;
mod twins;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use cuferry::{Device, ModuleSource};
use figures::Figures;
use parts::{Group, Part};
use report::Report;

use crate::target::Target;

static KERNELS: ModuleSource = cuferry::include_module!("bench_kernels");

#[derive(clap::Args)]
pub struct Flags {
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// The compiled bench/baseline.cu, to run and compare with
    #[arg(long, value_name = "PROGRAM")]
    baseline: Option<PathBuf>,
    /// Measure only one group of rows
    #[arg(long, value_name = "GROUP")]
    only: Option<Group>,
    /// For the processes that `--baseline` starts: measure just this and print JSON, whatever the
    /// other flags say
    #[arg(long = "part", hide = true)]
    parts: Vec<Part>,
}

pub fn run(target: &Target, flags: &Flags) -> Result<()> {
    let (device, is_child) = (Device::open(target.device)?, !flags.parts.is_empty());
    let parts = flags.only.map_or(Part::value_variants(), Group::parts);
    let (mut ours, mut theirs) = match &flags.baseline {
        _ if is_child => (measure(target, &device, &flags.parts)?, Figures::default()),
        None => (measure(target, &device, parts)?, Figures::default()),
        Some(program) => compare(target, &device, parts, program)?,
    };
    ours.add_means(&mut theirs);

    let (report, as_json) = (Report::new(device.info(), &ours, &theirs), flags.json || is_child);
    say!("{}", if as_json { format!("{:#}", report.to_json()) } else { report.to_table() });
    Ok(())
}

/// Our figures and those of the baseline `program`. Only one process uses the GPU at a time.
fn compare(
    target: &Target,
    device: &Device,
    parts: &[Part],
    program: &Path,
) -> Result<(Figures, Figures)> {
    let gpu = device.info().gpu.as_ref().context("the CUDA C++ baseline needs a GPU")?;
    let baseline = |parts| processes::baseline(program, gpu.ordinal, parts);
    let (small, large): (Vec<_>, Vec<_>) = parts.iter().partition(|&&part| Group::Small.has(part));

    let (mut ours, mut theirs) = (Figures::default(), Figures::default());
    if !small.is_empty() {
        (ours, theirs) = processes::alternate(processes::ours(&small)?, baseline(&small)?)?;
    }
    if !large.is_empty() {
        theirs.append(processes::measure(&mut baseline(&large)?)?);
        ours.append(measure(target, device, &large)?);
    }
    Ok((ours, theirs))
}

/// Measures in this process. A module takes a while to load, so only those in use are loaded.
fn measure(target: &Target, device: &Device, parts: &[Part]) -> Result<Figures> {
    let is_gpu = device.is_gpu();
    let scale = if is_gpu {
        Scale { small_bytes: 1 << 20, large_bytes: 1 << 30, side: 3072, repeats: 15 }
    } else {
        Scale { small_bytes: 1 << 10, large_bytes: 1 << 20, side: 96, repeats: 1 }
    };
    let (mut figures, wants) = (Figures::default(), |part| parts.contains(&part));

    if parts.iter().any(|&part| Group::Library.has(part)) {
        let bench = &target.load(device.clone())?;
        if wants(Part::Calls) {
            latency::measure(bench, scale, &mut figures)?;
            transfers::small(bench, scale, &mut figures)?;
        }
        if wants(Part::Compute) {
            compute::measure(bench, scale, &mut figures)?;
        }
        if wants(Part::Pinned) {
            transfers::pinned(bench, scale, &mut figures)?;
        }
        if wants(Part::Transfers) {
            transfers::large(bench, scale, &mut figures)?;
        }
    }
    if parts.iter().any(|&part| !Group::Library.has(part)) {
        let rig = &mut twins::Rig {
            module: &device.load(&KERNELS)?,
            stream: &device.stream()?,
            is_gpu,
            repeats: scale.repeats,
            figures: &mut figures,
        };
        if wants(Part::SmallPrograms) {
            programs::small(rig)?;
        }
        if wants(Part::LargePrograms) {
            programs::large(rig)?;
        }
        if wants(Part::Kernels) {
            twins::measure(rig)?;
        }
        if wants(Part::Math) {
            math::measure(rig)?;
        }
        if wants(Part::Algorithms) {
            algorithms::measure(rig)?;
        }
    }
    Ok(figures)
}

/// How much work the rows do. The CPU device gets a token amount.
#[derive(Clone, Copy)]
struct Scale {
    /// The largest transfer that counts as a small call.
    small_bytes: usize,
    large_bytes: usize,
    /// The width and height of the blurred image.
    side: usize,
    repeats: usize,
}
