//! One step of `examples/particles`: beside `bench/twins/particles.cuh`, and on the CPU device beside rayon.

use anyhow::{Result, ensure};
use cuferry::{Device, DeviceChoice, ModuleSource};
use particles_gpu::{Energy, Particle, step};
use rayon::prelude::*;

use crate::timing::on_host;
use crate::twins::Rig;

pub static KERNELS: ModuleSource = cuferry::include_module!("particles_gpu");

/// These two rows need no GPU, and have their full size in any release build.
pub const ON_CPU: &str = "particles_cpu";
pub const WITH_RAYON: &str = "particles_rayon";

/// So short that few particles decay while the clock runs.
const SECONDS: f32 = 1e-4;
/// How many steps are queued before the host waits.
const STEPS: usize = 10;
const TURNS: usize = 7;

pub fn measure(rig: &mut Rig) -> Result<()> {
    on_this_device(rig)?;
    beside_rayon(rig)
}

fn on_this_device(rig: &mut Rig) -> Result<()> {
    let mut expected = Vec::from_iter((0..rig.size(1 << 22, 1 << 10) as u32).map(Particle::new));
    let (stream, kernel) = (rig.stream, rig.module.kernel(step)?);
    let (mut particles, mut steps) = (stream.upload(&expected)?, 0);
    rig.time("particles", || {
        kernel.launch(stream, (&mut particles, SECONDS)).inspect(|()| steps += 1)
    })?;

    expected.par_iter_mut().for_each(|particle| (0..steps).for_each(|_| particle.step(SECONDS)));
    verify("particles", &stream.download(&particles)?, &expected)?;
    let total = cuferry_algorithms::reduce::<Energy>(stream, rig.module, &particles)?;
    let right: f64 = expected.iter().map(Particle::energy).sum();
    ensure!((total - right).abs() < 1e-9 * right, "the particles' energy is {total}, for {right}");
    Ok(())
}

fn beside_rayon(rig: &mut Rig) -> Result<()> {
    let device = Device::open(DeviceChoice::Cpu)?;
    let (stream, kernel) = (device.stream()?, device.load(&KERNELS)?.kernel(step)?);
    let len = if cfg!(debug_assertions) { 1 << 10 } else { 1 << 20 };
    let mut expected = Vec::from_iter((0..len).map(Particle::new));
    let mut particles = stream.upload(&expected)?;

    // The two take turns, so that a slow spell of the machine hits both.
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..TURNS {
        ours.push(on_host(3, || {
            (0..STEPS).try_for_each(|_| kernel.launch(&stream, (&mut particles, SECONDS)))?;
            stream.synchronize()
        })?);
        theirs.push(on_host(3, || {
            (0..STEPS)
                .for_each(|_| expected.par_iter_mut().for_each(|particle| particle.step(SECONDS)));
            Ok(())
        })?);
    }
    for (name, mut times) in [(ON_CPU, ours), (WITH_RAYON, theirs)] {
        times.sort_by(f64::total_cmp);
        rig.figures.time(name, times[TURNS / 2] / STEPS as f64);
    }
    verify(ON_CPU, &stream.download(&particles)?, &expected)
}

fn verify(name: &str, particles: &[Particle], expected: &[Particle]) -> Result<()> {
    let is_right = particles.iter().map(Particle::energy).eq(expected.iter().map(Particle::energy));
    ensure!(is_right, "{name} gave wrong values");
    Ok(())
}
