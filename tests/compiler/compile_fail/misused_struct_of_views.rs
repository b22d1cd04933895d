use cuferry::{Buffer, Module, Result, Stream};
use cuferry_device::prelude::*;

#[derive(Parameter)]
pub struct Pair<'a> {
    pub from: &'a [f32],
    pub to: Elements<'a, f32>,
}

#[kernel]
pub fn copy(pair: Pair<'_>) {
    pair.to.zip(pair.from).for_each(|_, (to, from)| *to = from);
}

fn one_buffer_twice(module: &Module, stream: &Stream, mut data: Buffer<f32>) -> Result<()> {
    module.kernel(copy)?.launch(stream, (PairArgument { from: &data, to: &mut data },))
}

fn host_memory(
    module: &Module,
    stream: &Stream,
    from: &'static [f32],
    to: &mut Buffer<f32>,
) -> Result<()> {
    module.kernel(copy)?.launch(stream, (PairArgument { from, to },))
}

fn main() {}
