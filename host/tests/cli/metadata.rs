//! What `host blur` does with all that a file holds besides its pixels.

use std::fs;
use std::io::Cursor;

use image::codecs::jpeg::{JpegDecoder, JpegEncoder, PixelDensity};
use image::{ImageDecoder, ImageEncoder};
use png::chunk::ChunkType;
use test_support::assert_says;

use crate::blur::noise;
use crate::{fails, host, succeeds};

/// The notes and the output file.
fn blur(input: &[u8], output: &str) -> (Vec<String>, Vec<u8>) {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("in"), input).unwrap();
    let said = succeeds(host(["blur", "in", output]).current_dir(&dir));
    let notes = said.lines().filter_map(|line| line.strip_prefix("note: ")).map(String::from);
    (notes.collect(), fs::read(dir.path().join(output)).unwrap())
}

#[track_caller]
fn assert_notes(notes: &[String], expected: &[&str]) {
    assert_eq!(notes.len(), expected.len(), "{notes:?}");
    assert_says(notes.concat(), expected);
}

type Chunk<'a> = (&'a [u8; 4], &'a [u8]);

/// A grey PNG with these chunks before and after its pixels.
fn png_with(before: &[Chunk], after: &[Chunk]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, 2, 2).write_header().unwrap();
    before.iter().for_each(|(name, data)| writer.write_chunk(ChunkType(**name), data).unwrap());
    writer.write_image_data(&[0, 50, 100, 150]).unwrap();
    after.iter().for_each(|(name, data)| writer.write_chunk(ChunkType(**name), data).unwrap());
    writer.finish().unwrap();
    file
}

fn png_info(file: &[u8]) -> png::Info<'static> {
    png::Decoder::new(Cursor::new(file)).read_info().unwrap().info().clone()
}

fn segment(marker: u8, data: &[u8]) -> Vec<u8> {
    [&[0xFF, marker], &(data.len() as u16 + 2).to_be_bytes(), data].concat()
}

/// A colour JPEG, from an encoder that `prepare` has set up.
fn jpeg_with(prepare: impl FnOnce(&mut JpegEncoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    prepare(&mut encoder);
    encoder.encode_image(&noise(8, 8).to_rgb8()).unwrap();
    file
}

/// As much of a colour profile as names its kind of pixel.
fn profile(pixels: &[u8; 4]) -> Vec<u8> {
    [&[0; 16][..], pixels, &[0; 108]].concat()
}

/// The density in a JPEG's first segment: the unit, then the dots along each side.
fn jpeg_density(file: &[u8]) -> &[u8] {
    &file[13..18]
}

#[test]
fn a_profile_exif_and_density_are_kept_in_both_formats() {
    let exif = b"MM\0*\0\0\0\x08\0\0\0\0\0\0".to_vec();
    let input = jpeg_with(|encoder| {
        encoder.set_icc_profile(profile(b"RGB ")).unwrap();
        encoder.set_exif_metadata(exif.clone()).unwrap();
        encoder.set_pixel_density(PixelDensity::dpi(300));
    });
    let (notes, png) = blur(&input, "out.png");
    assert_notes(&notes, &[]);
    let info = png_info(&png);
    assert_eq!(info.icc_profile.unwrap(), profile(b"RGB "));
    assert_eq!(info.exif_metadata.unwrap(), exif);
    assert_eq!(
        info.pixel_dims.map(|dots| (dots.xppu, dots.unit)),
        Some((11_811, png::Unit::Meter))
    );

    for input in [input, png] {
        let (notes, jpeg) = blur(&input, "out.jpg");
        assert_notes(&notes, &[]);
        assert_eq!(jpeg_density(&jpeg), [1, 1, 44, 1, 44]);
        let mut decoder = JpegDecoder::new(Cursor::new(jpeg)).unwrap();
        assert_eq!(decoder.icc_profile().unwrap(), Some(profile(b"RGB ")));
        assert_eq!(decoder.exif_metadata().unwrap().as_ref(), Some(&exif));
    }
}

#[test]
fn a_profile_for_other_pixels_is_dropped_with_a_note() {
    // One block of four components, all zero. Each Huffman table has one code, of one bit.
    let table = |class: u8| segment(0xC4, &[&[class, 1][..], &[0; 16]].concat());
    let cmyk = [
        vec![0xFF, 0xD8],
        segment(0xE2, &[b"ICC_PROFILE\0\x01\x01", &profile(b"CMYK")[..]].concat()),
        segment(0xDB, &[&[0][..], &[1; 64]].concat()),
        segment(0xC0, &[8, 0, 8, 0, 8, 4, 1, 0x11, 0, 2, 0x11, 0, 3, 0x11, 0, 4, 0x11, 0]),
        table(0x00),
        table(0x10),
        segment(0xDA, &[4, 1, 0, 2, 0, 3, 0, 4, 0, 0, 63, 0]),
        vec![0, 0xFF, 0xD9],
    ];
    let grey_on_colour = jpeg_with(|encoder| encoder.set_icc_profile(profile(b"GRAY")).unwrap());
    for (input, note) in [(cmyk.concat(), "CMYK"), (grey_on_colour, "does not fit")] {
        let (notes, png) = blur(&input, "out.png");
        assert_notes(&notes, &[note]);
        let info = png_info(&png);
        assert_eq!((info.color_type, info.icc_profile), (png::ColorType::Rgb, None));

        let (notes, jpeg) = blur(&input, "out.jpg");
        assert_notes(&notes, &[note]);
        assert_eq!(JpegDecoder::new(Cursor::new(jpeg)).unwrap().icc_profile().unwrap(), None);
    }
}

#[test]
fn exif_that_a_jpeg_cannot_hold_is_an_error() {
    let exif = |bytes: usize| [&b"MM\0*"[..], &vec![7; bytes - 4]].concat();
    let (_, jpeg) = blur(&png_with(&[(b"eXIf", &exif(65_527))], &[]), "out.jpg");
    let kept = JpegDecoder::new(Cursor::new(jpeg)).unwrap().exif_metadata().unwrap();
    assert!(kept == Some(exif(65_527)));

    let too_much = png_with(&[], &[(b"eXIf", &exif(65_528))]);
    assert!(png_info(&blur(&too_much, "out.png").1).exif_metadata.unwrap() == exif(65_528));
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("in.png"), too_much).unwrap();
    let said = fails(host(["blur", "in.png", "out.jpg"]).current_dir(&dir), 1);
    assert_says(said, &["65528 bytes", "at most 65527", "write a PNG"]);
    assert!(!dir.path().join("out.jpg").exists());
}

