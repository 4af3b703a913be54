//! ABS: a brake that aims for a slip instead of a standstill. The wheel applies it in each substep.

use crate::definition::definition;
use crate::fx;
use crate::math::Fx;
use crate::vehicle::{Components, Context, Demand, Setup};

/// By default the front wheels are held at this many times the slip at which they grip best, within this range.
const PAST_PEAK: Fx = fx!(1.2);
const LEAST_DEFAULT_SLIP: Fx = fx!(0.04);
const MOST_DEFAULT_SLIP: Fx = fx!(0.4);
/// The greatest slip ratio that a brake aims for. At 1 the wheel would be locked.
pub(super) const MOST_SLIP: Fx = fx!(0.9);

definition! {
    /// The anti-lock brakes.
    pub struct AbsDef {
        /// The slip ratio that it holds the front wheels at; by default a fifth more than where their tyres grip best.
        slip: Option<Fx> = None => [0.01, 0.9, ""],
        /// The other wheels' slip as a share of that. Less leaves them grip to keep the car straight.
        rear_share: Fx = fx!(0.65) => [0.1, 1.5, ""],
        /// Below this speed the wheels may lock.
        least_speed: Fx = fx!(1.5) => [0.5, 30, "m/s"],
        /// While ABS eases one front wheel, how much harder the other may brake, for each unit of its load at rest. More
        /// stops sooner with one side on ice, and pulls harder toward the other side.
        split_allowance: Fx = fx!(0.085) => [0, 2, ""],
    }
}

/// The slip ratio that ABS holds an axle's wheels at.
pub(in crate::vehicle) fn target_slip(setup: &Setup<'_>, axle: usize) -> Fx {
    let def = &setup.def.abs;
    let by_tyre = || (setup.tyre(axle).peak_slip[0] * PAST_PEAK).clamp(LEAST_DEFAULT_SLIP, MOST_DEFAULT_SLIP);
    let slip = def.slip.unwrap_or_else(by_tyre);
    if setup.model.axles[axle].is_front { slip } else { slip * def.rear_share }
}

/// Gives each wheel's brake a slip to aim for, while the pedal or the retarder brakes.
#[inline]
pub(super) fn regulate(car: &Context<'_>, is_braking: bool, wheels: &mut [Demand]) {
    let Some(strength) = car.strength(Components::ABS, car.setup.preset.def.aids.abs) else { return };
    if !is_braking || car.motion.velocity.z.abs() < car.setup.def.abs.least_speed {
        return;
    }
    let leniency = strength.recip();
    for (wheel, mount) in wheels.iter_mut().zip(&car.setup.model.mounts) {
        wheel.braking_slip = Some((target_slip(&car.setup, mount.axle) * leniency).min(MOST_SLIP));
    }
}
