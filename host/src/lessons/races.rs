//! Threads that share a cell with nothing to order them *race*. The result depends on who comes
//! first, so a test can pass for years. The race checker asks only whether there is an order.

use anyhow::Result;
use cuferry::{Device, DeviceChoice, Error, Options, Shape};

use super::{part, refused, verified};
use host::target::Workbench;

const THREADS: u32 = 16 * 256;

pub fn run(bench: &mut Workbench) -> Result<()> {
    let mut options = Options::default();
    options.races = true;
    let device = Device::open_with(DeviceChoice::Cpu, options)?;
    let checked =
        &Workbench { module: device.load(&kernels::MODULE)?, stream: device.stream()?, device };

    part(
        "Count 4,096 threads with `get` and `set`",
        "`*count += 1` loses most of them, with no error",
    )?;
    if let Some(count) = unless_found(count(bench, true))? {
        say!("  Unchecked, this device counts {count}. A CPU often gets it right, by luck.");
    }
    refused(count(checked, true))?;
    verified("with `fetch_add`", [count(bench, false)?, count(checked, false)?], [THREADS; 2])?;

    part(
        "Overwrite shared memory that a neighbour may not have read yet",
        "no error, and often the right answer too",
    )?;
    if let Some(right) = unless_found(pass_round(bench, 0))? {
        say!("  Unchecked, this device gets {right} of the {THREADS} values right.");
    }
    refused(pass_round(checked, 0))?;
    verified("with the barrier", [pass_round(bench, 1)?, pass_round(checked, 1)?], [THREADS; 2])?;

    say!(
        "\nOn the CPU device, a debug build checks some blocks of each launch. CUFERRY_RACES=1 checks all."
    );
    Ok(())
}

/// The user's device may be checking too.
fn unless_found<T>(outcome: cuferry::Result<T>) -> cuferry::Result<Option<T>> {
    match outcome {
        Err(Error::Finding { .. }) => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn count(Workbench { module, stream, .. }: &Workbench, has_race: bool) -> cuferry::Result<u32> {
    let kernel =
        module.kernel(if has_race { gpu::count_with_a_race } else { gpu::count_atomically })?;
    let mut count = stream.zeros(1)?;
    kernel.launch_with(stream, Shape::new(THREADS / 256, 256), (&mut count,))?;
    Ok(stream.download(&count)?[0])
}

/// How many threads end up with their neighbour's value.
fn pass_round(Workbench { module, stream, .. }: &Workbench, waits: u32) -> cuferry::Result<u32> {
    let mut data = stream.upload(&Vec::from_iter((0..THREADS).map(|i| i % 256)))?;
    module.kernel(gpu::pass_round)?.launch(stream, (waits, &mut data))?;
    let values = (1..).zip(stream.download(&data)?);
    Ok(values.filter(|(next, value)| next % 256 == *value).count() as u32)
}
