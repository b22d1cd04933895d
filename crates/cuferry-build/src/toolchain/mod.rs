//! Chooses the Rust that compiles the kernels, which need not be the host's, and finds its parts.

mod installation;
mod llvm;
mod source;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

pub use installation::Installation;
pub use llvm::Llvm;
pub use source::RUST_SRC;

use crate::error::{Error, Result};
use crate::rust;

const TOOLCHAIN: &str = "CUFERRY_TOOLCHAIN";
pub const RUST_CUDA_TOOLCHAIN: &str = "CUFERRY_RUST_CUDA_TOOLCHAIN";
const UNTESTED: &str = "CUFERRY_UNTESTED_RUST";

/// The environment variables that the choice depends on.
pub const SETTINGS: [&str; 5] = [TOOLCHAIN, RUST_CUDA_TOOLCHAIN, UNTESTED, RUST_SRC, llvm::LLVM];

pub struct Toolchain {
    pub rust: Installation,
    pub llvm: Llvm,
    /// The source of `core`, which has no prebuilt form that suits.
    pub library_source: PathBuf,
}

impl Toolchain {
    pub fn find() -> Result<Self> {
        let rust = choose()?;
        Ok(Self { llvm: Llvm::find(&rust)?, library_source: source::find(&rust)?, rust })
    }
}

/// An empty variable counts as unset.
pub fn setting(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn choose() -> Result<Installation> {
    let first_choice = named_by(TOOLCHAIN)?;
    if first_choice.is_tested() || setting(UNTESTED).is_some_and(|value| value != "0") {
        return Ok(first_choice);
    }
    let cure = if setting(TOOLCHAIN).is_some() {
        format!("unset {TOOLCHAIN}, or have it name a tested one")
    } else {
        let others = installation::of_rustup().into_iter();
        let others = others.filter_map(|(_, folder)| Installation::in_folder(&folder).ok());
        if let Some(newest) =
            others.filter(Installation::is_tested).max_by_key(Installation::version)
        {
            return Ok(newest);
        }
        format!("run `{}`; the rest of the program keeps its own Rust", install(rust::RECOMMENDED))
    };
    let tested = rust::TESTED.map(|(version, llvm)| format!("{version} (LLVM {llvm})")).join(", ");
    Err(Error::new(format!(
        "cuferry has not been tested with kernels from {first_choice}, only with Rust {tested}\n  \
         help: {cure}\n  note: {UNTESTED}=1 tries it anyway, and may give wrong kernels"
    )))
}

/// The variable names one of rustup's toolchains, or a folder with `bin/rustc` in it. Without it, this
/// is the host's Rust.
pub fn named_by(variable: &str) -> Result<Installation> {
    let Some(name) = setting(variable).map(PathBuf::from) else { return Installation::of_host() };
    if name.is_absolute() {
        return Installation::in_folder(&name);
    }
    let name = name.to_string_lossy();
    // rustup adds the machine's target to a name, as in `1.96.0-x86_64-unknown-linux-gnu`.
    let with_target = format!("{name}-{}-", env::consts::ARCH);
    let mut installed = installation::of_rustup().into_iter();
    match installed.find(|(full, _)| *full == name || full.starts_with(&with_target)) {
        Some((_, folder)) => Installation::in_folder(&folder),
        None => Err(Error::new(format!(
            "{variable} is `{name}`, and rustup has no such toolchain\n  \
             help: run `{}`, or give the absolute path of a folder with bin/rustc",
            install(&name)
        ))),
    }
}

fn install(toolchain: &str) -> String {
    format!("rustup toolchain install {toolchain} --profile minimal --component rust-src")
}
