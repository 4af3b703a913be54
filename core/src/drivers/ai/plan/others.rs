//! The cars and props on the road nearby, in the road's terms.

use super::Situation;
use super::path::{Place, Section};
use crate::body::{BodyKind, Layers};
use crate::drivers::route::{LaneName, NO_LIMIT, Walk, leftward, level};
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::world::{Body, Car, World};

/// It minds so many, the nearest.
const MOST_OTHERS: usize = 6;
/// It minds what it would reach within this time, in s, or within its stopping distance.
const FORESIGHT: Fx = fx!(4);
/// It minds a car that would be beside it within this time, in s.
const MIRROR_TIME: Fx = fx!(1.5);
/// Anything slower than this, in m/s, is an obstacle rather than traffic.
pub(super) const CRAWLING: Fx = fx!(2.5);
/// A prop of less than this share of the vehicle's mass does it little harm.
const LIGHT: Fx = fx!(0.03);
/// What lies lower than this above the road, or higher, is not in the way, in m.
const LOWEST: Fx = fx!(0.15);
const HIGHEST: Fx = fx!(3);

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Car,
    HeavyProp,
    LightProp,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Other {
    pub(super) kind: Kind,
    /// Between the middles along the road, positive if it is ahead; and how near they are when the ends touch. In m.
    pub(super) ahead: Fx,
    pub(super) reach: Fx,
    /// Left of the road's middle; and between the middles across the road when the sides touch. In m.
    pub(super) offset: Fx,
    pub(super) touching: Fx,
    /// Along the road, in m/s and m/s².
    pub(super) speed: Fx,
    pub(super) acceleration: Fx,
    /// The lane that it seems to follow, and how far left of that it is, in m.
    following: Option<(LaneName, Fx)>,
    /// How fast it leaves that lane to the left, in m/s.
    drift: Fx,
}

impl Other {
    /// Between the bumpers, in m; negative while the two are side by side.
    pub(super) fn gap(&self) -> Fx {
        self.ahead.abs() - self.reach
    }

    pub(super) fn is_an_obstacle(&self) -> bool {
        self.kind != Kind::Car || self.speed < CRAWLING
    }

    /// Its offset after so many seconds, when it is at this section.
    #[inline]
    pub(super) fn offset_at(&self, section: &Section<'_>, seconds: Fx) -> Fx {
        /// A drift is taken to last this long, in s.
        const DRIFT_TIME: Fx = fx!(0.8);
        let drifted = self.drift * seconds.min(DRIFT_TIME);
        self.following.map_or(self.offset, |(lane, beside)| section.offset_of(lane) + beside) + drifted
    }
}

pub(super) struct Others {
    nearest: [Other; MOST_OTHERS],
    count: usize,
    /// The speed at which it gives way to cars on a road that crosses this one, in m/s.
    pub(super) giving_way: Fx,
}

impl Others {
    pub(super) fn all(&self) -> &[Other] {
        &self.nearest[..self.count]
    }

    pub(super) fn near(world: &World, own: &Car<'_>, here: &Situation<'_>) -> Self {
        let mut others = Self { nearest: Default::default(), count: 0, giving_way: NO_LIMIT };
        let stopping = here.envelope.stopping_on(here.point().on(LaneName::RacingLine).grip);
        let time = (here.speed * stopping.recip() * fx!(0.8)).clamp(FORESIGHT, fx!(30));
        let range = fx!(30) + here.speed * time;
        let Some(chassis) = world.body(own.body()) else { return others };
        let has_contact = world.definitions().content().rules.contact;
        for body in world.bodies() {
            let apart = body.pose().position - here.motion.position;
            let is_solid = || body.id() != own.body() && chassis.mask() & body.layers() != 0 && !body.is_taken_out();
            if !apart.shorter_than(range) || !is_noticed(here, &body, apart, time) || !is_solid() {
                continue;
            }
            let car = body.car().filter(|_| body.kind() == BodyKind::Car).and_then(|id| world.car(id.slot.into()));
            let other = match car {
                Some(car) if !has_contact || car.is_retired() || car.towed_by() == Some(own.id().slot.into()) => None,
                Some(car) => {
                    others.give_way(here, apart, car.velocity());
                    as_traffic(here, &car)
                }
                None if body.layers() == Layers::DEBRIS || body.mask() & chassis.layers() == 0 => None,
                None => as_obstacle(here, &body, chassis.mass()),
            };
            others.keep(other);
        }
        others
    }

    fn keep(&mut self, other: Option<Other>) {
        let Some(other) = other else { return };
        if self.count < MOST_OTHERS {
            self.nearest[self.count] = other;
            self.count += 1;
        } else if let Some(farthest) = self.nearest.iter_mut().max_by_key(|kept| kept.gap())
            && other.gap() < farthest.gap()
        {
            *farthest = other;
        }
    }

    /// Where roads cross, of two cars that would meet, the one that gets there later slows down.
    fn give_way(&mut self, here: &Situation<'_>, apart: Vec3, velocity: Vec3) {
        /// Nearer than this, in m, counts as meeting.
        const MEETING: Fx = fx!(9);
        let motion = here.motion;
        let left = leftward(motion.forward);
        let crossing = velocity.dot(left);
        if crossing.abs() < velocity.dot(motion.forward).abs().half().max(CRAWLING) {
            return;
        }
        let relative = velocity - motion.velocity;
        let arrives = (-apart.dot(left)).div_within(crossing, FORESIGHT);
        let distance = (apart + velocity * arrives).dot(motion.forward);
        let nearest = (-apart.dot(relative)).div_within(relative.dot(relative), FORESIGHT);
        let meets = nearest.is_positive() && level(apart + relative * nearest).shorter_than(MEETING);
        if meets && apart.y.abs() < fx!(4) && arrives.is_positive() && distance >= motion.speed * arrives {
            let later = arrives + MEETING / crossing.abs();
            self.giving_way = self.giving_way.min(((distance - MEETING) / later).max(Fx::ZERO));
        }
    }
}

