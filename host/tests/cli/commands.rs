//! The tour, the lessons, and the commands that take no data.

use std::fs;

use serde_json::{Value, json};
use test_support::{Driver, assert_says};

use crate::{fails, host, host_on, succeeds};

const NO_ARGUMENTS: [&str; 0] = [];
const NVCC: &str = include_str!("../../../crates/cuferry-ptx/tests/samples/nvcc.ptx");

#[test]
fn the_tour_names_the_device_and_fits_one_screen() {
    let tour = succeeds(&mut host(NO_ARGUMENTS));
    assert_says(
        &tour,
        &[&test_support::device().info().to_string(), "[5, 6, 7, .., 104]", "into a slice of 80"],
    );
    let is_ours = !cfg!(feature = "cuda-builder");
    let embedded = succeeds(host(NO_ARGUMENTS).env_remove("CUFERRY_PTX"));
    assert_says(
        embedded,
        &[if is_ours {
            "compiled by cuferry-build"
        } else {
            "compiled by rust-cuda's cuda_builder"
        }],
    );
    assert_eq!(tour.lines().filter(|line| line.starts_with("ok ")).count(), 5);
    assert!(tour.lines().count() <= 24 && !tour.contains('\x1b'));
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "macOS has no driver to fake")]
fn the_tour_fails_when_kernels_give_wrong_values() {
    let driver = Driver::fake();
    let mut command = host_on(&driver, &["--device", "cuda"]);
    assert_says(fails(&mut command, 1), &["3 of 5 steps gave wrong values"]);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "macOS has no driver to fake")]
fn only_auto_falls_back_and_it_says_so() {
    let driver = Driver::fake();
    let without_gpu = |choice: &str, failure: &str| {
        let mut command = host_on(&driver, &[]);
        command
            .env("FAKE_CUDA_FAIL", failure)
            .env("CUFERRY_DEVICE", choice)
            .env_remove("CUFERRY_PTX");
        command
    };
    let fallback = without_gpu("auto", "cuInit:100").output().unwrap();
    assert!(fallback.status.success());
    assert_says(String::from_utf8_lossy(&fallback.stdout), &["CPU, standing in for a GPU because"]);
    assert_says(fails(&mut without_gpu("cuda", "cuInit:100"), 1), &["no GPU"]);
    assert_says(fails(&mut without_gpu("auto", "cuInit:803"), 1), &["803"]);
    assert_says(succeeds(without_gpu("cuda", "cuInit:803").args(["--device", "cpu"])), &["CPU"]);
}

#[test]
fn a_wrong_command_line_exits_with_2() {
    assert_says(fails(&mut host(["--device", "gpu"]), 2), &["auto, cpu, cuda or cuda:N"]);
    assert_says(fails(host(NO_ARGUMENTS).env("CUFERRY_DEVICE", "cuda:x"), 2), &["cuda:x"]);
    assert_says(fails(&mut host(["lesson", "copy"]), 2), &["copy-size"]);
    assert_says(fails(&mut host(["modify", "a", "b", "--add", "one"]), 2), &["expected a number"]);
    assert_says(succeeds(&mut host(["--help"])), &["Examples:"]);
}

#[test]
fn a_closed_pipe_is_no_failure_but_a_full_disk_is() {
    for arguments in [&["ptx"][..], &["lesson"], &["inspect"], &["--help"], &[]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        succeeds(host(arguments).stdout(writer));
    }
    #[cfg(target_os = "linux")]
    assert_says(
        fails(host(["ptx"]).stdout(fs::File::create("/dev/full").unwrap()), 1),
        &["standard output"],
    );
}

#[test]
fn ptx_prints_the_embedded_module() {
    let ptx = succeeds(&mut host(["ptx"]));
    assert!(ptx == kernels::MODULE.ptx());
    assert_says(ptx, &[".const .align 4 .b8 STEP[4]", ".entry modify_array("]);
}

#[test]
fn every_lesson_is_listed_makes_its_mistake_and_verifies_its_cure() {
    let list = succeeds(&mut host(["lesson"]));
    for name in [
        "invalid-symbol",
        "symbol-write",
        "symbol-to-symbol",
        "illegal-access",
        "copy-size",
        "races",
    ] {
        assert_says(&list, &[name]);
        let lesson = succeeds(&mut host(["lesson", name]));
        assert_says(&lesson, &["CUDA C++:", "Here it is an error:", "  ok "]);
        assert_eq!(
            lesson.matches("does not compile:").count(),
            lesson.matches("does not compile:\n    error").count()
        );
    }
}

