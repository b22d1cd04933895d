//! Compiles the benchmark's own kernels. Those of `gpu/` come from the package `kernels`.

fn main() {
    cuferry_build::Builder::new("../bench/kernels").build();
    cuferry_build::Builder::new("../bench/irregular").build();
}
