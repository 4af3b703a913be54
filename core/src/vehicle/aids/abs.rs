//! ABS: a brake that aims for a slip instead of a standstill. The wheel applies it in each substep.

use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Components, Vehicle};

definition! {
    /// The anti-lock brakes.
    pub struct AbsDef {
        /// The slip ratio that it holds the front wheels at; by default a fifth more than where their tyres grip best.
        slip: Option<Fx> = None => [0.01, 0.9, ""],
        /// The other wheels' slip as a share of that. Less leaves them grip to keep the car straight.
        rear_share: Fx = fx!(0.65) => [0.1, 1.5, ""],
        /// Below this speed the wheels may lock.
        least_speed: Fx = fx!(1.5) => [0.5, 30, "m/s"],
    }
}

impl Vehicle<'_> {
    /// The slip that ABS holds an axle's wheels at.
    pub(super) fn braking_slip(&self, axle: usize) -> Fx {
        let def = &self.setup.def.abs;
        let slip =
            def.slip.unwrap_or_else(|| (self.setup.tyre(axle).peak_slip[0] * fx!(1.2)).clamp(fx!(0.04), fx!(0.4)));
        if self.setup.model.axles[axle].is_front { slip } else { slip * def.rear_share }
    }

    pub(super) fn abs(&mut self) {
        let Some(strength) = self.strength(Components::ABS, self.setup.preset.def.aids.abs) else { return };
        if self.controls.brake.is_zero() || self.velocity.z.abs() < self.setup.def.abs.least_speed {
            return;
        }
        let leniency = strength.recip();
        for wheel in 0..self.wheel_rigs.len() {
            self.wheel_rigs[wheel].demand.braking_slip = Some((self.braking_slip(wheel / 2) * leniency).min(fx!(0.9)));
        }
    }
}
