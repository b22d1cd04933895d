//! Runs the nested `cargo` that compiles a device crate, its dependencies and `core` to one LLVM module.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cargo_metadata::{Artifact, CrateType, Message};

use crate::error::{Context, Error, Result};
use crate::features::Features;
use crate::system::OuterCargo;
use crate::toolchain::{Installation, Toolchain};
use crate::{Builder, failure, inputs, rust};

pub struct Bitcode {
    pub name: String,
    pub file: PathBuf,
    pub bytes: Vec<u8>,
    pub inputs: Vec<PathBuf>,
    pub variables: Vec<String>,
    /// Each library in it, with its Cargo features.
    pub crates: BTreeMap<String, Features>,
}

const TARGET: &str = "nvptx64-nvidia-cuda";

const PROFILE: [&str; 4] =
    ["inherits='release'", "lto='fat'", "panic='abort'", "incremental=false"];

pub fn compile(builder: &Builder, toolchain: &Toolchain, work_dir: &Path) -> Result<Bitcode> {
    let manifest = builder.manifest()?;
    let mut rustflags = Vec::from(rust::RUSTFLAGS.map(String::from));
    rustflags.push(format!("-Ctarget-cpu={}", builder.arch));
    rustflags.extend(builder.format_panics.then(|| "--cfg=cuferry_format_panics".into()));
    rustflags.extend(builder.fused.then(|| "--cfg=cuferry_fused".into()));

    // Cargo remembers each set of flags, and does not write the file again when it finds one fresh.
    let mut settings = DefaultHasher::new();
    (&manifest, &rustflags, &builder.features, &toolchain.library_source).hash(&mut settings);
    let workspace = builder.workspace();
    (&workspace, &toolchain.rust.sysroot, &toolchain.rust.release).hash(&mut settings);
    let file = work_dir.join(format!("{:016x}.bc", settings.finish()));
    let mut emit = OsString::from("--emit=llvm-bc=");
    emit.push(&file);

    // Cargo's own lock ends before the bitcode has been read.
    let _lock = lock(work_dir)?;

    let mut cargo = nested_cargo(&toolchain.rust, "rustc", work_dir);
    workspace.select(&mut cargo, &manifest, &builder.features, work_dir)?;
    cargo
        .args(["--crate-type=staticlib", "--target", TARGET, rust::BUILD_CORE])
        .arg("--message-format=json-render-diagnostics")
        .arg("--")
        .arg(emit)
        // Otherwise LLVM verifies each library again as it reads it, after every edit.
        .arg("-Cllvm-args=-disable-auto-upgrade-debug-info")
        .env(rust::SOURCE_ROOT, &toolchain.library_source)
        // Replaces the host's flags, which cargo passes down in this variable.
        .env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"));
    let output =
        cargo.output().context(|| format!("cannot run {}", toolchain.rust.cargo.display()))?;
    if !output.status.success() {
        let diagnostics = String::from_utf8_lossy(&output.stderr);
        return Err(failure::of_cargo(builder, toolchain, &diagnostics));
    }

    let artifacts: Vec<_> = Message::parse_stream(&output.stdout[..])
        .filter_map(|message| match message {
            Ok(Message::CompilerArtifact(artifact)) => Some(artifact),
            _ => None,
        })
        .collect();
    let is_device_crate =
        |artifact: &&Artifact| artifact.target.crate_types.contains(&CrateType::StaticLib);
    let (device_crate, library) = (artifacts.iter().rfind(is_device_crate))
        .and_then(|artifact| Some((artifact, artifact.filenames.first()?.as_std_path())))
        .ok_or_else(|| Error::new("cargo built no library"))?;
    let mut inputs = inputs::sources_of(library)?;
    inputs.extend(artifacts.iter().flat_map(inputs::editable_manifests));
    inputs.extend(
        [workspace.manifest_file(), workspace.lock_file()]
            .into_iter()
            .filter(|file| file.is_file()),
    );
    inputs.retain(|input| !input.starts_with(&toolchain.library_source));

    // Cargo also keeps a build for each choice of dependencies, so the file must not be shared by those.
    let units = BTreeSet::from_iter(artifacts.iter().flat_map(|artifact| &artifact.filenames));
    units.hash(&mut settings);
    let kept = work_dir.join(format!("{:016x}.bc", settings.finish()));
    if file.exists() {
        fs::rename(&file, &kept).context(|| format!("cannot write {}", kept.display()))?;
    }
    Ok(Bitcode {
        name: device_crate.target.name.clone(),
        bytes: fs::read(&kept).context(|| format!("cannot read {}", kept.display()))?,
        file,
        inputs: inputs.into_iter().collect(),
        variables: inputs::variables_of(library)?,
        crates: artifacts.iter().filter_map(features_on_gpu).collect(),
    })
}

/// Keeps other build scripts out of `work_dir`, until the result is dropped.
pub fn lock(work_dir: &Path) -> Result<fs::File> {
    let lock = fs::File::create(work_dir.join("lock")).and_then(|file| file.lock().map(|()| file));
    lock.context(|| format!("cannot lock {}", work_dir.display()))
}

/// A cargo `subcommand` for a library. All of them share their builds of the macros.
pub fn nested_cargo(rust: &Installation, subcommand: &str, work_dir: &Path) -> Command {
    let mut cargo = Command::new(&rust.cargo);
    cargo
        // The program may ask for a newer Rust than the one that compiles its kernels.
        .args([subcommand, "--quiet", "--lib", "--profile=ptx", "--ignore-rust-version"])
        .args(PROFILE.map(|setting| format!("--config=profile.ptx.{setting}")))
        .args(OuterCargo::find().is_offline().then_some("--offline"))
        .envs([rust::UNLOCK])
        .env_remove("OUT_DIR");
    part_from_outer_cargo(&mut cargo, rust, work_dir);
    cargo
}

/// Has a cargo that `command` starts use this Rust and this folder, and not what the build script was given.
pub fn part_from_outer_cargo(command: &mut Command, rust: &Installation, work_dir: &Path) {
    command
        .env("RUSTC", &rust.rustc)
        // Sharing the outer cargo's folders would mean waiting for its lock for ever.
        .env("CARGO_TARGET_DIR", work_dir)
        .env("CARGO_BUILD_BUILD_DIR", work_dir)
        // A cache such as sccache knows nothing of the bitcode, and clippy has no business here. An
        // empty value also overrides cargo's configuration files.
        .envs([("RUSTC_WRAPPER", ""), ("RUSTC_WORKSPACE_WRAPPER", "")]);
    // These describe the host's package. Cargo would hand them on to the device crate's build scripts.
    let is_of_host = |name: &str| {
        ["CARGO_FEATURE_", "CARGO_CFG_", "CARGO_MANIFEST_LINKS", "DEP_"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    for (name, _) in env::vars_os().filter(|(name, _)| is_of_host(&name.to_string_lossy())) {
        command.env_remove(name);
    }
}

/// `None` for what is built for the host, such as a macro's dependencies.
fn features_on_gpu(artifact: &Artifact) -> Option<(String, Features)> {
    let is_for_gpu = artifact.filenames.first()?.iter().any(|part| part == TARGET);
    is_for_gpu.then(|| (artifact.target.name.clone(), artifact.features.iter().cloned().collect()))
}
