//! Dropping handles that work may still use.

use cuferry::Loan;
use rand::Rng;

use super::Operation;
use super::expected::clean;
use super::program::{Commons, LEN, Modelled, Program};
use crate::common::Result;

/// The driver is slow at making a stream and at freeing memory, so those are rare.
pub const OPERATIONS: &[Operation] =
    &[(25, replace_buffer), (5, adopt_buffer), (1, release_memory), (1, replace_stream)];

/// The pool hands its memory to any thread, often while work still uses it.
fn replace_buffer(p: &mut Program) -> Result {
    let (stream, buffer) = (p.any_stream(), p.any_buffer());
    let (stream, values) = (p.streams.get(stream), &p.commons.values);
    p.buffers[buffer] = match p.rng.random_range(0..3) {
        0 | 1 => Modelled::zeroed(stream.zeros(LEN)?),
        _ => Modelled { real: stream.upload(values)?, expected: clean(values) },
    };
    p.recorded.take_if(|recorded| recorded.buffers.contains(&buffer));
    Ok(())
}

/// The foreign upload may not have finished.
fn adopt_buffer(p: &mut Program) -> Result {
    let (stream, buffer, Commons { foreign, values, .. }) =
        (p.any_stream(), p.any_buffer(), p.commons);
    let mut owner = foreign.upload(values)?;
    // SAFETY: the loan only looks. The owner is then out of reach until it is released, and its stream
    // outlives every program.
    let real = unsafe {
        let (after, [address]) = foreign.lend([Loan::write(&mut owner)], |raw, at| (raw, at))?;
        p.streams.get(stream).adopt(address, LEN, after, move || drop(owner))?
    };
    p.buffers[buffer] = Modelled { real, expected: clean(values) };
    p.recorded.take_if(|recorded| recorded.buffers.contains(&buffer));
    Ok(())
}

fn release_memory(p: &mut Program) -> Result {
    p.commons.device.release_memory()
}

fn replace_stream(p: &mut Program) -> Result {
    let stream = p.any_own_stream();
    p.streams.own[stream] = p.commons.device.stream()?;
    p.panics.forget_stream(stream);
    Ok(())
}
