//! The turbocharger.

use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Components, Vehicle};

/// Boost is lost this many times as fast as it builds.
const BLOW_OFF: i32 = 3;

definition! {
    /// Adds torque once exhaust has spun it up.
    pub struct TurboDef {
        /// The share of the engine's torque that full boost adds.
        boost: Fx = fx!(0.3) => [0, 3, ""],
        /// How long it takes to build 63% of the boost.
        lag: Fx = fx!(0.6) => [0.01, 10, "s"],
        /// The engine speed from which it can give full boost; it gives none below half of this.
        full_rpm: Fx = fx!(3000) => [200, 25000, "rpm"],
    }
}

impl Vehicle<'_> {
    /// Steps the turbo, and returns the share of torque that it adds.
    pub(super) fn turbo(&mut self, rpm: Fx, throttle: Fx) -> Fx {
        let Some(def) = self.setup.def.turbo.as_ref().filter(|_| self.on(Components::TURBO)) else {
            self.state.engine.boost.set(Fx::ZERO);
            return Fx::ZERO;
        };
        let (boost, target) = (self.state.engine.boost.get(), throttle * rpm.ramp(def.full_rpm.half(), def.full_rpm));
        let rate = def.lag.recip() * if target < boost { BLOW_OFF } else { 1 };
        self.state.engine.boost.set(boost.lerp(target, (rate * self.clock.seconds).min(Fx::ONE)));
        boost * def.boost
    }
}
