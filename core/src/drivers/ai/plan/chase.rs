//! Drives straight for another car.

use super::{Demand, Planner};
use crate::body::GRAVITY;
use crate::drivers::route::level;
use crate::fx;
use crate::math::Fx;
use crate::world::Car;

/// It aims at where the target will be, at most this far ahead, in s.
const LEAD: Fx = fx!(1.5);
/// How much faster than its target it hits it, in m/s.
const RAMMING_SPEED: Fx = fx!(6);
/// It turns toward its aim within this time, in s.
const TURNING_TIME: Fx = fx!(0.8);
/// It slows for a turn, but not below this, in m/s.
const TURNING_SPEED: Fx = fx!(5);
/// It steers as if its aim were at least this far away, in m, so that it does not swerve at the last moment.
const LEAST_LOOKAHEAD: Fx = fx!(5);
/// With no road to read, it keeps this share of its grip in hand.
const CAUTION: Fx = fx!(0.2);

impl Planner<'_> {
    pub(in crate::drivers::ai) fn chase(&mut self, target: &Car<'_>, gap: Fx) -> Demand {
        let motion = self.motion;
        let envelope = (self.envelope)(CAUTION);
        let grip = self.car.ground_grip().unwrap_or(Fx::ONE);
        let apart = level(target.pose().position - motion.position);
        let (toward, distance) = apart.direction_and_length().unwrap_or((motion.forward, Fx::ZERO));
        let ramming = gap.is_zero();
        let pace = motion.speed.max(TURNING_SPEED);
        let lead = if ramming { distance.div_within(pace * 2, LEAD) } else { Fx::ZERO };
        let bearing = motion.bearing_of(apart + target.velocity() * lead);
        // Pure pursuit: the arc to a point at a distance d and a small bearing α has the curvature 2·α / d.
        let curvature = bearing * 2 / distance.clamp(LEAST_LOOKAHEAD, pace * TURNING_TIME * 2);

        let lengths = self.car.def().chassis.size.z + target.def().chassis.size.z;
        let spare = (distance - lengths.half() - gap).min(fx!(2000));
        let closing = (envelope.stopping_on(grip) * spare).sqrt().min(spare);
        let closing = closing + if ramming { RAMMING_SPEED } else { Fx::ZERO };
        let cornering = envelope.cornering_on(grip) * GRAVITY;
        let turning = cornering.div_within(curvature.abs().max(Fx::EPSILON), fx!(90000)).sqrt();
        let speed = (target.velocity().dot(toward) + closing).clamp(Fx::ZERO, turning.max(TURNING_SPEED));

        // Its place on the route is stale by the time that it needs one again, and any movement is progress.
        self.mind.point = 0;
        self.mind.progress.set(self.mind.progress.get() + motion.speed * self.decision.seconds / 4);
        Demand {
            curvature,
            acceleration: super::speed::acceleration_to(speed, motion.speed),
            is_flat_out: speed > motion.speed + fx!(10),
            bearing,
            depth: target.pose().position.y - motion.position.y,
            has_arrived: speed < Fx::HALF,
            ..Demand::default()
        }
    }
}
