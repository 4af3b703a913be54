//! Picks a lane among other cars, and a speed that does not hit them.

use super::Decision;
use super::lanes::{Route, SPACING};
use super::path::RoutePosition;
use crate::drivers::route::{NO_LIMIT, Walk, leftward, level};
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::world::Car;

/// The lanes: right, racing line, left.
const LANES: [Fx; 3] = [fx!(-1), Fx::ZERO, Fx::ONE];
/// The gap that it wants between the sides of two cars, in m.
const WANTED_CLEARANCE: Fx = fx!(0.9);
/// With less of a gap than this, in m, a car is in its way.
const LEAST_CLEARANCE: Fx = fx!(0.35);
/// Between bumpers, in m: nearer than this, two cars are side by side.
const ALONGSIDE: Fx = fx!(2.5);
/// It follows at this distance, in m, and this time, in s.
const FOLLOWING_GAP: Fx = fx!(2.5);
const FOLLOWING_TIME: Fx = fx!(0.3);
/// It starts to go round a car that it would reach within this time, in s.
const PASSING_TIME: Fx = fx!(3.5);
/// A car slower than this, in m/s, is an obstacle: it keeps this much further back, in m, to have room to steer.
const CRAWLING: Fx = fx!(3);
const STEERING_ROOM: Fx = fx!(4);
/// How fast it moves across the road, in m/s: between lanes, and away from another car.
const LANE_CHANGE: Fx = fx!(2.2);
const NUDGING: Fx = fx!(2.5);
/// It takes the lane that costs least. This is for being off the racing line; a car ahead costs from 2 to 6.
const PASSING_LANE_COST: Fx = fx!(1);
/// For any lane but the one that it has chosen, so that it does not waver.
const LANE_CHANGE_COST: Fx = fx!(0.7);
/// For a lane that a car alongside is in.
const OCCUPIED_COST: Fx = fx!(10);

/// Another car on this road, in the route's terms.
struct Other {
    place: RoutePosition,
    /// Between the centres along the road, positive if it is ahead; and between the bumpers. In m.
    ahead: Fx,
    gap: Fx,
    /// Between the centres across the road when the sides touch, in m.
    touching: Fx,
    /// Along the road, in m/s.
    speed: Fx,
}

/// What the other cars add up to.
struct Traffic {
    /// What each of [`LANES`] costs.
    costs: [Fx; 3],
    /// The offsets from the road's middle that it must keep between, in m, positive to the left.
    least_offset: Fx,
    most_offset: Fx,
    /// The highest safe speed, in m/s.
    speed: Fx,
}

