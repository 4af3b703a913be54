//! ESP: brakes one wheel to turn the car the way that it is steered, and cuts the engine's torque.

use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::steering::beyond;
use crate::vehicle::{Components, Vehicle};

/// How many rad/s of yaw error each radian of slide counts as.
const SLIDE_WEIGHT: Fx = fx!(5);
/// How many rad/s of yaw error each m/s² of cornering counts as, beyond what is safe for the car's height.
const TIPPING_WEIGHT: Fx = fx!(0.4);
/// The yaw error, in rad/s, at which the engine's torque is cut altogether.
const FULL_CUT: Fx = fx!(0.25);
/// Braking a rear wheel against understeer also loosens the rear, so it gets only this share of the response.
const UNDERSTEER_SHARE: Fx = fx!(0.25);

definition! {
    /// The stability control.
    pub struct EspDef {
        /// How far the yaw rate may stray from what is steered for.
        yaw_slack: Fx = fx!(0.08) => [0, 2, "rad/s"],
        /// How far the rear may slide.
        slide_slack_deg: Fx = fx!(5) => [0, 60, "°"],
        /// The yaw acceleration that it brakes for, for each rad/s of error.
        response: Fx = fx!(10) => [0, 50, "1/s"],
        /// Below this speed it does nothing.
        least_speed: Fx = fx!(5) => [3, 50, "m/s"],
    }
}

impl Vehicle<'_> {
    pub(super) fn esp(&mut self, wanted_yaw_rate: Fx) {
        let Some(strength) = self.strength(Components::ESP, self.setup.preset.def.aids.esp) else { return };
        let (def, model) = (&self.setup.def.esp, self.setup.model);
        // Pulling the handbrake asks for a slide.
        if self.velocity.z < def.least_speed || self.grounded.is_zero() || self.controls.handbrake.is_positive() {
            return;
        }
        let leniency = strength.recip();
        let slide = beyond(self.slide, def.slide_slack_deg.to_radians() * leniency);
        let tipping = self.safe_grip().map_or(Fx::ZERO, |safe| beyond(self.side_force(), safe * self.load()));
        // Positive if the car should turn further to the right.
        let error = beyond(self.spin.y - wanted_yaw_rate, def.yaw_slack * leniency) - slide * SLIDE_WEIGHT
            + tipping * TIPPING_WEIGHT;
        if error.is_zero() || !self.on(Components::BRAKES) {
            return;
        }
        let oversteers = (error * self.spin.y).is_positive() || (error * slide).is_negative();
        let (axle, share) = if oversteers { (0, Fx::ONE) } else { (model.axles.len() - 1, UNDERSTEER_SHARE) };
        let excess = error.abs() * strength * share;
        // force · track / 2 = inertia · response · error
        let force = excess * def.response * (model.inverse_inertia.y * model.axles[axle].hub.x).recip();
        let torque = (force * self.setup.def.axle[axle].wheel_radius).min(model.axles[axle].brake);
        // A front wheel that slips more also steers less, which helps here.
        let slip = self.braking_slip(axle) * if oversteers { fx!(2) } else { Fx::HALF };
        let braked = 2 * axle + usize::from(error.is_positive());
        let demand = &mut self.wheel_rigs[braked].demand;
        demand.braking_slip = Some(slip.min(fx!(0.9)));
        demand.brake += torque;
        self.rig.drive.ease(Fx::ONE - excess.ramp(Fx::ZERO, FULL_CUT));
        self.rig.acting |= Components::ESP;
    }
}
