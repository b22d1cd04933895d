//! The benchmark. Every row goes through the public API with its checks on, and verifies its result.

mod algorithms;
mod compute;
mod figures;
mod first_launch;
mod irregular;
mod latency;
mod math;
mod particles;
mod parts;
mod processes;
mod programs;
mod report;
mod scale;
mod service;
mod tensor;
mod timing;
mod transfers;
mod twins;

use std::iter;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use cuferry::{Device, ModuleSource};
use figures::Figures;
use parts::{Group, Part};
use report::Report;
use scale::Scale;

use host::target::Target;
use host::{output, say};

static KERNELS: ModuleSource = cuferry::include_module!("bench_kernels");

/// Measures kernels, transfers and launches.
#[derive(Parser)]
#[command(version)]
struct Flags {
    #[command(flatten)]
    target: Target,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// The compiled bench/baseline.cu, to run and compare with
    #[arg(long, value_name = "PROGRAM")]
    baseline: Option<PathBuf>,
    /// bench/pytorch.py, to run and compare the rows of tensor cores with
    #[arg(long, value_name = "PROGRAM")]
    pytorch: Option<PathBuf>,
    /// examples/pytorch/bench.py, to add the rows for Python. That example must be installed
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,
    /// Measure only one group of rows
    #[arg(long, value_name = "GROUP")]
    only: Option<Group>,
    /// For the processes that `--baseline` starts: measure just this and print JSON, whatever the
    /// other flags say
    #[arg(long = "part", hide = true)]
    parts: Vec<Part>,
}

fn main() -> ExitCode {
    run(&Flags::parse())
        .inspect_err(output::error)
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(flags @ Flags { target, .. }: &Flags) -> Result<()> {
    let (device, is_child) = (Device::open(target.device)?, !flags.parts.is_empty());
    let parts = flags.only.map_or(Part::value_variants(), Group::parts);
    let scale = Scale::of(&device)?;
    let (mut ours, mut theirs) = match &flags.baseline {
        _ if is_child => (measure(target, &device, scale, &flags.parts)?, Figures::default()),
        None => (measure(target, &device, scale, parts)?, Figures::default()),
        Some(program) => compare(target, &device, scale, parts, program)?,
    };
    if let Some(program) = flags.pytorch.as_ref().filter(|_| !is_child) {
        let gpu = device.info().gpu.as_ref().context("the comparison with PyTorch needs a GPU")?;
        let rows = ours.iter().map(|figure| &*figure.name).filter(|name| tensor::has_row(name));
        theirs.append(processes::measure(&mut processes::baseline(program, gpu.ordinal, rows)?)?);
    }
    if let Some(program) = flags.python.as_ref().filter(|_| !is_child) {
        let gpu = device.info().gpu.as_ref().context("the rows for Python need a GPU")?;
        let command = &mut processes::baseline(program, gpu.ordinal, iter::empty::<&str>())?;
        let (our_rows, their_rows) = processes::measure_both(command)?;
        ours.append(our_rows);
        theirs.append(their_rows);
    }
    ours.add_means(&mut theirs);

    let (report, as_json) =
        (Report::new(device.info(), scale, &ours, &theirs), flags.json || is_child);
    say!("{}", if as_json { format!("{:#}", report.to_json()) } else { report.to_table() });
    Ok(())
}

/// Our figures and those of the baseline `program`. Only one process uses the GPU at a time.
fn compare(
    target: &Target,
    device: &Device,
    scale: Scale,
    parts: &[Part],
    program: &Path,
) -> Result<(Figures, Figures)> {
    let gpu = device.info().gpu.as_ref().context("the CUDA C++ baseline needs a GPU")?;
    let baseline = |parts: &[Part]| {
        let in_cpp = parts.iter().filter(|part| part.is_in_baseline());
        processes::baseline(program, gpu.ordinal, in_cpp.map(|part| part.name()))
    };
    let (small, large): (Vec<_>, Vec<_>) = parts.iter().partition(|&&part| Group::Small.has(part));

    ensure!(
        scale.is_full()
            || large.iter().all(|part| matches!(
                part,
                Part::Kernels | Part::Irregular | Part::Particles | Part::Math
            )),
        "the baseline's large rows need {} GiB free on the GPU, and a host with {} GiB\n  \
         help: leave out --baseline, or add --only with small, kernels, irregular, particles or math",
        scale::ARRAYS.0,
        scale::ARRAYS.1
    );

    let (mut ours, mut theirs) = (Figures::default(), Figures::default());
    if !small.is_empty() {
        (ours, theirs) = processes::alternate(processes::ours(&small)?, baseline(&small)?)?;
    }
    if !large.is_empty() {
        if large.iter().any(|part| part.is_in_baseline()) {
            theirs.append(processes::measure(&mut baseline(&large)?)?);
        }
        ours.append(measure(target, device, scale, &large)?);
    }
    Ok((ours, theirs))
}

/// Measures in this process. A module takes a while to load, so only those in use are loaded.
fn measure(target: &Target, device: &Device, scale: Scale, parts: &[Part]) -> Result<Figures> {
    let (mut figures, wants) = (Figures::default(), |part| parts.contains(&part));

    if wants(Part::FirstLaunch) {
        first_launch::measure(device, &mut figures)?;
    }
    if wants(Part::Service) {
        service::measure(&target.load(device.clone())?, scale, &mut figures)?;
    }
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
    type Rows = fn(&mut twins::Rig) -> Result<()>;
    let beside_twins: [(&ModuleSource, &[(Part, Rows)]); 3] = [
        (
            &KERNELS,
            &[
                (Part::SmallPrograms, programs::small),
                (Part::LargePrograms, programs::large),
                (Part::Kernels, twins::measure),
                (Part::Math, math::measure),
                (Part::Algorithms, algorithms::measure),
            ],
        ),
        (&irregular::KERNELS, &[(Part::Irregular, irregular::measure)]),
        (&particles::KERNELS, &[(Part::Particles, particles::measure)]),
    ];
    for (source, rows) in beside_twins {
        let wanted = Vec::from_iter(rows.iter().filter(|&&(part, _)| wants(part)));
        if !wanted.is_empty() {
            let rig = &mut twins::Rig {
                module: &device.load(source)?,
                stream: &device.stream()?,
                is_gpu: device.is_gpu(),
                large_bytes: scale.large_bytes,
                repeats: scale.repeats,
                figures: &mut figures,
            };
            wanted.iter().try_for_each(|(_, rows)| rows(rig))?;
        }
    }
    if wants(Part::Tensor) {
        tensor::measure(device, scale.repeats, &mut figures)?;
    }
    Ok(figures)
}
