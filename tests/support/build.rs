//! Compiles the tests' device crates, and the fake driver. All are embedded, so that the test
//! programs also run on a machine with no Rust.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() {
    cuferry_build::Builder::new("../kernels").build();
    cuferry_build::Builder::new("../generic-kernels").build();
    cuferry_build::Builder::new("../race-kernels").build();
    cuferry_build::Builder::new("../cuda-std-kernels").build();
    build_fake_driver();
    // It changes the environment, so it comes last.
    #[cfg(feature = "cuda-builder")]
    build_against_the_real_cuda_std();
}

fn build_fake_driver() {
    let variable = |name| env::var_os(name).expect("cargo sets this");
    let (source, driver) =
        ("../fake-driver/src/lib.rs", Path::new(&variable("OUT_DIR")).join("driver.bin"));
    println!("cargo::rerun-if-changed={source}");
    // A build that only checks the code may be for a system that this one has no linker for.
    if env::var_os("DOCS_RS").is_some() {
        return fs::write(driver, "").expect("OUT_DIR is writable");
    }
    let status = Command::new(variable("RUSTC"))
        .args([
            "--edition=2024",
            "--crate-type=cdylib",
            "--crate-name=cuda",
            "-Cstrip=symbols",
            "-O",
        ])
        .args(env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split_terminator('\x1f'))
        .args([source, "--target"])
        .args([variable("TARGET"), "-o".into(), driver.into()])
        .status();
    assert!(status.is_ok_and(|status| status.success()), "the fake driver does not compile");
}

/// As a user of rust-cuda would, with no part of cuferry.
#[cfg(feature = "cuda-builder")]
fn build_against_the_real_cuda_std() {
    let package =
        Path::new(&env::var_os("OUT_DIR").expect("cargo sets this")).join("real-cuda-std");
    if env::var_os("DOCS_RS").is_some() {
        return fs::write(package.with_extension("ptx"), "").expect("OUT_DIR is writable");
    }
    let source = std::path::absolute("../cuda-std-kernels/src/lib.rs").expect("it is not empty");
    let manifest = format!(
        "[package]\nname = 'real-cuda-std'\nedition = '2024'\n[lib]\npath = {source:?}\ncrate-type = ['cdylib']\n\
         [dependencies]\ncuda_std = '0.2'\n[workspace]\n"
    );
    fs::create_dir_all(&package)
        .and_then(|()| fs::write(package.join("Cargo.toml"), manifest))
        .expect("OUT_DIR is writable");
    // `cuda_std` accepts any later `glam`, and does not compile with the latest.
    fs::copy("../../Cargo.lock", package.join("Cargo.lock"))
        .expect("the workspace has a lock file");
    if let Some(toolchain) = env::var_os("CUFERRY_RUST_CUDA_TOOLCHAIN") {
        // SAFETY: this program has only one thread.
        unsafe {
            env::set_var("RUSTUP_TOOLCHAIN", toolchain);
            env::remove_var("RUSTC");
        }
    }
    let built = cuda_builder::CudaBuilder::new(&package)
        // Its `warp_reduce` is an instruction that older GPUs lack.
        .arch("compute_80".parse().expect("rust-cuda has it"))
        .copy_to(package.with_extension("ptx"))
        .build();
    built.unwrap_or_else(|error| {
        panic!("{error}\n  help: `cuda_std` needs a `[patch]` too; see docs/rust-cuda.md")
    });
}
