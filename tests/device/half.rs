//! `f16` and `bf16` convert as the `half` crate does on the host, except for the bits of a NaN.

use cuferry_device::half::{bf16, f16};
use test_kernels::half::*;

use crate::common::*;

/// The bits of a number, and `None` for any NaN.
fn bits(value: impl Into<f32>) -> Option<u32> {
    Some(value.into()).filter(|value| !value.is_nan()).map(f32::to_bits)
}

fn widened(pattern: u16) -> [f32; 2] {
    [f16::from_bits(pattern).to_f32(), bf16::from_bits(pattern).to_f32()]
}

#[test]
fn every_half_widens_exactly() -> Result {
    let (_, module, stream) = with_test_kernels();
    let all = stream.upload(&Vec::from_iter(0..=u16::MAX))?;
    let mut out = stream.zeros(all.len())?;
    module.kernel(widen_halves)?.launch(&stream, (&all, &mut out))?;
    for (pattern, got) in (0..=u16::MAX).zip(stream.download(&out)?) {
        assert_eq!(got.map(bits), widened(pattern).map(bits), "{pattern:#06x}");
    }
    Ok(())
}

#[test]
fn floats_round_alike_at_every_half_and_every_tie() -> Result {
    let mut centres = vec![65_520.0, -65_520.0, f32::MAX, f32::from_bits(0x7F7F_8000)];
    for pattern in 0..=u16::MAX {
        for (low, high) in widened(pattern).into_iter().zip(widened(pattern.wrapping_add(1))) {
            centres.extend([low, low + (high - low) / 2.0]);
        }
    }
    let values = Vec::from_iter(centres.into_iter().flat_map(|x| [x.next_down(), x, x.next_up()]));

    let (_, module, stream) = with_test_kernels();
    let (mut halves, mut brains) = (stream.zeros(values.len())?, stream.zeros(values.len())?);
    let arguments = (&stream.upload(&values)?, &mut halves, &mut brains);
    module.kernel(narrow_to_halves)?.launch(&stream, arguments)?;
    let results = stream.download(&halves)?.into_iter().zip(stream.download(&brains)?);
    for (value, (half, brain)) in values.into_iter().zip(results) {
        assert_eq!(bits(half), bits(f16::from_f32(value)), "{value:e}");
        assert_eq!(bits(brain), bits(bf16::from_f32(value)), "{value:e}");
    }
    Ok(())
}

#[test]
fn a_double_rounds_once_however_close_it_is_to_a_tie() -> Result {
    let (_, module, stream) = with_test_kernels();
    for (which, infinity) in
        [f16::INFINITY.to_bits(), bf16::INFINITY.to_bits()].into_iter().enumerate()
    {
        let mut cases =
            vec![(f64::MAX, infinity), (f64::INFINITY, infinity), (f64::MIN_POSITIVE, 0)];
        cases.push(
            [
                (f64::from_bits(0x3F10_0200_4000_0000), 0x401),
                (f64::from_bits(0x3FF0_1000_4000_0000), 0x3F81),
            ][which],
        );
        for below in 0..infinity - 1 {
            let [low, high] = [below, below + 1].map(|pattern| f64::from(widened(pattern)[which]));
            let tie = low.midpoint(high);
            cases.extend([
                (low, below),
                (tie.next_down(), below),
                (tie, below + below % 2),
                (tie.next_up(), below + 1),
            ]);
        }
        let negatives = cases.iter().map(|&(value, pattern)| (-value, pattern | 0x8000));
        let (values, expected): (Vec<_>, Vec<_>) = cases.iter().copied().chain(negatives).unzip();

        let (mut halves, mut brains) = (stream.zeros(values.len())?, stream.zeros(values.len())?);
        module
            .kernel(narrow_doubles)?
            .launch(&stream, (&stream.upload(&values)?, &mut halves, &mut brains))?;
        let got: [Vec<u16>; 2] = [
            bytemuck::cast_vec(stream.download(&halves)?),
            bytemuck::cast_vec(stream.download(&brains)?),
        ];
        assert!(got[which] == expected);
    }
    Ok(())
}

#[test]
fn a_fused_pair_rounds_once() -> Result {
    // Each product is a tie, which only the tiny addend decides. Rounded twice, it would go to the even side.
    let halves = [[0x3C01; 2], [0x3E00; 2], [0x0001, 0x8001]];
    let brains = [[0x3F81; 2], [0x3FC0; 2], [0x0080, 0x8080]];
    let (_, module, stream) = with_test_kernels();
    let (operands, mut out) = (stream.upload(&[halves, brains])?, stream.zeros(2)?);
    module.kernel(fuse_pairs)?.launch(&stream, (&operands, &mut out))?;
    let out = stream.download(&out)?;
    assert_eq!([out[0][0], out[1][1]], [[0x3E02, 0x3E01], [0x3FC2, 0x3FC1]]);
    Ok(())
}
