//! ESP: brakes one wheel to turn the car the way that it is steered, and cuts the engine's torque.

use super::{Cornering, abs};
use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::steering::beyond;
use crate::vehicle::{Components, Context, Demand};

/// How many rad/s of yaw error each radian of slide counts as.
const SLIDE_WEIGHT: Fx = fx!(5);
/// How many rad/s of yaw error each m/s² of cornering counts as, beyond what is safe for the car's height.
const TIPPING_WEIGHT: Fx = fx!(0.4);
/// The yaw error, in rad/s, at which the engine's torque is cut altogether.
const FULL_CUT: Fx = fx!(0.25);
/// Braking a rear wheel against understeer also loosens the rear, so it gets only this share of the response.
const UNDERSTEER_SHARE: Fx = fx!(0.25);
/// The braked wheel's slip, as a multiple of what ABS allows. A front wheel that slips more also steers less, which
/// helps against oversteer.
const OVERSTEER_SLIP: Fx = fx!(2);
const UNDERSTEER_SLIP: Fx = fx!(0.5);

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

/// Brakes a wheel if the car strays from its path, and then returns the share of the engine's torque to keep.
#[inline]
pub(super) fn stabilise(car: &Context<'_>, cornering: &Cornering, handbrake: Fx, wheels: &mut [Demand]) -> Option<Fx> {
    let strength = car.strength(Components::ESP, car.setup.preset.def.aids.esp)?;
    let (def, model, motion) = (&car.setup.def.esp, car.setup.model, &car.motion);
    // Pulling the handbrake asks for a slide.
    if motion.velocity.z < def.least_speed || motion.grounded.is_zero() || handbrake.is_positive() {
        return None;
    }
    let leniency = strength.recip();
    let slide = beyond(motion.slide, def.slide_slack_deg.to_radians() * leniency);
    let tipping = cornering.safe_grip.map_or(Fx::ZERO, |safe| beyond(cornering.side_force, safe * cornering.load));
    let yaw_error = beyond(motion.spin.y - cornering.wanted_yaw_rate, def.yaw_slack * leniency);
    // Positive if the car should turn further to the right.
    let error = yaw_error - slide * SLIDE_WEIGHT + tipping * TIPPING_WEIGHT;
    if error.is_zero() || !car.runs(Components::BRAKES) {
        return None;
    }
    let oversteers = (error * motion.spin.y).is_positive() || (error * slide).is_negative();
    let (index, share, slip) = if oversteers {
        (0, Fx::ONE, OVERSTEER_SLIP)
    } else {
        (model.axles.len() - 1, UNDERSTEER_SHARE, UNDERSTEER_SLIP)
    };
    let (axle, excess) = (&model.axles[index], error.abs() * strength * share);
    // A single wheel has no leverage to turn the car with.
    if let [left, right] = &mut wheels[axle.wheels.clone()] {
        // force · track / 2 = inertia · response · error
        let force = excess * def.response * (model.inverse_inertia.y * axle.half_track).recip();
        let braked = if error.is_positive() { right } else { left };
        braked.braking_slip = Some((abs::target_slip(&car.setup, index) * slip).min(abs::MOST_SLIP));
        braked.brake += (force * car.setup.def.axle[index].wheel_radius).min(axle.brake);
    }
    Some(Fx::ONE - excess.ramp(Fx::ZERO, FULL_CUT))
}
