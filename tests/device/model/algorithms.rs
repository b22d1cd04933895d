//! Scans, sums and sorts, which are several commands each and have scratch memory of their own.

use cuferry_algorithms as algorithms;

use super::Operation;
use super::expected::{Element, causes_in, clean};
use super::program::Program;
use crate::common::Result;

pub const OPERATIONS: &[Operation] = &[(6, scan), (6, sum), (2, sort)];

/// `work` on the values, unless any is spoiled.
fn expect(input: &[Element], len: usize, work: impl FnOnce(&mut [u32])) -> Vec<Element> {
    if let Some(causes) = causes_in(input) {
        return vec![Err(causes); len];
    }
    let mut values = Vec::from_iter(input.iter().flatten().copied());
    work(&mut values);
    clean(&values[values.len() - len..])
}

fn add_up(values: &mut [u32]) {
    (1..values.len()).for_each(|i| values[i] = values[i].wrapping_add(values[i - 1]));
}

fn scan(p: &mut Program) -> Result {
    let (stream, buffers, [from, to]) = (p.any_stream(), p.two_buffers(), p.any_ranges());
    let [source, target] = p.buffers.get_disjoint_mut(buffers).unwrap();
    target.expected[to.clone()].clone_from_slice(&expect(
        &source.expected[from.clone()],
        to.len(),
        add_up,
    ));
    algorithms::inclusive_sum(
        p.streams.get(stream),
        source.real.slice(from)?,
        target.real.slice_mut(to)?,
    )
}

fn sum(p: &mut Program) -> Result {
    let (stream, buffer, [range]) = (p.any_stream(), p.any_buffer(), p.any_ranges());
    let buffer = &p.buffers[buffer];
    let sum = algorithms::sum(p.streams.get(stream), buffer.real.slice(range.clone())?);
    p.panics.check_read(sum.map(|sum| vec![sum]), &expect(&buffer.expected[range], 1, add_up));
    Ok(())
}

fn sort(p: &mut Program) -> Result {
    let (stream, buffer, [range]) = (p.any_stream(), p.any_buffer(), p.any_ranges());
    let buffer = &mut p.buffers[buffer];
    let sorted = expect(&buffer.expected[range.clone()], range.len(), |values| values.sort());
    buffer.expected[range.clone()].clone_from_slice(&sorted);
    algorithms::sort(p.streams.get(stream), buffer.real.slice_mut(range)?)
}
