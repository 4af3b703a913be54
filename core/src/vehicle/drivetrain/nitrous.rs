//! Nitrous injection.

use crate::definition::definition;
use crate::fx;
use crate::math::{Fx, Packed};
use crate::vehicle::{Components, Context};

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

/// Steps the share of the tank that is `used`. While it injects, it returns the share of torque that it adds.
#[inline]
pub(super) fn inject(car: &Context<'_>, used: &mut Packed<30>, button: Fx, throttle: Fx) -> Option<Fx> {
    let def = car.setup.def.nitrous.as_ref().filter(|_| car.runs(Components::NITROUS))?;
    let flow = if throttle.is_positive() && used.get() < Fx::ONE { button } else { Fx::ZERO };
    let change = if button.is_zero() && def.recharge_time.is_positive() {
        -car.clock.seconds.div_within(def.recharge_time, Fx::ONE)
    } else {
        flow * car.clock.seconds / def.duration
    };
    used.set((used.get() + change).clamp_unit());
    flow.is_positive().then(|| flow * def.boost)
}
