//! Keeps the car to its lane.

use super::lanes::Route;
use super::{Decision, Demand, Overhang};
use crate::drivers::route::{NO_LIMIT, leftward, level};
use crate::fx;
use crate::math::{Fx, Vec3};

/// An error in position dies away as a spring of this natural frequency would, in rad/s. It must stay well below the
/// car's own yaw response, which is near 5 rad/s in a lorry.
const FREQUENCY: Fx = fx!(1.6);
/// That spring's damping ratio.
const DAMPING: Fx = fx!(0.9);
/// Below this speed, in m/s, errors die away over a distance instead of a time.
const SLOW: Fx = fx!(7);
/// It closes on its lane no faster than this, in m/s.
const CLOSING_SPEED: Fx = fx!(4.5);
/// It closes on its lane at no more than this angle, in rad.
const CLOSING_ANGLE: Fx = fx!(0.6);
/// It steers for the bend this far ahead, in s, since a car takes about that long to answer.
const PREVIEW: Fx = fx!(0.15);
/// Further than this outside its lane in a bend, in m, the car is running wide.
const WIDE: Fx = fx!(0.8);
/// The share of its grip that it stops counting on, per second and for each metre that it runs wide.
const CAUTION_GAIN: Fx = fx!(0.12);
/// The largest share that it stops counting on.
const MOST_CAUTION: Fx = fx!(0.5);
/// The share that it trusts again, per second.
const CAUTION_DECAY: Fx = fx!(0.002);
/// The speed at which it turns round, in m/s.
const TURNING_SPEED: Fx = fx!(4);
/// It slows down once it heads further than this from the way to go, in rad.
const OFF_COURSE: Fx = fx!(0.2);
/// This far beyond the road's edge, in m, it drives straight for the road.
const FAR_FROM_ROAD: Fx = fx!(15);
/// It previews the bend over at most so many points of the route.
const PREVIEW_POINTS: usize = 16;

/// A position in the route's terms.
#[derive(Clone, Copy)]
pub(super) struct RoutePosition {
    /// The point last passed, and the next.
    pub(super) index: usize,
    pub(super) next: usize,
    /// The share of the way between them.
    pub(super) share: Fx,
    /// Left of the road's middle, in m.
    pub(super) offset: Fx,
}

impl RoutePosition {
    pub(super) fn at(route: &Route, index: usize, position: Vec3) -> Self {
        let next = route.after(index).unwrap_or(index);
        let [from, to] = [index, next].map(|index| &route.points()[index]);
        let past = from.ahead(position);
        let short = -to.ahead(position);
        let share = past.div_within(past + short, Fx::ONE).clamp_unit();
        let offset = (position - from.centre).dot(from.left).lerp((position - to.centre).dot(to.left), share);
        Self { index, next, share, offset }
    }

    /// The offset of a blend of lanes here, in m.
    pub(super) fn lane_offset(&self, route: &Route, blend: Fx) -> Fx {
        let [from, to] = [self.index, self.next].map(|index| route.points()[index].lane(blend).offset);
        from.lerp(to, self.share)
    }

    pub(super) fn nearest_lane(&self, route: &Route) -> Fx {
        let gap = |blend: &Fx| (self.lane_offset(route, *blend) - self.offset).abs();
        [Fx::ZERO, Fx::ONE, -Fx::ONE].into_iter().min_by_key(gap).unwrap_or_default()
    }

    /// The curvature of a blend of lanes, `distance` metres on.
    fn curvature_ahead(&self, route: &Route, blend: Fx, distance: Fx) -> Fx {
        let mut index = self.index;
        let mut lane = route.points()[index].lane(blend);
        let mut left = distance + lane.length * self.share;
        for _ in 0..PREVIEW_POINTS {
            let Some(next) = route.after(index) else { break };
            let ahead = route.points()[next].lane(blend);
            if left < lane.length {
                return lane.curvature.lerp(ahead.curvature, left / lane.length);
            }
            left -= lane.length;
            index = next;
            lane = ahead;
        }
        lane.curvature
    }
}

/// The steering that holds a lane.
pub(super) struct LaneKeeping {
    pub(super) demand: Demand,
    /// The most that the car can do while it is so far from that lane, in m/s.
    pub(super) safe_speed: Fx,
}

impl Decision<'_> {
    pub(super) fn hold_lane(&mut self, route: &Route, place: &RoutePosition) -> LaneKeeping {
        let motion = self.motion;
        let blend = self.memory.lane.get().limit(Fx::ONE);
        let [from, to] = [place.index, place.next].map(|index| &route.points()[index]);
        let [start, end] = [from, to].map(|point| point.beside(point.lane(blend).offset));
        let (chord, length) = level(end - start).direction_and_length().unwrap_or((from.forward(), Fx::ZERO));
        let curvature = from.lane(blend).curvature.lerp(to.lane(blend).curvature, place.share);

        // The lane is an arc, which lies κ·s·(L − s) / 2 to the right of its chord and turns by κ·(s − L/2) from it.
        let from_start = motion.position - start;
        let along = from_start.dot(chord).clamp(Fx::ZERO, length);
        let error =
            from_start.dot(leftward(chord)) + (curvature * along * (length - along)).half() - self.memory.nudge.get();
        let lane_bearing = motion.bearing_of(chord) + curvature * (along - length.half());

        let speed = motion.speed.max(SLOW);
        let steepest = (CLOSING_SPEED / speed).min(CLOSING_ANGLE);
        let closing = -(error * FREQUENCY / (DAMPING * speed * 2)).limit(steepest);
        // Far from the road, as on the way to a first waypoint, the lane's direction means nothing.
        let far = !level(from_start).shorter_than(from.half_width + FAR_FROM_ROAD);
        let bearing = if far { motion.bearing_of(-from_start) } else { wrapped(lane_bearing + closing) };
        // The centre of mass travels at an angle to the nose: by the rear tyres' slip, and by the bend's geometry.
        let drift = motion.slip_angle_at(self.ability.rear) - self.ability.rear * curvature;
        let bend = if far { Fx::ZERO } else { place.curvature_ahead(route, blend, motion.speed.abs() * PREVIEW) };
        let wanted = bend + (bearing - drift) * (DAMPING * FREQUENCY * 2) / speed;

        let hard = (curvature * motion.speed.squared()).abs() > self.ability.cornering.half();
        let wide = if hard { (-error.times_sign_of(curvature) - WIDE).clamp_unit() } else { Fx::ZERO };
        let caution = self.memory.caution.get() + (wide * CAUTION_GAIN - CAUTION_DECAY) * self.seconds;
        self.memory.caution.set(caution.clamp(Fx::ZERO, MOST_CAUTION));

        let astray = (bearing - drift).abs();
        let safe_speed = if astray > OFF_COURSE { TURNING_SPEED / astray.squared().min(Fx::ONE) } else { NO_LIMIT };
        let outward = motion.forward.dot(from.left).times_sign_of(place.offset);
        let beyond = |outward: Fx| match outward.is_positive() && !far {
            true => place.offset.abs() + outward * self.ability.half_length - from.half_width,
            false => Overhang::CLEAR,
        };
        let overhang = Overhang { nose: beyond(outward), tail: beyond(-outward) };
        LaneKeeping {
            demand: Demand { curvature: wanted, acceleration: Fx::ZERO, bearing, overhang, arrived: false },
            safe_speed,
        }
    }
}

/// The same direction as an angle between −π and π. The angle given is less than a turn outside that.
fn wrapped(angle: Fx) -> Fx {
    if angle.abs() > Fx::PI { angle - Fx::TAU.times_sign_of(angle) } else { angle }
}
