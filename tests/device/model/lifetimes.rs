//! Dropping handles that work may still use.

use rand::Rng;

use super::Operation;
use super::expected::clean;
use super::program::{LEN, Modelled, Program};
use crate::common::Result;

/// The driver is slow at making a stream, so that is rare.
pub const OPERATIONS: &[Operation] = &[(25, replace_buffer), (1, replace_stream)];

/// The pool hands its memory to any thread, often while work still uses it.
fn replace_buffer(p: &mut Program) -> Result {
    let (stream, buffer) = (p.any_stream(), p.any_buffer());
    let (stream, values) = (p.streams.get(stream), &p.commons.values);
    p.buffers[buffer] = match p.rng.random_range(0..3) {
        0 => Modelled::zeroed(stream.zeros(LEN)?),
        1 => Modelled::zeroed(stream.lazy_zeros(LEN)?),
        _ => Modelled { real: stream.upload(values)?, expected: clean(values) },
    };
    p.recorded.take_if(|recorded| recorded.buffers.contains(&buffer));
    Ok(())
}

fn replace_stream(p: &mut Program) -> Result {
    let stream = p.any_own_stream();
    p.streams.own[stream] = p.commons.device.stream()?;
    p.panics.forget_stream(stream);
    Ok(())
}
