fn kernels(module: &cuferry::Module) {
    module.kernel(gpu::scale::<u32>);
    module.kernel(gpu::tiled_product::<f64, 8>);
}

fn mixed(module: &cuferry::Module, stream: &cuferry::Stream, data: &mut cuferry::Buffer<i32>) {
    module.kernel(gpu::scale::<f32>).unwrap().launch(stream, (data, 2.0_f32));
}

fn main() {}
