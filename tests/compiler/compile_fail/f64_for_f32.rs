use cuferry::{Buffer, Module, Result, Stream};

fn run(module: &Module, stream: &Stream, data: &mut Buffer<f32>) -> Result<()> {
    module.kernel(gpu::scale::<f32>)?.launch(stream, (data, 0.5_f64))
}

fn main() {}
