//! `cuferry-algorithms`, against the standard library.

mod arrays;
mod failures;
mod own_types;
mod primitives;

use std::fmt::Debug;

use cuferry::{Buffer, Device, Pod, Slice, Stream, Writable};

use crate::common::random;

/// Lengths and offsets around the ends of a warp's round, its share and a tile of `tile` elements.
/// A GPU also gets some around the groups of 32 and of 1,024 tiles.
fn cases(device: &Device, tile: usize) -> Vec<(usize, usize)> {
    let mut ends = vec![1, 32, tile / 8, tile, 2 * tile];
    if device.is_gpu() {
        ends.extend([128, 3 * tile, 32 * tile, 33 * tile, 64 * tile, 1025 * tile]);
    }
    let lengths = ends.into_iter().flat_map(|end| end - 1..=end + 1);
    lengths.map(|len| (len, 0)).chain([(tile + 77, 1), (2 * tile, 3)]).collect()
}

/// Values in the middle of a buffer, whose other elements must stay as they are.
struct Framed<T> {
    buffer: Buffer<T>,
    before: Vec<T>,
    after: Vec<T>,
}

impl<T: Pod + Debug> Framed<T> {
    fn new(stream: &Stream, values: &[T], offset: usize) -> Self {
        let (before, after) = (random(offset, 98), random(40, 99));
        Self { buffer: stream.upload(&[&before, values, &after].concat()).unwrap(), before, after }
    }

    fn slice(&self) -> Slice<'_, T> {
        self.buffer.slice(self.before.len()..self.buffer.len() - self.after.len()).unwrap()
    }

    fn slice_mut(&mut self) -> Slice<'_, T, Writable> {
        self.buffer.slice_mut(self.before.len()..self.buffer.len() - self.after.len()).unwrap()
    }

    /// Compares bits, so that NaNs and the signs of zeros count.
    #[track_caller]
    fn assert_holds(&self, stream: &Stream, values: &[T]) {
        let (got, expected) =
            (stream.download(&self.buffer).unwrap(), [&self.before, values, &self.after].concat());
        assert_eq!(got.len(), expected.len());
        for (i, (got, expected)) in got.iter().zip(&expected).enumerate() {
            let (len, offset) = (values.len(), self.before.len());
            let is_same = bytemuck::bytes_of(got) == bytemuck::bytes_of(expected);
            assert!(is_same, "{got:?} for {expected:?} at {i}, with {len} elements from {offset}");
        }
    }
}

/// `initial`, and then the total after each value.
fn running<T: Copy>(values: &[T], initial: T, combine: impl Fn(T, T) -> T) -> Vec<T> {
    let mut totals = vec![initial];
    values.iter().for_each(|&value| totals.push(combine(totals[totals.len() - 1], value)));
    totals
}
