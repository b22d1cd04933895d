//! What `cargo run -p host` shows: five things that every CUDA program does, each verified.

use anyhow::{Result, ensure};
use cuferry::Error;

use host::output::{bad, bold, good, indent};
use host::target::Workbench;

pub fn run(bench: &Workbench) -> Result<()> {
    say!("{} {}", bold("device:"), bench.device.info());
    say!("{} compiled by {}", bold("PTX:"), bench.module.compiler());
    let steps = [
        write_a_symbol,
        copy_a_symbol,
        modify_an_array,
        refuse_a_short_download,
        read_after_a_launch,
    ];
    let mut failures = 0;
    for step in steps {
        let Step { title, shown, is_right } = step(bench)?;
        say!(
            "\n{} {title}\n{}",
            if is_right { good("ok   ") } else { bad("WRONG") },
            indent(6, shown)
        );
        failures += usize::from(!is_right);
    }
    ensure!(failures == 0, "{failures} of {} steps gave wrong values", steps.len());
    Ok(())
}

struct Step {
    title: &'static str,
    shown: String,
    is_right: bool,
}

fn table() -> [f32; gpu::TABLE_LEN] {
    std::array::from_fn(|i| i as f32 * 0.5)
}

fn write_a_symbol(Workbench { module, stream, .. }: &Workbench) -> Result<Step> {
    // `gpu::TABLE` is the static itself, so a typo or a wrong type does not compile.
    let symbol = module.symbol(&gpu::TABLE)?;
    symbol.write(stream, &table())?;
    let read_back = symbol.read(stream)?;

    let mut seen = stream.zeros(gpu::TABLE_LEN)?;
    module.kernel(gpu::read_table)?.launch(stream, (&mut seen,))?;
    let seen = stream.download(&seen)?;

    Ok(Step {
        title: "write 1,024 floats to the constant TABLE",
        shown: format!(
            "the host reads back {}\na kernel reads      {}",
            ends(&read_back),
            ends(&seen)
        ),
        is_right: read_back == table() && seen == table(),
    })
}

fn copy_a_symbol(Workbench { module, stream, .. }: &Workbench) -> Result<Step> {
    let (from, to) = (module.symbol(&gpu::TABLE)?, module.symbol(&gpu::TABLE_COPY)?);
    let before = to.read(stream)?;
    stream.copy(from, to)?;
    let after = to.read(stream)?;

    Ok(Step {
        title: "copy TABLE to TABLE_COPY, on the device",
        shown: format!("{} -> {}", ends(&before), ends(&after)),
        is_right: after == table(),
    })
}

fn modify_an_array(Workbench { module, stream, .. }: &Workbench) -> Result<Step> {
    let values: Vec<i32> = (0..100).collect();

    module.symbol(&gpu::STEP)?.write(stream, &5)?;
    let mut data = stream.upload(&values)?;
    // The grid follows from the length of `data`.
    module.kernel(gpu::modify_array)?.launch(stream, (&mut data,))?;
    let result = stream.download(&data)?;

    Ok(Step {
        title: "set STEP to 5 and run modify_array on 100 ints",
        shown: format!("{} -> {}", ends(&values), ends(&result)),
        is_right: result.into_iter().eq(5..105),
    })
}

fn refuse_a_short_download(Workbench { stream, .. }: &Workbench) -> Result<Step> {
    let data = stream.upload(&[7; 100])?;
    let mut room = [0; 80];
    // In CUDA C++ this succeeds, and overwrites the 80 bytes that follow `room`.
    let outcome = stream.download_into(&data, &mut room);

    Ok(Step {
        title: "refuse to download 100 ints into room for 80",
        shown: outcome.as_ref().map_or_else(Error::to_string, |()| "it was not refused".into()),
        is_right: matches!(outcome, Err(Error::LengthMismatch { .. })) && room == [0; 80],
    })
}

fn read_after_a_launch(Workbench { device, module, stream }: &Workbench) -> Result<Step> {
    let other_stream = device.stream()?;
    let kernel = module.kernel(gpu::modify_array)?;
    module.symbol(&gpu::STEP)?.write(stream, &1)?;
    let mut data = stream.zeros(1 << 20)?;
    for _ in 0..20 {
        kernel.launch(stream, (&mut data,))?;
    }
    // The launches are still running. The buffer knows that, so this read waits for them.
    let result = other_stream.download(&data)?;

    Ok(Step {
        title: "add 1 to zeros 20 times, and read at once from another stream",
        shown: ends(&result),
        is_right: result.len() == 1 << 20 && result.iter().all(|&x| x == 20),
    })
}

/// `[0, 1, 2, .., 99]`
fn ends<T: std::fmt::Debug>(values: &[T]) -> String {
    match values {
        [a, b, c, .., last] => format!("[{a:?}, {b:?}, {c:?}, .., {last:?}]"),
        short => format!("{short:?}"),
    }
}
