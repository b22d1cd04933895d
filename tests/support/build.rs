//! Compiles the tests' device crates, and the fake driver. All are embedded, so that the test
//! programs also run on a machine with no Rust.

use std::env;
use std::process::Command;

fn main() {
    cuferry_build::Builder::new("../kernels").build();
    cuferry_build::Builder::new("../generic-kernels").build();
    cuferry_build::Builder::new("../race-kernels").build();
    cuferry_build::Builder::new("../cuda-std-kernels").build();

    let source = "../fake-driver/src/lib.rs";
    println!("cargo::rerun-if-changed={source}");
    let status = Command::new(env::var_os("RUSTC").expect("cargo sets RUSTC"))
        .args([
            "--edition=2024",
            "--crate-type=cdylib",
            "--crate-name=cuda",
            "-Cstrip=symbols",
            "-O",
            source,
            "--out-dir",
        ])
        .arg(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"))
        .status();
    assert!(status.is_ok_and(|status| status.success()), "the fake driver does not compile");
}
