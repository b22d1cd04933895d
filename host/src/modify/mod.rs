//! `host modify`: adds a number to every element of a NumPy file.

mod dictionary;
mod element;
mod npy;

use std::io::{Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dictionary::Kind;
use element::Element;
pub use element::Number;
use indicatif::{ProgressBar, ProgressStyle};
use npy::Npy;

use crate::memory;
use host::files;
use host::target::{Target, Workbench};

/// The file passes through memory in pieces of this size, however large it is.
const PIECE_BYTES: usize = 64 << 20;

pub fn run(target: &Target, input: &Path, output: &Path, add: &Number) -> Result<()> {
    memory::exit_when_exhausted();
    let array = Npy::open(input)?;
    match array.kind {
        Kind::U8 => modify::<u8>(target, array, output, add),
        Kind::I32 => modify::<i32>(target, array, output, add),
        Kind::U32 => modify::<u32>(target, array, output, add),
        Kind::I64 => modify::<i64>(target, array, output, add),
        Kind::F32 => modify::<f32>(target, array, output, add),
        Kind::F64 => modify::<f64>(target, array, output, add),
    }
}

fn modify<T: Element>(target: &Target, mut array: Npy, output: &Path, add: &Number) -> Result<()> {
    let step = T::hold(add)?;
    let Workbench { device, module, stream } = target.open()?;
    module.symbol(T::STEP)?.write(&stream, &step)?;
    let kernel = module.kernel(T::KERNEL)?;

    let bytes = array.len * size_of::<T>();
    let progress = ProgressBar::new(bytes as u64)
        .with_style(ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}")?);
    let (start, mut on_device) = (Instant::now(), Duration::ZERO);
    files::replace(output, |file| {
        let cannot_write = || format!("cannot write {}", output.display());
        // Adding changes neither the type nor the shape nor the order, so the header stays as it is.
        file.write_all(&array.header).with_context(cannot_write)?;

        let mut piece = vec![T::zeroed(); array.len.min(PIECE_BYTES / size_of::<T>())];
        for done in (0..array.len).step_by(piece.len().max(1)) {
            piece.truncate(array.len - done);
            array
                .data
                .read_exact(bytemuck::cast_slice_mut(&mut piece))
                .context("cannot read the array")?;
            swap_bytes_if(array.is_swapped, &mut piece);

            let started = Instant::now();
            kernel.apply(&stream, &mut piece, ())?;
            on_device += started.elapsed();

            swap_bytes_if(array.is_swapped, &mut piece);
            file.write_all(bytemuck::cast_slice(&piece)).with_context(cannot_write)?;
            progress.inc(size_of_val(&*piece) as u64);
        }
        Ok(())
    })?;
    progress.finish_and_clear();

    let timing = |time: Duration| {
        format!(
            "{:.3} s, {:.2} GB/s",
            time.as_secs_f64(),
            bytes as f64 / time.as_nanos().max(1) as f64
        )
    };
    let in_all = timing(start.elapsed());
    say!("device: {}", device.info());
    say!(
        "added {add} to {} {} of shape {:?}, and wrote {}",
        array.len,
        std::any::type_name::<T>(),
        array.shape,
        output.display()
    );
    say!("up, kernel and down: {}\nwith the files:      {in_all}", timing(on_device));
    Ok(())
}

fn swap_bytes_if<T: Element>(is_swapped: bool, values: &mut [T]) {
    if is_swapped {
        values.iter_mut().for_each(|value| bytemuck::bytes_of_mut(value).reverse());
    }
}
