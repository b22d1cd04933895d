//! What a device is.

use std::fmt;

/// What a device is. Its `Display` is one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The product name, or `CPU`.
    pub name: String,
    /// The size of its memory, in bytes.
    pub memory_bytes: usize,
    /// The most shared memory that one block can have, in bytes.
    pub shared_bytes_per_block: usize,
    /// `None` for the CPU device.
    pub gpu: Option<GpuInfo>,
    /// Why [`DeviceChoice::Auto`](crate::DeviceChoice::Auto) took the CPU, if it did.
    pub fallback_reason: Option<&'static str>,
}

/// What only a GPU has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuInfo {
    /// The `N` of `cuda:N`.
    pub ordinal: u32,
    /// How many GPUs the driver sees.
    pub gpu_count: u32,
    /// The compute capability: `(9, 0)` is `sm_90`.
    pub capability: (u32, u32),
    /// The number of multiprocessors, each of which runs whole blocks.
    pub multiprocessors: u32,
    /// The latest CUDA version that the driver supports.
    pub cuda_version: (u32, u32),
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(GpuInfo { ordinal, capability: (major, minor), cuda_version, .. }) = self.gpu
        else {
            write!(f, "CPU, standing in for a GPU")?;
            return self.fallback_reason.map_or(Ok(()), |reason| write!(f, " because {reason}"));
        };
        let gibibytes = self.memory_bytes as f64 / f64::from(1 << 30);
        write!(f, "{} (cuda:{ordinal}, sm_{major}{minor}, {gibibytes:.0} GiB, ", self.name)?;
        write!(f, "driver for CUDA {}.{})", cuda_version.0, cuda_version.1)
    }
}
