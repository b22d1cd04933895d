//! Runs the lowering in a child process, because LLVM ends the process on code that it cannot compile.

use std::path::Path;
use std::process::{self, Command};
use std::{env, fs};

use crate::error::{Context, Error, Result};
use crate::system;
use crate::toolchain::Llvm;

const LLVM: &str = "CUFERRY_LOWER_LLVM";
const LLVM_MAJOR: &str = "CUFERRY_LOWER_LLVM_MAJOR";
const BITCODE: &str = "CUFERRY_LOWER_BITCODE";
const ARCH: &str = "CUFERRY_LOWER_ARCH";
const FEATURES: &str = "CUFERRY_LOWER_FEATURES";

/// The child's exit code for an error of ours, as opposed to LLVM's.
const REFUSED: i32 = 3;

pub fn in_child_process(llvm: &Llvm, bitcode: &Path, arch: &str, features: &str) -> Result<String> {
    let this_program = env::current_exe().context(|| "cannot find the running build script")?;
    let mut child = Command::new(this_program);
    child.env(LLVM, &llvm.library).env(LLVM_MAJOR, llvm.major.to_string());
    child.env(BITCODE, bitcode).env(ARCH, arch).env(FEATURES, features);
    let output = child.output().context(|| "cannot start the process that runs LLVM")?;
    let said = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(0) => {
            fs::read_to_string(bitcode.with_extension("ptx")).context(|| "cannot read the PTX")
        }
        Some(REFUSED) => Err(Error::new(said.trim_end())),
        _ => Err(Error::new(format!(
            "LLVM failed while compiling the kernels to PTX ({}):\n{}\n  \
             help: the usual causes are a cast from a float to a 128-bit integer, and an unstable \
             float intrinsic (use `GpuFloat`)",
            output.status,
            said.trim_end()
        ))),
    }
}

// A library has no program of its own to start, so the child is the build script again. This runs
// before its `main`, and takes over if the variables above are set.
// SAFETY: code that runs before `main` must not need what `main`'s start-up sets up, which is the
// command line and the main thread's name and guard page. This uses none of them.
ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn before_main() {
        lower_if_asked();
    }
}

fn lower_if_asked() {
    let (Some(library), Ok(Ok(major)), Some(bitcode), Ok(arch), Ok(features)) = (
        env::var_os(LLVM),
        env::var(LLVM_MAJOR).map(|major| major.parse()),
        env::var_os(BITCODE),
        env::var(ARCH),
        env::var(FEATURES),
    ) else {
        return;
    };
    let (llvm, bitcode) = (Llvm { library: library.into(), major }, Path::new(&bitcode));
    let written = system::with_large_stack(|| {
        let ptx = super::lower(&llvm, bitcode, &arch, &features)?;
        fs::write(bitcode.with_extension("ptx"), ptx).context(|| "cannot write the PTX")
    });
    if let Err(error) = written {
        eprintln!("{error}");
        process::exit(REFUSED);
    }
    process::exit(0);
}
