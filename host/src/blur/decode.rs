//! Turns a PNG or JPEG file into pixels.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use png::{BitDepth, DecodingError, Limits, Transformations};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::pixels::Pixels;

pub const MAX_PIXELS: u64 = 1 << 28;
const MAX_SIDE: u32 = 1 << 20;
/// What the PNG decoder may allocate besides the pixels, as for a compressed text.
const MAX_DECODER_BYTES: usize = 512 << 20;

// Not every file that a decoder refuses is damaged.
const DAMAGED: &str = "it is damaged";
const UNKNOWN: &str = "it is of a kind that the decoder does not know";

/// The pixels, the colour profile and the Exif data.
type Decoded = (Pixels, Option<Vec<u8>>, Option<Vec<u8>>);

pub fn decode_png(bytes: &[u8]) -> Result<Decoded> {
    let explain = |error| {
        let is_large = matches!(error, DecodingError::LimitsExceeded);
        let cause = if is_large { "it is too large for the decoder" } else { DAMAGED };
        anyhow::Error::new(error).context(cause)
    };
    let mut decoder =
        png::Decoder::new_with_limits(Cursor::new(bytes), Limits { bytes: MAX_DECODER_BYTES });
    let (width, height) = check_size(decoder.read_header_info().map_err(explain)?.size())?;
    // A palette, and samples of fewer than 8 bits, become plain bytes.
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(explain)?;
    let info = reader.info();
    let [profile, exif] =
        [&info.icc_profile, &info.exif_metadata].map(|data| data.as_deref().map(Vec::from));

    let mut samples = vec![0; reader.output_buffer_size().context(DAMAGED)?];
    let frame = reader.next_frame(&mut samples).map_err(explain)?;
    let (channels, is_16_bit) = (frame.color_type.samples(), frame.bit_depth == BitDepth::Sixteen);
    Ok((Pixels { width, height, channels, is_16_bit, samples }, profile, exif))
}

pub fn decode_jpeg(bytes: &[u8]) -> Result<Decoded> {
    let explain = |error| {
        let cause = if matches!(error, DecodeErrors::Unsupported(_)) { UNKNOWN } else { DAMAGED };
        anyhow::Error::new(error).context(cause)
    };
    let options = DecoderOptions::default().set_max_width(1 << 16).set_max_height(1 << 16);
    // Stray bytes between the headers do no harm, so only the pixels are held to the standard.
    let mut decoder =
        JpegDecoder::new_with_options(Cursor::new(bytes), options.set_strict_mode(false));
    decoder.decode_headers().map_err(explain)?;
    let info = decoder.info().context(DAMAGED)?;
    let (width, height) = check_size((info.width.into(), info.height.into()))?;

    let is_grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    let colours = if is_grey { ColorSpace::Luma } else { ColorSpace::RGB };
    let (profile, exif) = (decoder.icc_profile(), decoder.exif().cloned());
    // Otherwise the missing part of a cut-off file would be painted grey.
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(colours));
    let samples = decoder.decode().map_err(explain)?;
    let channels = colours.num_components();
    ensure!(samples.len() == width * height * channels, DAMAGED);
    Ok((Pixels { width, height, channels, is_16_bit: false, samples }, profile, exif))
}

fn check_size((width, height): (u32, u32)) -> Result<(usize, usize)> {
    ensure!(
        u64::from(width) * u64::from(height) <= MAX_PIXELS && width.max(height) <= MAX_SIDE,
        "it is {width} x {height}, and the limit is {MAX_PIXELS} pixels and {MAX_SIDE} a side"
    );
    Ok((width as usize, height as usize))
}
