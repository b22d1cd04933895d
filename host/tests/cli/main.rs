//! Runs the `host` program as a user would, on the device that `CUFERRY_DEVICE` chooses.

mod blur;
mod commands;
#[cfg(target_os = "linux")]
mod memory;
mod metadata;
mod modify;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use test_support::{Driver, fails, succeeds};

/// In a packed suite the program lies beside this test.
fn program() -> PathBuf {
    let built = Path::new(env!("CARGO_BIN_EXE_host"));
    let packed = std::env::current_exe().unwrap().with_file_name(built.file_name().unwrap());
    if packed.is_file() { packed } else { built.into() }
}

fn host(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new(program());
    command.args(arguments).env("RUST_BACKTRACE", "1");
    command
}

fn host_on(driver: &Driver, arguments: &[&str]) -> Command {
    let mut command = driver.command(&program());
    command.args(arguments).env("RUST_BACKTRACE", "1");
    command
}
