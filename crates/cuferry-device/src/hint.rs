//! Wishes for the GPU's compiler. They change no result.

/// Asks for the loop that this call stands in to be unrolled completely. CUDA's `#pragma unroll`.
///
/// The number of rounds must be a constant, or the wish is ignored. The compiler does this by itself
/// for a short loop, and for one that would otherwise keep a local array out of registers.
///
/// ```
/// # use cuferry_device::{hint, prelude::*};
/// #[kernel]
/// pub fn series(data: Elements<f32>) {
///     data.for_each(|_, x| {
///         let mut sum = 0.0;
///         for k in 1..100 {
///             // Each division then has two constants, and is done by the compiler.
///             hint::unroll();
///             sum += (*x * k as f32).sin() * (1.0 / k as f32);
///         }
///         *x = sum;
///     });
/// }
/// ```
#[inline(always)]
pub fn unroll() {
    crate::arch::note_unroll();
}