#[test]
fn inspect_describes_any_ptx_as_text_and_as_json() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("symbols.ptx");
    fs::write(&file, NVCC.replace('\n', "\r\n") + "\0").unwrap();
    assert_says(
        succeeds(host(["inspect"]).arg(&file)),
        &["PTX 9.0 for sm_75", "40 of 65536", "by_value(1/1, 32/16, 8/8)"],
    );

    let module: Value =
        serde_json::from_str(&succeeds(host(["inspect", "--json"]).arg(&file))).unwrap();
    assert_eq!(
        module["symbols"][0],
        json!({ "name": "taps", "space": "constant", "size": 20, "align": 4 })
    );
    assert_eq!(
        module["kernels"][2],
        json!({ "name": "_Z4fillIsEvPT_S0_", "params": [{ "size": 8, "align": 8 }, { "size": 2, "align": 2 }] })
    );
    assert_eq!(module["constant_bytes"], 40);
    assert_says(succeeds(&mut host(["inspect"])), &["TABLE_COPY", "modify_array(8/8, 8/8, 24/8)"]);
}

#[test]
fn inspect_shows_local_memory_with_the_line_that_causes_it() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("local.ptx");
    let ptx = ".version 7.1\n.target sm_75\n.address_size 64\n.visible .entry walk()\n{\n\
        .local .align 16 .b8 __local_depot0[144];\n.loc 2 68 9\n// local memory: 128 bytes\nret;\n}\n\
        .file 1 \"core/src/ptr.rs\"\n.file 2 \"my gpu/src/lib.rs\"\n";
    fs::write(&file, ptx).unwrap();
    assert_says(
        succeeds(host(["inspect"]).arg(&file)),
        &["walk: 144 bytes\n  128 for", "at my gpu/src/lib.rs:68"],
    );
    let module: Value =
        serde_json::from_str(&succeeds(host(["inspect", "--json"]).arg(&file))).unwrap();
    let causes = json!([{ "bytes": 128, "line": "my gpu/src/lib.rs:68" }]);
    assert_eq!(
        module["local_memory"],
        json!([{ "function": "walk", "bytes": 144, "causes": causes }])
    );
    // rust-cuda leaves an array of the blur in memory.
    let of_gpu = if cfg!(feature = "cuda-builder") { "local memory" } else { "local memory: none" };
    assert_says(succeeds(&mut host(["inspect"])), &[of_gpu]);
}

#[test]
fn inspect_folds_the_librarys_own_items_in_text_but_not_in_json() {
    let (text, json) =
        (succeeds(&mut host(["inspect"])), succeeds(&mut host(["inspect", "--json"])));
    let module: Value = serde_json::from_str(&json).unwrap();
    let items = ["symbols", "kernels"].iter().flat_map(|kind| module[kind].as_array().unwrap());
    let own = items.filter(|item| item["name"].as_str().unwrap().starts_with("__cuferry_")).count();
    assert!(own > 10 && !text.contains(" __cuferry_"), "{text}");
    assert_says(text, &[&format!("{own} items of the library's own")]);
}

#[test]
fn inspect_refuses_what_is_not_whole_ptx() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("bad.ptx");
    let refusal = || fails(host(["inspect"]).arg(&file), 1);
    assert_says(refusal(), &["bad.ptx"]);
    fs::write(&file, b"\x7fELF\x02\xff\xfe").unwrap();
    assert_says(refusal(), &["line 1"]);
    fs::write(&file, NVCC.lines().take(50).collect::<Vec<_>>().join("\n")).unwrap();
    assert_says(refusal(), &["line 50"]);
    fs::File::create(&file).unwrap().set_len(1 << 30).unwrap();
    assert_says(refusal(), &["limit"]);
}

#[test]
fn other_ptx_is_refused_on_the_cpu_device_and_when_it_is_not_of_this_crate() {
    let dir = tempfile::tempdir().unwrap();
    let (ours, theirs) = (dir.path().join("ours.ptx"), dir.path().join("theirs.ptx"));
    fs::write(&ours, kernels::MODULE.ptx()).unwrap();
    fs::write(&theirs, NVCC).unwrap();
    assert_says(fails(host(["--device", "cpu", "--ptx"]).arg(&ours), 1), &["on the CPU device"]);
    assert_says(
        fails(host(NO_ARGUMENTS).env("CUFERRY_PTX", &theirs), 1),
        &["does not match this program"],
    );
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "macOS has no driver to fake")]
fn doctor_passes_a_working_device_and_gives_a_cure_for_each_failure() {
    let choice = if test_support::device().is_gpu() { "cuda" } else { "cpu" };
    assert_says(
        succeeds(&mut host(["doctor", "--device", choice])),
        &["[1, 2, 3] + 10 = [11, 12, 13]"],
    );

    let driver = Driver::fake();
    for (failure, finding) in [
        ("cuInit:100", "FAILED driver"),
        ("cuModuleLoadDataEx:222", "FAILED PTX"),
        ("", "FAILED launch"),
    ] {
        let mut command = host_on(&driver, &["doctor", "--device", "auto"]);
        let output = command.env("FAKE_CUDA_FAIL", failure).output().unwrap();
        assert_says(String::from_utf8(output.stdout).unwrap(), &[finding, "cure:"]);
        assert_eq!(output.status.code(), Some(1));
    }
}
