//! What rust-cuda would miscompile fails the build before that compiler is started.

use crate::common::*;

fn for_rust_cuda(name: &str, value: &str) -> cuferry_build::Builder {
    let source =
        format!("#[kernel] pub fn work(n: u64, x: f32, out: Cells<f32>) {{ out[0].set({value}) }}");
    builder(name, &source).cuda_builder(true)
}

#[test]
fn a_refusal_names_the_kernel_the_line_and_the_cure() {
    for (value, cure) in [
        ("n.count_ones() as f32", "32-bit half"),
        ("x % 3.0", "rem_euclid"),
        ("f32::from(x as u8)", "clamp"),
    ] {
        assert_refused(
            for_rust_cuda("miscompiled", value),
            &["kernel `work`", "src/lib.rs:4", cure],
        );
    }
}

#[test]
fn a_compare_exchange_that_acquires_only_when_it_fails_is_refused() {
    let source = "use core::sync::atomic::{AtomicU32, Ordering::*};
        #[kernel] pub fn work(flag: &[AtomicU32]) { _ = flag[0].compare_exchange(0, 1, Relaxed, Acquire) }";
    assert_refused(
        builder("ordered_failure", source).cuda_builder(true),
        &["other than `Relaxed`"],
    );
}

/// These tests are built without the feature, so a crate that passes the check then stops at that.
#[test]
#[cfg_attr(feature = "cuda-builder", ignore = "it would start rust-cuda")]
fn the_cures_and_our_own_math_pass() {
    let value = "x.rem_euclid(3.0).sin().powf(x) + f32::from((x as i32).clamp(0, 255) as u8) \
        + (n as u32).count_ones() as f32 + { println!(\"{n}\"); f64::from(x).tan() as f32 }";
    assert_refused(for_rust_cuda("not_miscompiled", value), &["feature `cuda-builder`"]);
}
