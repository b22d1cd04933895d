//! Attention: `softmax(queries × keysᵀ × scale) × values`.
//!
//! A block keeps some queries in registers, and goes through the keys a tile at a time, so the matrix of scores is
//! never stored. The softmax subtracts each row's largest score so far, and the sums are scaled down whenever that
//! grows.
//!
//! This follows FlashAttention (Dao, Fu, Ermon, Rudra and Ré, 2022), in the form of FlashAttention-2 (Dao, 2023).
//! [The authors' repository](https://github.com/Dao-AILab/flash-attention) links to both papers.

use core::f32::consts::LOG2_E;

use cuferry_device::math::fast;
use cuferry_device::prelude::*;
use cuferry_tiles::{
    Accumulator, Fragment, Half, InTiles, OutTiles, PerRow, Stages, StoresAs, Transposed,
};

/// How many queries a block takes, and how many keys at a time.
const TOKENS: usize = 128;

/// A row of each matrix is a token, and each `D` columns are a head.
///
/// Under a causal mask the last query sees all the keys, and each earlier one sees one less.
#[kernel(block = 2 * TOKENS, resident_blocks = 1)]
pub fn attention<T: Half, const D: usize>(
    queries: Input3d<T>,
    keys: InTiles<T, TOKENS, D, Transposed>,
    values: InTiles<T, D, TOKENS>,
    out: OutTiles<T, D, TOKENS>,
    mut stages: Stages<'_>,
    scale: f32,
    is_causal: bool,
) where
    f32: StoresAs<T>,
{
    // The hardware's exponential has base two.
    let scale = scale * LOG2_E;
    let key_count = keys.width();
    let seen_by = |query: usize| match is_causal {
        true => (query + 1 + key_count).saturating_sub(queries.height()).min(key_count),
        false => key_count,
    };
    for tile in out {
        let place @ [head, row, layer] = tile.place();
        let (own_queries, first_query) =
            (Fragment::<T, D, TOKENS>::load(queries, place), row * TOKENS);
        let steps = seen_by(first_query + TOKENS - 1).div_ceil(TOKENS);
        let mut pipeline =
            stages
                .load((0..steps).map(|step| {
                    (keys.tile([step, head, layer]), values.tile([head, step, layer]))
                }));

        let (mut largest, mut total) = (PerRow::splat(f32::MIN), PerRow::splat(0.0_f32));
        let (mut sums, mut first_key) = (Accumulator::zeros(), 0);
        while let Some((keys, values)) = pipeline.next() {
            let mut scores = Accumulator::product(&own_queries, keys);
            let is_masked = first_key + TOKENS > seen_by(first_query);
            let is_seen = |x, y| x < seen_by(first_query + y).saturating_sub(first_key).min(TOKENS);
            if is_masked {
                scores =
                    scores.map(|x, y, score| if is_seen(x, y) { score } else { f32::NEG_INFINITY });
            }
            let raised = largest.zip(scores.reduce_rows(f32::max), |old, new| old.max(new * scale));
            let decay = largest.zip(raised, |old, new| fast::exp2(old - new));
            let weights =
                scores.zip_rows(raised, |score, top| fast::exp2(score.mul_add(scale, -top)));

            total = total.zip(decay, |total, decay| total * decay);
            total = total.zip(weights.reduce_rows(|a, b| a + b), |old, new| old + new);
            sums = sums.zip_rows(decay, |sum: f32, decay| sum * decay);
            if is_masked {
                // An unseen token has the weight zero, but its value may be infinite or NaN.
                sums.add_masked_product(&weights.round(), values, is_seen);
            } else {
                sums.add_product(&weights.round(), values);
            }
            (largest, first_key) = (raised, first_key + TOKENS);
        }
        tile.store(sums.zip_rows(total.map(f32::recip), |sum, share| sum * share), |_, _, mean| {
            mean
        });
    }
}
