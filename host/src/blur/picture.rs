//! Reads and writes image files.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use host::files;

use super::decode::{MAX_PIXELS, decode_jpeg, decode_png};
use super::metadata::Metadata;
use super::pixels::Pixels;

/// More than the largest image takes uncompressed.
const MAX_FILE_BYTES: u64 = 9 * MAX_PIXELS;
/// The format has room for 65,535, but libjpeg, which most programs read with, stops here.
const MAX_JPEG_SIDE: usize = 65_500;
const JPEG_QUALITY: u8 = 95;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Png,
    Jpeg,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png" | "apng") => Ok(Self::Png),
            Some("jpg" | "jpeg" | "jfif") => Ok(Self::Jpeg),
            _ => bail!("cannot write {}: its name must end in .png, .jpg or .jpeg", path.display()),
        }
    }
}

pub struct Picture {
    pub pixels: Pixels,
    metadata: Metadata,
}

impl Picture {
    pub fn read(path: &Path) -> Result<Self> {
        let (file, size) = files::open(path)?;
        Self::decode(file, size).with_context(|| format!("cannot read {}", path.display()))
    }

    fn decode(mut file: File, size: u64) -> Result<Self> {
        ensure!(size <= MAX_FILE_BYTES, "it has {size} bytes, and the limit is {MAX_FILE_BYTES}");
        let mut bytes = Vec::new();
        (&mut file).take(16).read_to_end(&mut bytes)?;
        let format = match bytes[..] {
            [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1A, b'\n', ..] => Format::Png,
            [0xFF, 0xD8, 0xFF, ..] => Format::Jpeg,
            _ => bail!("it is neither a PNG nor a JPEG"),
        };
        file.read_to_end(&mut bytes)?;

        let (pixels, profile, exif) = match format {
            Format::Png => decode_png(&bytes)?,
            Format::Jpeg => decode_jpeg(&bytes)?,
        };
        let metadata = Metadata::read(bytes.into(), format, pixels.has_colour(), profile, exif);
        Ok(Self { pixels, metadata })
    }

    /// Fails if other programs could not read this picture from a file of that format.
    pub fn check_fits(&self, format: Format) -> Result<()> {
        let (width, height) = (self.pixels.width, self.pixels.height);
        ensure!(
            format == Format::Png || width.max(height) <= MAX_JPEG_SIDE,
            "a JPEG cannot be {width} x {height}, as the limit is {MAX_JPEG_SIDE} a side: write a PNG"
        );
        self.metadata.check_fits(format)
    }

    /// What `format` cannot keep of this picture.
    pub fn losses_in(&self, format: Format) -> Vec<&'static str> {
        let losses = [
            (self.pixels.has_alpha(), "JPEG has no alpha channel, so that was left out"),
            (self.pixels.is_16_bit, "JPEG has 8 bits a sample, so the 16 were rounded"),
        ];
        losses
            .into_iter()
            .filter(|&(applies, _)| applies && format == Format::Jpeg)
            .map(|(_, loss)| loss)
            .chain(self.metadata.losses_in(format))
            .collect()
    }

    pub fn write(self, file: &mut File, format: Format) -> Result<()> {
        let mut writer = BufWriter::new(file);
        let encoded = match format {
            Format::Png => self.write_png(&mut writer),
            Format::Jpeg => self.write_jpeg(&mut writer),
        };
        encoded.and_then(|()| Ok(writer.flush()?)).context("cannot write the image")
    }

    fn write_png(self, output: impl Write) -> Result<()> {
        let Pixels { width, height, channels, is_16_bit, samples } = self.pixels;
        let mut info = png::Info::with_size(width.try_into()?, height.try_into()?);
        info.color_type = match channels {
            1 => png::ColorType::Grayscale,
            2 => png::ColorType::GrayscaleAlpha,
            3 => png::ColorType::Rgb,
            _ => png::ColorType::Rgba,
        };
        info.bit_depth = if is_16_bit { png::BitDepth::Sixteen } else { png::BitDepth::Eight };
        let mut writer = self.metadata.start_png(output, info)?;
        writer.write_image_data(&samples)?;
        Ok(writer.finish()?)
    }

    fn write_jpeg(self, output: impl Write) -> Result<()> {
        use jpeg_encoder::ColorType::{Luma, Rgb};

        let mut encoder = jpeg_encoder::Encoder::new(output, JPEG_QUALITY);
        self.metadata.add_to_jpeg(&mut encoder)?;
        let (width, height) = (self.pixels.width.try_into()?, self.pixels.height.try_into()?);
        let colours = if self.pixels.has_colour() { Rgb } else { Luma };
        Ok(encoder.encode(&self.pixels.into_opaque_bytes(), width, height, colours)?)
    }
}
