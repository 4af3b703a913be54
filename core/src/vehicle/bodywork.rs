//! What can be damaged on a car, and how easily. The `damage` module acts on these.

use crate::body::Layers;
use crate::definition::definition;
use crate::math::{Fx, Vec3};
use crate::{Invalid, fx, vec3};
use serde::{Deserialize, Serialize};

/// What a panel is, which sets how much of an impact it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PanelKind {
    /// Takes 1.5 times an impact.
    Bumper,
    /// Takes 1.2 times an impact.
    Boot,
    /// Takes an impact as it comes.
    Bonnet,
    /// Takes 0.8 times an impact.
    Door,
    /// Takes an impact as it comes.
    Other,
}

impl PanelKind {
    pub(crate) fn weight(self) -> Fx {
        match self {
            Self::Bumper => fx!(1.5),
            Self::Boot => fx!(1.2),
            Self::Door => fx!(0.8),
            Self::Bonnet | Self::Other => Fx::ONE,
        }
    }
}

definition! {
    /// A piece of bodywork that can come loose and fall off. Its strength starts at 100; at 50 it is loose, and at 0 off.
    pub struct PanelDef {
        /// What it is.
        kind: PanelKind = PanelKind::Other,
        /// The place of its middle on the car, in m.
        position: Vec3 = Vec3::ZERO,
        /// Its width, height and length, in m.
        size: Vec3 = vec3!(1, 0.05, 1),
        /// Its mass once it is off. The car's mass does not change.
        mass: Fx = fx!(10) => [0.1, 2000, "kg"],
        /// A point on its hinge, from its middle, in m.
        hinge: Vec3 = Vec3::ZERO,
        /// The direction of its hinge. It opens right-handed about this.
        hinge_axis: Vec3 = Vec3::X,
        /// How far it can swing open when it is loose.
        swing_deg: Fx = fx!(30) => [0, 180, "°"],
        /// Whether it is loose from the start.
        loose: bool = false,
        /// Whether it can come off.
        detachable: bool = true,
    }
}

impl PanelDef {
    /// The most panels on a car.
    pub const MAX_COUNT: usize = 16;

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        self.position.validate("position", fx!(40), "m")?;
        self.size.validate_between("size", fx!(0.01), fx!(20), "m")?;
        self.hinge.validate("hinge", fx!(20), "m")?;
        self.hinge_axis.validate("hinge_axis", fx!(1000), "")?;
        Invalid::unless(self.hinge_axis != Vec3::ZERO, "hinge_axis", "is zero; give a direction")
    }
}

definition! {
    /// How one of the damage systems takes an impact.
    pub struct DamageRule {
        /// Scales the harm.
        multiplier: Fx = fx!(1) => [0, 100, ""],
        /// How far from the contact it is felt. By default 0.75 for dents and lights, 1 for panels and 2 for wheels.
        radius: Option<Fx> = None => [0.05, 20, "m"],
    }
}

definition! {
    /// How easily a car is damaged, and how it is repaired.
    pub struct DamageDef {
        /// The [`Layers`] that can do damage.
        mask: u16 = Layers::ALL,
        /// Slower impacts do no harm.
        least_speed: Fx = fx!(2.5) => [1, 100, "m/s"],
        /// For dents.
        dents: DamageRule = DamageRule::default(),
        /// For panels.
        panels: DamageRule = DamageRule::default(),
        /// For wheels.
        wheels: DamageRule = DamageRule::default(),
        /// For lights.
        lights: DamageRule = DamageRule::default(),
        /// The deepest that the body is pushed in; 0 for no limit.
        dent_limit: Fx = fx!(0.75) => [0, 20, "m"],
        /// Whether each kind of panel takes its own share of an impact, or all take the same.
        weigh_panels: bool = true,
        /// A wheel that is pushed further than this comes off.
        wheel_limit: Fx = fx!(0.75) => [0.01, 2, "m"],
        /// Whether wheels can come off.
        wheels_detach: bool = true,
        /// How long a panel or wheel lies about before it vanishes.
        debris_time: Fx = fx!(5) => [0.1, 3600, "s"],
        /// How long the repair button takes; 0 for at once.
        repair_time: Fx = fx!(2) => [0, 200, "s"],
    }
}

impl DamageDef {
    /// How far from the contact the body is dented, in m.
    pub fn dent_radius(&self) -> Fx {
        self.dents.radius.unwrap_or(fx!(0.75))
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        let rules =
            [("dents", &self.dents), ("panels", &self.panels), ("wheels", &self.wheels), ("lights", &self.lights)];
        rules.into_iter().try_for_each(|(name, rule)| rule.check_ranges().map_err(|error| error.within(name)))
    }
}
