//! Drives straight for another car.

use super::{Decision, Demand, Overhang};
use crate::drivers::route::level;
use crate::fx;
use crate::math::{Fx, Packed};
use crate::world::Car;

/// It aims at where the target will be, at most this far ahead, in s.
const LEAD: Fx = fx!(1.5);
/// How much faster than its target it hits it, in m/s.
const RAMMING_SPEED: Fx = fx!(6);
/// It turns toward its aim within this time, in s.
const TURNING_TIME: Fx = fx!(0.8);
/// It reaches the speed that it wants within this time, in s.
const SPEED_TIME: Fx = fx!(0.4);
/// It slows for a turn, but not below this, in m/s.
const TURNING_SPEED: Fx = fx!(5);
/// It steers as if its aim were at least this far away, in m, so that it does not swerve at the last moment.
const LEAST_LOOKAHEAD: Fx = fx!(5);

impl Decision<'_> {
    pub(super) fn chase(&mut self, target: &Car<'_>, gap: Fx) -> Demand {
        let motion = self.motion;
        let apart = level(target.pose().position - motion.position);
        let (toward, distance) = apart.direction_and_length().unwrap_or((motion.forward, Fx::ZERO));
        let ramming = gap.is_zero();
        let lead = if ramming { distance.div_within(motion.speed.max(TURNING_SPEED) * 2, LEAD) } else { Fx::ZERO };
        let bearing = motion.bearing_of(apart + target.velocity() * lead);
        let pace = motion.speed.max(TURNING_SPEED);
        // Pure pursuit: the arc to a point at a distance d and a small bearing α has the curvature 2·α / d.
        let curvature = bearing * 2 / distance.clamp(LEAST_LOOKAHEAD, pace * TURNING_TIME * 2);

        let spare = (distance - self.ability.half_length - target.def().chassis.size.z.half() - gap).min(fx!(2000));
        let closing = (self.ability.braking * spare).sqrt().min(spare) + if ramming { RAMMING_SPEED } else { Fx::ZERO };
        let turning = self.ability.cornering.div_within(curvature.abs().max(Fx::EPSILON), fx!(90000)).sqrt();
        let speed = (target.velocity().dot(toward) + closing).clamp(Fx::ZERO, turning.max(TURNING_SPEED));

        // Its place on the route is stale by the time that it needs one again, and any movement is headway.
        self.memory.point = 0;
        self.memory.nudge = Packed::ZERO;
        self.memory.headway.set(self.memory.headway.get() + motion.speed * self.seconds / 4);
        let acceleration = (speed - motion.speed) / SPEED_TIME;
        let arrived = speed < Fx::HALF;
        Demand {
            curvature,
            acceleration,
            bearing,
            overhang: Overhang { nose: Overhang::CLEAR, tail: Overhang::CLEAR },
            arrived,
        }
    }
}
