//! The Python dictionary in a `.npy` header, which gives the array's type and shape.

use anyhow::{Context, Result, bail, ensure};
use py_literal::Value;
use regex_lite::Regex;

const SUPPORTED: &str = "the supported types are uint8, int32, uint32, int64, float32 and float64";

#[derive(Clone, Copy)]
pub enum Kind {
    U8,
    I32,
    U32,
    I64,
    F32,
    F64,
}

impl Kind {
    /// `descr` is a type as NumPy spells it, without its byte order.
    fn named(descr: &str) -> Option<Self> {
        Some(match descr {
            "u1" | "B" | "uint8" => Self::U8,
            "i4" | "i" | "int32" => Self::I32,
            "u4" | "I" | "uint32" => Self::U32,
            "i8" | "q" | "int64" => Self::I64,
            "f4" | "f" | "float32" => Self::F32,
            "f8" | "d" | "float64" => Self::F64,
            _ => return None,
        })
    }

    pub fn bytes(self) -> u128 {
        match self {
            Self::U8 => 1,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }
}

pub struct Dictionary {
    pub kind: Kind,
    /// Whether the byte order is not this machine's.
    pub is_swapped: bool,
    pub shape: Vec<u64>,
}

impl Dictionary {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        // Python 2 wrote `2L` for a number, and `u'text'` for a string.
        let (python_2, text) =
            (Regex::new(r"(\d)L\b|([{,:\s])u(')")?, String::from_utf8_lossy(bytes));
        let text = python_2.replace_all(&text, "$1$2$3");
        let squeezed = text.replace(char::is_whitespace, "").replace('"', "'");
        ensure!(!squeezed.contains("'descr':["), "its elements are records, and {SUPPORTED}");
        // The parser's time is exponential in the nesting. A plain array has the dictionary, the shape,
        // and at most a unit of time in its type.
        ensure!(
            text.matches(['{', '(', '[']).count() <= 3,
            "its header is not that of a plain array"
        );
        let parsed: Value = text.trim().parse().ok().context("its header is damaged")?;
        let entry = |key: &str| {
            let mut entries = parsed.as_dict()?.iter();
            let found = entries.rfind(|(name, _)| name.as_string().is_some_and(|name| name == key));
            found.map(|(_, value)| value)
        };

        let descr = entry("descr")
            .and_then(Value::as_string)
            .context("its header is damaged: 'descr' must name a type")?;
        entry("fortran_order")
            .and_then(Value::as_boolean)
            .context("its header is damaged: 'fortran_order' must be True or False")?;
        let extent = |extent: &Value| u64::try_from(extent.as_integer()?).ok();
        let shape = entry("shape")
            .and_then(|shape| shape.as_tuple()?.iter().map(extent).collect())
            .context("its header is damaged: 'shape' must be a tuple of lengths")?;

        let name = descr.strip_prefix(['<', '>', '=', '|']).unwrap_or(descr);
        let Some(kind) = Kind::named(name) else {
            match name.get(..2) {
                Some("M8") => bail!("its type is datetime64 ('{descr}'), and {SUPPORTED}"),
                Some("m8") => bail!("its type is timedelta64 ('{descr}'), and {SUPPORTED}"),
                _ => bail!("its type is '{descr}', and {SUPPORTED}"),
            }
        };
        let foreign_order = if cfg!(target_endian = "little") { '>' } else { '<' };
        Ok(Self { kind, is_swapped: descr.starts_with(foreign_order), shape })
    }
}
