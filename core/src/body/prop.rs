//! The definition of a body that is not a car.

use super::{BodyModel, BodySetting, Layers, Locks, MAX_BALL_SPIN, MAX_SPEED, MAX_SPIN, Material};
use crate::geometry::{Part, Shape};
use crate::math::{Fx, Vec3};
use crate::{Invalid, fx};
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

/// A loose object, or a moving platform.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PropDef {
    /// What people call it. Not part of the content hash.
    pub name: String,
    /// 1 to 64 convex pieces, all of the same density.
    pub parts: Vec<Part>,
    /// From 0.1 to 100,000 kg. Without one it is a platform, which keeps the velocity that it is given whatever it meets.
    pub mass: Option<Fx>,
    /// What a wheel finds on it.
    pub surface: u8,
    /// Its coefficient of sliding friction, from 0 to 4.
    pub friction: Fx,
    /// The share of an impact's speed that it bounces back with, from 0 to 1.
    pub restitution: Fx,
    /// The [`Layers`] that it is on.
    pub layers: u16,
    /// The [`Layers`] that it meets.
    pub mask: u16,
    /// As [`BodySetting::GravityScale`]. This and the fields below need physics 2, and a mass.
    pub gravity_scale: Fx,
    /// As [`BodySetting::Gravity`].
    pub gravity: Option<Vec3>,
    /// As [`BodySetting::Damping`].
    pub damping: Fx,
    /// As [`BodySetting::AngularDamping`].
    pub angular_damping: Fx,
    /// As [`BodySetting::SpeedLimit`].
    pub speed_limit: Option<Fx>,
    /// As [`BodySetting::SpinLimit`].
    pub spin_limit: Option<Fx>,
    /// As [`BodySetting::Lock`].
    pub lock: Locks,
}

impl Default for PropDef {
    fn default() -> Self {
        Self {
            name: String::new(),
            parts: vec![Part::default()],
            mass: Some(fx!(10)),
            surface: 0,
            friction: fx!(0.5),
            restitution: fx!(0.1),
            layers: Layers::PROPS,
            mask: Layers::ALL,
            gravity_scale: Fx::ONE,
            gravity: None,
            damping: Fx::ZERO,
            angular_damping: Fx::ZERO,
            speed_limit: None,
            spin_limit: None,
            lock: Locks::NONE,
        }
    }
}

impl PropDef {
    /// A prop of one piece.
    pub fn new(part: Part, mass: Option<Fx>) -> Self {
        Self { parts: vec![part], mass, ..Self::default() }
    }

    /// Changes the field that goes with a setting.
    #[cfg(feature = "import")]
    pub(crate) fn set(&mut self, setting: BodySetting) {
        match setting {
            BodySetting::GravityScale(scale) => self.gravity_scale = scale,
            BodySetting::Gravity(gravity) => self.gravity = gravity,
            BodySetting::Damping(rate) => self.damping = rate,
            BodySetting::AngularDamping(rate) => self.angular_damping = rate,
            BodySetting::SpeedLimit(limit) => self.speed_limit = limit,
            BodySetting::SpinLimit(limit) => self.spin_limit = limit,
            BodySetting::Mass(mass) => self.mass = mass,
            BodySetting::Layers(layers) => self.layers = layers,
            BodySetting::Mask(mask) => self.mask = mask,
            BodySetting::Lock(locks) => self.lock = locks,
        }
    }

    /// What each prop of this kind is given as it spawns.
    pub(crate) fn settings(&self) -> impl Iterator<Item = BodySetting> + use<> {
        [
            (self.gravity_scale != Fx::ONE, BodySetting::GravityScale(self.gravity_scale)),
            (self.gravity.is_some(), BodySetting::Gravity(self.gravity)),
            (!self.damping.is_zero(), BodySetting::Damping(self.damping)),
            (!self.angular_damping.is_zero(), BodySetting::AngularDamping(self.angular_damping)),
            (self.speed_limit.is_some(), BodySetting::SpeedLimit(self.speed_limit)),
            (self.spin_limit.is_some(), BodySetting::SpinLimit(self.spin_limit)),
            (self.lock != Locks::NONE, BodySetting::Lock(self.lock)),
        ]
        .into_iter()
        .filter_map(|(is_given, setting)| is_given.then_some(setting))
    }

    /// The fastest that it turns. The solver takes a tick's turn to be small, which only a ball can do without.
    pub(crate) fn most_spin(&self) -> Fx {
        match self.parts[..] {
            [Part { shape: Shape::Sphere { radius }, .. }] if self.mass.is_some() => {
                MAX_SPEED.div_within(radius, MAX_BALL_SPIN).max(MAX_SPIN)
            }
            _ => MAX_SPIN,
        }
    }

    pub(crate) fn bake(&self, surface_count: usize) -> Result<BodyModel, Invalid> {
        let Self { friction, restitution, surface, layers, mask, .. } = *self;
        self.mass.map_or(Ok(()), |mass| Invalid::range("mass", mass, fx!(0.1), fx!(100000), "kg"))?;
        Invalid::range("surface", usize::from(surface), 0, surface_count - 1, "")?;
        self.settings().try_for_each(|setting| setting.validate(self.mass.is_none()))?;
        let material = Material { friction, restitution, surface, layers, mask };
        // A platform turns about its origin, as its author placed it.
        let mass_centre = self.mass.is_none().then(Default::default);
        BodyModel::new(&self.parts, self.mass.unwrap_or_default(), mass_centre, material)
    }
}
