//! Runs `rustc` and `nm`.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The `cdylib` of this package, which cargo puts beside the test program.
pub fn plugin() -> PathBuf {
    env::current_exe().unwrap().with_file_name("libbeside_cust.so")
}

/// What a command prints. It must succeed.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Compiles `fixtures/NAME.rs` into `folder`, where it also finds the crates that it uses.
pub fn compile(name: &str, crate_type: &str, folder: &Path) -> Command {
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type", crate_type, &format!("fixtures/{name}.rs")]);
    rustc.arg("--out-dir").arg(folder).arg("-L").arg(folder);
    rustc
}

/// The symbols that `nm` lists for a file.
pub fn symbols(file: &Path, flag: &str) -> BTreeSet<String> {
    let list = run(Command::new("nm").arg(flag).arg(file));
    list.lines().filter_map(|line| line.split_whitespace().last()).map(String::from).collect()
}

/// Whether a word is spelled like the name of a driver function.
pub fn is_driver_name(word: &str) -> bool {
    word.strip_prefix("cu").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}
