//! A constant, a global, and a pointer with the buffer that is bound to it.

use std::{array, mem};

use rand::Rng;
use test_kernels::model::TALLY;
use test_kernels::ordering::KEY;
use test_kernels::symbols::DATA;

use super::Operation;
use super::expected::copied;
use super::program::{LEN, Modelled, Program};
use crate::common::Result;

pub const OPERATIONS: &[Operation] = &[
    (60, write_key),
    (15, copy_to_key),
    (10, write_tally),
    (20, copy_from_tally),
    (15, read_symbols),
    (10, bind),
    (1, unbind),
    (10, copy_to_bound),
    (10, download_bound),
];

fn write_key(p: &mut Program) -> Result {
    let (stream, value) = (p.any_stream(), p.rng.random());
    p.key = Ok(value);
    p.module.symbol(&KEY)?.write(p.streams.get(stream), &value)
}

fn copy_to_key(p: &mut Program) -> Result {
    let (stream, buffer, from) = (p.any_stream(), p.any_buffer(), p.range_of(1));
    let source = &p.buffers[buffer];
    p.key = source.expected[from.start].clone();
    p.streams.get(stream).copy(source.real.slice(from)?, p.module.symbol(&KEY)?)
}

fn write_tally(p: &mut Program) -> Result {
    let (stream, value) = (p.any_stream(), p.rng.random());
    p.tally = Ok(value);
    p.module.symbol(&TALLY)?.write(p.streams.get(stream), &value)
}

fn copy_from_tally(p: &mut Program) -> Result {
    let (stream, buffer, to) = (p.any_stream(), p.any_buffer(), p.range_of(1));
    let target = &mut p.buffers[buffer];
    target.expected[to.start] = p.tally.clone();
    p.streams.get(stream).copy(p.module.symbol(&TALLY)?, target.real.slice_mut(to)?)
}

fn read_symbols(p: &mut Program) -> Result {
    let stream = p.any_stream();
    let stream = p.streams.get(stream);
    p.panics.check_read(stream.download(p.module.symbol(&KEY)?), array::from_ref(&p.key));
    p.panics.check_read(stream.download(p.module.symbol(&TALLY)?), array::from_ref(&p.tally));
    Ok(())
}

/// One of the buffers changes places with the bound one, or with a new one if none is bound.
fn bind(p: &mut Program) -> Result {
    let (stream, buffer) = (p.any_stream(), p.any_buffer());
    let stream = p.streams.get(stream);
    // The buffers get new numbers.
    p.recorded = None;
    let Modelled { real, expected } = p.buffers.remove(buffer);
    let previous = (p.module.bind(stream, &DATA, real)?, mem::replace(&mut p.bound, expected));
    assert_eq!(previous.0.is_none(), previous.1.is_empty());
    p.buffers.push(match previous {
        (Some(real), expected) => Modelled { real, expected },
        (None, _) => Modelled::zeroed(stream.zeros(LEN)?),
    });
    Ok(())
}

fn unbind(p: &mut Program) -> Result {
    let (stream, buffer) = (p.any_stream(), p.any_buffer());
    let (real, expected) =
        (p.module.unbind(p.streams.get(stream), &DATA)?, mem::take(&mut p.bound));
    assert_eq!(real.is_none(), expected.is_empty());
    if let Some(real) = real {
        (p.buffers[buffer], p.recorded) = (Modelled { real, expected }, None);
    }
    Ok(())
}

fn copy_to_bound(p: &mut Program) -> Result {
    let (stream, buffer, [from, to]) = (p.any_stream(), p.any_buffer(), p.any_ranges());
    let (source, Some(expected)) = (&p.buffers[buffer], p.bound.get_mut(to.clone())) else {
        return Ok(());
    };
    expected.clone_from_slice(&copied(&source.expected[from.clone()]));
    p.streams.get(stream).copy(source.real.slice(from)?, p.module.bound(&DATA)?.slice(to)?)
}

fn download_bound(p: &mut Program) -> Result {
    let (stream, [from]) = (p.any_stream(), p.any_ranges());
    let from = if p.bound.is_empty() { 0..0 } else { from };
    let outcome = p.streams.get(stream).download(p.module.bound(&DATA)?.slice(from.clone())?);
    p.panics.check_read(outcome, &p.bound[from]);
    Ok(())
}
