//! The retarder: a brake on the gearbox's output that holds a lorry's speed downhill.

use super::PER_RPM;
use crate::definition::definition;
use crate::fx;
use crate::math::{Fx, Packed};
use crate::vehicle::{Components, Context, Controls, Demand};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// It begins to brake this far above the speed that it holds, in m/s, and brakes fully this far above it.
const OVERSPEEDS: [Fx; 2] = [fx!(0.2), fx!(1.4)];
/// It works by churning oil, so it holds no speed below this one, in m/s.
const LEAST_SPEED: Fx = fx!(3);

definition! {
    /// Keeps the car from gaining speed while the throttle is off, by braking the driven wheels.
    pub struct RetarderDef {
        /// The most that it brakes with, at the gearbox's output.
        torque: Fx = fx!(3000) => [1, 100000, "N·m"],
        /// The most that it can turn into heat.
        power: Fx = fx!(500000) => [100, 20000000, "W"],
    }
}

/// A row for each car that has a retarder, in the order of their slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct RetarderState {
    pub(crate) car: u32,
    /// The lowest speed since the throttle was last down, in m/s.
    pub(crate) held_speed: Packed<20>,
}

impl RetarderState {
    /// Adds its braking to the driven wheels', and returns the share of its strength that that is.
    pub(in crate::vehicle) fn brake(&mut self, car: &Context<'_>, controls: &Controls, wheels: &mut [Demand]) -> Fx {
        let (setup, speed) = (&car.setup, car.motion.velocity.z);
        let def = setup.def.retarder.as_ref().filter(|_| controls.throttle.is_zero() && car.runs(Components::RETARDER));
        let held = def.map_or(speed, |_| self.held_speed.get().min(speed)).max(LEAST_SPEED);
        self.held_speed.set(held);
        let share = (speed - held).ramp(OVERSPEEDS[0], OVERSPEEDS[1]);
        let Some(def) = def.filter(|_| share.is_positive()) else { return Fx::ZERO };

        let strength = def.power.div_within(setup.output_rpm(speed) * PER_RPM, def.torque);
        let torque = strength * share * setup.model.inverse_mass;
        for (differential, &leverage) in setup.def.differential.iter().zip(&setup.model.drivetrain.leverages) {
            let driven = &mut wheels[setup.model.axles[usize::from(differential.axle)].wheels.clone()];
            let each = torque * leverage / driven.len() as i32;
            driven.iter_mut().for_each(|wheel| wheel.brake += each);
        }
        share
    }
}
