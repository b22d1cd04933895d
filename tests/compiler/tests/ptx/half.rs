//! The `half` feature. A new rustc or `half` could hide the conversions from the lowering, which
//! nothing else would notice.

use cuferry_build::Builder;

use crate::common::*;

fn with_half(name: &str, source: &str) -> Builder {
    Builder::new(write_crate(name, "cuferry-device.features = ['half']\n[workspace]", source))
}

#[test]
fn the_crates_own_conversions_from_f64_are_refused() {
    for half in ["f16", "bf16"] {
        let source = format!(
            "use cuferry_device::half::*; #[kernel] fn narrow(x: f64, out: Cells<{half}>) {{ out[0].set({half}::from_f64(x)) }}"
        );
        assert_refused(
            with_half("inexact", &source),
            &[&format!("`cuferry_device::half::{half}_from_f64`")],
        );
    }
}

#[test]
fn sixteen_bit_floats_are_converted_by_the_hardware() {
    let source = "
        use cuferry_device::half::*;
        #[kernel]
        fn methods(x: f16, y: f32, out: Cells<f16>) { out[0].set(f16::from_f32(x.to_f32() * y)) }
        #[kernel]
        fn operators(x: f16, out: Cells<f16>) { out[0].set(x * x) }
        #[kernel]
        fn pairs(data: Elements<f16>) { data.for_each(|_, x| *x = *x * *x) }
        #[kernel]
        fn brain_pairs(x: [bf16; 2], out: Cells<[bf16; 2]>) { out[0].set(mul_add_bf16x2(x, x, x)) }
        #[kernel]
        fn brain(y: f32, out: Cells<bf16>) { out[0].set(round_to_bf16(y)) }";
    let builder = with_half("halves", source).arch("sm_80");
    let ptx = compile(builder).unwrap_or_else(|error| panic!("{error}")).ptx;
    let conversions = |kernel| opcodes(&ptx, kernel, &["cvt.f32.f16", "cvt.rn."]);
    assert_eq!(conversions("methods"), ["cvt.f32.f16", "cvt.rn.f16.f32"]);
    assert_eq!(opcodes(&ptx, "operators", &["cvt.f32.f16", "mul."]), ["mul.rn.f16"]);
    assert_eq!(
        opcodes(&ptx, "pairs", &["mul.rn.f16"]).iter().filter(|it| it.ends_with("x2")).count(),
        4
    );
    assert_eq!(
        opcodes(&ptx, "brain_pairs", &["fma."]),
        ["fma.rn.bf16x2"].repeat(bodies(&ptx, "brain_pairs"))
    );
    assert_eq!(conversions("brain"), ["cvt.rn.bf16.f32"]);
}
