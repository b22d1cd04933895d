//! Kernels in the build script's own package, as in `Builder::new(".")`.
//!
//! Its library is compiled for the GPU, and so its build script runs a second time, inside the first.

use std::env;
use std::path::Path;

use cargo_metadata::{DependencyKind, Package, Target};

use crate::error::{Error, Result};

pub const HOST_DEPENDENCIES: &str = "[target.'cfg(not(target_os = \"cuda\"))'.dependencies]";

/// Whether the running build script is that second one. Its build needs no PTX.
pub fn is_building_for_gpu() -> bool {
    env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "cuda")
}

pub fn is_own(crate_dir: &Path) -> bool {
    let own = env::var_os("CARGO_MANIFEST_DIR").and_then(|dir| Path::new(&dir).canonicalize().ok());
    own.is_some() && own == crate_dir.canonicalize().ok()
}

pub fn is_library(target: &Target) -> bool {
    target.is_lib() || target.is_rlib() || target.is_cdylib()
}

/// Names the two usual mistakes, for which cargo's or rustc's own errors are no help.
pub fn check(package: &Package) -> Result<()> {
    let name = &package.name;
    if !package.targets.iter().any(is_library) {
        return Err(Error::new(format!(
            "`{name}` has no library to compile for the GPU\n  \
             help: put the kernels in src/lib.rs, and use them from src/main.rs as `{}::KERNEL`",
            name.replace('-', "_")
        )));
    }
    let mut for_every_target = (package.dependencies.iter())
        .filter(|on| on.kind == DependencyKind::Normal && on.target.is_none());
    match for_every_target.find(|on| ["cuferry", "cuferry-algorithms"].contains(&&*on.name)) {
        None => Ok(()),
        Some(on) => Err(Error::new(format!(
            "`{name}` holds kernels, and its dependency `{}` is for the host only\n  \
             help: in Cargo.toml, move that and all else that needs `std` under {HOST_DEPENDENCIES}",
            on.name
        ))),
    }
}
