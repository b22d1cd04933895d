//! What the run-time tests share.

use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs, thread};

use cuferry::{Device, DeviceChoice, ModuleSource, Options};
use tempfile::TempDir;

/// The PTX of `tests/kernels`.
pub static MODULE: ModuleSource = cuferry::include_module!("test_kernels");

/// The PTX of `tests/generic-kernels`.
pub static GENERIC_MODULE: ModuleSource = cuferry::include_module!("generic_kernels");

/// The PTX of `tests/race-kernels`.
pub static RACE_MODULE: ModuleSource = cuferry::include_module!("race_kernels");

/// The PTX of `tests/cuda-std-kernels`, with the name of each `cuda_std` that it was built against.
pub const CUDA_STD_PTX: &[(&str, &str)] = &[
    ("our stand-in", include_str!(concat!(env!("OUT_DIR"), "/cuda_std_kernels.ptx"))),
    #[cfg(feature = "cuda-builder")]
    ("the real cuda_std", include_str!(concat!(env!("OUT_DIR"), "/real-cuda-std.ptx"))),
];

/// The device that `CUFERRY_DEVICE` chooses.
pub fn device() -> Device {
    device_with(|_| ())
}

/// The same, with some options changed.
pub fn device_with(change: impl FnOnce(&mut Options)) -> Device {
    let mut options = Options::default();
    change(&mut options);
    DeviceChoice::from_env()
        .and_then(|choice| Device::open_with(choice, options))
        .unwrap_or_else(|error| panic!("{error}"))
}

/// For the tests that are `#[ignore]`d because they need a GPU. Asked to run without one, they fail.
pub fn gpu() -> Device {
    let device = device();
    assert!(device.is_gpu(), "this test needs a GPU, and the device is: {}", device.info());
    device
}

/// The name of the driver's file.
pub const DRIVER_FILE: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// A folder with a driver in it.
pub struct Driver(TempDir);

impl Driver {
    /// The driver of `tests/fake-driver`.
    pub fn fake() -> Self {
        Self::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/driver.bin")))
    }

    /// A driver file with any contents.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join(DRIVER_FILE), bytes).unwrap();
        Self(dir)
    }

    /// The folder.
    pub fn dir(&self) -> &Path {
        self.0.path()
    }

    /// A command for `program`, which then finds this driver before any real one.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = if cfg!(windows) {
            // Only the program's own folder comes before the system's.
            let copy = self.dir().join(program.file_name().unwrap());
            fs::copy(program, &copy).unwrap();
            Command::new(copy)
        } else {
            Command::new(program)
        };
        // The checkers would take the CPU device.
        command
            .env("LD_LIBRARY_PATH", self.dir())
            .env_remove("CUFERRY_RACES")
            .env_remove("CUFERRY_COSTS");
        command
    }

    /// [`rerun_in_child`], with this driver.
    pub fn rerun_in_child(&self, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Output {
        rerun(self.command(&env::current_exe().unwrap()), prepare)
    }
}

const CHILD: &str = "CUFERRY_TEST_CHILD";

/// Whether this process was started by [`rerun_in_child`].
pub fn is_child() -> bool {
    env::var_os(CHILD).is_some()
}

/// Runs the calling test again in a process of its own, and fails unless it passes there.
///
/// That is for tests that break the GPU, replace the driver or measure the whole process.
pub fn rerun_in_child(prepare: impl FnOnce(&mut Command) -> &mut Command) -> Output {
    rerun(Command::new(env::current_exe().unwrap()), prepare)
}

fn rerun(mut command: Command, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Output {
    let test = thread::current().name().expect("the harness names a test's thread").to_owned();
    command.args([&test, "--exact", "--include-ignored", "--nocapture"]).env(CHILD, "1");
    let output = prepare(&mut command).output().unwrap();
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(
        output.status.success() && stdout.contains("1 passed"),
        "{}\n{stdout}\n{stderr}",
        output.status
    );
    output
}

/// Asserts that `error` says all of `parts`.
#[track_caller]
pub fn assert_says(error: impl std::fmt::Display, parts: &[&str]) {
    let text = error.to_string();
    for part in parts {
        assert!(text.contains(part), "expected `{part}` in:\n{text}");
    }
}

/// Standard output, after checking that the command succeeded and printed no error.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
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
pub fn fails(command: &mut Command, code: i32) -> String {
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(code), "{said}");
    assert!(
        said.starts_with("error: ") && !said.contains("backtrace") && !said.contains("' panicked"),
        "{said}"
    );
    said
}
