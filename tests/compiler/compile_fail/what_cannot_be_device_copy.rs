use cuferry_device::prelude::*;

#[derive(Clone, Copy)]
pub struct Forgotten(u8);

#[derive(Clone, Copy, DeviceCopy)]
pub struct WithReference(&'static u32);

#[derive(Clone, Copy, DeviceCopy)]
pub enum WithPointer {
    Inside(Option<(u8, *const u32)>),
}

#[derive(Clone, Copy, DeviceCopy)]
pub struct WithForgotten([Forgotten; 2]);

#[derive(Clone, Copy, DeviceCopy)]
pub struct Borrowing<'a>(&'a [u32]);

#[derive(Clone, Copy, DeviceCopy)]
pub union Either {
    flag: bool,
    byte: u8,
}

#[kernel]
pub fn takes_forgotten(_: &[Forgotten]) {}

fn main() {}
