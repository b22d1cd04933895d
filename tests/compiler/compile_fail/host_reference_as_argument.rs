use cuferry::{Buffer, Module, Result, Stream};

fn run(module: &Module, stream: &Stream, b: &Buffer<f32>, c: &mut Buffer<f32>) -> Result<()> {
    let host: &[f32] = &[1.0, 2.0];
    module.kernel(gpu::add)?.launch(stream, (host, b, c))
}

fn main() {}
