//! Any program that uses `cust` links beside cuferry.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::tools::{is_driver_name, plugin, run, symbols};

/// The `src` folder of a package, in the version that the workspace is built with.
fn source_of(package: &str) -> PathBuf {
    let metadata = run(Command::new(env!("CARGO")).args([
        "metadata",
        "--format-version=1",
        "--locked",
        "--filter-platform=host-tuple",
    ]));
    let metadata: serde_json::Value = serde_json::from_str(&metadata).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let found = packages.find(|found| found["name"] == package).unwrap();
    Path::new(found["manifest_path"].as_str().unwrap()).with_file_name("src")
}

/// The driver functions that the code under `path` names, comments aside.
fn named_in(path: &Path) -> BTreeSet<String> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries.flat_map(|entry| named_in(&entry.unwrap().path())).collect();
    }
    fs::read_to_string(path)
        .unwrap()
        .lines()
        .filter_map(|line| line.split("//").next())
        .flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .filter(|word| is_driver_name(word))
        .map(String::from)
        .collect()
}

// This reads the source, because the calls in generic functions are not in `cust`'s object files.
#[test]
fn every_driver_function_that_cust_calls_is_defined() {
    let called = &named_in(&source_of("cust")) & &named_in(&source_of("cust_raw"));
    assert!(called.len() >= 100, "the search found only {called:?}");
    // The names share one section, so the linker keeps those that the plugin does not call too.
    let missing = &called - &symbols(&plugin(), "--defined-only");
    assert!(missing.is_empty(), "these need a forwarder: {missing:?}");
}
