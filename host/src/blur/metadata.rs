//! What an image file holds besides its pixels. It is kept where the output can hold it, and
//! otherwise named in a note.

use std::io::Write;

use anyhow::{Result, ensure};
use img_parts::Bytes;
use img_parts::jpeg::Jpeg;
use img_parts::jpeg::markers::{APP0, APP1, APP2, APP13, COM};
use img_parts::png::PngChunk;
use jpeg_encoder::{PixelDensity, PixelDensityUnit};
use png::chunk::ChunkType;
use png::{PixelDimensions, Unit};

use super::Format;

/// A JPEG segment's length has 16 bits, and counts itself and the tag `Exif\0\0`.
const MAX_JPEG_EXIF_BYTES: usize = 65_535 - 8;
const METRES_PER_INCH: f64 = 0.0254;
const DAMAGED: &str = "some metadata is damaged, so it was left out";

/// PNG chunks that say which colours the samples stand for.
const COLOUR_CHUNKS: [&[u8; 4]; 6] = [b"gAMA", b"cHRM", b"sRGB", b"cICP", b"mDCV", b"cLLI"];
const TEXT_CHUNKS: [&[u8; 4]; 3] = [b"tEXt", b"zTXt", b"iTXt"];

#[derive(Default)]
pub struct Metadata {
    /// Without these two, a viewer would show the result in other colours, or on its side.
    colour_profile: Option<Vec<u8>>,
    exif: Option<Vec<u8>>,
    density: Option<PixelDimensions>,
    /// Those that a blur leaves true, to be copied as they are.
    png_chunks: Vec<([u8; 4], Vec<u8>)>,
    /// What no output keeps.
    losses: Vec<&'static str>,
}

impl Metadata {
    /// `file` has been decoded to grey or RGB pixels, and the decoder found the profile and the Exif data.
    pub fn read(
        file: Bytes,
        format: Format,
        is_colour: bool,
        colour_profile: Option<Vec<u8>>,
        exif: Option<Vec<u8>>,
    ) -> Self {
        let mut metadata = Self { exif, ..Self::default() };
        // A profile's header names the kind of pixel that it is for.
        let ours = if is_colour { b"RGB " } else { b"GRAY" };
        match colour_profile.as_ref().map(|profile| profile.get(16..20)) {
            None => {}
            Some(Some(kind)) if kind == ours => metadata.colour_profile = colour_profile,
            Some(Some(b"CMYK")) => {
                metadata.lose("the pixels are now RGB, so the CMYK colour profile was left out")
            }
            Some(_) => {
                metadata.lose("the colour profile does not fit the pixels, so it was left out")
            }
        }
        match format {
            Format::Png => metadata.add_chunks(file),
            Format::Jpeg => match Jpeg::from_bytes(file) {
                Ok(jpeg) => jpeg
                    .segments()
                    .iter()
                    .for_each(|it| metadata.add_segment(it.marker(), it.contents())),
                Err(_) => metadata.lose(DAMAGED),
            },
        }
        metadata
    }

    /// One by one, since the pixels of a PNG can be whole though another chunk is damaged or missing.
    fn add_chunks(&mut self, file: Bytes) {
        const SIGNATURE_BYTES: usize = 8;
        let mut rest = file.slice(SIGNATURE_BYTES..);
        loop {
            match PngChunk::from_bytes(&mut rest) {
                Ok(chunk) if chunk.kind() != *b"IEND" => {
                    self.add_chunk(&chunk.kind(), chunk.contents())
                }
                Err(img_parts::Error::BadCRC) => self.lose(DAMAGED),
                _ => break,
            }
        }
    }

    fn lose(&mut self, note: &'static str) {
        if !self.losses.contains(&note) {
            self.losses.push(note);
        }
    }

    fn add_chunk(&mut self, name: &[u8; 4], data: &[u8]) {
        match (name, data.as_chunks()) {
            (b"acTL", _) => {
                self.lose("only the still image was blurred: the animation was left out")
            }
            // The decoder does not look past the pixels, where some programs put this.
            (b"eXIf", _) => self.exif = Some(data.into()),
            (b"pHYs", (&[x, y], &[unit])) => {
                let [xppu, yppu] = [x, y].map(u32::from_be_bytes);
                self.density = Unit::from_u8(unit).map(|unit| PixelDimensions { xppu, yppu, unit });
            }
            _ if COLOUR_CHUNKS.contains(&name) || TEXT_CHUNKS.contains(&name) => {
                self.png_chunks.push((*name, data.into()))
            }
            _ => {}
        }
    }

