//! Small values that never grow.

use crate::call::{Outcome, invalid};
use bytemuck::{Pod, Zeroable};
use rewheel_core::math::{Fx, Pose, Quat, Vec3};
use rewheel_core::view;
use rewheel_core::world::{BodyId, CarId};

/// A double holds each of the simulation's places and speeds exactly.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RwVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RwQuat {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub w: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RwPose {
    pub position: RwVec3,
    pub rotation: RwQuat,
}

/// Names one car for as long as it exists. No car has generation 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RwCarId {
    pub slot: u16,
    pub generation: u16,
}

/// Names one body for as long as it exists. Generation 0 stands for the level.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RwBodyId {
    pub slot: u16,
    pub generation: u16,
}

/// One car's controls for one tick. All zeros touch nothing.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct RwInput {
    /// From -32767 (full left) to 32767.
    pub steer: i16,
    pub throttle: u8,
    pub brake: u8,
    pub handbrake: u8,
    pub clutch: u8,
    pub nitrous: u8,
    /// 0 asks for nothing; 1 to 4 for P, R, N and D; 4 + n for gear n.
    pub gear: u8,
    /// From bit 0: shift up, shift down, low beam, high beam, left, right, hazard, ignition, hitch, repair, respawn,
    /// differential lock, low range.
    pub buttons: u16,
    /// The game's own.
    pub custom: [u8; 4],
}

pub(crate) fn fixed(value: f64) -> Outcome<Fx> {
    Fx::from_f64(value).ok_or_else(|| invalid(format_args!("{value} is not a number within ±2147483647")))
}

impl RwVec3 {
    pub(crate) fn fixed(self) -> Outcome<Vec3> {
        Ok(Vec3::new(fixed(self.x)?, fixed(self.y)?, fixed(self.z)?))
    }
}

impl RwPose {
    pub(crate) fn fixed(self) -> Outcome<Pose> {
        let RwQuat { x, y, z, w } = self.rotation;
        let rotation = Quat { x: fixed(x)?, y: fixed(y)?, z: fixed(z)?, w: fixed(w)? };
        if [x, y, z, w].iter().any(|part| part.abs() > 2.0) {
            return Err(invalid("a rotation must have a length of 1"));
        }
        Ok(Pose::new(self.position.fixed()?, rotation.normalized()))
    }
}

impl From<Vec3> for RwVec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x: x.to_f64(), y: y.to_f64(), z: z.to_f64() }
    }
}

impl From<view::Vector> for RwVec3 {
    fn from(vector: view::Vector) -> Self {
        Self { x: vector.x.into(), y: vector.y.into(), z: vector.z.into() }
    }
}

impl From<Pose> for RwPose {
    fn from(Pose { position, rotation }: Pose) -> Self {
        let [x, y, z, w] = [rotation.x, rotation.y, rotation.z, rotation.w].map(Fx::to_f64);
        Self { position: position.into(), rotation: RwQuat { x, y, z, w } }
    }
}

impl From<view::Transform> for RwPose {
    fn from(transform: view::Transform) -> Self {
        let [x, y, z, w] = <[f32; 4]>::from(transform.rotation).map(f64::from);
        Self { position: transform.position.into(), rotation: RwQuat { x, y, z, w } }
    }
}

impl From<CarId> for RwCarId {
    fn from(CarId { slot, generation }: CarId) -> Self {
        Self { slot, generation }
    }
}

impl From<BodyId> for RwBodyId {
    fn from(BodyId { slot, generation }: BodyId) -> Self {
        Self { slot, generation }
    }
}

impl From<RwBodyId> for BodyId {
    fn from(RwBodyId { slot, generation }: RwBodyId) -> Self {
        Self { slot, generation }
    }
}
