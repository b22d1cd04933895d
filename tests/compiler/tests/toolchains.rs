//! Which Rust and which LLVM a build chooses, among toolchains and a rustup that are shell scripts.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A machine whose toolchains have no library source. So a build ends just after its choice, with an
/// error that names the chosen one.
struct Machine(TempDir);

impl Machine {
    /// The first release is the host's, and rustup has them all.
    fn with(releases: &[(&str, u32)]) -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        let mut list = String::new();
        for (i, (release, llvm)) in releases.iter().enumerate() {
            let folder = machine.path(&format!("rust {i}"));
            let shown = folder.display();
            let version = format!("release: {release}\nLLVM version: {llvm}.1.0");
            script(
                &folder.join("bin/rustc"),
                &format!("[ $1 = -vV ] && echo '{version}' || echo '{shown}'"),
            );
            let marks = if i == 0 { "(active, default) " } else { "" };
            list += &format!("{release}-{}-any {marks}{shown}\n", std::env::consts::ARCH);
        }
        script(&machine.path("bin/rustup"), &format!("[ $1 = toolchain ] && printf %s '{list}'"));
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    fn assert_says(&self, settings: &[(&str, &str)], parts: &[&str]) {
        let output = Command::new(env!("CARGO_BIN_EXE_to-ptx"))
            .args([self.path("crate"), self.path("work")])
            .env_clear()
            .env("PATH", self.path("bin"))
            .env("RUSTC", self.path("rust 0/bin/rustc"))
            // Any file will do, as the build ends before it is opened.
            .env("CUFERRY_LLVM", self.path("bin/rustup"))
            .envs(settings.iter().copied())
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        parts.iter().for_each(|part| assert!(said.contains(part), "expected `{part}` in:\n{said}"));
    }
}

/// A shell writes it. A file that this process has open could not be run by another thread's child.
fn script(file: &Path, body: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" >"$0""#]).arg(file).arg(body);
    assert!(shell.status().unwrap().success());
    fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn the_hosts_own_rust_is_taken_if_it_is_tested() {
    Machine::with(&[("1.95.1", 22), ("1.96.0", 22)]).assert_says(&[], &["source of Rust 1.95.1"]);
}

#[test]
fn otherwise_it_is_the_newest_tested_one_that_rustup_has() {
    let releases = [("1.99.0", 23), ("1.95.0", 22), ("1.96.1", 22), ("1.96.2-beta.1", 22)];
    let cure = "rustup component add rust-src --toolchain 1.96.1-";
    Machine::with(&releases).assert_says(&[], &["source of Rust 1.96.1", cure]);
}

#[test]
fn with_no_tested_one_the_error_has_the_command() {
    for untested in [("1.99.0", 23), ("1.96.0-nightly", 22), ("1.95.0", 21)] {
        let parts = [untested.0, "not been tested", "`rustup toolchain install 1.96.0 "];
        Machine::with(&[untested]).assert_says(&[("CUFERRY_UNTESTED_RUST", "0")], &parts);
    }
}

#[test]
fn a_setting_names_a_toolchain_or_its_folder() {
    let machine = Machine::with(&[("1.96.0", 22), ("1.95.0", 22), ("1.99.0", 23)]);
    let named = |name: &str, parts| machine.assert_says(&[("CUFERRY_TOOLCHAIN", name)], parts);
    named("1.95.0", &["source of Rust 1.95.0"]);
    named(machine.path("rust 1").to_str().unwrap(), &["source of Rust 1.95.0"]);
    named("", &["source of Rust 1.96.0"]);
    named("1.95", &["no such toolchain", "rustup toolchain install 1.95 "]);
    named("1.99.0", &["not been tested", "unset CUFERRY_TOOLCHAIN"]);
}

#[test]
fn another_setting_accepts_an_untested_one() {
    let machine = Machine::with(&[("1.99.0", 23), ("1.96.0", 22)]);
    machine.assert_says(&[("CUFERRY_UNTESTED_RUST", "1")], &["source of Rust 1.99.0"]);
}

#[test]
fn a_missing_llvm_is_named_with_its_version_and_how_to_get_it() {
    let machine = Machine::with(&[("1.999.0", 99)]);
    let llvm = |path, parts| {
        machine.assert_says(&[("CUFERRY_UNTESTED_RUST", "1"), ("CUFERRY_LLVM", path)], parts)
    };
    llvm("", &["no shared library of LLVM", "99`", "set CUFERRY_LLVM"]);
    llvm("/nowhere", &["CUFERRY_LLVM is /nowhere", "LLVM 99"]);
}
