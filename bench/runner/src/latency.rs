//! The rows in which the fixed cost of a call is all that there is.

use anyhow::{Result, ensure};

use crate::Scale;
use crate::figures::Figures;
use crate::timing::{WARM_UPS, is_shifted, on_host, random, random_floats};
use host::target::Workbench;

const QUEUED_LAUNCHES: usize = 500;
const STEPS: i32 = 10_000;

pub fn measure(
    Workbench { module, stream, .. }: &Workbench,
    scale: Scale,
    figures: &mut Figures,
) -> Result<()> {
    let (modify, step) = (module.kernel(gpu::modify_array)?, module.symbol(&gpu::STEP)?);
    let (values, many) = (random::<i32>(100, 8), 100 * scale.repeats);

    step.write(stream, &1)?;
    let mut result = values.clone();
    figures.time("round_trip_100", on_host(many, || modify.apply(stream, &mut result, ()))?);
    ensure!(
        is_shifted(&result, &values, (WARM_UPS + many) as i32),
        "the small round trip gave wrong values"
    );

    let (read_table, table) =
        (module.kernel(gpu::read_table)?, module.symbol(&gpu::TABLE)?.slice(..)?);
    let (written, mut read, mut out) = (
        random_floats(gpu::TABLE_LEN, 9),
        vec![0.0; gpu::TABLE_LEN],
        stream.zeros(gpu::TABLE_LEN)?,
    );
    let time = on_host(many, || {
        stream.upload_into(&written, table)?;
        read_table.launch(stream, (&mut out,))?;
        stream.download_into(&out, &mut read)
    })?;
    ensure!(read == written, "the symbol round trip gave wrong values");
    figures.time("symbol_round_trip", time);

    let (mut data, repeats) = (stream.upload(&values)?, 10 * scale.repeats);
    let time = on_host(repeats, || {
        (0..QUEUED_LAUNCHES).try_for_each(|_| modify.launch(stream, (&mut data,)))?;
        stream.synchronize()
    })?;
    let added = ((WARM_UPS + repeats) * QUEUED_LAUNCHES) as i32;
    ensure!(
        is_shifted(&stream.download(&data)?, &values, added),
        "the queued launches gave wrong values"
    );
    figures.time("launch", time / QUEUED_LAUNCHES as f64);

    let (mut data, repeats) = (stream.upload(&values)?, scale.repeats.div_ceil(5));
    let time = on_host(repeats, || {
        for i in 0..STEPS {
            step.write(stream, &i)?;
            modify.launch(stream, (&mut data,))?;
        }
        stream.synchronize()
    })?;
    let added = (WARM_UPS + repeats) as i32 * (0..STEPS).sum::<i32>();
    ensure!(
        is_shifted(&stream.download(&data)?, &values, added),
        "the write-and-launch loop gave wrong values"
    );
    figures.add("steps_10000", time * 1e3, "ms");
    Ok(())
}
