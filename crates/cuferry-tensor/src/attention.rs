//! Scaled dot-product attention.

use cuferry::__private::{TiledOutput, invalid_shapes, reborrow};
use cuferry::{Matrix3d, Result, StageCount, Stream, Writable};
use cuferry_device::Listed;
use cuferry_tensor_device::{self as device, AttentionKernel};
use cuferry_tiles::{Half, StoresAs};

use crate::factor::{in_words, shape_of};
use crate::instances::LIBRARY;
use crate::{Factor, Number};

/// Which keys a query sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mask {
    /// All of them.
    Full,
    /// Its own token's, and those before it. If there are fewer queries than keys, they belong to the last tokens.
    Causal,
}

/// `out = softmax(queries × keysᵀ / √d) × values`, for each head of each layer.
///
/// A row of each matrix is a token. Its columns are divided among `heads`, so that each has `d` of them. `d` is at
/// most 128. With 64 or 128 all heads share one launch, and otherwise each has its own.
///
/// ```
/// # #[cfg(feature = "f16")] {
/// use cuferry_device::half::f16;
/// use cuferry_tensor::{Mask, attention};
///
/// let stream = cuferry::Device::open(cuferry::DeviceChoice::Auto)?.stream()?;
/// // Equal keys get equal weights, so each token takes the mean of the values so far.
/// let (zeros, values) = (stream.zeros(3)?, stream.upload(&[2.0, 4.0, 9.0].map(f16::from_f32))?);
/// let mut out = stream.zeros(3)?;
/// let inputs = [zeros.matrix(1)?, zeros.matrix(1)?, values.matrix(1)?];
/// attention(&stream, inputs, out.matrix_mut(1)?, 1, Mask::Causal)?;
/// assert_eq!(stream.download(&out)?, [2.0, 3.0, 5.0].map(f16::from_f32));
/// # }
/// # Ok::<(), cuferry::Error>(())
/// ```
///
/// # Errors
/// `InvalidShapes` if the sizes do not fit each other, or a query would see no key.
pub fn attention<'a, T: Number + Half>(
    stream: &Stream,
    [queries, keys, values]: [impl Into<Matrix3d<'a, T>>; 3],
    out: impl Into<Matrix3d<'a, T, Writable>>,
    heads: usize,
    mask: Mask,
) -> Result<()>
where
    Listed: AttentionKernel<T, 64> + AttentionKernel<T, 128>,
    f32: StoresAs<T>,
{
    let (inputs, mut out) = ([queries.into(), keys.into(), values.into()], out.into());
    let d = check_shapes(inputs.each_ref().map(shape_of), shape_of(&out), heads, mask)?;
    // A narrower head would have the next one's columns in its tiles. A window has zeros there.
    let width = if matches!(d, 64 | 128) { d * heads } else { d };
    for first in (0..d * heads).step_by(width) {
        let mut spares = [None, None];
        let [queries, keys, values] =
            inputs.map(|input| input.window(.., .., first..first + width));
        let [spare_keys, spare_values] = &mut spares;
        let arguments = (
            queries?,
            Factor::from(keys?).for_tiles(stream, spare_keys)?,
            Factor::from(values?).for_tiles(stream, spare_values)?,
            TiledOutput {
                matrix: reborrow(&mut out).window(.., .., first..first + width)?,
                is_overwritten: true,
            },
            StageCount(3),
            (d as f32).sqrt().recip(),
            mask == Mask::Causal,
        );
        match d {
            ..=64 => {
                LIBRARY.kernel(stream, device::attention::<T, 64>)?.launch(stream, arguments)?
            }
            _ => LIBRARY.kernel(stream, device::attention::<T, 128>)?.launch(stream, arguments)?,
        }
    }
    Ok(())
}

/// Gives the width of a head.
fn check_shapes(
    [queries, keys, values]: [[usize; 3]; 3],
    out: [usize; 3],
    heads: usize,
    mask: Mask,
) -> Result<usize> {
    let [layers, query_count, width] = queries;
    let fewest_keys = if mask == Mask::Causal { query_count } else { query_count.min(1) };
    let problem = if out != queries || values != keys || [keys[0], keys[2]] != [layers, width] {
        "the output needs the shape of the queries, the values that of the keys, and only the rows can differ between those"
    } else if heads == 0 || !width.is_multiple_of(heads) || !(1..=128).contains(&(width / heads)) {
        "the heads share the columns equally, and each has 1 to 128"
    } else if keys[1] < fewest_keys {
        "each query must see a key"
    } else {
        return Ok(width / heads);
    };
    let [queries, keys, values, out] = [queries, keys, values, out].map(in_words);
    Err(invalid_shapes(
        "attend",
        format!(
            "the queries are {queries}, the keys {keys}, the values {values} and the output {out}, with {heads} heads\n  help: {problem}"
        ),
    ))
}
