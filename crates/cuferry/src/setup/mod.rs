//! Which device to open, with which options, and what it says of itself.

mod choice;
mod info;
mod options;

pub use choice::DeviceChoice;
pub use info::{DeviceInfo, GpuInfo};
pub use options::Options;
