//! What a car's systems may read in a tick.

use super::{Components, Setup, Surface, WheelState};
use crate::body::BodyState;
use crate::fx;
use crate::math::{Basis, Fx, Vec3};
use bitflags::Flags;

/// Below this speed, in m/s, a car has no angle of slide.
const LEAST_SLIDING_SPEED: Fx = fx!(3);

/// The length of a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub(crate) seconds: Fx,
    /// Ticks in a second.
    pub(crate) rate: Fx,
}

impl Clock {
    pub(crate) fn new(tick_rate: u16) -> Self {
        let rate = Fx::from_int(tick_rate.into());
        Self { seconds: rate.recip(), rate }
    }

    /// The nearest number of ticks to a time of up to 270 s.
    pub(crate) fn ticks(&self, seconds: Fx) -> u16 {
        (seconds * self.rate).round() as u16
    }
}

/// How a car moves as a tick begins, along and about its own axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kinematics {
    /// Over the ground that it stood on in the last tick.
    pub(super) velocity: Vec3,
    pub(super) spin: Vec3,
    /// The sine of the angle by which its nose points up.
    pub(super) slope: Fx,
    /// The angle from where it points to where its turning line is going, positive to the left. It is 0 at low speed,
    /// and if nothing needs it.
    pub(super) slide: Fx,
    /// The share of its wheels that were on the ground in the last tick.
    pub(super) grounded: Fx,
}

impl Kinematics {
    /// `ground` is the velocity of what the car stands on.
    #[inline]
    pub(crate) fn new(setup: &Setup<'_>, body: &BodyState, basis: &Basis, ground: Vec3, wheels: &[WheelState]) -> Self {
        let velocity = basis.to_local(body.velocity - ground);
        let sideways = velocity.x + body.spin.y * setup.model.pivot;
        let moving = velocity.z.abs().max(sideways.abs()) > LEAST_SLIDING_SPEED;
        let assisted =
            setup.running.intersects(Components::YAW_AIDS) || setup.preset.def.steering.counter_steer.is_positive();
        let grounded = wheels.iter().filter(|wheel| wheel.surface().is_some()).count();
        Self {
            velocity,
            spin: body.spin,
            slope: basis.z.y,
            slide: if moving && assisted { sideways.atan2(velocity.z) } else { Fx::ZERO },
            grounded: Fx::from_int(grounded as i32) / wheels.len() as i32,
        }
    }
}

/// One car in one tick. No system can change it.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) setup: Setup<'a>,
    pub(crate) motion: Kinematics,
    pub(crate) surfaces: &'a [Surface],
    pub(crate) clock: Clock,
}

impl Context<'_> {
    #[inline]
    pub(super) fn runs(&self, components: Components) -> bool {
        self.setup.running.contains(components)
    }
}
