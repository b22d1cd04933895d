//! Two polynomials in `f64`, of which each lane of a warp needs one.
//!
//! A branch would make the warp work out both. So each lane loads its own coefficients, and all then run the
//! same instructions. In `f32` the arithmetic is cheaper than the loads.

use super::real::{Real, Table};

/// It is aligned so that one load fetches two coefficients.
#[repr(align(16))]
struct Row<const N: usize>([f64; N]);

/// `N` is the length of the longer polynomial.
pub struct Choice<const N: usize>([Row<N>; 2]);

impl<const N: usize> Choice<N> {
    pub const fn between(first: Table, second: Table) -> Self {
        const fn padded<const N: usize>(table: Table) -> Row<N> {
            let mut row = [0.0; N];
            row.split_at_mut(table.double.len()).0.copy_from_slice(table.double);
            Row(row)
        }
        Self([padded(first), padded(second)])
    }

    /// The chosen polynomial's value at `x`, by Horner's rule.
    #[inline(always)]
    pub fn at(&self, is_second: bool, x: f64) -> f64 {
        let Row(row) = &self.0[usize::from(is_second)];
        (0..N - 1).rfold(row[N - 1], |sum, i| sum.fma(x, row[i]))
    }
}
