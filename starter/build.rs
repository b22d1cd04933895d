fn main() {
    cuferry_build::Builder::new("gpu").cuda_builder(cfg!(feature = "cuda-builder")).build();
}
