//! The rows that the compiler has not been tuned on.

use anyhow::Result;
use bytemuck::{Zeroable, cast_vec};
use irregular_kernels::unseen::*;

use super::{fractions, scrambled, threads, verify_exactly, words};
use crate::twins::Rig;

pub fn rows(rig: &mut Rig) -> Result<()> {
    [lookups, graph, points, programs, text].into_iter().try_for_each(|rows| rows(rig))
}

fn lookups(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("unseen_hash_lookup", rig.module.kernel(hash_lookup)?);
    let (stream, slots) = (rig.stream, rig.size(1 << 20, 64));
    let (key, mut table) = (|i| scrambled(i, 1).max(1), vec![Slot::zeroed(); slots]);
    let stored = slots / 4 * 3;
    for i in 0..stored {
        let free = (key(i) as usize..).map(|at| at % slots).find(|&at| table[at].key == 0);
        table[free.expect("the table is never full")] = Slot { key: key(i), value: i as u32 };
    }
    let asked = |i| scrambled(i, 2) as usize % slots;
    let keys = Vec::from_iter((0..4 * slots).map(|i| key(asked(i))));
    let (inputs, mut found) =
        ((stream.upload(&table)?, stream.upload(&keys)?), stream.zeros(keys.len())?);
    rig.time(name, || kernel.launch(stream, (&inputs.0, &inputs.1, &mut found)))?;
    verify_exactly(name, &stream.download(&found)?, |i| {
        if asked(i) < stored { asked(i) as u32 } else { u32::MAX }
    })
}

fn graph(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("unseen_common_neighbours", rig.module.kernel(common_neighbours)?);
    let (stream, nodes) = (rig.stream, rig.size(1 << 20, 64));
    let (mut starts, mut neighbours) = (vec![0], Vec::new());
    for node in 0..=nodes {
        neighbours.extend((0..32).filter(|bit| scrambled(node, 1) >> bit & 1 == 1));
        starts.push(neighbours.len() as u32);
    }
    let (graph, mut counts) =
        ((stream.upload(&starts)?, stream.upload(&neighbours)?), stream.zeros(nodes)?);
    rig.time(name, || {
        kernel.launch_with(stream, threads(nodes), (&graph.0, &graph.1, &mut counts))
    })?;
    verify_exactly(name, &stream.download(&counts)?, |i| {
        (scrambled(i, 1) & scrambled(i + 1, 1)).count_ones()
    })
}

fn points(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("unseen_eighth_nearest", rig.module.kernel(eighth_nearest)?);
    let (stream, len) = (rig.stream, rig.size(1 << 18, 64));
    let [queries, points]: [Vec<[f32; 2]>; 2] =
        [fractions(2 * len, 1), fractions(2 * 512, 2)].map(cast_vec);
    let (inputs, mut out) =
        ((stream.upload(&queries)?, stream.upload(&points)?), stream.zeros(len)?);
    rig.time(name, || kernel.launch(stream, (&inputs.0, &inputs.1, &mut out)))?;
    verify_exactly(name, &stream.download(&out)?, |i| {
        let distance =
            |point: &[f32; 2]| (0..2).map(|axis| (point[axis] - queries[i][axis]).powi(2)).sum();
        *Vec::from_iter(points.iter().map(distance)).select_nth_unstable_by(7, f32::total_cmp).1
    })
}

fn programs(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("unseen_stack_machine", rig.module.kernel(stack_machine)?);
    let (stream, program, seeds) = (rig.stream, words(128, 1), words(rig.size(1 << 20, 64), 2));
    let (input, mut values) = (stream.upload(&program)?, stream.upload(&seeds)?);
    kernel.launch(stream, (&input, &mut values))?;
    verify_exactly(name, &stream.download(&values)?, |i| run(&program, seeds[i]))?;
    rig.time(name, || kernel.launch(stream, (&input, &mut values)))
}

fn text(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("unseen_long_words", rig.module.kernel(long_words)?);
    let (stream, lines) = (rig.stream, rig.size(1 << 19, 64));
    let text = Vec::from_iter((0..lines * LINE).map(|i| b" words"[scrambled(i, 1) as usize % 6]));
    let (input, mut counts) = (stream.upload(&text)?, stream.zeros(lines)?);
    rig.time(name, || kernel.launch_with(stream, threads(lines), (&input, &mut counts)))?;
    verify_exactly(name, &stream.download(&counts)?, |i| {
        let line = String::from_utf8_lossy(&text[i * LINE..][..LINE]);
        line.split_whitespace().filter(|word| word.len() > 3).count() as u32
    })
}
