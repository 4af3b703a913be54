//! The clutch: how much torque may pass in this tick.

use super::PER_RPM;
use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Components, Vehicle};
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

impl Vehicle<'_> {
    pub(crate) fn clutch(&mut self) {
        if !self.setup.def.is_powered() {
            return;
        }
        let (def, model, engine) = (&self.setup.def.clutch, self.setup.model, &self.setup.def.engine);
        let automatic = def.mode == ClutchMode::Automatic;
        // With the handbrake on and no throttle it lets the rear wheels lock, as a driver would.
        let coasting = self.rig.drive.idling.is_zero()
            || self.controls.handbrake.is_positive() && self.controls.throttle.is_zero();
        let open = !self.on(Components::CLUTCH) || automatic && coasting;
        let nitrous = Fx::ONE + self.setup.def.nitrous.as_ref().map_or(Fx::ZERO, |nitrous| nitrous.boost);
        let torque = model.drivetrain.peak_torque * model.inverse_mass * self.setup.fitted.torque * nitrous;
        self.rig.drive.capacity =
            if open { Fx::ZERO } else { torque * def.capacity * (Fx::ONE - self.controls.clutch) };
        let launch = if self.state.gearbox.gear.abs() == 1 { def.launch * self.controls.throttle } else { Fx::ZERO };
        self.rig.drive.bite = automatic.then(|| engine.idle_rpm.lerp(engine.max_rpm, launch) * PER_RPM);
    }
}
