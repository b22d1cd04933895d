//! Other libraries in the process get the driver's functions, and never our forwarders.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::Command;

use cust::error::CudaError;
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use test_support::{Driver, is_child, rerun_in_child};

use crate::tools::{compile, is_driver_name, plugin, run, symbols};

/// The driver's names that a file offers to other libraries, or asks them for.
fn shared_driver_names(file: &Path) -> Vec<String> {
    symbols(file, "--dynamic").into_iter().filter(|name| is_driver_name(name)).collect()
}

/// Opens a library for good, so that its exports serve everything that is opened later.
fn open_for_all(file: &Path) -> ManuallyDrop<Library> {
    // SAFETY: a library's initializers must be safe to run, and these have only those of `std`.
    ManuallyDrop::new(unsafe { Library::open(Some(file), RTLD_NOW | RTLD_GLOBAL) }.unwrap())
}

#[test]
fn a_cdylib_exports_its_own_functions_and_no_forwarder() {
    assert!(symbols(&plugin(), "--dynamic").contains("plugin_round_trip"));
    assert_eq!(shared_driver_names(&plugin()), [""; 0]);
}

#[test]
fn a_plugin_reaches_the_driver() {
    if !is_child() {
        let driver = Driver::fake();
        rerun_in_child(|child| child.env("LD_LIBRARY_PATH", driver.dir()));
        return;
    }
    let plugin = open_for_all(&plugin());
    // SAFETY: the type must be the function's, and it is the one in `src/lib.rs`.
    let round_trip = unsafe { plugin.get::<extern "C" fn(u32) -> u32>("plugin_round_trip") };
    assert_eq!(round_trip.unwrap()(17), 17);
}

// A forwarder turns a status that `cust` does not know into "unknown". That tells who answered.
#[test]
fn a_library_that_is_opened_after_a_plugin_gets_the_real_driver() {
    if !is_child() {
        let driver = Driver::fake();
        rerun_in_child(|child| {
            child.env("LD_LIBRARY_PATH", driver.dir()).env("FAKE_CUDA_FAIL", "cuInit:4242")
        });
        return;
    }
    let plugin = open_for_all(&plugin());
    let _driver = open_for_all(Path::new("libcuda.so.1"));
    let process = Library::this();
    // SAFETY: the types must be the functions', and they are those of `src/lib.rs` and `cuda.h`.
    let (through_cust, first_in_process) = unsafe {
        (
            plugin.get::<extern "C" fn() -> u32>("plugin_init_status").unwrap(),
            process.get::<extern "C" fn(u32) -> u32>("cuInit").unwrap(),
        )
    };
    assert_eq!(through_cust(), CudaError::UnknownError as u32);
    assert_eq!(first_in_process(0), 4242);
}

/// Building all of cuferry in each of these ways would take many minutes. So the fixtures stand in
/// for it and for `cust`, and define their names with cuferry's own `hidden.rs`.
#[test]
fn the_names_link_and_stay_hidden_with_any_optimization_and_linker() {
    // On x86-64 the default linker is LLVM's. Elsewhere it is GNU's already.
    let gnu_linker: &[_] =
        if cfg!(target_arch = "x86_64") { &["-Clinker-features=-lld"] } else { &[] };
    let profiles: [&[_]; 4] = [&["-g"], &["-O"], &["-O", "-Clto=thin"], &["-O", "-Clto=fat"]];
    for profile in profiles {
        let folder = tempfile::tempdir().unwrap();
        let build = |name, crate_type, flags: &[&str]| {
            run(compile(name, crate_type, folder.path()).args(profile).args(flags))
        };
        build("like_cust", "rlib", &[]);
        build("like_cuferry", "rlib", &[]);
        for linker in [&[], gnu_linker] {
            build("user", "cdylib", linker);
            // With this flag a program exports all that it can.
            build("user", "bin", &[linker, &["-Clink-arg=-rdynamic"]].concat());

            let [library, program] = ["libuser.so", "user"].map(|name| folder.path().join(name));
            for file in [&library, &program] {
                assert_eq!(shared_driver_names(file), [""; 0], "{profile:?} {linker:?}");
            }
            assert!(symbols(&library, "--dynamic").contains("user_answer"));
            assert_eq!(run(&mut Command::new(program)), "1234567890\n", "{profile:?} {linker:?}");
        }
    }
}
