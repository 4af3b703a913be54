//! Folds values into a short digest that is the same on every target.

use rewheel_core::math::{Fx, Pose, Quat, Vec3};
use rewheel_core::vehicle::{CarId, Input};
use rewheel_core::world::BodyId;
use std::fmt;

/// A running hash. Every step is invertible, so no single changed value leaves its 64 bits as they were.
#[derive(Clone, Copy, Default)]
pub(super) struct Digest(pub(super) u64);

impl Digest {
    fn word(&mut self, word: u64) {
        /// 2⁶⁴ over the golden ratio, which is odd.
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        self.0 = (self.0 ^ word).wrapping_add(1).wrapping_mul(SPREAD).rotate_left(29);
    }

    pub(super) fn add(&mut self, value: impl Value) -> &mut Self {
        value.add_to(self);
        self
    }

    /// Adds each of the values, and then how many there were.
    pub(super) fn all(&mut self, values: impl IntoIterator<Item = impl Value>) -> &mut Self {
        let mut count = 0_u64;
        for value in values {
            self.add(value);
            count += 1;
        }
        self.add(count)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", (self.0 ^ (self.0 >> 32)) as u32)
    }
}

/// What a [`Digest`] takes.
pub(super) trait Value {
    fn add_to(self, digest: &mut Digest);
}

macro_rules! integers {
    ($($integer:ty),+) => {$(
        impl Value for $integer {
            fn add_to(self, digest: &mut Digest) {
                digest.word(self as u64);
            }
        }
    )+};
}
integers!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64);

macro_rules! structs {
    ($($name:ty { $($field:ident),+ })+) => {$(
        impl Value for $name {
            fn add_to(self, digest: &mut Digest) {
                digest$(.add(self.$field))+;
            }
        }
    )+};
}
structs! {
    Vec3 { x, y, z }
    Quat { x, y, z, w }
    Pose { position, rotation }
    BodyId { slot, generation }
    CarId { slot, generation }
}

impl Value for Fx {
    fn add_to(self, digest: &mut Digest) {
        digest.add(self.to_bits());
    }
}

impl Value for Input {
    fn add_to(self, digest: &mut Digest) {
        digest.add(self.steer).add([self.throttle, self.brake, self.handbrake, self.clutch, self.nitrous, self.gear]);
        digest.add(self.buttons.0).add(self.custom);
    }
}

impl Value for &str {
    fn add_to(self, digest: &mut Digest) {
        digest.all(self.bytes());
    }
}

impl<T: Value> Value for Option<T> {
    fn add_to(self, digest: &mut Digest) {
        digest.all(self);
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    fn add_to(self, digest: &mut Digest) {
        digest.all(self);
    }
}
