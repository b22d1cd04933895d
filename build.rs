//! Compiles the device code in `gpu/` to PTX, which `src/lib.rs` embeds.

fn main() {
    cuferry_build::Builder::new("gpu").cuda_builder(cfg!(feature = "cuda-builder")).build();
}
