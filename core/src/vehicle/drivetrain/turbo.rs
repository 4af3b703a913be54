//! The turbocharger.

use crate::definition::definition;
use crate::fx;
use crate::math::{Fx, Packed};
use crate::vehicle::{Components, Context};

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

/// Steps the `boost`, from 0 to 1, and returns the share of torque that it adds.
#[inline]
pub(super) fn spool(car: &Context<'_>, boost: &mut Packed<30>, rpm: Fx, throttle: Fx) -> Fx {
    let Some(def) = car.setup.def.turbo.as_ref().filter(|_| car.runs(Components::TURBO)) else {
        boost.set(Fx::ZERO);
        return Fx::ZERO;
    };
    let now = boost.get();
    let target = throttle * rpm.ramp(def.full_rpm.half(), def.full_rpm);
    let rate = def.lag.recip() * if target < now { BLOW_OFF } else { 1 };
    boost.set(now.lerp(target, (rate * car.clock.seconds).min(Fx::ONE)));
    now * def.boost
}
