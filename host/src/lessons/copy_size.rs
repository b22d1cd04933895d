//! `cudaMemcpy` takes one byte count for two pointers. It can check the device's side, because it
//! made that allocation. Of the host's side it knows nothing.

use std::time::Instant;

use anyhow::Result;

use super::{does_not_compile, part, refused, verified};
use host::target::Workbench;

pub fn run(Workbench { stream, .. }: &mut Workbench) -> Result<()> {
    let data = stream.upload(&Vec::from_iter(0..100))?;

    part("Download 100 ints into room for 80", "succeeds, and overwrites the host's heap")?;
    let mut room = [0; 80];
    refused(stream.download_into(&data, &mut room))?;
    stream.download_into(data.slice(..80)?, &mut room)?;
    verified("with `.slice(..80)`, the last element", room[79], 79)?;

    part("Download 120 ints from a buffer of 100", "cudaErrorInvalidValue")?;
    refused(stream.download_into(&data, &mut [0; 120]))?;

    part(
        "Download ints into a buffer of bytes",
        "succeeds, and overwrites the heap if you counted elements",
    )?;
    does_not_compile!("integers_into_bytes")?;
    let bytes = stream.download(data.slice(1..3)?.cast::<u8>()?)?;
    verified("with `.cast::<u8>()`, the ints 1 and 2", bytes, vec![1, 0, 0, 0, 2, 0, 0, 0])?;

    part(
        "Fill a buffer with one copy for each element",
        "works, slowly: every copy has a fixed cost of microseconds",
    )?;
    let values = Vec::from_iter(0..10_000);
    let (mut slow, mut fast) = (stream.zeros(values.len())?, stream.zeros(values.len())?);
    stream.synchronize()?;

    let start = Instant::now();
    for (i, value) in values.iter().enumerate() {
        stream.upload_into(&[*value], slow.slice_mut(i..=i)?)?;
    }
    stream.synchronize()?;
    say!("  10,000 copies of one int: {:.1?}", start.elapsed());

    let start = Instant::now();
    stream.upload_into(&values, &mut fast)?;
    stream.synchronize()?;
    say!("  one copy of 10,000 ints:  {:.1?}", start.elapsed());

    verified(
        "both hold the same values",
        stream.download(&slow)? == values && stream.download(&fast)? == values,
        true,
    )
}
