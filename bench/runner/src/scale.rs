//! How much work the rows do.

use anyhow::Result;
use cuferry::{Device, DeviceChoice};

const FULL_BYTES: usize = 1 << 30;
const LEAST_BYTES: usize = 64 << 20;

/// The most large arrays that a row holds at once, with room to spare: on the GPU, and on the host.
pub const ARRAYS: (usize, usize) = (6, 8);

#[derive(Clone, Copy)]
pub struct Scale {
    /// The largest transfer that counts as a small call.
    pub small_bytes: usize,
    pub large_bytes: usize,
    /// The width and height of the blurred image.
    pub side: usize,
    pub repeats: usize,
}

impl Scale {
    /// The CPU device gets a token amount, and a GPU what it has room for.
    pub fn of(device: &Device) -> Result<Self> {
        if !device.is_gpu() {
            return Ok(Self { small_bytes: 1 << 10, large_bytes: 1 << 20, side: 96, repeats: 1 });
        }
        let host_bytes = Device::open(DeviceChoice::Cpu)?.info().memory_bytes;
        let room = (device.free_bytes()? / ARRAYS.0).min(host_bytes / ARRAYS.1);
        Ok(Self { small_bytes: 1 << 20, large_bytes: largest_in(room), side: 3072, repeats: 15 })
    }

    /// Whether the sizes are those that the rows' names, their targets and the baseline assume.
    pub fn is_full(&self) -> bool {
        self.large_bytes == FULL_BYTES
    }
}

/// It shrinks by fours, as the sweep of transfers does.
fn largest_in(room: usize) -> usize {
    let mut bytes = FULL_BYTES;
    while bytes > room.max(LEAST_BYTES) {
        bytes /= 4;
    }
    bytes
}

#[test]
fn the_large_arrays_shrink_with_the_card() {
    let mib_for = |free_gib: f64| largest_in((free_gib * 2_f64.powi(30)) as usize / ARRAYS.0) >> 20;
    assert_eq!([80.0, 7.5, 3.5, 1.7, 1.0, 0.0].map(mib_for), [1024, 1024, 256, 256, 64, 64]);
}
