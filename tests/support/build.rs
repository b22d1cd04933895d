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
