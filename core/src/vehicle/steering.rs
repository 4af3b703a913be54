//! From the driver's hands to the angle of the road wheels.

use super::components::Components;
use super::{Setup, Vehicle};
use crate::definition::definition;
use crate::math::{Curve, Fx, Packed};
use crate::{Invalid, curve, fx};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

definition! {
    /// A car's steering gear.
    pub struct SteeringDef {
        /// The mean angle of the road wheels at full steer.
        lock_deg: Fx = fx!(35) => [0, 70, "°"],
        /// 1 turns the inner wheel further, so that both roll round one centre; 0 keeps them parallel.
        ackermann: Fx = fx!(1) => [0, 1, ""],
        /// How far behind the steering axis a tyre's side force acts. It sets the torque for force feedback.
        trail: Fx = fx!(0.04) => [0, 0.5, "m"],
    }
}

definition! {
    /// How a preset shapes the steering. The default passes it straight through.
    pub struct SteeringFeel {
        /// Points `[speed in m/s, share of the lock]`.
        lock: Curve = curve![(0, 1)],
        /// How fast the steering follows the input, which smooths a keyboard's steps; it centres twice as fast. Unlimited by default.
        sensitivity: Option<Fx> = None => [0.1, 100, "full steers a second"],
        /// The share of a slide's angle that is steered against it for the driver.
        counter_steer: Fx = fx!(0) => [0, 1.5, ""],
        /// Keeps the front tyres within this many times the slip at which they grip best. Unlimited by default.
        limit: Option<Fx> = None => [0.3, 10, ""],
    }
}

impl SteeringFeel {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        self.lock.validate("lock", [fx!(400), Fx::ONE], ["m/s", ""])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct SteeringState {
    /// The smoothed input, from −1 to 1, positive to the right.
    pub(super) position: Packed<30>,
    /// The mean angle of the road wheels, in radians, positive to the left.
    pub(crate) angle: Packed<30>,
}

impl Setup<'_> {
    /// The angle that full steer asks for at a speed, in radians.
    #[inline]
    pub(crate) fn steering_lock(&self, speed: Fx) -> Fx {
        self.model.lock * self.preset.def.steering.lock.at(speed.abs())
    }
}

impl Vehicle<'_> {
    /// Below this speed, in m/s, the direction of travel means little and nothing is steered for the driver.
    const ASSIST_SPEED: Fx = fx!(4);

    pub(crate) fn steering(&mut self) {
        let (feel, model) = (&self.setup.preset.def.steering, self.setup.model);
        let wanted = if self.on(Components::STEERING) { self.controls.steer } else { Fx::ZERO };
        let last = self.state.steering.position.get();
        let position = feel.sensitivity.map_or(wanted, |rate| {
            let centring = ((wanted - last) * last).is_negative();
            last.approach(wanted, rate * self.clock.seconds * if centring { 2 } else { 1 })
        });
        self.controls.steer = position;
        let mut angle = -position * self.setup.steering_lock(self.velocity.z);
        self.asked_angle = angle;

        if self.velocity.z > Self::ASSIST_SPEED && self.on(Components::STEERING) {
            let peak_slip = self.setup.tyre(0).peak_slip[1];
            angle += beyond(self.slide, peak_slip.half()) * feel.counter_steer;
            if let Some(limit) = feel.limit {
                let travel = (self.velocity.x + self.spin.y * model.axle_span[0]).atan2(self.velocity.z);
                // It only ever takes steering away; steering against a slide is for `counter_steer` to add.
                let (room, eased) =
                    (peak_slip * limit, self.velocity.z.ramp(Self::ASSIST_SPEED, Self::ASSIST_SPEED * 2));
                angle = angle.lerp(angle.clamp((travel - room).min(Fx::ZERO), (travel + room).max(Fx::ZERO)), eased);
            }
        }
        self.state.steering.position.set(position);
        self.state.steering.angle.set(angle.limit(model.lock));
    }
}

/// How far `value` lies outside ±`slack`.
#[inline]
pub(super) fn beyond(value: Fx, slack: Fx) -> Fx {
    value - value.limit(slack)
}
