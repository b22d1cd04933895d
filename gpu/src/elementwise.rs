//! An element-wise kernel with several arrays.

use cuferry_device::prelude::*;

/// `c = a + b`.
#[kernel]
pub fn add(a: &[f32], b: &[f32], c: Elements<f32>) {
    c.zip(a).zip(b).for_each(|_, ((c, a), b)| *c = a + b);
}
