use cuferry_device::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
pub enum Suit {
    Clubs = 1,
    Hearts,
}

#[kernel]
pub fn races(_: Cells<Suit>) {}

#[kernel]
pub fn starts_as_zeros(_: OutElements<Suit>) {}

#[address_space(global)]
pub static GLOBAL: bool = false;

#[address_space(shared)]
static LEFTOVERS: [Suit; 4];

fn make(stream: &cuferry::Stream) -> cuferry::Result<()> {
    stream.zeros::<Suit>(1)?;
    stream.upload(&[0_u8])?.slice(..)?.cast::<Suit>()?;
    Ok(())
}

fn show_padding(pairs: cuferry::Slice<(u8, u32)>) {
    pairs.cast::<u8>();
}

fn main() {}
