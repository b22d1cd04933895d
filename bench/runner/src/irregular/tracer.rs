//! The row of the path tracer.

use anyhow::Result;
use bytemuck::Zeroable;
use glam::Vec3;
use irregular_kernels::tracer::*;

use super::{fraction, scrambled, threads, verify_exactly};
use crate::twins::Rig;

/// One in each cell of a cube with a side of 16.
const SPHERES: usize = 4096;

pub fn rows(rig: &mut Rig) -> Result<()> {
    let (name, kernel) = ("irregular_path_tracer", rig.module.kernel(path_tracer)?);
    let (stream, side) = (rig.stream, rig.size(1024, 16));
    let spheres = Vec::from_iter((0..SPHERES).map(sphere));
    let nodes = hierarchy(&spheres);
    let (scene, mut picture) =
        ((stream.upload(&nodes)?, stream.upload(&spheres)?), stream.zeros(side * side)?);
    rig.time(name, || {
        kernel.launch_with(
            stream,
            threads(side * side),
            (&scene.0, &scene.1, side as u32, &mut picture),
        )
    })?;
    verify_exactly(name, &stream.download(&picture)?, |i| {
        light(&nodes, &spheres, side as u32, i as u32)
    })
}

/// The cells are in Morton order, so spheres with near indices are near each other.
fn sphere(i: usize) -> Sphere {
    let cell =
        |axis: usize| (0..4).map(|bit| (i >> (3 * bit + axis) & 1) << bit).sum::<usize>() as f32;
    let vector = |seed| Vec3::from_array([0, 1, 2].map(|axis| fraction(3 * i + axis, seed)));
    Sphere {
        centre: Vec3::from_array([0, 1, 2].map(cell)) + vector(1),
        radius: 0.15 + 0.2 * fraction(i, 2),
        colour: 0.5 + 0.5 * vector(3),
        kind: scrambled(i, 4) % 8,
    }
}

/// A complete binary tree, with two spheres in each leaf.
fn hierarchy(spheres: &[Sphere]) -> Vec<Node> {
    let (mut nodes, first_leaf) = (vec![Node::zeroed(); SPHERES - 1], SPHERES / 2 - 1);
    for i in (0..nodes.len()).rev() {
        let is_leaf = i >= first_leaf;
        let first = if is_leaf { 2 * (i - first_leaf) } else { 2 * i + 1 };
        let [a, b] = [first, first + 1].map(|at| match is_leaf {
            true => [-1.0, 1.0].map(|side| spheres[at].centre + side * spheres[at].radius),
            false => [nodes[at].low, nodes[at].high],
        });
        let (low, high) = (a[0].min(b[0]), a[1].max(b[1]));
        nodes[i] = Node { low, high, first: first as u32, spheres: if is_leaf { 2 } else { 0 } };
    }
    nodes
}
