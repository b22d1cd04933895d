//! Compiles the kernels for the primitive types and the algorithms that the features ask for.

use std::env;

fn main() {
    let dir = env::var_os("DEP_CUFERRY_ALGORITHMS_DEVICE_DIR")
        .expect("that crate's build script sets this");
    let features = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    let features = features.split(',').filter(|feature| !feature.is_empty());
    features.fold(cuferry_build::Builder::new(dir), cuferry_build::Builder::feature).build();
}
