//! The rows of arrays of structs.

use anyhow::Result;
use bytemuck::cast_vec;
use irregular_kernels::records::*;

use super::{fractions, indices, threads, verify_exactly, words};
use crate::twins::Rig;

pub fn rows(rig: &mut Rig) -> Result<()> {
    let (module, stream, len) = (rig.module, rig.stream, rig.size(1 << 21, 64));

    let (name, kernel) = ("irregular_copy_records", module.kernel(copy_records)?);
    let (words, order) = (words(len * RECORD, 1), indices(len, len, 2));
    let (inputs, mut out) = ((stream.upload(&words)?, stream.upload(&order)?), stream.zeros(len)?);
    rig.time(name, || kernel.launch(stream, (&inputs.0, &inputs.1, &mut out)))?;
    verify_exactly(name, &stream.download(&out)?, |i| words.as_chunks().0[order[i] as usize])?;

    let (name, kernel) = ("irregular_move_particles", module.kernel(move_particles)?);
    let particles: Vec<Particle> = cast_vec(fractions(2 * len * 12, 3));
    let mut moved = stream.upload(&particles)?;
    let launch = |moved: &mut _| kernel.launch_with(stream, threads(2 * len), (0.01, moved));
    launch(&mut moved)?;
    verify_exactly(name, &stream.download(&moved)?, |i| {
        let mut particle = particles[i];
        particle.advance(0.01);
        particle
    })?;
    rig.time(name, || launch(&mut moved))?;

    let (name, kernel) = ("irregular_gather_vertices", module.kernel(gather_vertices)?);
    let vertices: Vec<Vertex> = cast_vec(fractions(len / 8 * 8, 4));
    let triangles: Vec<[u32; 3]> = cast_vec(indices(2 * len * 3, len / 8, 5));
    let (mesh, mut shades) =
        ((stream.upload(&vertices)?, stream.upload(&triangles)?), stream.zeros(2 * len)?);
    rig.time(name, || {
        kernel.launch_with(stream, threads(2 * len), (&mesh.0, &mesh.1, &mut shades))
    })?;
    verify_exactly(name, &stream.download(&shades)?, |i| {
        triangles[i].iter().map(|&corner| vertices[corner as usize].shade()).sum()
    })
}
