//! Three aids that no real car has: they push the body directly, to make it easy to drive.

use crate::body::GRAVITY;
use crate::definition::definition;
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::vehicle::steering::beyond;
use crate::vehicle::{Components, Vehicle};

/// Below this speed, in m/s, the tyres need no help.
const LEAST_SPEED: Fx = fx!(3);
/// Less acceleration than this, in m/s² or rad/s², is not reported.
const NOTICEABLE: Fx = fx!(0.05);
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

impl Vehicle<'_> {
    pub(super) fn helpers(&mut self, wanted_yaw_rate: Fx) {
        let (def, preset) = (&self.setup.def.helpers, &self.setup.preset.def.aids);
        // No more than a third of an error in one tick, so that even all three together cannot overshoot.
        let fastest = self.clock.rate / 3;
        let rate = |aid, preset, own: Fx| self.strength(aid, preset).map(|strength| (strength * own).min(fastest));
        let steering = rate(Components::STEERING_HELPER, preset.steering_helper, def.steering);
        let traction = rate(Components::TRACTION_HELPER, preset.traction_helper, def.traction);
        let drag = rate(Components::ANGULAR_DRAG, preset.angular_drag, def.angular_drag);
        let driving = self.velocity.z > LEAST_SPEED;

        if let Some(rate) = steering.filter(|_| driving) {
            // It also points the nose back along a slide.
            let error = wanted_yaw_rate + beyond(self.slide, fx!(0.1)) * 3 - self.spin.y;
            self.help(Components::STEERING_HELPER, Vec3::ZERO, Vec3::Y * (error * rate * self.grounded));
        }
        if let Some(rate) = traction.filter(|_| driving) {
            let sideways = self.velocity.x + self.spin.y * self.setup.model.pivot;
            // Never against the sideways speed's own sign at the centre of mass, where it would add energy.
            let sideways = sideways.clamp(self.velocity.x.min(Fx::ZERO), self.velocity.x.max(Fx::ZERO));
            self.help(
                Components::TRACTION_HELPER,
                Vec3::X * (-(sideways * rate).limit(GRAVITY) * self.grounded),
                Vec3::ZERO,
            );
        }
        if let Some(rate) = drag {
            let allowed = self.spin.y.clamp(wanted_yaw_rate.min(Fx::ZERO), wanted_yaw_rate.max(Fx::ZERO));
            let unwanted = if self.grounded.is_zero() { self.spin } else { Vec3::Y * (self.spin.y - allowed) };
            let tipping = beyond(self.side_force(), self.tipping_grip() * self.load() * MOST_LEAN);
            let righting = tipping * self.setup.def.chassis.mass_height * self.setup.model.inverse_inertia.z;
            self.help(Components::ANGULAR_DRAG, Vec3::ZERO, unwanted * -rate - Vec3::Z * righting.limit(fx!(100)));
        }
    }

    pub(super) fn help(&mut self, aid: Components, push: Vec3, twist: Vec3) {
        self.rig.push += push;
        self.rig.twist += twist;
        self.rig.acting |= aid.when(push.largest().max(twist.largest()) > NOTICEABLE);
    }
}