/// A rough test, which spares most bodies the exact one.
fn is_noticed(here: &Situation<'_>, body: &Body<'_>, apart: Vec3, time: Fx) -> bool {
    let relative = body.velocity() - here.motion.velocity;
    let near = here.half_length + body.size().largest() + fx!(4);
    if apart.dot(here.motion.forward) < -near {
        let closing = relative.dot(here.motion.forward).max(Fx::ZERO);
        return apart.shorter_than(near + closing * MIRROR_TIME);
    }
    apart.shorter_than(near + fx!(6) + here.speed * fx!(0.7) + relative.length() * time)
}

/// Where a position is on this stretch of the road, and how far ahead, unless it is off it.
fn locate(here: &Situation<'_>, position: Vec3, size: Fx) -> Option<(Place, Fx)> {
    let Situation { road, place: own, .. } = here;
    let apart = position - here.motion.position;
    let spacing = here.point().lanes.spacing;
    // The walk starts from a guess, since it has a limit. A bend makes the guess too short, which is safe.
    let guess = (apart.dot(here.point().forward()) * spacing.recip() * fx!(0.9)).round();
    let start = road.step(own.index, guess);
    let guess = if road.is_closed() { guess } else { start as i32 - own.index as i32 };
    let Walk { index, steps } = road.follow(start, position);
    let point = &road.points()[index];
    let place = Place::at(road, index, position);
    // A grid may stand before an open route's first point, where the road is taken to run straight on.
    let before = if index == 0 && !road.is_closed() { point.ahead(position).min(Fx::ZERO) } else { Fx::ZERO };
    let off = position - point.centre - (point.forward() + Vec3::Y * point.slope) * before;
    let is_on_it = level(off).shorter_than(point.half_width + size + fx!(6))
        && (off.y - point.bank * place.offset).abs() < HIGHEST + size;
    // Near by, the straight distance is truer than the count of points, which is that of the road's middle.
    let ahead = match guess + steps {
        -3..=3 => apart.dot((here.point().forward() + point.forward()) * Fx::HALF),
        steps => (Fx::from_int(steps) + place.share - own.share) * spacing,
    };
    is_on_it.then_some((place, ahead))
}

fn as_traffic(here: &Situation<'_>, car: &Car<'_>) -> Option<Other> {
    /// A car follows the racing line if that is no more than this much further off than another lane, in m.
    const LINE_BIAS: Fx = fx!(0.4);
    /// Heading for a lane counts as being where the car will be in this time, in s.
    const HEADING_TIME: Fx = fx!(0.7);
    /// The sine of the angle to the road that does not widen a car. Lanes cross the road by that much, for both cars.
    const FREE_YAW: Fx = fx!(0.12);
    let (place, ahead) = locate(here, car.pose().position, Fx::HALF)?;
    let section =
        Section { ends: [place.index, place.next].map(|index| &here.road.points()[index]), share: place.share };
    let left = section.ends[0].left.lerp(section.ends[1].left, place.share);
    let forward = -leftward(left);
    // A car that stands across the road is as wide as it is long.
    let size = car.def().chassis.size;
    let nose = car.pose().rotation.basis().z;
    let [lengthwise, crosswise] = [forward, left].map(|axis| nose.dot(axis).abs());
    let speed = car.velocity().dot(forward);
    let drift_from = |lane| car.velocity().dot(left) - section.slope_of(lane) * speed;
    let misfit = |&lane: &LaneName| {
        let bias = if lane == LaneName::RacingLine { LINE_BIAS } else { Fx::ZERO };
        (place.offset - section.offset_of(lane)).abs() + drift_from(lane).abs() * HEADING_TIME - bias
    };
    let lane = if speed < CRAWLING { None } else { LaneName::ALL.into_iter().min_by_key(misfit) };
    Some(Other {
        kind: Kind::Car,
        ahead,
        reach: here.half_length + (size.z * lengthwise + size.x * crosswise).half(),
        offset: place.offset,
        touching: here.half_width + (size.x * lengthwise + size.z * (crosswise - FREE_YAW).max(Fx::ZERO)).half(),
        speed,
        acceleration: car.tyre_acceleration(),
        following: lane.map(|lane| (lane, place.offset - section.offset_of(lane))),
        drift: lane.map_or(car.velocity().dot(left), drift_from),
    })
}

fn as_obstacle(here: &Situation<'_>, body: &Body<'_>, own_mass: Fx) -> Option<Other> {
    let position = body.pose().position;
    let (place, ahead) = locate(here, position, body.size().largest().half())?;
    let point = &here.road.points()[place.index];
    let span = |axis: Vec3| {
        let spans = body.figures(position).map(|part| part.span(axis));
        spans.reduce(|all, each| (all.0.min(each.0), all.1.max(each.1))).unwrap_or_default()
    };
    let [(near, far), (right, left), (bottom, top)] = [point.forward(), point.left, Vec3::Y].map(span);
    let height = position.y - point.centre.y - point.bank * place.offset - point.slope * point.ahead(position);
    (height + top > LOWEST && height + bottom < HIGHEST).then(|| Other {
        kind: if !body.is_platform() && body.mass() < own_mass * LIGHT { Kind::LightProp } else { Kind::HeavyProp },
        ahead: ahead + (near + far).half(),
        reach: here.half_length + (far - near).half(),
        offset: place.offset + (right + left).half(),
        touching: here.half_width + (left - right).half(),
        speed: body.velocity().dot(point.forward()),
        drift: body.velocity().dot(point.left),
        ..Other::default()
    })
}