#[test]
fn gamma_density_and_text_stay_in_a_png_and_a_jpeg_says_what_it_loses() {
    let gamma = 100_000_u32.to_be_bytes();
    let density = [0, 0, 0x0B, 0x13, 0, 0, 0x16, 0x25, 1];
    let input = png_with(&[(b"gAMA", &gamma), (b"pHYs", &density)], &[(b"tEXt", b"Title\0Fog")]);
    let (notes, png) = blur(&input, "out.png");
    assert_notes(&notes, &[]);
    let info = png_info(&png);
    assert_eq!(info.gama_chunk.unwrap().into_scaled(), 100_000);
    assert_eq!(info.pixel_dims.map(|dots| (dots.xppu, dots.yppu)), Some((2835, 5669)));
    assert_eq!(info.uncompressed_latin1_text[0].text, "Fog");

    let (notes, jpeg) = blur(&input, "out.jpg");
    assert_notes(&notes, &["gamma", "text"]);
    assert_eq!(jpeg_density(&jpeg), [1, 0, 72, 0, 144]);
    assert_notes(&blur(&png_with(&[(b"sRGB", &[0]), (b"gAMA", &gamma)], &[]), "out.jpg").0, &[]);
    let dense = png_with(&[(b"pHYs", &[9, 0, 0, 0, 9, 0, 0, 0, 1])], &[]);
    assert_notes(&blur(&dense, "out.jpg").0, &["density"]);
}

#[test]
fn a_png_with_a_damaged_or_missing_chunk_keeps_the_others() {
    let mut file =
        png_with(&[(b"tEXt", b"Title\0broken"), (b"gAMA", &45_455_u32.to_be_bytes())], &[]);
    let at = file.windows(6).position(|text| text == b"broken").unwrap();
    file[at] ^= 1;
    // The last chunk has no checksum.
    file.truncate(file.len() - 4);
    let (notes, output) = blur(&file, "out.png");
    assert_notes(&notes, &["damaged"]);
    assert!(
        png_info(&output).gama_chunk.is_some()
            && png_info(&output).uncompressed_latin1_text.is_empty()
    );
}

#[test]
fn an_animation_is_named_in_a_note() {
    let mut input = Vec::new();
    let mut encoder = png::Encoder::new(&mut input, 2, 1);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&[10, 10]).unwrap();
    writer.write_image_data(&[200, 200]).unwrap();
    writer.finish().unwrap();

    let (notes, png) = blur(&input, "out.png");
    assert_notes(&notes, &["animation"]);
    assert_eq!(image::load_from_memory(&png).unwrap().as_bytes(), [10, 10]);
}

#[test]
fn a_jpegs_other_contents_are_named_in_notes() {
    let plain = jpeg_with(|_| ());
    let input = [
        &plain[..2],
        &segment(0xFE, b"a comment"),
        &segment(0xFE, b"and another"),
        b"stray bytes",
        &segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0<x/>"),
        &segment(0xED, b"Photoshop 3.0\0"),
        &segment(0xE2, b"MPF\0MM\0*"),
        &plain[2..],
    ];
    assert_notes(&blur(&input.concat(), "out.jpg").0, &["comment", "XMP", "IPTC", "first image"]);
}
