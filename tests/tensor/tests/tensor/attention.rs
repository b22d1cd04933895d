//! `attention`, against a softmax in `f64`.

use cuferry::{Matrix3d, Stream, Writable};
use cuferry_device::half::{bf16, f16};
use cuferry_tensor::{Mask, attention};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use test_support::assert_says;

use crate::common::*;

/// The layers, the queries, the keys, the heads and the width of each.
type Sizes = [usize; 5];

fn check<T: Number>(
    stream: &Stream,
    sizes: Sizes,
    mask: Mask,
    is_aligned: bool,
    round: fn(f32) -> T,
    attend: impl for<'a> Fn([Matrix3d<'a, T>; 3], Matrix3d<'a, T, Writable>) -> Result,
) -> Result {
    println!("{} {sizes:?} {mask:?}, aligned: {is_aligned}", std::any::type_name::<T>());
    let [layers, queries, keys, heads, d] = sizes;
    let random =
        |rows, seed| Padded::<T>::random(stream, [layers, rows, heads * d], is_aligned, seed);
    // Large queries give a few keys most of the weight, so that a wrong key cannot hide in a mean.
    let rng = &mut SmallRng::seed_from_u64(0);
    let q = Padded::from_fn(stream, [layers, queries, heads * d], is_aligned, || {
        round(rng.random_range(-12.0..12.0))
    })?;
    let (k, v, mut out) = (random(keys, 1)?, random(keys, 2)?, random(queries, 3)?);
    attend([q.matrix()?, k.matrix()?, v.matrix()?], out.matrix_mut()?)?;

    out.check(stream, |[layer, query, column]| {
        let seen = if mask == Mask::Causal { query + 1 + keys - queries } else { keys };
        let (first, mut total, mut sum) = (column / d * d, 0.0, 0.0);
        for key in 0..seen {
            let score: f64 =
                (first..first + d).map(|i| q.at([layer, query, i]) * k.at([layer, key, i])).sum();
            let weight = (score / (d as f64).sqrt()).exp();
            (total, sum) = (total + weight, sum + weight * v.at([layer, key, column]));
        }
        // The bound of docs/tensor-cores.md, for values of at most 1.
        [sum / total, 3.0 * T::ROUNDOFF]
    })
}

fn check_each_type(stream: &Stream, sizes: Sizes, mask: Mask, is_aligned: bool) -> Result {
    check(stream, sizes, mask, is_aligned, f16::from_f32, |inputs, out| {
        attention(stream, inputs, out, sizes[3], mask)
    })?;
    check(stream, sizes, mask, is_aligned, bf16::from_f32, |inputs, out| {
        attention(stream, inputs, out, sizes[3], mask)
    })
}

#[test]
fn tiny_thin_ragged_and_unaligned_shapes_are_right() -> Result {
    let cases = [
        ([1, 1, 1, 1, 1], Mask::Full, true),
        ([1, 0, 0, 1, 8], Mask::Causal, true),
        ([1, 1, 300, 2, 64], Mask::Causal, true),
        ([1, 130, 130, 1, 128], Mask::Causal, true),
        ([2, 70, 5, 2, 80], Mask::Full, true),
        ([1, 9, 140, 3, 7], Mask::Causal, false),
        ([1, 20, 128, 1, 64], Mask::Full, false),
    ];
    on_each_arch(|_, stream, _| {
        cases.into_iter().try_for_each(|(sizes, mask, is_aligned)| {
            check_each_type(stream, sizes, mask, is_aligned)
        })
    })
}

#[test]
fn random_shapes_are_right() -> Result {
    on_each_arch(|device, stream, _| {
        let rng = &mut SmallRng::seed_from_u64(8);
        let (cases, most) = if device.is_gpu() { (9, 500) } else { (2, 100) };
        (0..cases).try_for_each(|case| {
            let (queries, d) =
                (rng.random_range(1..most), [64, 128, rng.random_range(1..128)][case % 3]);
            let sizes = [
                rng.random_range(1..3),
                queries,
                queries + rng.random_range(0..most),
                rng.random_range(1..3),
                d,
            ];
            check_each_type(
                stream,
                sizes,
                [Mask::Causal, Mask::Full][case % 2],
                rng.random_ratio(3, 4),
            )
        })
    })
}

#[test]
fn a_token_that_is_not_finite_spoils_only_the_queries_that_see_it() -> Result {
    // The first query sees 11 keys, so the mask cuts through both tiles of keys.
    const QUERIES: usize = 130;
    const KEYS: usize = 140;
    on_each_arch(|_, stream, _| {
        for d in [64, 128] {
            let (mut keys, mut values) = (vec![f16::ZERO; KEYS * d], vec![f16::ONE; KEYS * d]);
            let bad_values =
                [(30, 0, f32::NAN), (77, 9, f32::INFINITY), (133, d - 1, f32::NEG_INFINITY)];
            for (token, column, value) in bad_values {
                values[token * d + column] = f16::from_f32(value);
            }
            keys[(KEYS - 1) * d] = f16::NAN;
            let (queries, mut out) = (stream.zeros(QUERIES * d)?, stream.zeros(QUERIES * d)?);
            let (keys, values) = (stream.upload(&keys)?, stream.upload(&values)?);
            let inputs = [queries.matrix(d)?, keys.matrix(d)?, values.matrix(d)?];
            attention(stream, inputs, out.matrix_mut(d)?, 1, Mask::Causal)?;

            for (i, got) in stream.download(&out)?.into_iter().map(f16::to_f32).enumerate() {
                let (own_token, column) = (i / d + KEYS - QUERIES, i % d);
                let right =
                    match bad_values.iter().find(|bad| bad.0 <= own_token && bad.1 == column) {
                        _ if own_token == KEYS - 1 => f32::NAN,
                        Some(&(_, _, value)) => value,
                        None => 1.0,
                    };
                assert!(
                    got == right || (got.is_nan() && right.is_nan()),
                    "{got} for {right} in column {column} of token {own_token}, with heads of {d}"
                );
            }
        }
        Ok(())
    })
}

#[test]
fn shapes_that_do_not_fit_are_refused() -> Result {
    let stream = &test_support::device().stream()?;
    let (input, mut out) = (stream.zeros::<f16>(1024)?, stream.zeros::<f16>(1024)?);
    let mut refusal = |rows: [usize; 3], heads, mask| {
        let window = |i: usize| input.matrix(256)?.window(..rows[i], ..);
        Result::Ok(
            attention(
                stream,
                [window(0)?, window(1)?, window(2)?],
                out.matrix_mut(256)?,
                heads,
                mask,
            )
            .unwrap_err(),
        )
    };
    assert_says(refusal([4, 4, 3], 2, Mask::Full)?, &["the values 3 x 256", "that of the keys"]);
    assert_says(refusal([4, 3, 3], 2, Mask::Causal)?, &["must see a key"]);
    assert_says(refusal([4, 0, 0], 2, Mask::Full)?, &["must see a key"]);
    for heads in [0, 1, 3] {
        assert_says(refusal([4, 4, 4], heads, Mask::Full)?, &["each has 1 to 128"]);
    }
    Ok(())
}
