//! Runs the `host` program as a user would, on the device that `CUFERRY_DEVICE` chooses.

mod bench;
mod blur;
mod commands;
#[cfg(target_os = "linux")]
mod memory;
mod metadata;
mod modify;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use test_support::Driver;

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

/// Standard output, after checking that the command succeeded and printed no error.
#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Standard error, after checking the exit code and that nothing panicked.
#[track_caller]
fn fails(command: &mut Command, code: i32) -> String {
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(code), "{said}");
    assert!(
        said.starts_with("error: ") && !said.contains("backtrace") && !said.contains("' panicked"),
        "{said}"
    );
    said
}
