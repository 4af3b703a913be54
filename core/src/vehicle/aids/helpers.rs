//! Three aids that no real car has: they push the body directly, to make it easy to drive.

use super::Cornering;
use crate::body::GRAVITY;
use crate::definition::definition;
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::vehicle::steering::beyond;
use crate::vehicle::{Acceleration, Components, Context};

/// Below this speed, in m/s, the tyres need no help.
const LEAST_SPEED: Fx = fx!(3);
/// The steering helper lets the car slide by this angle, in radians, and asks for this yaw rate for each radian more.
const FREE_SLIDE: Fx = fx!(0.1);
const SLIDE_RECOVERY: i32 = 3;
/// The most roll acceleration with which the angular drag holds a car upright, in rad/s².
const MOST_RIGHTING: Fx = fx!(100);
/// The share of the side force that would tip a car over beyond which the angular drag lets it lean no further.
const MOST_LEAN: Fx = fx!(0.6);

definition! {
    /// How quickly each helper removes what it works against.
    pub struct HelpersDef {
        /// The difference between the yaw rate and the one that is steered for.
        steering: Fx = fx!(4) => [0, 15, "1/s"],
        /// The sideways speed of a slide.
        traction: Fx = fx!(2) => [0, 15, "1/s"],
        /// Yaw beyond what is steered for; and in the air, all turning. It also keeps grip from tipping the car.
        angular_drag: Fx = fx!(2) => [0, 15, "1/s"],
    }
}

/// The rate at which a helper removes its error, in 1/s, if it runs. It takes no more than a third in one tick, so that
/// even all three together cannot overshoot.
#[inline]
fn rate(car: &Context<'_>, helper: Components, preset_strength: Fx, own_rate: Fx) -> Option<Fx> {
    car.strength(helper, preset_strength).map(|strength| (strength * own_rate).min(car.clock.rate / 3))
}

/// Yaws the body toward the rate that is steered for, and points the nose back along a slide.
#[inline]
pub(super) fn steering(car: &Context<'_>, cornering: &Cornering) -> Option<Acceleration> {
    let (preset, motion) = (&car.setup.preset.def.aids, &car.motion);
    let rate = rate(car, Components::STEERING_HELPER, preset.steering_helper, car.setup.def.helpers.steering)?;
    let error = cornering.wanted_yaw_rate + beyond(motion.slide, FREE_SLIDE) * SLIDE_RECOVERY - motion.spin.y;
    let angular = Vec3::Y * (error * rate * motion.grounded);
    (motion.velocity.z > LEAST_SPEED).then_some(Acceleration { linear: Vec3::ZERO, angular })
}

/// Pushes against the sideways speed.
#[inline]
pub(super) fn traction(car: &Context<'_>) -> Option<Acceleration> {
    let (preset, motion) = (&car.setup.preset.def.aids, &car.motion);
    let rate = rate(car, Components::TRACTION_HELPER, preset.traction_helper, car.setup.def.helpers.traction)?;
    let sideways = motion.velocity.x + motion.spin.y * car.setup.model.pivot;
    // Never against the sideways speed's own sign at the centre of mass, where it would add energy.
    let sideways = sideways.clamp(motion.velocity.x.min(Fx::ZERO), motion.velocity.x.max(Fx::ZERO));
    let linear = Vec3::X * (-(sideways * rate).limit(GRAVITY) * motion.grounded);
    (motion.velocity.z > LEAST_SPEED).then_some(Acceleration { linear, angular: Vec3::ZERO })
}

/// Damps turning that nobody asked for, and keeps grip from tipping the car.
#[inline]
pub(super) fn angular_drag(car: &Context<'_>, cornering: &Cornering) -> Option<Acceleration> {
    let (def, preset, motion) = (car.setup.def, &car.setup.preset.def.aids, &car.motion);
    let rate = rate(car, Components::ANGULAR_DRAG, preset.angular_drag, def.helpers.angular_drag)?;
    let wanted = cornering.wanted_yaw_rate;
    let allowed = motion.spin.y.clamp(wanted.min(Fx::ZERO), wanted.max(Fx::ZERO));
    let unwanted = if motion.grounded.is_zero() { motion.spin } else { Vec3::Y * (motion.spin.y - allowed) };
    let tipping = beyond(cornering.side_force, car.setup.model.tipping_grip * cornering.load * MOST_LEAN);
    let righting = tipping * def.chassis.mass_height * car.setup.model.inverse_inertia.z;
    Some(Acceleration { linear: Vec3::ZERO, angular: unwanted * -rate - Vec3::Z * righting.limit(MOST_RIGHTING) })
}
