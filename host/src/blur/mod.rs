//! `host blur`: a Gaussian blur of a PNG or JPEG file.

mod decode;
mod metadata;
mod picture;
mod pixels;

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use host::files;
use host::gaussian::{Blur, Gaussian};
use host::target::Target;
use picture::{Format, Picture};
use pixels::Pixels;

use crate::memory;

pub fn run(target: &Target, input: &Path, output: &Path, sigma: f64) -> Result<()> {
    memory::exit_when_exhausted();
    let (gaussian, format) = (Gaussian::new(sigma)?, Format::of(output)?);
    let mut picture = Picture::read(input)?;
    let Pixels { width, height, channels, .. } = picture.pixels;
    picture.check_fits(format)?;

    let bench = target.open()?;
    let start = Instant::now();
    let blur = Blur::new(&bench, &gaussian)?;
    let (mut plane, mut transposed) =
        (bench.stream.zeros(width * height)?, bench.stream.zeros(width * height)?);
    for channel in 0..channels {
        let mut samples = picture.pixels.channel(channel);
        bench.stream.upload_into(&samples, &mut plane)?;
        blur.run(&mut plane, &mut transposed, width)?;
        bench.stream.download_into(&plane, &mut samples)?;
        picture.pixels.set_channel(channel, &samples);
    }
    let time = start.elapsed();

    let losses = picture.losses_in(format);
    files::replace(output, |file| picture.write(file, format))?;
    say!("device: {}", bench.device.info());
    say!(
        "blurred {width} x {height} pixels of {channels} channel(s) with sigma {sigma} in {time:.1?}, and wrote {}",
        output.display()
    );
    for loss in losses {
        say!("note: {loss}");
    }
    Ok(())
}
