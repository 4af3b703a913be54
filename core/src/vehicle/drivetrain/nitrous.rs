//! Nitrous injection.

use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Components, Vehicle};

definition! {
    /// Adds torque from a tank, which refills while the button is up.
    pub struct NitrousDef {
        /// The share of the engine's torque that it adds.
        boost: Fx = fx!(0.5) => [0, 3, ""],
        /// How long a full tank lasts.
        duration: Fx = fx!(5) => [0.1, 3600, "s"],
        /// How long an empty tank takes to refill; 0 if it never does.
        recharge_time: Fx = fx!(30) => [0, 3600, "s"],
    }
}

impl Vehicle<'_> {
    /// Steps the tank, and returns the share of torque that it adds.
    pub(super) fn nitrous(&mut self, throttle: Fx) -> Fx {
        let Some(def) = self.setup.def.nitrous.as_ref().filter(|_| self.on(Components::NITROUS)) else {
            return Fx::ZERO;
        };
        let used = self.state.nitrous_used.get();
        let flow = if throttle.is_positive() && used < Fx::ONE { self.controls.nitrous } else { Fx::ZERO };
        let change = if self.controls.nitrous.is_zero() && def.recharge_time.is_positive() {
            -self.clock.seconds.div_within(def.recharge_time, Fx::ONE)
        } else {
            flow * self.clock.seconds / def.duration
        };
        self.state.nitrous_used.set((used + change).clamp_unit());
        self.rig.acting |= Components::NITROUS.when(flow.is_positive());
        flow * def.boost
    }
}
