//! A path tracer for spheres in a bounding volume hierarchy.

use bytemuck::{Pod, Zeroable};
use cuferry_device::prelude::*;
use glam::Vec3;

/// A box round two other nodes, or round some spheres.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// Its lowest corner.
    pub low: Vec3,
    /// The index of its first child or sphere.
    pub first: u32,
    /// Its highest corner.
    pub high: Vec3,
    /// Zero if it has children.
    pub spheres: u32,
}

/// What the scene is made of.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    /// Where it is.
    pub centre: Vec3,
    /// How large it is.
    pub radius: f32,
    /// What it reflects, or gives off.
    pub colour: Vec3,
    /// Picks the material.
    pub kind: u32,
}

enum Material {
    Matte(Vec3),
    Metal { tint: Vec3, roughness: f32 },
    Lamp(Vec3),
}

impl Sphere {
    fn material(&self) -> Material {
        match self.kind {
            0 => Material::Lamp(4.0 * self.colour),
            1 | 2 => Material::Metal { tint: self.colour, roughness: 0.1 * self.kind as f32 },
            _ => Material::Matte(self.colour),
        }
    }

    fn distance(&self, ray: &Ray) -> Option<f32> {
        let to_centre = self.centre - ray.origin;
        let along = to_centre.dot(ray.direction);
        let inside = along * along - to_centre.length_squared() + self.radius * self.radius;
        (inside > 0.0).then(|| along - inside.sqrt()).filter(|&distance| distance > 1e-3)
    }
}

struct Ray {
    origin: Vec3,
    direction: Vec3,
}

fn nearest<'a>(nodes: &[Node], spheres: &'a [Sphere], ray: &Ray) -> Option<(f32, &'a Sphere)> {
    let (inverse, mut best) = (ray.direction.recip(), None);
    let (mut stack, mut depth) = ([0_u32; 32], 1);
    while depth > 0 {
        depth -= 1;
        let node = &nodes[stack[depth] as usize];
        let (a, b) = ((node.low - ray.origin) * inverse, (node.high - ray.origin) * inverse);
        let limit = best.map_or(f32::MAX, |(distance, _)| distance);
        if a.min(b).max_element().max(0.0) > a.max(b).min_element().min(limit) {
            continue;
        }
        if node.spheres == 0 {
            stack[depth] = node.first + 1;
            stack[depth + 1] = node.first;
            depth += 2;
            continue;
        }
        for sphere in &spheres[node.first as usize..][..node.spheres as usize] {
            if let Some(distance) = sphere.distance(ray)
                && best.is_none_or(|(least, _)| distance < least)
            {
                best = Some((distance, sphere));
            }
        }
    }
    best
}

struct Random(u32);

impl Random {
    /// From -1 to 1.
    fn next(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 8) as f32 / 8_388_608.0 - 1.0
    }

    fn direction(&mut self) -> Vec3 {
        Vec3::new(self.next(), self.next(), self.next()).normalize()
    }
}

/// The light that reaches one pixel of a square picture.
pub fn light(nodes: &[Node], spheres: &[Sphere], side: u32, pixel: u32) -> Vec3 {
    let mut random = Random(pixel.wrapping_mul(0x9E37_79B9));
    let [x, y] = [pixel % side, pixel / side].map(|at| at as f32 / side as f32 - 0.5);
    let mut ray =
        Ray { origin: Vec3::new(8.0, 8.0, -14.0), direction: Vec3::new(x, y, 1.0).normalize() };
    let mut filter = Vec3::ONE;
    for _ in 0..6 {
        let Some((distance, sphere)) = nearest(nodes, spheres, &ray) else { return filter };
        let origin = ray.origin + distance * ray.direction;
        let normal = (origin - sphere.centre) / sphere.radius;
        let (tint, direction) = match sphere.material() {
            Material::Lamp(colour) => return filter * colour,
            Material::Matte(colour) => (colour, normal + 0.99 * random.direction()),
            Material::Metal { tint, roughness } => {
                (tint, ray.direction.reflect(normal) + roughness * random.direction())
            }
        };
        filter *= tint;
        ray = Ray { origin, direction: direction.normalize() };
    }
    Vec3::ZERO
}

/// One path for each pixel.
#[kernel]
pub fn path_tracer(nodes: &[Node], spheres: &[Sphere], side: u32, picture: Cells<Vec3>) {
    let pixel = thread::global_rank();
    if pixel < picture.len() {
        picture[pixel].set(light(nodes, spheres, side, pixel as u32));
    }
}
