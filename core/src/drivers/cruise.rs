//! Works the pedals to hold a speed.

use crate::fx;
use crate::math::{Fx, Packed};
use crate::vehicle::{GearboxMode, Input};
use crate::world::Car;

/// Pedal for each m/s too slow, and its growth per second. A car settles in a few seconds, a lorry in about twenty.
const GAIN: Fx = fx!(0.5);
const INTEGRAL_GAIN: Fx = fx!(0.2);
/// The first part of a wish to slow down is left to the engine, so that the pedals do not alternate.
const COASTING: Fx = fx!(0.1);
/// Brakes are stronger than engines, so they get this share of the pedal.
const BRAKE_SHARE: Fx = fx!(0.4);
/// A target below this, in m/s, means to stand on the brake.
const STANDSTILL: Fx = fx!(0.01);

/// How far each pedal is pressed, from 0 to 1.
pub(crate) struct Pedals {
    pub(crate) throttle: Fx,
    pub(crate) brake: Fx,
}

/// A PI controller, for a `speed` in the gear's direction. `effort` is its integral.
pub(crate) fn pedals(target: Fx, speed: Fx, seconds: Fx, effort: &mut Packed<24>) -> Pedals {
    let error = target - speed;
    if target < STANDSTILL {
        *effort = Packed::ZERO;
        return Pedals { throttle: Fx::ZERO, brake: Fx::HALF };
    }
    let pedal = effort.get() + error * GAIN;
    // Anti-windup: the integral rests while a pedal is at its stop.
    if pedal.abs() < Fx::ONE {
        effort.set((effort.get() + error * INTEGRAL_GAIN * seconds).limit(Fx::ONE));
    }
    Pedals { throttle: pedal.clamp_unit(), brake: ((-pedal - COASTING) * BRAKE_SHARE).clamp_unit() }
}

/// An `automatic` takes the brake alone, pressed at a standstill, as a wish to reverse. The least touch of throttle
/// beside it says that the driver means to stand.
pub(crate) fn without_reversing(input: Input, car: &Car<'_>) -> Input {
    let would_reverse =
        input.brake > 0 && car.def().gearbox.mode == GearboxMode::Automatic && car.speed().abs() < Fx::ONE;
    Input { throttle: input.throttle.max(would_reverse.into()), ..input }
}
