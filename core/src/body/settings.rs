//! What a game can set for one body: how it falls, slows and turns, and what it meets.

use super::{BodyModel, GRAVITY, MAX_BALL_SPIN, MAX_SPEED};
use crate::math::{Fx, Vec3};
use crate::{Invalid, fx};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A world's gravity unless its content gives another, in m/s².
pub(crate) const EARTH: Vec3 = Vec3::new(Fx::ZERO, Fx::from_bits(-GRAVITY.to_bits()), Fx::ZERO);
/// The strongest gravity along each axis, in m/s².
pub const MAX_GRAVITY: Fx = fx!(200);

/// The world's axes along which a body cannot move, and about which it cannot turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "LockedAxes", alias = "freeze")]
pub struct Locks {
    /// It does not move along X.
    pub x: bool,
    /// It does not move along Y.
    pub y: bool,
    /// It does not move along Z.
    pub z: bool,
    /// It does not turn about X.
    pub turn_x: bool,
    /// It does not turn about Y.
    pub turn_y: bool,
    /// It does not turn about Z.
    pub turn_z: bool,
}

impl Locks {
    /// It moves and turns freely.
    pub const NONE: Self = Self::new([false; 3], [false; 3]);
    /// It moves, but never turns.
    pub const TURNING: Self = Self::new([false; 3], [true; 3]);
    /// It turns about the vertical only, so it cannot tip over.
    pub const UPRIGHT: Self = Self::new([false; 3], [true, false, true]);

    /// From the axes that it cannot move along, and those that it cannot turn about.
    pub const fn new([x, y, z]: [bool; 3], [turn_x, turn_y, turn_z]: [bool; 3]) -> Self {
        Self { x, y, z, turn_x, turn_y, turn_z }
    }

    /// A bit for each field, in their order.
    pub(crate) fn to_bits(self) -> u8 {
        let Self { x, y, z, turn_x, turn_y, turn_z } = self;
        [x, y, z, turn_x, turn_y, turn_z].iter().rev().fold(0, |bits, &locked| bits << 1 | u8::from(locked))
    }

    pub(crate) fn from_bits(bits: u8) -> Self {
        let is_set = |bit: u8| bits >> bit & 1 != 0;
        Self::new([0, 1, 2].map(is_set), [3, 4, 5].map(is_set))
    }

    /// A velocity or a step along the world's axes, without its locked parts.
    pub(crate) fn free_travel(self, travel: Vec3) -> Vec3 {
        without(travel, [self.x, self.y, self.z])
    }

    /// The same for a spin or a turn.
    pub(crate) fn free_turn(self, turn: Vec3) -> Vec3 {
        without(turn, [self.turn_x, self.turn_y, self.turn_z])
    }

    pub(crate) fn locks_turning(self) -> bool {
        self.turn_x || self.turn_y || self.turn_z
    }
}

fn without(vector: Vec3, locked: [bool; 3]) -> Vec3 {
    [0, 1, 2].map(|axis| if locked[axis] { Fx::ZERO } else { vector[axis] }).into()
}

/// One setting of a body, for [`Command::SetBody`](crate::world::Command). A platform has only layers and a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BodySetting {
    /// Multiplies its gravity; from −100 to 100. The product is held to [`MAX_GRAVITY`].
    GravityScale(Fx),
    /// Its own gravity in m/s², within ±[`MAX_GRAVITY`]; `None` for the world's.
    Gravity(Option<Vec3>),
    /// Its velocity decays as e^(−damping · t); from 0 to 100 1/s.
    Damping(Fx),
    /// The same for its spin.
    AngularDamping(Fx),
    /// The fastest that it moves, from 0.01 to 400 m/s.
    SpeedLimit(Option<Fx>),
    /// The fastest that it turns, from 0.01 to 2,000 rad/s.
    SpinLimit(Option<Fx>),
    /// From 0.1 to 100,000 kg; `None` for its model's. Its inertia scales with it. So do a car's springs, engine and
    /// brakes: it drives as before, and weighs this much on whatever it meets.
    Mass(Option<Fx>),
    /// The [`Layers`](super::Layers) that it is on.
    Layers(u16),
    /// The [`Layers`](super::Layers) that it meets.
    Mask(u16),
    /// The axes that it is held on. A body with any takes up one of the world's joints.
    Lock(Locks),
}

impl BodySetting {
    /// Fails if it is out of range, or means nothing to this kind of body.
    pub(crate) fn validate(&self, is_platform: bool) -> Result<(), Invalid> {
        let range = |value: Option<Fx>, low: Fx, high: Fx, unit: &str| {
            value.map_or(Ok(()), |value| Invalid::range(self.key(), value, low, high, unit))
        };
        match *self {
            Self::Layers(_) | Self::Mask(_) => Ok(()),
            _ if is_platform => Err(Invalid::new(self.key(), "does nothing to a platform; use a prop with a mass")),
            Self::GravityScale(scale) => range(Some(scale), fx!(-100), fx!(100), ""),
            Self::Gravity(gravity) => gravity.map_or(Ok(()), check_gravity),
            Self::Damping(rate) | Self::AngularDamping(rate) => range(Some(rate), Fx::ZERO, fx!(100), "1/s"),
            Self::SpeedLimit(limit) => range(limit, fx!(0.01), MAX_SPEED, "m/s"),
            Self::SpinLimit(limit) => range(limit, fx!(0.01), MAX_BALL_SPIN, "rad/s"),
            Self::Mass(mass) => range(mass, fx!(0.1), fx!(100000), "kg"),
            Self::Lock(_) => Ok(()),
        }
    }

