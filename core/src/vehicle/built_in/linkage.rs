//! A short way to write the suspension of the built-in cars.

use crate::math::Fx;
use crate::vehicle::AxleDef;

/// How an axle's wheels are hung, in the units of [`AxleDef`].
pub(super) struct Linkage {
    pub(super) wheel_mass: i32,
    pub(super) tyre_spring: i32,
    pub(super) roll_centre: Fx,
    pub(super) camber_deg: Fx,
    pub(super) camber_gain_deg: i32,
    pub(super) toe_deg: Fx,
    pub(super) caster_deg: i32,
}

impl Linkage {
    /// A beam that keeps its wheels upright and parallel.
    pub(super) const fn beam(wheel_mass: i32, tyre_spring: i32, roll_centre: Fx) -> Self {
        Self {
            wheel_mass,
            tyre_spring,
            roll_centre,
            camber_deg: Fx::ZERO,
            camber_gain_deg: 0,
            toe_deg: Fx::ZERO,
            caster_deg: 0,
        }
    }

    /// Links that lean each wheel inward, at rest and more as it rises.
    pub(super) const fn independent(
        wheel_mass: i32,
        tyre_spring: i32,
        roll_centre: Fx,
        camber_deg: Fx,
        camber_gain_deg: i32,
    ) -> Self {
        Self { camber_deg, camber_gain_deg, ..Self::beam(wheel_mass, tyre_spring, roll_centre) }
    }

    /// As on a road car, the damper is softer in bump than in rebound.
    pub(super) fn hang(self, axle: AxleDef) -> AxleDef {
        AxleDef {
            wheel_mass: Some(self.wheel_mass.into()),
            tyre_spring: Some(self.tyre_spring.into()),
            roll_centre: self.roll_centre,
            camber_deg: self.camber_deg,
            camber_gain_deg: self.camber_gain_deg.into(),
            toe_deg: self.toe_deg,
            caster_deg: self.caster_deg.into(),
            bump_damper: Some(axle.damper * 3 / 4),
            rebound_damper: Some(axle.damper * 5 / 4),
            ..axle
        }
    }
}
