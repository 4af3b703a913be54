//! Presets: one character that any car can be given.

use super::components::Components;
use super::tyre::{TyreDef, TyreModel, validate_tyre_curve};
use super::{AidStrengths, AxleModel, DifferentialKind, DriftDef, SteeringFeel};
use crate::definition::definition;
use crate::math::{Curve, Fx};
use crate::{Invalid, fx};
use alloc::string::String;
use serde::{Deserialize, Serialize};

/// Which preset a car follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Behavior {
    /// The world's, whatever that is or becomes.
    #[default]
    World,
    /// None: the car is exactly as its definition says.
    Ignore,
    /// The preset with this index.
    Own(u8),
}

impl Behavior {
    pub(crate) fn code(self) -> u8 {
        match self {
            Self::World => 0,
            Self::Ignore => 1,
            Self::Own(preset) => preset.saturating_add(2),
        }
    }

    pub(crate) fn from_code(code: u8) -> Self {
        match code {
            0 => Self::World,
            1 => Self::Ignore,
            _ => Self::Own(code - 2),
        }
    }
}

definition! {
    /// Tyre curves that a preset puts in place of a car's own. See [`TyreDef`].
    pub struct TyreCurves {
        /// Points `[slip ratio, friction coefficient]`.
        forward: Curve = TyreDef::default().forward,
        /// Points `[tangent of the slip angle, friction coefficient]`.
        sideways: Curve = TyreDef::default().sideways,
    }
}

definition! {
    /// How cars behave, over what their definitions say. The default changes nothing.
    pub struct Preset {
        /// What files call it. Not part of the content hash.
        name: String = String::new(),
        /// Which aids are on, and how strongly.
        aids: AidStrengths = AidStrengths::default(),
        /// Help to start and hold a slide.
        drift: Option<DriftDef> = None,
        /// How the steering responds.
        steering: SteeringFeel = SteeringFeel::default(),
        /// How fast the throttle opens, which smooths a keyboard's steps. Unlimited by default.
        throttle_rate: Option<Fx> = None => [0.1, 100, "full pedals a second"],
        /// The kind of every differential.
        differential: Option<DifferentialKind> = None,
        /// Where an automatic shifts up at full throttle, as a share of each engine's highest speed.
        upshift: Option<Fx> = None => [0.4, 0.99, ""],
        /// The same in rpm, for every engine that turns so fast. It wins over `upshift`.
        upshift_rpm: Option<Fx> = None => [500, 25000, "rpm"],
        /// How long a shift takes.
        shift_time: Option<Fx> = None => [0, 5, "s"],
        /// The tyres of the front half of the axles.
        front_tyre: Option<TyreCurves> = None,
        /// The tyres of the other axles.
        rear_tyre: Option<TyreCurves> = None,
        /// Every axle's anti-roll bar is at least this stiff, as far as the car's mass can take it.
        least_anti_roll: Fx = fx!(0) => [0, 50000000, "N·m/rad"],
    }
}

/// A validated preset.
#[derive(Clone, Debug)]
pub(crate) struct PresetModel {
    pub(crate) def: Preset,
    pub(super) enables: Components,
    /// Front and rear.
    tyres: [Option<TyreModel>; 2],
}

impl PresetModel {
    /// The tyre that it puts on an axle, or else the axle's own.
    #[inline]
    pub(super) fn tyre<'a>(&'a self, axle: &'a AxleModel) -> &'a TyreModel {
        self.tyres[usize::from(!axle.is_front)].as_ref().unwrap_or(&axle.tyre)
    }
}

impl Preset {
    /// The most presets in one world.
    pub const MAX_COUNT: usize = 64;

    /// Checks every setting against its range.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        self.aids.check_ranges().map_err(|error| error.within("aids"))?;
        self.drift.as_ref().map_or(Ok(()), DriftDef::validate).map_err(|error| error.within("drift"))?;
        self.steering.validate().map_err(|error| error.within("steering"))?;
        for (path, tyre) in [("front_tyre", &self.front_tyre), ("rear_tyre", &self.rear_tyre)] {
            let Some(tyre) = tyre else { continue };
            let checked = tyre.check_ranges().and_then(|()| validate_tyre_curve("forward", &tyre.forward));
            checked
                .and_then(|()| validate_tyre_curve("sideways", &tyre.sideways))
                .map_err(|error| error.within(path))?;
        }
        Ok(())
    }

    pub(super) fn bake(&self) -> Result<PresetModel, Invalid> {
        self.validate()?;
        let bake = |tyre: &Option<TyreCurves>| tyre.as_ref().map(|tyre| TyreModel::new(&tyre.forward, &tyre.sideways));
        Ok(PresetModel {
            def: self.clone(),
            enables: self.aids.enabled() | Components::DRIFT.when(self.drift.is_some()),
            tyres: [bake(&self.front_tyre), bake(&self.rear_tyre)],
        })
    }
}
