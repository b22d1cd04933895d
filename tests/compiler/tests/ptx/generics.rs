//! Generic kernels cost nothing, and only what is listed is compiled.

use cuferry_build::Builder;
use cuferry_ptx::Extractor;

use crate::common::*;

fn kernels(ptx: &str) -> Vec<String> {
    cuferry_ptx::parse(ptx).unwrap().kernels.into_iter().map(|kernel| kernel.name).collect()
}

#[test]
fn an_instance_has_the_memory_accesses_of_the_plain_kernel() {
    let ptx = ptx(
        "generic_and_plain",
        "#[kernel] pub fn plain(a: &[f32], b: Elements<f32>) { b.for_each(|i, b| *b = a[i]); }
         #[kernel] pub fn any<T: cuferry_device::Pod>(a: &[T], b: Elements<T>) { b.for_each(|i, b| *b = a[i]); }
         cuferry_device::instances!(pub listed = any::<f32>);",
    );
    let accesses = |kernel| opcodes(&ptx, kernel, &["ld.global", "st.global", "ld.local", "call"]);
    assert_eq!(accesses("listed"), accesses("plain"));
    assert!(accesses("listed").iter().any(|opcode| opcode.starts_with("ld.global.nc")));
}

#[test]
fn resident_blocks_reach_the_assembler() {
    let ptx = ptx(
        "resident",
        "#[kernel(block = 128, resident_blocks = 6)] pub fn asks() {}
         #[kernel(block = 128)] pub fn silent() {}",
    );
    assert!(body(&ptx, "asks").contains(".minnctapersm 6"), "{ptx}");
    assert!(!body(&ptx, "silent").contains(".minnctapersm"));
}

#[test]
fn the_algorithms_compile_and_load_only_what_is_asked_for() {
    let tail = |features| {
        let path = root().join("crates/cuferry-algorithms-device");
        format!(
            "cuferry-algorithms-device = {{ path = {path:?}, features = {features} }}\n[workspace]"
        )
    };
    let build = |features| {
        let dir =
            write_crate("some_algorithms", &tail(features), "use cuferry_algorithms_device as _;");
        compile(Builder::new(dir)).unwrap().ptx
    };
    assert_eq!(kernels(&build("[]")), [""; 0]);

    let ptx = build("['scan', 'select', 'u32']");
    let names = kernels(&ptx);
    assert_eq!(names.len(), 2, "{names:?}");
    let one = Extractor::new(&ptx).unwrap().extract(&[&names[0]]);
    assert_eq!(kernels(&one), names[..1]);
    assert_eq!(body(&one, &names[0]), body(&ptx, &names[0]));
}
