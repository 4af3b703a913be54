//! A body's row in the state.

use super::{BodyModel, MAX_SPEED};
use crate::Invalid;
use crate::math::{Pose, Vec3};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Stands where a body's slot would, for the level.
pub(crate) const LEVEL: u16 = u16::MAX;

/// Names one body for as long as it exists. A body that later takes the same slot has another generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct BodyId {
    /// Its row in the table of bodies.
    pub slot: u16,
    /// Counts the bodies spawned, from 1; after 65,535 it starts again. From physics 2 on, debris is not counted, and
    /// takes its generation from the tick.
    pub generation: u16,
}

impl BodyId {
    /// The id of the body that a start spawns in the given place, counting cars and props together from 0.
    pub const fn at_start(place: u16) -> Self {
        Self { slot: place, generation: place.saturating_add(1) }
    }
}

/// What a body is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BodyKind {
    /// The chassis of a car or trailer.
    Car = 1,
    /// A prop or platform.
    Prop,
    /// A panel that has come off a car.
    Panel,
    /// A wheel that has come off a car.
    Wheel,
}

/// Why other cars pass through a car.
pub(crate) struct Ghost;

impl Ghost {
    pub(crate) const NO: u8 = 0;
    /// It was put down, perhaps on top of another; it is solid again once it is clear.
    pub(crate) const UNTIL_CLEAR: u8 = 1;
    pub(crate) const RETIRED: u8 = 2;
}

/// A free slot is all zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct BodyState {
    /// Of the centre of mass.
    pub(crate) pose: Pose,
    pub(crate) velocity: Vec3,
    /// Angular velocity about its own axes.
    pub(crate) spin: Vec3,
    pub(crate) generation: u16,
    /// An index into the baked body models.
    pub(crate) model: u16,
    /// The slot of the car that it is, or came off.
    pub(crate) car: u16,
    /// For how many ticks it has been still, up to the number that lets it sleep.
    pub(crate) still_ticks: u8,
    /// 1 if it was left out of the last tick; [`BodyState::TAKEN_OUT`] for a car that is left out of every tick.
    pub(crate) asleep: u8,
    /// Ticks until it vanishes; 0 if it stays.
    pub(crate) life: u32,
    /// The generation of the car that it is, or came off.
    pub(crate) car_generation: u16,
    /// A [`BodyKind`]; 0 for a free slot.
    pub(crate) kind: u8,
    /// A [`Ghost`].
    pub(crate) ghost: u8,
}

impl BodyState {
    pub(crate) const TAKEN_OUT: u8 = 2;

    pub(crate) fn new(kind: BodyKind, model: u16, pose: Pose) -> Self {
        Self { pose, kind: kind as u8, model, ..Self::zeroed() }
    }

    #[inline]
    pub(crate) fn exists(&self) -> bool {
        self.kind != 0
    }

    #[inline]
    pub(crate) fn is(&self, kind: BodyKind) -> bool {
        self.kind == kind as u8
    }

    pub(crate) fn kind(&self) -> Option<BodyKind> {
        [BodyKind::Car, BodyKind::Prop, BodyKind::Panel, BodyKind::Wheel].into_iter().find(|&kind| self.is(kind))
    }

    #[inline]
    pub(crate) fn is_debris(&self) -> bool {
        self.kind > BodyKind::Prop as u8
    }

    #[inline]
    pub(crate) fn is_taken_out(&self) -> bool {
        self.asleep == Self::TAKEN_OUT
    }

    pub(crate) fn id(&self, slot: usize) -> BodyId {
        BodyId { slot: slot as u16, generation: self.generation }
    }

    pub(crate) fn angular_velocity(&self) -> Vec3 {
        self.pose.rotation.rotate(self.spin)
    }

    /// The velocity of the point of it that is at a place in the world.
    #[inline]
    pub(crate) fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity().cross(point - self.pose.position)
    }

    pub(crate) fn validate(&self, model: &BodyModel) -> Result<(), Invalid> {
        self.pose.validate().map_err(|error| error.within("pose"))?;
        self.velocity.validate("velocity", MAX_SPEED, "m/s")?;
        self.spin.validate("spin", model.most_spin, "rad/s")
    }
}

/// Wakes the body in a slot, and with it its island. A slot past the table, such as [`LEVEL`], is ignored.
#[inline]
pub(crate) fn wake(bodies: &mut [BodyState], slot: u16) {
    if let Some(body) = bodies.get_mut(usize::from(slot)) {
        body.still_ticks = 0;
    }
}
