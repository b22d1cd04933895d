//! Compiles a device crate with rust-cuda's `cuda_builder`.
//!
//! That takes its toolchain from the environment, which a library cannot safely change. So it runs in a
//! child process, which is the build script again.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

use cuda_builder::CudaBuilder;
use serde::{Deserialize, Serialize};

use crate::error::{Context, Error, Result};
use crate::system::OuterCargo;
use crate::toolchain::{self, RUST_CUDA_TOOLCHAIN};
use crate::{Builder, bitcode, lower, own_package};

/// Holds the child's `Job`, as JSON.
const JOB: &str = "CUFERRY_CUDA_BUILDER";

/// The facts that follow from a kernel's source, and so hold under either compiler.
const FACTS: [&str; 3] =
    ["__cuferry_own_index_in_", "__cuferry_own_row_in_", "__cuferry_only_reads_"];

#[derive(Serialize, Deserialize)]
struct Job {
    package: PathBuf,
    ptx: PathBuf,
    /// Such as `compute_75`.
    arch: String,
    is_fused: bool,
}

/// `our_ptx` is what the default compiler has made of the same crate.
pub fn compile(builder: &Builder, our_ptx: &str, work_dir: &Path) -> Result<String> {
    let rust = toolchain::named_by(RUST_CUDA_TOOLCHAIN)?;
    // Every stand-in's PTX has the same name in cargo's folder, until the child has copied it.
    let _lock = bitcode::lock(work_dir)?;
    let package =
        builder.workspace().write_stand_in(&builder.manifest()?, &builder.features, work_dir)?;
    let (ptx, arch) = (package.join("lib.ptx"), builder.arch.replace("sm_", "compute_"));
    let job = Job { package, ptx, arch, is_fused: builder.fused };

    let mut child =
        Command::new(env::current_exe().context(|| "cannot find the running build script")?);
    bitcode::part_from_outer_cargo(&mut child, &rust, &work_dir.join("cuda-builder"));
    // It starts the `cargo` and the `rustc` that it finds on the path.
    let path = env::var_os("PATH").unwrap_or_default();
    let path =
        env::join_paths([rust.cargo.with_file_name("")].into_iter().chain(env::split_paths(&path)));
    child
        .env("PATH", path.context(|| "cannot put rust-cuda's toolchain on the path")?)
        .env("RUSTUP_TOOLCHAIN", &rust.sysroot)
        .envs(OuterCargo::find().is_offline().then_some(("CARGO_NET_OFFLINE", "true")))
        .env(JOB, serde_json::to_string(&job).context(|| "cannot pass the job on")?);
    let output = child.output().context(|| "cannot start the process that runs `cuda_builder`")?;
    if !output.status.success() {
        return Err(Error::new(format!(
            "`cuda_builder` did not compile {}, with {rust}\n\n{}\n  \
             help: it needs rust-cuda's back end, rustc_codegen_nvvm, on the library path, and {RUST_CUDA_TOOLCHAIN} \
             must name the nightly that built that; see cuferry's docs/rust-cuda.md, and https://rust-gpu.github.io/rust-cuda/",
            builder.crate_dir.display(),
            String::from_utf8_lossy(&output.stderr).trim_end()
        )));
    }

    let ptx =
        fs::read_to_string(&job.ptx).context(|| format!("cannot read {}", job.ptx.display()))?;
    let facts = our_ptx.lines().filter(|line| FACTS.iter().any(|fact| line.contains(fact)));
    let facts: String = facts.map(|line| format!("{line}\n")).collect();
    let ptx = lower::mend_ptx_of_rust_cuda(ptx);
    Ok(format!("{ptx}{facts}// compiled by cuda_builder, with Rust {}\n", rust.release))
}

// SAFETY: code that runs before `main` must not need the command line, or the main thread's name and
// guard page. `cuda_builder` only reads the environment and files, and starts cargo.
ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn before_main() {
        // The nested cargo hands the variable on to the device crate's own build script.
        if let (Ok(job), false) = (env::var(JOB), own_package::is_building_for_gpu()) {
            // A panic, which is how it says that it has found no back end, then ends only that thread.
            let done = std::thread::spawn(move || run(&job).inspect_err(|error| eprintln!("{error}")));
            process::exit(i32::from(!matches!(done.join(), Ok(Ok(())))));
        }
    }
}

fn run(job: &str) -> Result<()> {
    let job: Job = serde_json::from_str(job).context(|| format!("cannot read {JOB}"))?;
    CudaBuilder::new(job.package)
        .arch(job.arch.parse().context(|| format!("rust-cuda has no `{}`", job.arch))?)
        // Its default fuses products, and Rust's arithmetic rounds twice.
        .fma_contraction(job.is_fused)
        .copy_to(job.ptx)
        .build()
        .map(drop)
        .map_err(|error| Error::new(error.to_string()))
}
