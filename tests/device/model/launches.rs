//! Launches and pipelines, some of which panic.

use std::collections::BTreeSet;

use cuferry::{Kernel, Module, Shape};
use cuferry_device::{Elements, InElements, Input2d, OutElements, PerTile, RowPerBlock};
use rand::Rng;
use test_kernels::model::*;
use test_kernels::ordering::mixed;

use super::Operation;
use super::expected::{Element, Panics, Ticket, causes_in, clean};
use super::program::{LEN, Program};
use crate::common::Result;

pub const OPERATIONS: &[Operation] = &[
    (140, launch),
    (40, launch_on_window),
    (20, launch_on_two_windows),
    (30, launch_on_shared_input),
    (40, launch_on_bound_buffer),
    (30, launch_on_global),
    (20, launch_shared_kernel),
    (30, launch_on_output),
    (20, apply),
    (20, pipeline),
    (15, synchronize),
];

pub struct Kernels {
    pub blend: Kernel<(Elements<'static, u32>, &'static [u32], u32, usize)>,
    blend_anew: Kernel<(OutElements<'static, u32>, InElements<'static, u32>, u32, usize)>,
    blend_window: Kernel<(PerTile<'static, u32>, &'static [u32], u32, usize)>,
    blend_rows: Kernel<(RowPerBlock<'static, u32>, Input2d<'static, u32>, u32, usize)>,
    blend_bound: Kernel<(Elements<'static, u32>, u32, usize)>,
    tally: Kernel<(u32, usize)>,
}

impl Kernels {
    pub fn of(module: &Module) -> cuferry::Result<Self> {
        Ok(Self {
            blend: module.kernel(blend)?,
            blend_anew: module.kernel(blend_anew)?,
            blend_window: module.kernel(blend_window)?,
            blend_rows: module.kernel(blend_rows)?,
            blend_bound: module.kernel(blend_bound)?,
            tally: module.kernel(tally)?,
        })
    }
}

/// The choices that every launch has.
pub struct Launch {
    pub stream: usize,
    pub rounds: u32,
    pub ticket: Ticket,
}

impl Launch {
    fn any(p: &mut Program) -> Self {
        let stream = p.any_stream();
        Self { stream, rounds: p.any_rounds(), ticket: p.any_ticket(stream) }
    }

