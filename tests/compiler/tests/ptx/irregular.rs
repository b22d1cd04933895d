//! Kernels that nobody has tuned get the instructions that an expert would write. A new rustc, or a new
//! release of one of their crates, could hide a pattern from the lowering, and only a GPU would notice.

use cuferry_build::Builder;

use crate::common::*;

#[test]
fn the_benchmarks_irregular_kernels_use_the_hardware() {
    let builder = Builder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/irregular"));
    let ptx = compile(builder).unwrap_or_else(|error| panic!("{error}")).ptx;
    for (kernel, wanted) in [
        ("sparse_by_thread", "ld.global.nc.u32"),
        ("scatter", "atom.relaxed.gpu.global.add.f32"),
        ("copy_records", "st.global.v"),
        ("move_particles", "ld.global.v4"),
        ("gather_vertices", "ld.global.nc.v"),
        ("path_tracer", "sqrt.rn.f32"),
        ("long_products", "madc.hi.cc.u32"),
        ("byte_dot_products", "dp4a.s32.s32"),
        ("half_softmax", "cvt.f32.f16"),
        ("half_polynomial", "mul.rn.f16x2"),
        ("k_means", "picks the body"),
    ] {
        assert!(body(&ptx, kernel).contains(wanted), "{kernel} has no `{wanted}`");
    }
    for kernel in ["sha_256", "sha_3", "nearest_town", "eighth_nearest"] {
        assert!(!body(&ptx, kernel).contains(".local"), "{kernel} has local memory");
    }
    assert!(body(&ptx, "path_tracer").contains("// local memory: 128 bytes"));
    assert!(ptx.contains("__cuferry_single_elements_in_sparse_by_element"));
    assert!(!ptx.contains("4libm4math"), "a function of `libm` is left");
}
