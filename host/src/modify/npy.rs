//! Opens a `.npy` file, and checks its header against what the file really holds.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::dictionary::{Dictionary, Kind};
use host::files;

/// NumPy itself refuses a longer one.
const MAX_HEADER_BYTES: usize = 10_000;

pub struct Npy {
    /// Everything before the elements.
    pub header: Vec<u8>,
    pub kind: Kind,
    /// Whether the byte order is not this machine's.
    pub is_swapped: bool,
    pub shape: Vec<u64>,
    pub len: usize,
    /// Positioned at the first element.
    pub data: File,
}

impl Npy {
    pub fn open(path: &Path) -> Result<Self> {
        let (file, size) = files::open(path)?;
        Self::read(file, size).with_context(|| format!("cannot use {}", path.display()))
    }

    fn read(mut file: File, size: u64) -> Result<Self> {
        let (header, dictionary_start) = read_header(&mut file)?;
        let Dictionary { kind, is_swapped, shape } =
            Dictionary::parse(&header[dictionary_start..])?;
        let needed =
            shape.iter().fold(kind.bytes(), |bytes, &extent| bytes.saturating_mul(extent.into()));
        let held = u128::from(size.saturating_sub(header.len() as u64));
        ensure!(
            needed <= held,
            "it is truncated: the header claims {needed} bytes for shape {shape:?}, but the file holds {held}"
        );
        ensure!(
            needed == held,
            "it has {} more bytes after the array, which would be lost; does it hold several arrays?",
            held - needed
        );

        let len = (needed / kind.bytes()) as usize;
        Ok(Self { header, kind, is_swapped, shape, len, data: file })
    }
}

/// The header's bytes, and where its dictionary starts.
fn read_header(file: &mut File) -> Result<(Vec<u8>, usize)> {
    let mut header = Vec::new();
    file.take(12).read_to_end(&mut header)?;
    let (start, dictionary_bytes) = match header.strip_prefix(b"\x93NUMPY") {
        Some(&[1, _, a, b, _, _]) => (10, u16::from_le_bytes([a, b]).into()),
        Some(&[2 | 3, _, a, b, c, d]) => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        Some(&[version, _, _, _, _, _]) => {
            bail!("it is in version {version} of the .npy format, and only 1 to 3 exist")
        }
        Some(_) => bail!("it is truncated inside its header"),
        None if header.starts_with(b"PK") => {
            bail!("it is a zip archive such as .npz; write one array with numpy.save")
        }
        None => bail!("it is not a .npy file, such as numpy.save writes"),
    };
    ensure!(
        dictionary_bytes <= MAX_HEADER_BYTES,
        "its header claims {dictionary_bytes} bytes, and the limit is {MAX_HEADER_BYTES}"
    );
    file.take((start + dictionary_bytes).saturating_sub(header.len()) as u64)
        .read_to_end(&mut header)?;
    ensure!(header.len() >= start + dictionary_bytes, "it is truncated inside its header");
    Ok((header, start))
}
