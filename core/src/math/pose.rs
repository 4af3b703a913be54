//! A place and an orientation, and the range that they must stay in.

use super::{Fx, Quat, Vec3};
use crate::{Invalid, fx};
use alloc::format;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Where something is and which way it faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Pose {
    /// Its origin, in m.
    pub position: Vec3,
    /// Its orientation.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, unrotated.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// How far the world reaches from the origin along each axis, in m.
    pub const RANGE: Fx = fx!(200000);

    /// A pose from its parts.
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// An unrotated pose.
    pub const fn at(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }

    /// A point given in this frame, in the world.
    pub fn to_world(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation.rotate(local)
    }

    /// A point given in the world, in this frame.
    pub fn to_local(&self, world: Vec3) -> Vec3 {
        self.rotation.basis().to_local(world - self.position)
    }

    /// A pose given in this frame, in the world.
    #[must_use]
    pub fn then(&self, local: &Self) -> Self {
        Self::new(self.to_world(local.position), (self.rotation * local.rotation).renormalized())
    }

    /// Checks that it lies within [`Pose::RANGE`] and that its rotation has length 1.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.position.validate("position", Self::RANGE, "m")?;
        Invalid::unless(self.rotation.is_unit(), "rotation", "is not a unit quaternion; normalise it")
    }
}

impl Vec3 {
    /// Fails unless every component is within ±`most`.
    pub(crate) fn validate(self, path: &str, most: Fx, unit: &str) -> Result<(), Invalid> {
        self.validate_between(path, -most, most, unit)
    }

    /// Fails unless every component is from `low` to `high`.
    pub(crate) fn validate_between(self, path: &str, low: Fx, high: Fx, unit: &str) -> Result<(), Invalid> {
        let Self { x, y, z } = self;
        if x.min(y).min(z) >= low && x.max(y).max(z) <= high {
            return Ok(());
        }
        Err(Invalid::new(path, format!("is [{x}, {y}, {z}]; each part must be from {low} to {high} {unit}")))
    }
}
