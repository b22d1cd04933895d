//! Particles that fall, bounce and decay.

use glam::{Vec3, vec3};
use rayon::prelude::*;

const GRAVITY: Vec3 = vec3(0.0, -9.81, 0.0);
const MAGNETIC_FIELD: Vec3 = vec3(0.0, 0.0, 0.5);

#[derive(Clone, Copy)]
enum Kind {
    Dust,
    Ion { charge: f32 },
}

#[derive(Clone, Copy)]
struct Particle {
    position: Vec3,
    velocity: Vec3,
    mass: f32,
    kind: Kind,
    seconds_left: Option<f32>,
    is_alive: bool,
}

impl Particle {
    fn new(i: u32) -> Self {
        let spread = |period: u32| (i % period) as f32 / period as f32;
        Self {
            position: vec3(spread(101), 10.0 * spread(103), spread(107)),
            velocity: vec3(spread(109), spread(113), spread(127)) - 0.5,
            mass: 1.0 + spread(131),
            kind: if i.is_multiple_of(3) { Kind::Ion { charge: spread(137) } } else { Kind::Dust },
            seconds_left: i.is_multiple_of(5).then(|| 2.0 * spread(139)),
            is_alive: true,
        }
    }

    fn step(&mut self, seconds: f32) {
        if !self.is_alive {
            return;
        }
        let force = match self.kind {
            Kind::Dust => -0.1 * self.velocity,
            Kind::Ion { charge } => charge * self.velocity.cross(MAGNETIC_FIELD),
        };
        self.velocity += (GRAVITY + force / self.mass) * seconds;
        self.position += self.velocity * seconds;
        if self.position.y < 0.0 {
            self.position.y = -self.position.y;
            self.velocity.y *= -0.8;
        }
        self.seconds_left = self.seconds_left.map(|left| left - seconds);
        self.is_alive = self.seconds_left.is_none_or(|left| left > 0.0);
    }

    fn energy(&self) -> f64 {
        let per_mass = 0.5 * self.velocity.length_squared() - GRAVITY.dot(self.position);
        if self.is_alive { f64::from(self.mass * per_mass) } else { 0.0 }
    }
}

fn main() {
    let mut particles = Vec::from_iter((0..100_000).map(Particle::new));
    for _ in 0..100 {
        particles.par_iter_mut().for_each(|particle| particle.step(0.01));
    }
    let energy: f64 = particles.par_iter().map(Particle::energy).sum();
    println!("total energy: {energy:.2}");
}
