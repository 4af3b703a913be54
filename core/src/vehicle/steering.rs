//! From the driver's hands to the angle of the road wheels.

use super::{AxleModel, Components, Context, Controls, Setup};
use crate::body::GRAVITY;
use crate::definition::definition;
use crate::math::{Curve, Fx, Packed, Vec3};
use crate::{Invalid, curve, fx};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Below this speed, in m/s, the direction of travel means little and nothing is steered for the driver.
const ASSIST_SPEED: Fx = fx!(4);

definition! {
    /// A car's steering gear.
    pub struct SteeringDef {
        /// The mean angle of the road wheels at full steer.
        lock_deg: Fx = fx!(35) => [0, 70, "°"],
        /// 1 turns the inner wheel further, so that both roll round one centre; 0 keeps them parallel.
        ackermann: Fx = fx!(1) => [0, 1, ""],
        /// How far behind the steering axis a tyre's side force acts. It sets the torque for force feedback.
        trail: Fx = fx!(0.04) => [0, 0.5, "m"],
    }
}

definition! {
    /// How a preset shapes the steering. The default passes it straight through.
    pub struct SteeringFeel {
        /// Points `[speed in m/s, share of the lock]`.
        lock: Curve = curve![(0, 1)],
        /// How fast the steering follows the input, which smooths a keyboard's steps; it centres twice as fast. Unlimited by default.
        sensitivity: Option<Fx> = None => [0.1, 100, "full steers a second"],
        /// The share of a slide's angle that is steered against it for the driver.
        counter_steer: Fx = fx!(0) => [0, 1.5, ""],
        /// Keeps the front tyres within this many times the slip at which they grip best. Unlimited by default.
        limit: Option<Fx> = None => [0.3, 10, ""],
    }
}

impl SteeringFeel {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        self.check_ranges()?;
        self.lock.validate("lock", [fx!(400), Fx::ONE], ["m/s", ""])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct SteeringState {
    /// The smoothed input, from −1 to 1, positive to the right.
    pub(super) position: Packed<30>,
    /// The mean angle of the road wheels, in radians, positive to the left.
    pub(crate) angle: Packed<30>,
}

impl Setup<'_> {
    /// Where the steering points a wheel, given the mean angle of the steered wheels.
    pub(crate) fn steered(&self, wheel: usize, angle: Fx) -> Heading {
        let mount = &self.model.mounts[wheel];
        Heading::ackermann(&self.model.axles[mount.axle], angle * self.def.axle[mount.axle].steer)[mount.side.index()]
    }

    /// Where `steer` asks for a bend instead of an angle, the curvature that full steer asks for at a speed, on ground with
    /// a grip and under usual gravity. That is so with tracks, and for a rider who balances.
    pub(crate) fn asked_bend(&self, speed: Fx, grip: Fx) -> Option<Fx> {
        /// Tracks at rest count as going this fast, in m/s.
        const CRAWL: Fx = fx!(1);
        if let Some(tracks) = &self.def.tracks {
            return Some(self.fastest_turn(tracks, speed) / speed.abs().max(CRAWL));
        }
        let balances = self.def.rider.is_some() && self.running.contains(Components::BALANCE);
        balances.then(|| self.tightest_bend(speed, self.furthest_lean(grip) * GRAVITY))
    }

    /// The angle that full steer asks for at a speed, in radians.
    #[inline]
    pub(crate) fn steering_lock(&self, speed: Fx) -> Fx {
        self.model.lock * self.preset.def.steering.lock.at(speed.abs())
    }
}

impl SteeringState {
    /// Follows the driver's hands, and leaves in `controls` what they ask for once smoothed.
    #[inline]
    pub(super) fn update(&mut self, car: &Context<'_>, controls: &mut Controls) {
        let (feel, model, motion) = (&car.setup.preset.def.steering, car.setup.model, &car.motion);
        let speed = motion.velocity.z;
        let wanted = if car.runs(Components::STEERING) { controls.steer } else { Fx::ZERO };
        let last = self.position.get();
        let position = feel.sensitivity.map_or(wanted, |rate| {
            let centring = ((wanted - last) * last).is_negative();
            last.approach(wanted, rate * car.clock.seconds * if centring { 2 } else { 1 })
        });
        let mut angle = -position * car.setup.steering_lock(speed);
        controls.steer = position;
        controls.asked_angle = angle;

        if speed > ASSIST_SPEED && car.runs(Components::STEERING) {
            let peak_slip = car.setup.tyre(0).peak_slip[1];
            angle += beyond(motion.slide, peak_slip.half()) * feel.counter_steer;
            if let Some(limit) = feel.limit {
                let travel = (motion.velocity.x + motion.spin.y * model.front_offset).atan2(speed);
                let room = peak_slip * limit;
                // It only ever takes steering away; steering against a slide is for `counter_steer` to add.
                let limited = angle.clamp((travel - room).min(Fx::ZERO), (travel + room).max(Fx::ZERO));
                angle = angle.lerp(limited, speed.ramp(ASSIST_SPEED, ASSIST_SPEED * 2));
            }
        }
        self.position.set(position);
        self.angle.set(angle.limit(model.lock));
    }
}

/// The direction in which a wheel points, by its angle to the left of straight ahead.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Heading {
    pub(crate) sine: Fx,
    pub(crate) cosine: Fx,
}

impl Default for Heading {
    fn default() -> Self {
        Self { sine: Fx::ZERO, cosine: Fx::ONE }
    }
}

impl Heading {
    pub(crate) fn new(angle: Fx) -> Self {
        let (sine, cosine) = angle.sin_cos();
        Self { sine, cosine }
    }

    /// Those of an axle's left and right wheel for a mean angle, such that both roll round one centre.
    #[inline]
    pub(crate) fn ackermann(axle: &AxleModel, angle: Fx) -> [Self; 2] {
        if angle.is_zero() {
            return [Self::default(); 2];
        }
        // cot δ at a wheel is cot δ at the middle, less its distance to the left over the wheelbase.
        let (sine, cosine) = angle.sin_cos();
        let inward = sine * axle.half_track * axle.ackermann;
        [Self::toward(sine, cosine - inward), Self::toward(sine, cosine + inward)]
    }

    #[inline(always)]
    fn toward(left: Fx, ahead: Fx) -> Self {
        let heading = Vec3::new(left, Fx::ZERO, ahead).normalized().unwrap_or(Vec3::Z);
        Self { sine: heading.x, cosine: heading.z }
    }

    /// Turned further, by another heading's angle.
    #[inline]
    pub(crate) fn turned(self, by: Self) -> Self {
        Self {
            sine: self.sine * by.cosine + self.cosine * by.sine,
            cosine: self.cosine * by.cosine - self.sine * by.sine,
        }
    }

    /// In radians.
    pub(crate) fn angle(self) -> Fx {
        self.sine.atan2(self.cosine)
    }
}

/// How far `value` lies outside ±`slack`.
#[inline]
pub(super) fn beyond(value: Fx, slack: Fx) -> Fx {
    value - value.limit(slack)
}
