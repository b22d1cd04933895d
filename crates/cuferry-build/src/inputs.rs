//! What a build of a device crate has read, so that cargo knows when to run it again.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::Artifact;
use walkdir::WalkDir;

use crate::error::{Context, Error, Result};

/// Reads the Makefile rule that cargo leaves beside a library. It lists the sources of the crate and
/// of all its local dependencies.
pub fn sources_of(library: &Path) -> Result<BTreeSet<PathBuf>> {
    let file = library.with_extension("d");
    let rule = fs::read_to_string(&file).context(|| format!("cannot read {}", file.display()))?;
    // Spaces separate the paths, and a space within a path is escaped.
    let rule = rule.trim_end().replace("\\ ", "\0");
    Ok(rule.split(' ').skip(1).map(|path| path.replace('\0', " ").into()).collect())
}

/// Only rustc's own rules list what `env!` has read. They lie in folders below the library's, whose
/// names differ between versions of cargo.
pub fn variables_of(library: &Path) -> Result<Vec<String>> {
    let folder = library.parent().unwrap_or(library);
    let files =
        WalkDir::new(folder).min_depth(2).into_iter().flatten().map(|file| file.into_path());
    let rules = files.filter(|file| file.extension().is_some_and(|of| of == "d"));
    let rules: String = rules.flat_map(fs::read_to_string).collect();
    if rules.is_empty() {
        return Err(Error::new(format!(
            "cargo left no `.d` files below {}, so the PTX could go stale unnoticed\n  \
             help: build the kernels with a Rust that cuferry has been tested with",
            folder.display()
        )));
    }
    let names = rules.lines().filter_map(|line| line.strip_prefix("# env-dep:")?.split('=').next());
    // Cargo sets these itself.
    let names: BTreeSet<_> =
        names.filter(|name| !name.starts_with("CARGO") && *name != "OUT_DIR").collect();
    Ok(names.into_iter().map(String::from).collect())
}

pub fn editable_manifests(artifact: &Artifact) -> impl Iterator<Item = PathBuf> {
    let is_local = artifact.package_id.repr.starts_with("path+");
    manifests_above(artifact.manifest_path.as_std_path()).filter(move |_| is_local)
}

/// A package's manifest, and those above it, from which it may inherit.
pub fn manifests_above(manifest: &Path) -> impl Iterator<Item = PathBuf> {
    manifest.ancestors().map(|dir| dir.join("Cargo.toml")).filter(|manifest| manifest.is_file())
}