    fn add_segment(&mut self, marker: u8, data: &[u8]) {
        match (marker, data) {
            (APP0, &[b'J', b'F', b'I', b'F', 0, _, _, unit, x0, x1, y0, y1, ..]) => {
                let (scale, unit) = match unit {
                    1 => (1.0 / METRES_PER_INCH, Unit::Meter),
                    2 => (100.0, Unit::Meter),
                    _ => (1.0, Unit::Unspecified),
                };
                let [xppu, yppu] = [[x0, x1], [y0, y1]]
                    .map(|dots| (f64::from(u16::from_be_bytes(dots)) * scale).round() as u32);
                let says_something = unit == Unit::Meter || xppu != yppu;
                self.density = says_something.then_some(PixelDimensions { xppu, yppu, unit });
            }
            (APP1, _) if data.starts_with(b"http") => self.lose("the XMP data was left out"),
            (APP2, _) if data.starts_with(b"MPF\0") => {
                self.lose("only the file's first image was blurred: the others were left out")
            }
            (APP13, _) => self.lose("the IPTC data was left out"),
            (COM, _) => self.lose("the comment was left out"),
            _ => {}
        }
    }

    /// Fails if a file of this format would be broken, or shown wrongly.
    pub fn check_fits(&self, format: Format) -> Result<()> {
        let bytes = self.exif.as_ref().map_or(0, Vec::len);
        ensure!(
            format == Format::Png || bytes <= MAX_JPEG_EXIF_BYTES,
            "the Exif data has {bytes} bytes, and a JPEG holds at most {MAX_JPEG_EXIF_BYTES}: write a PNG"
        );
        Ok(())
    }

    pub fn losses_in(&self, format: Format) -> Vec<&'static str> {
        let has =
            |names: &[&[u8; 4]]| self.png_chunks.iter().any(|(name, _)| names.contains(&name));
        // A viewer takes a JPEG with no profile for sRGB, and these two override the other chunks.
        let keeps_colours = self.colour_profile.is_some() || has(&[b"sRGB"]);
        let in_jpeg = [
            (
                has(&[b"cICP"]) || has(&COLOUR_CHUNKS) && !keeps_colours,
                "JPEG has no place for the gamma or the primaries, so the colours may shift",
            ),
            (has(&TEXT_CHUNKS), "the PNG's text was left out"),
            (
                self.density.is_some() && self.jpeg_density().is_none(),
                "JPEG cannot hold this pixel density, so it was left out",
            ),
        ];
        let in_jpeg = in_jpeg.into_iter().filter(|&(applies, _)| applies && format == Format::Jpeg);
        self.losses.iter().copied().chain(in_jpeg.map(|(_, loss)| loss)).collect()
    }

    fn jpeg_density(&self) -> Option<PixelDensity> {
        let PixelDimensions { xppu, yppu, unit } = self.density?;
        let (scale, unit) = match unit {
            Unit::Meter => (METRES_PER_INCH, PixelDensityUnit::Inches),
            Unit::Unspecified => (1.0, PixelDensityUnit::PixelAspectRatio),
        };
        let dots = |dots: u32| {
            u16::try_from((f64::from(dots) * scale).round() as u32).ok().filter(|&dots| dots > 0)
        };
        Some(PixelDensity { density: (dots(xppu)?, dots(yppu)?), unit })
    }

    pub fn add_to_jpeg(self, encoder: &mut jpeg_encoder::Encoder<impl Write>) -> Result<()> {
        encoder.set_density(self.jpeg_density().unwrap_or_default());
        self.exif.map(|exif| encoder.add_exif_metadata(&exif)).transpose()?;
        self.colour_profile.map(|profile| encoder.add_icc_profile(&profile)).transpose()?;
        Ok(())
    }

    /// Writes all that comes before the pixels.
    pub fn start_png<W: Write>(self, output: W, mut info: png::Info) -> Result<png::Writer<W>> {
        info.icc_profile = self.colour_profile.map(Into::into);
        info.exif_metadata = self.exif.map(Into::into);
        info.pixel_dims = self.density;
        let mut encoder = png::Encoder::with_info(output, info)?;
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        for (name, data) in self.png_chunks {
            writer.write_chunk(ChunkType(name), &data)?;
        }
        Ok(writer)
    }
}