impl Decision<'_> {
    /// Moves the lane and the nudge, and gives the highest safe speed in m/s.
    pub(super) fn read_traffic(&mut self, route: &Route, place: &RoutePosition) -> Fx {
        let wanted = self.memory.wanted_lane.get();
        let costs =
            LANES.map(|lane| lane.abs() * PASSING_LANE_COST + if lane == wanted { Fx::ZERO } else { LANE_CHANGE_COST });
        let mut traffic = Traffic { costs, least_offset: -NO_LIMIT, most_offset: NO_LIMIT, speed: NO_LIMIT };
        if self.world.definitions().content().rules.contact {
            let speed = self.motion.speed.abs();
            let range = fx!(25) + speed * PASSING_TIME.max(speed / self.ability.braking);
            for car in self.world.cars().filter(|car| car.id() != self.car.id() && !car.is_taken_out()) {
                let apart = car.pose().position - self.motion.position;
                if apart.shorter_than(range) {
                    self.consider(route, place, &car, apart, &mut traffic);
                }
            }
        }

        let best = (0..3).min_by_key(|&lane| traffic.costs[lane]).map_or(Fx::ZERO, |lane| LANES[lane]);
        let lane = self.memory.lane.get().limit(Fx::ONE);
        let side = if lane.is_zero() { best } else { lane.signum() };
        let span = (place.lane_offset(route, side) - place.lane_offset(route, Fx::ZERO)).abs().max(fx!(3));
        let lane = lane.approach(best, LANE_CHANGE * self.seconds / span);
        self.memory.wanted_lane.set(best);
        self.memory.lane.set(lane);

        // Squeezed from both sides it keeps to the middle, and it leaves the road for nobody.
        let Traffic { least_offset: low, most_offset: high, .. } = traffic;
        let offset = place.lane_offset(route, lane);
        let clear = if low > high { (low + high).half() } else { offset.clamp(low, high) };
        let room = (route.points()[place.index].half_width - self.ability.half_width - fx!(0.2)).max(offset.abs());
        let nudge = self.memory.nudge.get().approach(clear.limit(room) - offset, NUDGING * self.seconds);
        self.memory.nudge.set(nudge);
        traffic.speed
    }

    fn consider(&self, route: &Route, place: &RoutePosition, car: &Car<'_>, apart: Vec3, traffic: &mut Traffic) {
        let own_speed = self.motion.speed.max(Fx::ZERO);
        let relative = car.velocity() - self.motion.velocity;
        let closing = relative.length();
        let reach = self.ability.half_length + car.def().chassis.size.z.half() + ALONGSIDE;
        let notice =
            reach + fx!(10) + own_speed * Fx::HALF + closing * PASSING_TIME.max(own_speed / self.ability.braking);
        if !apart.shorter_than(notice) || apart.dot(self.motion.forward) < -reach {
            return;
        }
        self.give_way(car, apart, relative, traffic);
        let Some(other) = self.on_this_road(route, place, car, apart) else { return };
        let across = place.offset - other.place.offset;
        let closing = own_speed - other.speed;

        if other.gap < ALONGSIDE && across.abs() > other.touching.half() && across.abs() < other.touching * 3 {
            let own_side = if across.is_negative() { 0 } else { 2 };
            (0..3).filter(|&lane| lane != own_side).for_each(|lane| traffic.costs[lane] += OCCUPIED_COST);
            traffic.keep_clear(&other, across);
        }
        if !other.ahead.is_positive() {
            return;
        }
        let lane_across = |blend: Fx| other.place.lane_offset(route, blend) - other.place.offset;
        let catching = other.gap < fx!(6) + own_speed * Fx::HALF + closing * PASSING_TIME && closing > -Fx::HALF;
        if catching && other.gap >= ALONGSIDE.min(other.speed) {
            let urgency = fx!(2) + fx!(20) / (other.gap.max(Fx::ZERO) + fx!(5));
            for (cost, lane) in traffic.costs.iter_mut().zip(LANES) {
                *cost +=
                    urgency * (other.touching + WANTED_CLEARANCE - lane_across(lane).abs()).clamp(Fx::ZERO, fx!(2));
            }
        }
        let lane = self.memory.lane.get().limit(Fx::ONE);
        let wanted = self.memory.wanted_lane.get().limit(Fx::ONE);
        let is_obstacle = other.speed < CRAWLING;
        if catching && is_obstacle {
            traffic.keep_clear(&other, if wanted.is_zero() { lane_across(wanted) } else { wanted });
        }

        let in_the_way = |across: Fx| across.abs() < other.touching + LEAST_CLEARANCE;
        let planned = in_the_way(lane_across(lane) + self.memory.nudge.get());
        let present = in_the_way(across) && other.gap < fx!(6) + own_speed * FOLLOWING_TIME + closing * fx!(1.5);
        if planned || present {
            let margin =
                FOLLOWING_GAP + own_speed * FOLLOWING_TIME + if is_obstacle { STEERING_ROOM } else { Fx::ZERO };
            // From this speed it can stop behind the other car even if that brakes as hard: v² = u² + 2·a·s.
            let safe =
                (other.speed.max(Fx::ZERO).squared() + self.ability.braking * (other.gap - margin) * fx!(1.5)).sqrt();
            let edging_past = is_obstacle && !planned && other.gap > Fx::HALF;
            traffic.speed = traffic.speed.min(if edging_past || other.gap.is_negative() {
                safe.max(CRAWLING.half())
            } else {
                safe
            });
        }
    }

    /// Where roads cross, of two cars that would meet, the one that gets there later slows down.
    fn give_way(&self, car: &Car<'_>, apart: Vec3, relative: Vec3, traffic: &mut Traffic) {
        /// Nearer than this, in m, counts as meeting; and it looks this far ahead, in s.
        const MEETING: Fx = fx!(9);
        const FORESIGHT: Fx = fx!(4);
        let left = leftward(self.motion.forward);
        let velocity = car.velocity();
        let crossing = velocity.dot(left);
        if crossing.abs() < velocity.dot(self.motion.forward).abs().half().max(CRAWLING) {
            return;
        }
        let arrives = (-apart.dot(left)).div_within(crossing, FORESIGHT);
        let distance = (apart + velocity * arrives).dot(self.motion.forward);
        let nearest = (-apart.dot(relative)).div_within(relative.dot(relative), FORESIGHT);
        let meets = nearest.is_positive() && level(apart + relative * nearest).shorter_than(MEETING);
        if meets && apart.y.abs() < fx!(4) && arrives.is_positive() && distance >= self.motion.speed * arrives {
            let later = arrives + MEETING / crossing.abs();
            traffic.speed = traffic.speed.min(((distance - MEETING) / later).max(Fx::ZERO));
        }
    }

    fn on_this_road(&self, route: &Route, own: &RoutePosition, car: &Car<'_>, apart: Vec3) -> Option<Other> {
        let position = self.motion.position + apart;
        let Walk { index, steps } = route.follow(own.index, position);
        let point = &route.points()[index];
        let place = RoutePosition::at(route, index, position);
        let off = position - point.centre;
        if !level(off).shorter_than(point.half_width + fx!(6)) || (off.y - point.bank * place.offset).abs() > fx!(3.5) {
            return None;
        }
        // Near by, the straight distance is truer than the count of points, which is that of the road's middle.
        let along = (Fx::from_int(steps) + place.share - own.share) * SPACING;
        let ahead = if steps.abs() <= 3 { apart.dot(route.points()[own.next].forward()) } else { along };
        // A car that stands across the road is as wide as it is long.
        let size = car.def().chassis.size;
        let nose = car.pose().rotation.basis().z;
        let lengthwise = nose.dot(point.forward()).abs();
        let crosswise = nose.dot(point.left).abs();
        let gap = ahead.abs() - self.ability.half_length - (size.z * lengthwise + size.x * crosswise).half();
        let touching = self.ability.half_width + (size.x * lengthwise + size.z * crosswise).half();
        Some(Other { place, ahead, gap, touching, speed: car.velocity().dot(point.forward()) })
    }
}

impl Traffic {
    /// Keeps to the left of a car, or to its right if `side` is negative.
    fn keep_clear(&mut self, other: &Other, side: Fx) {
        let room = other.touching + WANTED_CLEARANCE;
        if side.is_negative() {
            self.most_offset = self.most_offset.min(other.place.offset - room);
        } else {
            self.least_offset = self.least_offset.max(other.place.offset + room);
        }
    }
}
