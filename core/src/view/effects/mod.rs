//! Particles and skid marks, in pools that all cars share.

mod emitters;
mod exhaust;
mod marks;

pub(super) use emitters::{debris, sparks, spray};
pub(super) use exhaust::{Exhaust, LiftOff};
pub(super) use marks::Marker;
pub use marks::SkidMark;

use super::space::{Noise, Vector, closing};
use alloc::collections::VecDeque;
use glam::Vec3;

/// What a particle is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParticleKind {
    /// Thrown up by a wheel that slips on the surface with this index, whose `particle` names it.
    Surface(u8),
    /// From bodywork that scrapes.
    Spark,
    /// A chip of the car in this slot.
    Debris(u16),
    /// A shard of a lamp.
    Glass,
    /// Exhaust smoke.
    Smoke,
    /// From the exhaust, on lifting off.
    Flame,
    /// From the exhaust, with nitrous.
    NitrousFlame,
    /// One of a game's own.
    Custom(u16),
}

/// One particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// What it is.
    pub kind: ParticleKind,
    /// Where it is.
    pub position: Vector,
    /// In m/s.
    pub velocity: Vector,
    /// Its radius, in m.
    pub size: f32,
    /// How fast that grows, in m/s.
    pub growth: f32,
    /// How dense or bright it began, from 0 to 1.
    pub strength: f32,
    /// How long it has lived, in s.
    pub age: f32,
    /// How long it will have lived when it is gone, in s.
    pub life: f32,
    /// What pulls it down, in m/s². Smoke rises.
    pub gravity: f32,
    /// The air takes all but 1/e of its speed in this long, in s.
    pub drag_time: f32,
}

impl Particle {
    /// A new particle at full strength, that moves as its kind does.
    pub fn new(kind: ParticleKind, position: impl Into<Vector>, velocity: impl Into<Vector>) -> Self {
        let (size, growth, life, gravity, drag_time) = match kind {
            ParticleKind::Surface(_) | ParticleKind::Custom(_) => (0.22, 0.75, 1.3, -0.5, 0.4),
            ParticleKind::Spark => (0.02, 0.0, 0.45, 9.81, 1.0),
            ParticleKind::Debris(_) => (0.045, 0.0, 1.0, 9.81, 3.0),
            ParticleKind::Glass => (0.025, 0.0, 0.8, 9.81, 3.0),
            ParticleKind::Smoke => (0.05, 0.3, 0.7, -0.8, 0.25),
            ParticleKind::Flame | ParticleKind::NitrousFlame => (0.1, -0.6, 0.09, 0.0, 10.0),
        };
        let (position, velocity) = (position.into(), velocity.into());
        Self { kind, position, velocity, size, growth, strength: 1.0, age: 0.0, life, gravity, drag_time }
    }

    /// Its strength, fading to 0 over its life.
    pub fn opacity(&self) -> f32 {
        self.strength * (1.0 - self.age / self.life)
    }

    fn fly(&mut self, seconds: f32) {
        let slowed = Vec3::from(self.velocity) * (1.0 - closing(seconds, self.drag_time));
        let velocity = slowed - Vec3::Y * self.gravity * seconds;
        (self.position, self.velocity) = ((Vec3::from(self.position) + velocity * seconds).into(), velocity.into());
        (self.size, self.age) = ((self.size + self.growth * seconds).max(0.0), self.age + seconds);
    }
}

/// The particles and skid marks of all cars. When a pool is full, the oldest gives way.
#[derive(Clone, Debug)]
pub struct Effects {
    particles: VecDeque<Particle>,
    marks: VecDeque<SkidMark>,
    most_particles: usize,
    most_marks: usize,
    noise: Noise,
}

impl Default for Effects {
    /// Room for 2,048 particles and 4,096 marks.
    fn default() -> Self {
        Self::new(2048, 4096)
    }
}

impl Effects {
    /// Empty pools of these sizes.
    pub fn new(most_particles: usize, most_marks: usize) -> Self {
        Self { particles: VecDeque::new(), marks: VecDeque::new(), most_particles, most_marks, noise: Noise::default() }
    }

    /// Oldest first.
    pub fn particles(&self) -> impl ExactSizeIterator<Item = &Particle> {
        self.particles.iter()
    }

    /// Oldest first.
    pub fn marks(&self) -> impl ExactSizeIterator<Item = &SkidMark> {
        self.marks.iter()
    }

    /// Adds a particle.
    pub fn emit(&mut self, particle: Particle) {
        push_bounded(&mut self.particles, particle, self.most_particles);
    }

    /// Empties both pools.
    pub fn clear(&mut self) {
        self.particles.clear();
        self.marks.clear();
    }

    /// Emits `count` particles on average, however small that is, each with up to `scatter` m/s added along each axis.
    fn scatter(&mut self, like: Particle, count: f32, scatter: f32) {
        self.stream(like, count, scatter, Vec3::ZERO);
    }

    /// The same, strung out along the `path` that their source has just covered, so that slow frames leave no gaps.
    fn stream(&mut self, like: Particle, count: f32, scatter: f32, path: Vec3) {
        for _ in 0..(count + self.noise.next().abs()) as usize {
            let position = (Vec3::from(like.position) - path * self.noise.next().abs()).into();
            let velocity = (Vec3::from(like.velocity) + self.noise.vector() * scatter).into();
            let life = like.life * (1.0 + 0.3 * self.noise.next());
            self.emit(Particle { position, velocity, life, ..like });
        }
    }

    pub(super) fn age(&mut self, seconds: f32) {
        self.particles.retain_mut(|particle| {
            particle.fly(seconds);
            particle.age < particle.life
        });
    }
}

fn push_bounded<T>(pool: &mut VecDeque<T>, item: T, most: usize) {
    pool.push_back(item);
    if pool.len() > most {
        pool.pop_front();
    }
}
