//! Which device to open.

use std::str::FromStr;

use crate::{Error, Result};

/// Which device to open. It parses from `auto`, `cpu`, `cuda` and `cuda:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// The first GPU, or the CPU device if there is no driver, no GPU, or one older than `sm_70`. If there
    /// is a driver, a line on standard error says why. A broken driver is an error.
    #[default]
    Auto,
    /// The CPU device, which runs the same kernels natively.
    Cpu,
    /// The GPU with this number. It never falls back.
    Cuda(u32),
}

impl DeviceChoice {
    /// The choice in `CUFERRY_DEVICE`, or [`Auto`](Self::Auto) if that is unset or empty.
    ///
    /// ```
    /// # use cuferry::{Device, DeviceChoice};
    /// let device = Device::open(DeviceChoice::from_env()?)?;
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn from_env() -> Result<Self> {
        let text = std::env::var_os("CUFERRY_DEVICE").filter(|text| !text.is_empty());
        text.map_or(Ok(Self::Auto), |text| text.to_string_lossy().parse())
    }
}

impl FromStr for DeviceChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            _ => {
                let ordinal = text.strip_prefix("cuda:").and_then(|ordinal| ordinal.parse().ok());
                ordinal.map(Self::Cuda).ok_or_else(|| Error::UnknownDevice { text: text.into() })
            }
        }
    }
}