    /// What the `blend` kernels do to `out`.
    pub fn expect(
        &self,
        panics: &mut Panics,
        out: &mut [Element],
        input: &[Element],
        key: &Element,
    ) {
        let inherited = causes_in(out.iter().chain(input).chain([key]));
        match panics.launched(self.stream, self.ticket, inherited) {
            Some(causes) => out.fill(Err(causes)),
            None => {
                let value = |element: &Element| *element.as_ref().unwrap();
                for (out, input) in out.iter_mut().zip(input) {
                    *out = Ok(mixed(value(out), value(input), value(key)));
                }
            }
        }
    }
}

fn launch(p: &mut Program) -> Result {
    let (launch, buffers, [from, to]) = (Launch::any(p), p.two_buffers(), p.any_ranges());
    let [source, target] = p.buffers.get_disjoint_mut(buffers).unwrap();
    let (out, input) = (target.real.slice_mut(to.clone())?, source.real.slice(from.clone())?);
    launch.expect(&mut p.panics, &mut target.expected[to], &source.expected[from], &p.key);
    p.kernels.blend.launch(p.streams.get(launch.stream), (out, input, launch.rounds, launch.ticket))
}

/// What the output held does not matter, and nor does a failure that had spoiled it.
fn launch_on_output(p: &mut Program) -> Result {
    let (launch, buffers, ranges) = (Launch::any(p), p.two_buffers(), p.any_ranges());
    // Only a launch on a whole buffer spares the fill of `zeros`.
    let [from, to] = if p.rng.random() { ranges } else { [0..LEN, 0..LEN] };
    let [source, target] = p.buffers.get_disjoint_mut(buffers).unwrap();
    let (out, input) = (target.real.slice_mut(to.clone())?, source.real.slice(from.clone())?);
    target.expected[to.clone()].fill(Ok(0));
    launch.expect(&mut p.panics, &mut target.expected[to], &source.expected[from], &p.key);
    let stream = p.streams.get(launch.stream);
    p.kernels.blend_anew.launch(stream, (out, input, launch.rounds, launch.ticket))
}

fn launch_on_window(p: &mut Program) -> Result {
    let (launch, buffers, [to]) = (Launch::any(p), p.two_buffers(), p.any_windows(1));
    let from = p.range_of(to.len());
    let [source, target] = p.buffers.get_disjoint_mut(buffers).unwrap();
    let (out, input) = (to.of_mut(&mut target.real)?, source.real.slice(from.clone())?);
    let mut expected = to.get(&target.expected);
    launch.expect(&mut p.panics, &mut expected, &source.expected[from], &p.key);
    to.set(&mut target.expected, expected);
    let stream = p.streams.get(launch.stream);
    p.kernels.blend_window.launch(stream, (out, input, launch.rounds, launch.ticket))
}

fn launch_on_two_windows(p: &mut Program) -> Result {
    let (launch, buffers, [from, to]) = (Launch::any(p), p.two_buffers(), p.any_windows(1));
    let [source, target] = p.buffers.get_disjoint_mut(buffers).unwrap();
    let (out, input) = (to.of_mut(&mut target.real)?, from.of(&source.real)?);
    let mut expected = to.get(&target.expected);
    launch.expect(&mut p.panics, &mut expected, &from.get(&source.expected), &p.key);
    to.set(&mut target.expected, expected);
    let stream = p.streams.get(launch.stream);
    p.kernels.blend_rows.launch(stream, (out, input, launch.rounds, launch.ticket))
}

fn launch_on_shared_input(p: &mut Program) -> Result {
    let (launch, buffer, [from, to]) = (Launch::any(p), p.any_buffer(), p.any_ranges());
    let target = &mut p.buffers[buffer];
    let (out, input) = (target.real.slice_mut(to.clone())?, p.commons.input.slice(from.clone())?);
    launch.expect(&mut p.panics, &mut target.expected[to], &clean(&p.commons.values[from]), &p.key);
    p.kernels.blend.launch(p.streams.get(launch.stream), (out, input, launch.rounds, launch.ticket))
}

fn launch_on_bound_buffer(p: &mut Program) -> Result {
    let (launch, buffer, [to]) = (Launch::any(p), p.any_buffer(), p.any_ranges());
    let target = &mut p.buffers[buffer];
    // The kernel can reach all of the bound buffer, so a failure anywhere in it counts.
    let input = if p.bound.is_empty() { &vec![Ok(0); to.len()] } else { &p.bound };
    let out = target.real.slice_mut(to.clone())?;
    launch.expect(&mut p.panics, &mut target.expected[to], input, &Ok(0));
    p.kernels.blend_bound.launch(p.streams.get(launch.stream), (out, launch.rounds, launch.ticket))
}

fn launch_on_global(p: &mut Program) -> Result {
    let Launch { stream, rounds, ticket } = Launch::any(p);
    p.tally = match p.panics.launched(stream, ticket, p.tally.clone().err()) {
        None => p.tally.clone().map(|count| count.wrapping_add(1)),
        // Launches that share a global are not ordered, so this panic may be the one that stays.
        Some(causes) => Err(causes.iter().copied().chain([ticket]).collect::<BTreeSet<_>>().into()),
    };
    p.kernels.tally.launch_with(p.streams.get(stream), Shape::new(1, 1), (rounds, ticket))
}

fn launch_shared_kernel(p: &mut Program) -> Result {
    let (stream, rounds) = (p.any_stream(), p.any_rounds());
    p.shared_launches += 1;
    p.commons.tally.launch_with(p.streams.get(stream), Shape::new(1, 1), (rounds, 0))
}

fn apply(p: &mut Program) -> Result {
    let (launch, buffer, [from]) = (Launch::any(p), p.any_buffer(), p.any_ranges());
    let mut values = p.any_values(from.len());
    let (source, mut expected) = (&p.buffers[buffer], clean(&values));
    let others = (source.real.slice(from.clone())?, launch.rounds, launch.ticket);
    launch.expect(&mut p.panics, &mut expected, &source.expected[from], &p.key);
    // The chunks of a long slice do not run on the stream itself.
    p.panics.excuse(launch.ticket);
    let outcome = p.kernels.blend.apply(p.streams.get(launch.stream), &mut values, others);
    p.panics.check_read(outcome.map(|()| values), &expected);
    Ok(())
}

fn pipeline(p: &mut Program) -> Result {
    let (launch, [range]) = (Launch::any(p), p.any_ranges());
    let (input, mut out) = (p.any_values(range.len()), p.any_values(range.len()));
    let mut expected = vec![Ok(0); range.len()];
    launch.expect(&mut p.panics, &mut expected, &clean(&input), &p.key);
    p.panics.excuse(launch.ticket);
    let arguments = (&mut out, &input, launch.rounds, launch.ticket);
    let outcome = p.kernels.blend_anew.pipeline(p.streams.get(launch.stream), arguments);
    p.panics.check_read(outcome.map(|()| out), &expected);
    Ok(())
}

fn synchronize(p: &mut Program) -> Result {
    let stream = p.any_own_stream();
    p.panics.check_synchronize(stream, p.streams.get(stream));
    Ok(())
}
