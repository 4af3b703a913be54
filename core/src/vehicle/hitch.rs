//! The two halves of a towing joint.

use crate::definition::definition;
use crate::math::{Fx, Vec3};
use crate::{Invalid, fx, vec3};
use serde::{Deserialize, Serialize};

/// How a hitch lets its trailer turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HitchKind {
    /// Any way.
    #[default]
    Ball,
    /// It may swing and pitch, but not roll: each of the two holds the other up.
    FifthWheel,
}

definition! {
    /// What a car tows with. It takes a trailer that comes close and slow enough.
    pub struct HitchDef {
        /// Its place on the car, in m.
        position: Vec3 = vec3!(0, 0.5, -2.5),
        /// How near a trailer's coupling must come.
        reach: Fx = fx!(0.6) => [0, 5, "m"],
        /// How slowly it must come.
        speed: Fx = fx!(2) => [0, 50, "m/s"],
        /// How it lets the trailer turn.
        kind: HitchKind = HitchKind::Ball,
    }
}

definition! {
    /// The point that a trailer is towed by. Its brakes and lights follow the car's; alone, its brakes are on.
    pub struct CouplingDef {
        /// Its place on the trailer, in m.
        position: Vec3 = vec3!(0, 0.5, 3),
        /// How far it may swing out of line with the car.
        swing_deg: Fx = fx!(100) => [10, 170, "°"],
        /// How far ahead of the centre of mass the leg is on which it stands alone; by default four fifths of the way to
        /// the coupling.
        leg: Option<Fx> = None => [0.1, 40, "m"],
    }
}

impl HitchDef {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        self.position.validate("position", fx!(40), "m")
    }
}

impl CouplingDef {
    pub(super) fn validate(&self, first_axle: Fx) -> Result<(), Invalid> {
        self.check_ranges()?;
        self.position.validate("position", fx!(40), "m")?;
        let ahead = self.position.z > first_axle.max(Fx::ZERO) + fx!(0.3);
        Invalid::unless(ahead, "position", "must lie at least 0.3 m ahead of the first axle and of the centre of mass")
    }
}
