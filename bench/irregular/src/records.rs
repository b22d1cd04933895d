//! Arrays of structs.

use bytemuck::{Pod, Zeroable};
use cuferry_device::prelude::*;
use glam::Vec3;

/// The words in a record.
pub const RECORD: usize = 32;

/// Copies the records that `order` names out of a flat array.
#[kernel]
pub fn copy_records(words: &[u32], order: &[u32], out: OutElements<[u32; RECORD]>) {
    out.zip(order).for_each(|_, (out, from)| {
        out.copy_from_slice(&words[from as usize * RECORD..][..RECORD]);
    });
}

/// A ball that falls and bounces.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Particle {
    position: Vec3,
    velocity: Vec3,
    force: Vec3,
    mass: f32,
    bounce: f32,
    age: f32,
}

impl Particle {
    /// Moves it on by the time `step`.
    pub fn advance(&mut self, step: f32) {
        self.velocity += self.force * (step / (1.0 + self.mass));
        self.position += self.velocity * step;
        if self.position.y < 0.0 {
            self.velocity.y *= -self.bounce;
        }
        self.force *= 0.5;
        self.age += step;
    }
}

/// Reads, changes and writes each particle.
#[kernel]
pub fn move_particles(step: f32, particles: Cells<Particle>) {
    if let Some(cell) = particles.get(thread::global_rank()) {
        let mut particle = cell.get();
        particle.advance(step);
        cell.set(particle);
    }
}

/// A corner of a mesh.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    texture: [f32; 2],
}

impl Vertex {
    /// A number that depends on every field.
    pub fn shade(&self) -> f32 {
        let facing: f32 = self.position.iter().zip(self.normal).map(|(p, n)| p * n).sum();
        facing * self.texture[0] + self.texture[1]
    }
}

/// Shades each triangle by its three corners.
#[kernel]
pub fn gather_vertices(vertices: &[Vertex], triangles: &[[u32; 3]], shades: Cells<f32>) {
    let i = thread::global_rank();
    if let Some(corners) = triangles.get(i) {
        shades[i].set(corners.iter().map(|&corner| vertices[corner as usize].shade()).sum());
    }
}
