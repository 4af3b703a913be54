//! Places and rotations as floats.

use crate::math::{self, Fx, Pose};
use glam::{Quat, Vec3};

/// A place in m, or a direction. The axes are the world's: +Y is up, and a car faces +Z.
pub type Vector = mint::Vector3<f32>;
/// A unit quaternion.
pub type Rotation = mint::Quaternion<f32>;

/// Where something is, and which way it is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In m.
    pub position: Vector,
    /// From its own axes to those that it lies in.
    pub rotation: Rotation,
}

impl Transform {
    pub(super) fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position: position.into(), rotation: rotation.into() }
    }

    /// Where one of its own points lies.
    pub fn point(&self, local: impl Into<Vector>) -> Vector {
        self.at(local.into().into()).into()
    }

    /// Its matrix, for column vectors.
    pub fn matrix(&self) -> mint::ColumnMatrix4<f32> {
        glam::Mat4::from_rotation_translation(self.turn(), self.place()).into()
    }

    pub(super) fn place(&self) -> Vec3 {
        self.position.into()
    }

    pub(super) fn turn(&self) -> Quat {
        self.rotation.into()
    }

    pub(super) fn at(&self, local: Vec3) -> Vec3 {
        self.place() + self.turn() * local
    }

    pub(super) fn then(&self, position: Vec3, rotation: Quat) -> Self {
        Self::new(self.at(position), self.turn() * rotation)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::new(Vec3::ZERO, Quat::IDENTITY)
    }
}

impl From<Pose> for Transform {
    fn from(pose: Pose) -> Self {
        Self::new(vector(pose.position), rotation(pose.rotation))
    }
}

impl From<math::Vec3> for Vector {
    fn from(fixed: math::Vec3) -> Self {
        vector(fixed).into()
    }
}

pub(super) fn vector(fixed: math::Vec3) -> Vec3 {
    <[Fx; 3]>::from(fixed).map(Fx::to_f32).into()
}

pub(super) fn rotation(fixed: math::Quat) -> Quat {
    Quat::from_array([fixed.x, fixed.y, fixed.z, fixed.w].map(Fx::to_f32)).normalize()
}

/// The nearest fixed-point vector; a part that has none becomes zero.
pub(super) fn fixed(vector: Vec3) -> math::Vec3 {
    vector.to_array().map(|part| Fx::from_f64(part.into()).unwrap_or_default()).into()
}

/// 0 at `start`, 1 at `end`, and level beyond them.
pub(super) fn ramp(value: f32, start: f32, end: f32) -> f32 {
    ((value - start) / (end - start)).clamp(0.0, 1.0)
}

/// The share of a gap that closes in `seconds`, if all but 1/e of it closes in `lag`. The frame rate does not matter.
pub(super) fn closing(seconds: f32, lag: f32) -> f32 {
    1.0 - (-seconds / lag).exp()
}

/// Random numbers that are not the world's.
#[derive(Clone, Debug)]
pub(super) struct Noise(u32);

impl Default for Noise {
    fn default() -> Self {
        Self(0x2545_F491)
    }
}

impl Noise {
    /// From −1 to 1, by Marsaglia's xorshift.
    pub(super) fn next(&mut self) -> f32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0 as i32 as f32 / i32::MAX as f32
    }

    pub(super) fn vector(&mut self) -> Vec3 {
        Vec3::new(self.next(), self.next(), self.next())
    }
}
