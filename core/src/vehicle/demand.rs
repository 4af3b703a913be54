//! What a car's systems ask of its wheels and body in one tick. It is scratch: each tick writes all of it.

use super::drivetrain::Drive;
use super::steering::Heading;
use super::{Components, Context, Controls};
use crate::body::GRAVITY;
use crate::fx;
use crate::math::{Fx, Vec3};

/// The parking pawl drops in only below this speed, in m/s.
const PAWL_SPEED: Fx = fx!(2);
/// It holds a wheel with this many times the car's weight, at a metre.
const PAWL_STRENGTH: i32 = 10;

/// Along and about a car's own axes, in m/s² and rad/s².
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Acceleration {
    pub(crate) linear: Vec3,
    pub(crate) angular: Vec3,
}

impl Acceleration {
    pub(super) const NONE: Self = Self { linear: Vec3::ZERO, angular: Vec3::ZERO };
}

/// What is asked of a whole car.
#[derive(Clone, Debug, Default)]
pub(crate) struct CarDemand {
    pub(crate) drive: Drive,
    /// From all but its wheels and gravity.
    pub(crate) push: Acceleration,
    /// The throttle that reached the engine, before any aid.
    pub(crate) throttle: Fx,
    /// The aids and limiters that have stepped in.
    pub(crate) acting: Components,
}

/// What the driver asks of one wheel, and the aids edit. Torques are per unit of the car's mass.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Demand {
    pub(crate) heading: Heading,
    /// Beside what the drivetrain gives.
    pub(crate) drive: Fx,
    pub(crate) brake: Fx,
    /// The part of `brake` that the driver's pedal asks for.
    pub(crate) pedal: Fx,
    /// Braking that no aid may ease.
    pub(crate) handbrake: Fx,
    /// The slip at which the brake lets go.
    pub(crate) braking_slip: Option<Fx>,
    /// Multiplies its forward and sideways curve.
    pub(crate) grip: [Fx; 2],
}

/// Writes each wheel's direction and braking, given the mean angle of the steered wheels.
#[inline]
pub(super) fn steer_and_brake(car: &Context<'_>, controls: &Controls, angle: Fx, wheels: &mut [Demand]) {
    let setup = &car.setup;
    let has_brakes = car.runs(Components::BRAKES);
    let brake = if has_brakes { controls.brake * setup.fitted.brakes } else { Fx::ZERO };
    let handbrake = if has_brakes { controls.handbrake } else { Fx::ZERO };
    for (def, axle) in setup.def.axle.iter().zip(&setup.model.axles) {
        for (wheel, heading) in wheels[axle.wheels.clone()].iter_mut().zip(Heading::ackermann(axle, angle * def.steer))
        {
            *wheel = Demand {
                heading,
                brake: axle.brake * brake,
                pedal: axle.brake * brake,
                handbrake: axle.handbrake * handbrake,
                grip: [setup.fitted.grip; 2],
                ..Demand::default()
            };
        }
    }
}

/// Locks the driven wheels, as a gearbox in park does at a crawl.
pub(super) fn park(car: &Context<'_>, wheels: &mut [Demand]) {
    if car.motion.velocity.z.abs() >= PAWL_SPEED {
        return;
    }
    for differential in &car.setup.def.differential {
        for wheel in &mut wheels[car.setup.model.axles[usize::from(differential.axle)].wheels.clone()] {
            wheel.handbrake += GRAVITY * PAWL_STRENGTH;
        }
    }
}
