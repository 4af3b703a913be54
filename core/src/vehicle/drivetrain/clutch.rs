//! The clutch: how much torque may pass in this tick.

use super::PER_RPM;
use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Components, Context, Controls};
use serde::{Deserialize, Serialize};

/// Who works the clutch. The pedal opens it either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClutchMode {
    /// It slips to pull away, and never lets the engine stall or the car creep.
    Automatic,
    /// Only the pedal and a shift open it, so the engine can stall.
    Manual,
}

definition! {
    /// A friction clutch: it slips until both sides turn alike, and again if the torque passes its capacity.
    pub struct ClutchDef {
        /// Who works it.
        mode: ClutchMode = ClutchMode::Automatic,
        /// The torque that it can pass, as a multiple of the engine's peak.
        capacity: Fx = fx!(1.5) => [0.1, 10, ""],
        /// The speed at which an automatic clutch holds the engine while pulling away at full throttle, as a share of
        /// the way from idle to the rev limit.
        launch: Fx = fx!(0.25) => [0, 0.9, ""],
    }
}

/// How the clutch grips through one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Engagement {
    /// The most torque that it passes, per unit of the car's mass.
    pub(super) capacity: Fx,
    /// An automatic clutch never drags the engine below this speed, in rad/s.
    pub(super) bite: Option<Fx>,
}

#[inline]
pub(super) fn engage(car: &Context<'_>, controls: &Controls, engine_idles: bool, gear: i8) -> Engagement {
    let setup = &car.setup;
    let (def, engine) = (&setup.def.clutch, &setup.def.engine);
    let automatic = def.mode == ClutchMode::Automatic;
    // With the handbrake on and no throttle it lets the rear wheels lock, as a driver would.
    let coasting = !engine_idles || controls.handbrake.is_positive() && controls.throttle.is_zero();
    let open = !car.runs(Components::CLUTCH) || automatic && coasting;
    let nitrous = Fx::ONE + setup.def.nitrous.as_ref().map_or(Fx::ZERO, |nitrous| nitrous.boost);
    let torque = setup.model.drivetrain.peak_torque * setup.model.inverse_mass * setup.fitted.torque * nitrous;
    let launch = if gear.abs() == 1 { def.launch * controls.throttle } else { Fx::ZERO };
    Engagement {
        capacity: if open { Fx::ZERO } else { torque * def.capacity * (Fx::ONE - controls.clutch) },
        bite: automatic.then(|| engine.idle_rpm.lerp(engine.max_rpm, launch) * PER_RPM),
    }
}
