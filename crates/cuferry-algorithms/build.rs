//! Compiles the kernels for the primitive types and the algorithms that the features ask for.
//!
//! Their crate may lie in cargo's cache or in a vendor folder, where a build must write nothing, not even
//! a Cargo.lock. So the device crate is a small new one in `OUT_DIR`, which only depends on theirs.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::var("DEP_CUFERRY_ALGORITHMS_DEVICE_DIR")?;
    let features = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    let features = Vec::from_iter(features.split_terminator(',').map(String::from));
    let manifest = toml::toml! {
        [package]
        name = "cuferry-primitives"
        edition = "2024"

        [lib]
        path = "lib.rs"

        [dependencies]
        cuferry-algorithms-device = { path = path, features = features }

        [workspace]
    };

    let dir = PathBuf::from(env::var("OUT_DIR")?).join("primitives");
    fs::create_dir_all(&dir)?;
    fs::write(dir.join("Cargo.toml"), manifest.to_string())?;
    fs::write(dir.join("lib.rs"), "use cuferry_algorithms_device as _;\n")?;

    // With the program's own versions, there is nothing more to download.
    let here = env::current_dir()?;
    let folders = dir.ancestors().skip(1).chain(here.ancestors());
    if let Some(lock) = folders.flat_map(|folder| fs::read(folder.join("Cargo.lock"))).next() {
        fs::write(dir.join("Cargo.lock"), lock)?;
    }
    cuferry_build::Builder::new(dir).build();
    Ok(())
}