    /// As a file spells it.
    fn key(&self) -> &'static str {
        match self {
            Self::GravityScale(_) => "gravity_scale",
            Self::Gravity(_) => "gravity",
            Self::Damping(_) => "damping",
            Self::AngularDamping(_) => "angular_damping",
            Self::SpeedLimit(_) => "speed_limit",
            Self::SpinLimit(_) => "spin_limit",
            Self::Mass(_) => "mass",
            Self::Layers(_) => "layers",
            Self::Mask(_) => "mask",
            Self::Lock(_) => "lock",
        }
    }
}

pub(crate) fn check_gravity(gravity: Vec3) -> Result<(), Invalid> {
    gravity.validate("gravity", MAX_GRAVITY, "m/s²")
}

/// A row of the state, for a body that has any setting. Rows are in the order of their bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct SettingsState {
    own_gravity: Vec3,
    pub(crate) gravity_scale: Fx,
    pub(crate) damping: Fx,
    pub(crate) angular_damping: Fx,
    /// In these three, 0 stands for none.
    speed_limit: Fx,
    spin_limit: Fx,
    mass: Fx,
    pub(crate) body: u16,
    pub(crate) layers: u16,
    pub(crate) mask: u16,
    has_own_gravity: u8,
    locks: u8,
}

fn unless_zero(number: Fx) -> Option<Fx> {
    (!number.is_zero()).then_some(number)
}

impl SettingsState {
    /// What a body without a row has.
    pub(crate) fn usual(body: u16, model: &BodyModel) -> Self {
        Self {
            body,
            gravity_scale: Fx::ONE,
            layers: model.material.layers,
            mask: model.material.mask,
            ..Self::zeroed()
        }
    }

    /// A body's row, if it has one.
    #[inline]
    pub(crate) fn find(table: &[Self], body: u16) -> Option<&Self> {
        table.binary_search_by_key(&body, |row| row.body).ok().map(|index| &table[index])
    }

    pub(crate) fn set(&mut self, setting: BodySetting) {
        match setting {
            BodySetting::GravityScale(scale) => self.gravity_scale = scale,
            BodySetting::Gravity(gravity) => {
                self.own_gravity = gravity.unwrap_or_default();
                self.has_own_gravity = gravity.is_some().into();
            }
            BodySetting::Damping(rate) => self.damping = rate,
            BodySetting::AngularDamping(rate) => self.angular_damping = rate,
            BodySetting::SpeedLimit(limit) => self.speed_limit = limit.unwrap_or_default(),
            BodySetting::SpinLimit(limit) => self.spin_limit = limit.unwrap_or_default(),
            BodySetting::Mass(mass) => self.mass = mass.unwrap_or_default(),
            BodySetting::Layers(layers) => self.layers = layers,
            BodySetting::Mask(mask) => self.mask = mask,
            BodySetting::Lock(locks) => self.locks = locks.to_bits(),
        }
    }

    /// The settings in which it differs from a body of this model without a row.
    pub(crate) fn changes(&self, model: &BodyModel) -> impl Iterator<Item = BodySetting> + use<> {
        let usual = Self::usual(self.body, model).settings();
        self.settings().into_iter().zip(usual).filter_map(|(own, usual)| (own != usual).then_some(own))
    }

    fn settings(&self) -> [BodySetting; 10] {
        [
            BodySetting::GravityScale(self.gravity_scale),
            BodySetting::Gravity(self.own_gravity()),
            BodySetting::Damping(self.damping),
            BodySetting::AngularDamping(self.angular_damping),
            BodySetting::SpeedLimit(self.speed_limit()),
            BodySetting::SpinLimit(self.spin_limit()),
            BodySetting::Mass(self.mass()),
            BodySetting::Layers(self.layers),
            BodySetting::Mask(self.mask),
            BodySetting::Lock(self.locks()),
        ]
    }

    fn own_gravity(&self) -> Option<Vec3> {
        (self.has_own_gravity != 0).then_some(self.own_gravity)
    }

    /// What it falls with, in a world with the given gravity.
    pub(crate) fn gravity(&self, world: Vec3) -> Vec3 {
        (self.own_gravity().unwrap_or(world) * self.gravity_scale).map(|part| part.limit(MAX_GRAVITY))
    }

    pub(crate) fn speed_limit(&self) -> Option<Fx> {
        unless_zero(self.speed_limit)
    }

    pub(crate) fn spin_limit(&self) -> Option<Fx> {
        unless_zero(self.spin_limit)
    }

    #[inline]
    pub(crate) fn mass(&self) -> Option<Fx> {
        unless_zero(self.mass)
    }

    pub(crate) fn locks(&self) -> Locks {
        Locks::from_bits(self.locks)
    }

    pub(crate) fn validate(&self, model: &BodyModel) -> Result<(), Invalid> {
        self.changes(model).try_for_each(|setting| setting.validate(model.is_platform()))
    }
}
