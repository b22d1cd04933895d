use cuferry_device::prelude::*;

#[kernel]
fn mutable_slice(data: &mut [f32]) {}

#[kernel]
fn raw_pointer(data: *mut f32) {}

#[kernel]
fn unnamed_type(value: impl bytemuck::Pod) {}

#[kernel]
fn returns(data: &[f32]) -> f32 {}

#[kernel]
fn größe() {}

#[kernel]
fn WARP_SZ() {}

#[kernel(block = 2048)]
fn large_block() {}

fn main() {}
