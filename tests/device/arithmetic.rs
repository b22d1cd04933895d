//! Integers wrap, and bits stay bits, on a GPU as on the host.

use cuferry::Shape;
use test_kernels::arithmetic::*;

use crate::common::*;

#[test]
fn negating_a_16_bit_number_wraps_or_saturates() -> Result {
    let (_, module, stream) = with_test_kernels();
    let values = Vec::from_iter(i16::MIN..=i16::MAX);
    let mut out = stream.zeros(values.len())?;
    module.kernel(negate)?.launch(&stream, (&stream.upload(&values)?, &mut out))?;
    let out = stream.download(&out)?;
    assert_eq!(out[0], [32_767, 32_767, -32_768, -32_768, 1, -4096, -32_768]);
    assert!(values.iter().map(|&x| negations(x, 0)).eq(out));
    Ok(())
}

#[test]
fn a_negative_byte_widens_to_16_bits_and_no_further() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (values, mut out) = (stream.upload(&[i8::MIN, -1, 0, 1])?, stream.zeros(4)?);
    module.kernel(widen_in_a_call)?.launch(&stream, (&values, &mut out))?;
    assert_eq!(stream.download(&out)?, [0, 0, 16, 15]);
    Ok(())
}

#[test]
fn the_wrapping_abs_of_the_least_number_is_negative() -> Result {
    let (_, module, stream) = with_test_kernels();
    let mut out = stream.zeros(2)?;
    module.kernel(abs_is_negative)?.launch(&stream, (i32::MIN, i64::MIN, &mut out))?;
    assert_eq!(stream.download(&out)?, [1, 1]);
    Ok(())
}

#[test]
fn a_negation_survives_among_three_extremes() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (values, mut out) = (stream.upload(&[[-7, -20, 3], [1, 5, 9]])?, stream.zeros(2)?);
    module.kernel(extremes_of_negations)?.launch(&stream, (&values, &mut out))?;
    assert_eq!(stream.download(&out)?, [[20, -20, 7], [9, -9, 5]]);
    Ok(())
}

#[test]
fn a_float_that_is_cast_to_16_bits_compares_as_16_bits() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (squares, steps) = (stream.upload(&[-1.0, 50.0])?, stream.upload(&[0x7FFF_0001; 2])?);
    let mut out = stream.upload(&[[10, 9]; 2])?;
    module.kernel(multiples_of_a_root)?.launch(&stream, (&squares, &steps, &mut out))?;
    assert_eq!(stream.download(&out)?, [[85, 8], [14, 8]]);
    Ok(())
}

#[test]
fn adding_zero_to_a_minimum_takes_the_sign_off_a_zero() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (values, mut out) = (stream.upload(&[7; 32])?, stream.upload(&[1.0])?);
    module.kernel(least_without_a_sign)?.launch(&stream, (-0.0, &values, &mut out))?;
    assert_eq!(stream.download(&out)?[0].to_bits(), 0);
    Ok(())
}

#[test]
fn the_low_bits_of_a_float_are_stored_as_bits() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (mut bytes, mut halves, mut words) = (stream.zeros(1)?, stream.zeros(1)?, stream.zeros(1)?);
    let (x, y) = (f32::from_bits(0x4000_1234), f64::from_bits(0x4000_0000_5678_9ABC));
    module.kernel(store_low_bits)?.launch(&stream, (x, y, &mut bytes, &mut halves, &mut words))?;
    assert_eq!(stream.download(&bytes)?, [0xBC]);
    assert_eq!(stream.download(&halves)?, [0x1234]);
    assert_eq!(stream.download(&words)?, [0x5678_9ABC]);
    Ok(())
}

#[test]
fn a_loop_ends_where_a_signed_counter_wraps() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (kernel, mut out) = (module.kernel(count_to_the_edge)?, stream.zeros(40)?);
    kernel.launch_with(&stream, Shape::new(1, 40), (1 << 31, &mut out))?;
    for (len, got) in (0..).zip(stream.download(&out)?) {
        let digest = |counts: &mut dyn Iterator<Item = u32>| {
            counts.fold(0_u32, |sum, i| sum.wrapping_mul(3) ^ i)
        };
        let edge = 1 << 31;
        let expected = [
            digest(&mut (edge - len..edge)),
            digest(&mut (edge - 1 - len..edge)),
            digest(&mut (edge..=edge + len).rev()),
            digest(&mut (u32::MAX - len..=u32::MAX)),
        ];
        assert_eq!(got, expected, "{len} rounds");
    }
    Ok(())
}

#[test]
fn a_product_is_rounded_before_it_is_added_unless_the_kernel_is_fused() -> Result {
    let (device, module, stream) = with_test_kernels();
    let (a, mut out) = (1.0 + f32::EPSILON, stream.zeros(1)?);
    let rounding = f32::EPSILON * f32::EPSILON;
    // The CPU device never fuses.
    let cases =
        [(unfused as fn() -> _, 0.0), (fused, if device.is_gpu() { rounding } else { 0.0 })];
    for (kernel, expected) in cases {
        module.kernel(kernel)?.launch(&stream, (a, a, -(a * a), &mut out))?;
        assert_eq!(stream.download(&out)?, [expected]);
    }
    Ok(())
}

#[test]
fn a_match_on_a_narrow_clamp_takes_the_right_arm() -> Result {
    let (_, module, stream) = with_test_kernels();
    let values = Vec::from_iter(i16::MIN..=i16::MAX);
    let mut out = stream.zeros(values.len())?;
    module.kernel(match_on_clamps)?.launch(&stream, (&stream.upload(&values)?, &mut out))?;
    assert_eq!(arms(4), [1000; 4]);
    assert!(values.into_iter().map(arms).eq(stream.download(&out)?));
    Ok(())
}

#[test]
fn an_expression_from_a_macro_keeps_its_precedence() -> Result {
    let (_, module, stream) = with_test_kernels();
    let (kernel, mut data) = (module.kernel(made_by_a_macro)?, stream.upload(&[10])?);
    kernel.launch_with(&stream, Shape::new(1, 48), (&mut data,))?;
    assert_eq!(stream.download(&data)?, [30 + 6 + 100]);
    Ok(())
}

#[test]
fn changing_the_sign_of_a_nan_leaves_its_other_bits() -> Result {
    let (_, module, stream) = with_test_kernels();
    let nans = [0x7FF8_1234_0000_5678_u64, 0xFFF8_1234_0000_5678, 0x7FF0_0001_0000_0001];
    let values = nans.map(|bits| (f32::from_bits((bits >> 32) as u32), f64::from_bits(bits)));
    let mut out = stream.upload(&[signs(0.0, 0.0); 3])?;
    module.kernel(change_signs)?.launch(&stream, (&stream.upload(&values)?, &mut out))?;
    let bits = |(x, y): ([f32; 4], [f64; 4])| (x.map(f32::to_bits), y.map(f64::to_bits));
    for (got, (x, y)) in stream.download(&out)?.into_iter().zip(values) {
        assert_eq!(bits(got), bits(signs(x, y)));
    }
    Ok(())
}
