//! Writes small device crates, compiles them, and looks into their PTX.

use std::fs;
use std::path::{Path, PathBuf};

use cuferry_build::{Builder, Compiled, Error};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// Has a space in it, as users' paths do.
pub fn work_dir() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("device crates")
}

pub fn write_crate(name: &str, manifest_tail: &str, source: &str) -> PathBuf {
    let root = root();
    let (dir, device) = (work_dir().join(name), root.join("crates/cuferry-device"));
    fs::create_dir_all(dir.join("src")).unwrap();
    let manifest = format!(
        "[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\ncuferry-device.path = {device:?}\n{manifest_tail}"
    );
    fs::write(dir.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), dir.join("Cargo.lock")).unwrap();
    fs::write(
        dir.join("src/lib.rs"),
        format!(
            "#![no_std]\n#![feature(core_intrinsics)]\nuse cuferry_device::prelude::*;\n{source}"
        ),
    )
    .unwrap();
    dir
}

pub fn builder(name: &str, source: &str) -> Builder {
    Builder::new(write_crate(name, "[workspace]", source))
}

pub fn compile(builder: Builder) -> Result<Compiled, Error> {
    builder.compile(&work_dir().join("target"))
}

pub fn ptx(name: &str, source: &str) -> String {
    compile(builder(name, source)).unwrap_or_else(|error| panic!("{error}")).ptx
}

#[track_caller]
pub fn assert_refused(builder: Builder, parts: &[&str]) {
    let error = compile(builder).map(drop).unwrap_err().to_string();
    parts.iter().for_each(|part| assert!(error.contains(part), "expected `{part}` in:\n{error}"));
}

pub fn body<'a>(ptx: &'a str, kernel: &str) -> &'a str {
    ptx.split_once(&format!(".entry {kernel}(")).unwrap().1.split_once("\n}").unwrap().0
}

/// A kernel with a second body has each of its instructions twice.
pub fn bodies(ptx: &str, kernel: &str) -> usize {
    1 + usize::from(body(ptx, kernel).contains("picks the body"))
}

pub fn opcode(line: &str) -> Option<&str> {
    line.split_whitespace()
        .find(|word| !word.starts_with('@'))
        .map(|word| word.trim_end_matches(';'))
}

/// The opcodes of a kernel that start with one of `prefixes`, in order.
pub fn opcodes<'a>(ptx: &'a str, kernel: &str, prefixes: &[&str]) -> Vec<&'a str> {
    let opcodes = body(ptx, kernel).lines().filter_map(opcode);
    opcodes.filter(|opcode| prefixes.iter().any(|prefix| opcode.starts_with(prefix))).collect()
}
