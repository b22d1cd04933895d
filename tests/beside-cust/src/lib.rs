//! A shared library that uses both cuferry and `cust`, as a Python extension might.

use cuferry::{Device, DeviceChoice};

/// Sends a number to the GPU and back with cuferry.
#[unsafe(no_mangle)]
pub extern "C" fn plugin_round_trip(value: u32) -> u32 {
    let stream = Device::open(DeviceChoice::Cuda(0)).unwrap().stream().unwrap();
    stream.download(&stream.upload(&[value]).unwrap()).unwrap()[0]
}

/// The status that `cust` gets from `cuInit`.
#[unsafe(no_mangle)]
pub extern "C" fn plugin_init_status() -> u32 {
    cust::init(cust::CudaFlags::empty()).map_or_else(|error| error as u32, |()| 0)
}
