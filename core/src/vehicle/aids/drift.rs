//! Drift assistance: loosens the tyres on throttle, and makes the slide one that can be held.

use super::side_force;
use crate::definition::definition;
use crate::math::{Fx, Packed, Vec3};
use crate::vehicle::steering::beyond;
use crate::vehicle::{Acceleration, Components, Context, Controls, Demand, WheelState};
use crate::{Invalid, fx};

/// The throttle and the steering, of their full travel, that start a drift.
const TRIGGER: Fx = fx!(0.3);
/// A slide of this angle, in radians, keeps a drift going without steering into it.
const SLIDING: Fx = fx!(0.17);
/// How fast yaw beyond the cap is removed, in 1/s.
const CAP_RATE: Fx = fx!(10);
/// The yaw acceleration for each radian of slide beyond the greatest angle, in 1/s².
const ANGLE_STIFFNESS: Fx = fx!(25);
/// The same for each radian of a slide that is left once the driver has lifted off. The tyres alone would let it grow.
const RELEASE_STIFFNESS: Fx = fx!(8);
/// The share of the greatest angle at which a slide is held with the steering centred.
const CENTRED_ANGLE: Fx = fx!(0.75);

definition! {
    /// How a preset helps a car to drift. A drift starts on throttle with steering, or on the handbrake.
    pub struct DriftDef {
        /// Below this speed there is no help.
        least_speed: Fx = fx!(6) => [3, 100, "m/s"],
        /// Nor above this one.
        most_speed: Fx = fx!(60) => [3, 400, "m/s"],
        /// The yaw acceleration at full steer.
        yaw: Fx = fx!(1.5) => [0, 20, "rad/s²"],
        /// The share of that which needs throttle.
        throttle_share: Fx = fx!(0.5) => [0, 1, ""],
        /// The push along the car at full throttle, in a full slide.
        forward_push: Fx = fx!(1) => [0, 30, "m/s²"],
        /// The push toward the inside of the turn, in a full slide.
        sideways_push: Fx = fx!(3) => [0, 30, "m/s²"],
        /// The share of their sideways grip that the front tyres lose.
        front_grip_loss: Fx = fx!(0.1) => [0, 0.9, ""],
        /// The share of their grip that the other tyres lose.
        rear_grip_loss: Fx = fx!(0.4) => [0, 0.9, ""],
        /// How fast the grip goes.
        onset: Fx = fx!(3) => [0.1, 50, "1/s"],
        /// How fast it comes back.
        recovery: Fx = fx!(1.5) => [0.1, 50, "1/s"],
        /// The fastest that it lets the car yaw.
        yaw_rate_cap: Fx = fx!(1.3) => [0.1, 10, "rad/s"],
        /// The slide that is held at full steer into the turn. Centred it is three quarters of this, and against it half.
        angle_deg: Fx = fx!(38) => [5, 90, "°"],
        /// The yaw acceleration on throttle for each radian that a slide falls short of that.
        hold: Fx = fx!(14) => [0, 50, "1/s²"],
        /// How fast a swing of the slide's angle dies away.
        damping: Fx = fx!(3) => [0, 10, "1/s"],
        /// What steering against the slide adds to `yaw`, as a share of it.
        counter_steer_boost: Fx = fx!(0.5) => [0, 5, ""],
        /// The share of the speed that the sliding tyres scrub off which is given back on throttle.
        keep_momentum: Fx = fx!(0.5) => [0, 1, ""],
    }
}

impl DriftDef {
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        Invalid::unless(self.least_speed < self.most_speed, "most_speed", "must be above least_speed")
    }
}

/// Steps the drift's `depth`, from 0 to 1, takes grip from the wheels by it, and returns the push that holds the slide.
#[inline]
pub(super) fn assist(
    car: &Context<'_>,
    controls: &Controls,
    wheels: &[WheelState],
    depth: &mut Packed<30>,
    demands: &mut [Demand],
) -> Option<Acceleration> {
    let Some(def) = car.setup.preset.def.drift.as_ref().filter(|_| car.runs(Components::DRIFT)) else {
        depth.set(Fx::ZERO);
        return None;
    };
    let (motion, model) = (&car.motion, car.setup.model);
    let Controls { steer, throttle, handbrake, .. } = *controls;
    let slide = motion.slide;
    let (heading, speed) = Vec3 { y: Fx::ZERO, ..motion.velocity }.direction_and_length().unwrap_or_default();
    let in_range = (def.least_speed..def.most_speed).contains(&speed) && motion.velocity.z.is_positive();
    let asked = throttle > TRIGGER && (steer.abs() > TRIGGER || slide.abs() > SLIDING) || handbrake > TRIGGER;
    let (target, rate) = if in_range && asked { (Fx::ONE, def.onset) } else { (Fx::ZERO, def.recovery) };
    let stepped = depth.get().approach(target, rate * car.clock.seconds);
    depth.set(stepped);
    let depth = stepped;
    if depth.is_zero() && !(in_range && slide.abs() > SLIDING) {
        return None;
    }
    for (wheel, mount) in demands.iter_mut().zip(&model.mounts) {
        let losses =
            if model.axles[mount.axle].is_front { [Fx::ZERO, def.front_grip_loss] } else { [def.rear_grip_loss; 2] };
        wheel.grip = [0, 1].map(|axis| wheel.grip[axis] * (Fx::ONE - losses[axis] * depth));
    }

    let countering = (steer * slide).is_negative() && slide.abs() > SLIDING;
    let boost = if countering { Fx::ONE + def.counter_steer_boost } else { Fx::ONE };
    let steered = -steer * def.yaw * boost * Fx::ONE.lerp(throttle, def.throttle_share);
    let angle = def.angle_deg.to_radians() * CENTRED_ANGLE.lerp(Fx::ONE, steer * slide.signum());
    let short = (angle - slide.abs()).max(Fx::ZERO) * slide.abs().ramp(SLIDING.half(), SLIDING) * throttle;
    let held = beyond(slide, angle) * ANGLE_STIFFNESS - short * slide.signum() * def.hold;

    let side_force = side_force(wheels);
    let sliding = slide.abs().ramp(Fx::ZERO, SLIDING * 2);
    let scrubbed = (-side_force * heading.x).max(Fx::ZERO);
    let inward = Vec3::Y.cross(heading) * (def.sideways_push * sliding).times_sign_of(-slide);
    let push = (Vec3::Z * (def.forward_push * sliding) + heading * (scrubbed * def.keep_momentum)) * throttle + inward;
    let push = push * depth;
    // The slide's angle stands still when the car yaws as fast as its path bends.
    let bending = (side_force * heading.z + push.dot(Vec3::Y.cross(heading))) / speed.max(def.least_speed);
    let swing = (motion.spin.y - bending) * sliding;
    let released = beyond(slide, SLIDING.half()) * RELEASE_STIFFNESS;
    let capped = beyond(motion.spin.y, def.yaw_rate_cap) * CAP_RATE;
    let yaw = released.lerp(steered + held - capped, depth) - swing * def.damping;
    Some(Acceleration { linear: push * motion.grounded, angular: Vec3::Y * (yaw * motion.grounded) })
}
