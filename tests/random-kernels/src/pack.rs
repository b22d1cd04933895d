//! Writes the kernels into a Cargo project, builds it three ways, and fills a folder that needs no Rust.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use crate::case::{Batch, Plan};
use crate::side::{LOWERINGS, Lowering};
use crate::worker;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The kernels are random, so most lints have something to say about them.
const CRATE_HEADER: &str = "#![no_std]\n#![allow(warnings, arithmetic_overflow, overflowing_literals, unconditional_panic)]\n\npub mod support;\n";

pub fn pack(plan: Plan, folder: &Path) -> Result<()> {
    let checkout = Path::new(CHECKOUT).canonicalize().context("`pack` needs its checkout")?;
    let target = env::var_os("CARGO_TARGET_DIR").map_or(checkout.join("target"), PathBuf::from);
    let target = std::path::absolute(target)?;
    let project = target.join("random-kernels/project");
    let batches = plan.batches(1);
    write_project(&project, &checkout, &batches)?;

    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let (native, refused) = thread::scope(|scope| {
        let native = scope
            .spawn(|| build_worker(&project, &target, &batches, &folder.join(worker::PROGRAM)));
        let refused = build_modules(&project, &target.join("cuferry"), &batches, folder);
        (native.join().expect("the native build does not panic"), refused)
    });
    native?;
    strip(&env::current_exe()?, &folder.join("random-kernels"))?;
    plan.save(folder)?;
    match refused?.as_slice() {
        [] => Ok(()),
        names => bail!("no PTX for {}; the other batches are packed", names.join(", ")),
    }
}

fn write_project(project: &Path, checkout: &Path, batches: &[Batch]) -> Result<()> {
    let crates = checkout.join("crates");
    let path_to = |name: &str| format!("{name} = {{ path = {:?} }}\n", crates.join(name));
    let package = |name: &str| {
        let device = path_to("cuferry-device");
        format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n\n[dependencies]\n{device}")
    };

    let mut manifest =
        package("random-kernels-worker") + &path_to("cuferry") + "bytemuck = \"1\"\n";
    let mut lists = String::new();
    for batch in batches {
        let (name, mut root) = (batch.name(), CRATE_HEADER.to_owned());
        let dir = project.join(&name);
        manifest += &format!("{name} = {{ path = \"{name}\" }}\n");
        lists +=
            &format!("        worker::Batch {{ globals: {name}::support::GLOBALS, kernels: &[\n");
        for case in &batch.cases {
            update(&dir.join(format!("src/{}.rs", case.name)), &case.source)?;
            root += &format!("pub mod {};\n", case.name);
            lists += &format!("            {name}::{0}::{0},\n", case.name);
        }
        lists += "        ] },\n";
        update(&dir.join("Cargo.toml"), &package(&name))?;
        update(&dir.join("src/lib.rs"), &root)?;
        update(&dir.join("src/support.rs"), include_str!("../project/support.rs"))?;
    }
    // The checkout's own profile, so that the two share compiled dependencies.
    manifest += "\n[workspace]\n\n[profile.dev]\nopt-level = 1\ndebug = \"line-tables-only\"\n\
                 lto = \"off\"\nbuild-override.incremental = false\n\n\
                 [profile.dev.package]\n\"*\" = { opt-level = 0, debug = false }\n\
                 cuferry.opt-level = 2\n\
                 cuferry-device = { opt-level = 3, codegen-units = 1, overflow-checks = false, debug-assertions = false }\n\n\
                 [patch.crates-io]\n";
    manifest += &path_to("find_cuda_helper");

    let main = format!(
        "#[allow(dead_code)]\nmod protocol;\nmod worker;\n\n\
         fn main() -> std::io::Result<()> {{\n    worker::serve(&[\n{lists}    ])\n}}\n"
    );
    update(&project.join("Cargo.toml"), &manifest)?;
    update(&project.join("src/main.rs"), &main)?;
    update(&project.join("src/protocol.rs"), include_str!("../project/protocol.rs"))?;
    update(&project.join("src/worker.rs"), include_str!("../project/worker.rs"))?;
    // Cargo adjusts the checkout's lock file to this project. It does so now, before two builds read it.
    fs::copy(checkout.join("Cargo.lock"), project.join("Cargo.lock"))?;
    run(Command::new("cargo").args(["update", "--quiet", "--workspace"]).current_dir(project))
}

/// Leaves a file alone that has this text already, so that cargo compiles only what has changed.
fn update(file: &Path, text: &str) -> Result<()> {
    if fs::read_to_string(file).is_ok_and(|old| old == text) {
        return Ok(());
    }
    fs::create_dir_all(file.parent().context("a file is in a folder")?)?;
    fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))
}

fn build_worker(project: &Path, target: &Path, batches: &[Batch], to: &Path) -> Result<()> {
    let settings = [
        // As in PTX.
        "overflow-checks=false",
        "debug-assertions=false",
        "debug=false",
        "incremental=false",
        "codegen-units=1",
    ];
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--quiet", "--target-dir"]).arg(target).current_dir(project);
    for batch in batches {
        // Unoptimized code builds quickly, and owes nothing to the optimizer whose work is in question.
        // Only the sweep runs too long for that.
        let level = if batch.cases[0].is_sweep { "opt-level=3" } else { "opt-level=0" };
        let all = settings.into_iter().chain([level]);
        cargo.args(
            all.map(|setting| format!("--config=profile.dev.package.{}.{setting}", batch.name())),
        );
    }
    run(&mut cargo)?;
    strip(&target.join("debug/random-kernels-worker"), to)
}

/// Returns the names of the batches that did not compile.
fn build_modules(
    project: &Path,
    work: &Path,
    batches: &[Batch],
    folder: &Path,
) -> Result<Vec<String>> {
    let build = |(batch, lowering): (&Batch, Lowering)| {
        let dir = project.join(batch.name());
        let builder = cuferry_build::Builder::new(&dir).speed_passes(lowering == Lowering::Usual);
        let ptx = builder.compile(work).map(|compiled| compiled.ptx);
        let ptx = ptx.inspect_err(|error| eprintln!("error: {}: {error}", dir.display()));
        // An earlier pack's module must not stand in for one that is refused.
        fs::write(batch.ptx_file(folder, lowering), ptx.as_deref().unwrap_or_default())?;
        anyhow::Ok(ptx.is_err().then(|| batch.name()))
    };
    let modules = LOWERINGS
        .into_iter()
        .flat_map(|lowering| batches.iter().map(move |batch| (batch, lowering)));
    modules.par_bridge().map(build).filter_map(Result::transpose).collect()
}

fn strip(program: &Path, to: &Path) -> Result<()> {
    run(Command::new("strip").arg("-o").arg(to).arg(program))
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}
