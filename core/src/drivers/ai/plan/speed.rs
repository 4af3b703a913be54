//! Plans the speed: backward from as far as the vehicle needs to stop, so that it brakes in time for every bend, crest
//! and patch of ice.

use super::path::Path;
use super::{Envelope, Situation};
use crate::body::GRAVITY;
use crate::drivers::route::{FittedPoint, LaneName};
use crate::fx;
use crate::math::Fx;

/// It aims for the planned speed this far ahead, in s, and at least this far, in m.
const LEAD_TIME: Fx = fx!(0.3);
const LEAST_LEAD: Fx = fx!(1.5);
/// No speed further above the present one than this, in m/s, needs planning: it means full throttle.
const HEADROOM: Fx = fx!(5);
/// It looks no further than so many points (1.6 km), which bounds the work on ice.
const HORIZON: i32 = 400;
/// Braking into a bend is weaker, so it looks this many times as far as it needs to stop on a straight.
const FORESIGHT: Fx = fx!(1.3);
/// A crest counts for more than its shape, since the springs unload early, and a dip for less.
const CREST_WEIGHT: Fx = fx!(1.3);
const DIP_WEIGHT: Fx = fx!(0.6);
/// The share of the banking that it counts on.
const BANK_TRUST: Fx = fx!(0.9);
/// The share of its braking that it keeps even at the limit of cornering.
const LEAST_BRAKING: Fx = fx!(0.1);
/// At an open route's end, a planned speed below this is a stop, in m/s.
const STOPPED: Fx = Fx::HALF;

pub(super) struct SpeedPlan {
    /// In m/s².
    pub(super) acceleration: Fx,
    /// By how much it is too fast to make the bends ahead, in m/s; negative if it has some in hand.
    pub(super) excess: Fx,
    /// Whether nothing ahead holds it back yet.
    pub(super) is_flat_out: bool,
    /// Whether it has stopped at the end of an open route.
    pub(super) is_at_the_end: bool,
}

/// The acceleration that reaches a speed within the lead time, in m/s².
pub(super) fn acceleration_to(wanted: Fx, speed: Fx) -> Fx {
    (wanted - speed) * LEAD_TIME.recip()
}

/// The cornering and braking that an envelope gives on ground of one grip, in g.
#[derive(Clone, Copy)]
struct Adhesion {
    grip: Fx,
    cornering: Fx,
    braking: Fx,
}

impl Adhesion {
    fn on(envelope: &Envelope<'_>, grip: Fx) -> Self {
        Self { grip, cornering: envelope.cornering_on(grip), braking: envelope.braking_on(grip) }
    }

    #[inline]
    fn step_onto(&mut self, envelope: &Envelope<'_>, grip: Fx) {
        if grip != self.grip {
            *self = Self::on(envelope, grip);
        }
    }
}

pub(super) fn plan(here: &Situation<'_>, path: &Path) -> SpeedPlan {
    let Situation { road, place, envelope, speed, .. } = here;
    let top = (*speed + HEADROOM).squared();
    let spacing = here.point().lanes.spacing;
    let lead = (*speed * LEAD_TIME).max(LEAST_LEAD);
    let aim = place.share + lead * here.point().on(path.lane).shape.length.max(fx!(2)).recip();
    let mut adhesion = Adhesion::on(envelope, here.point().on(path.lane).grip);
    let wanted_steps = points_to_stop(here, path.lane, top, adhesion).max(aim.floor()) + 2;
    let steps_left = (road.points().len() - 1 - place.index) as i32;
    let ends = !road.is_closed() && wanted_steps >= steps_left;
    let steps = if ends { steps_left } else { wanted_steps };

    // Squares of speeds: at the point in hand, and where it aims.
    let mut fastest = if ends { Fx::ZERO } else { top };
    let mut aimed = fastest;
    for step in (aim.floor().min(1)..steps).rev() {
        let point = &road.points()[road.step(place.index, step)];
        let lane = point.on(path.lane);
        adhesion.step_onto(envelope, lane.grip);
        let distance = (Fx::from_int(step) - place.share) * spacing;
        let curvature = lane.shape.curvature;
        let curvature = if distance < path.remaining() { path.shift(distance).bend(curvature) } else { curvature };
        let after = fastest;
        fastest = fastest_at(envelope, &adhesion, point, curvature, lane.shape.length, after);
        fastest = fastest.min(point.speed_limit.squared()).min(top);
        fastest = within_the_lock(envelope, &adhesion, curvature.abs(), fastest);
        if step == aim.floor() {
            aimed = fastest.lerp(after, aim - Fx::from_int(step));
        }
    }
    // v² = u² + 2·a·s. Slowing down takes the lead's time and not its least distance, or it would never stop.
    let within = if aimed < speed.squared() { (*speed * LEAD_TIME).max(fx!(0.05)) } else { lead };
    SpeedPlan {
        acceleration: (aimed - speed.squared()) * (within * 2).recip(),
        excess: *speed - fastest.sqrt(),
        is_flat_out: aimed >= top,
        is_at_the_end: ends && aimed < STOPPED.squared(),
    }
}

/// How many points it takes to stop from the square of a speed, with room to spare.
fn points_to_stop(here: &Situation<'_>, lane: LaneName, mut square: Fx, mut adhesion: Adhesion) -> i32 {
    /// It looks at one point in so many.
    const STRIDE: i32 = 4;
    let envelope = &here.envelope;
    let mut steps = 0;
    while square.is_positive() && steps < HORIZON {
        steps += STRIDE;
        let point = &here.road.points()[here.road.step(here.place.index, steps)];
        adhesion.step_onto(envelope, point.on(lane).grip);
        let slowing = braking(envelope, &adhesion, square) + GRAVITY * point.slope;
        square -= slowing.max(adhesion.braking) * point.lanes.spacing * (FORESIGHT.recip() * (2 * STRIDE));
    }
    steps
}

/// On a straight, at the square of a speed, in m/s².
#[inline]
fn braking(envelope: &Envelope<'_>, adhesion: &Adhesion, square: Fx) -> Fx {
    (adhesion.braking * (GRAVITY + envelope.downforce * square).max(Fx::ONE)).min(envelope.most_braking)
}

/// The square of the highest speed at a point from which it can be down to the square `after` a `length` further on.
#[inline]
fn fastest_at(
    envelope: &Envelope<'_>,
    adhesion: &Adhesion,
    point: &FittedPoint,
    curvature: Fx,
    length: Fx,
    after: Fx,
) -> Fx {
    // With b the banking toward the inside and p what presses it down for each v², it holds while
    // v²·κ − g·b ≤ μ·(g + v²·(p + κ·b)).
    let bank = -point.bank.times_sign_of(curvature) * BANK_TRUST;
    let hill = point.dip * if point.dip.is_negative() { CREST_WEIGHT } else { DIP_WEIGHT };
    let bend = curvature.abs();
    let pressing = hill + envelope.downforce + bend * bank;
    let demand = bend - adhesion.cornering * pressing;
    let supply = GRAVITY * (adhesion.cornering + bank).max(adhesion.cornering / 4);
    if after * demand >= supply {
        return supply / demand;
    }
    // Tyres that corner have less left for braking, and so have those that a crest unloads.
    let weight = (GRAVITY + pressing * after).max(fx!(0.5));
    let used = ((bend * after - GRAVITY * bank).abs() * (adhesion.cornering * weight).recip()).min(Fx::ONE);
    let spare = (Fx::ONE - used.squared()).max(LEAST_BRAKING);
    let tyres = (adhesion.braking * weight * spare).min(envelope.most_braking);
    let slowing = (tyres + envelope.drag * after + GRAVITY * point.slope).max(adhesion.braking);
    let entry = after + slowing * length * 2;
    if entry * demand > supply { supply / demand } else { entry }
}

/// The square of the highest speed, up to the square given, at which the steering still reaches a bend.
#[inline]
fn within_the_lock(envelope: &Envelope<'_>, adhesion: &Adhesion, bend: Fx, square: Fx) -> Fx {
    /// A bend that it cannot reach at all is taken at this speed, in m/s.
    const CREEPING: Fx = fx!(5);
    let steering = &envelope.steering;
    let geometric = bend * steering.per_curvature;
    if geometric + steering.understeer <= steering.least_lock {
        return square;
    }
    let spare = |speed: Fx, lock: Fx| {
        let cornering = adhesion.cornering * (GRAVITY + envelope.downforce * speed.squared()).max(Fx::ONE);
        lock - geometric - steering.understeer * (bend * speed.squared() * cornering.recip()).min(Fx::ONE)
    };
    let speed = square.sqrt();
    let (mut fast, mut fast_spare) = (speed, spare(speed, steering.lock.at(speed)));
    if !fast_spare.is_negative() {
        return square;
    }
    // Down the points of the lock's curve, to the first with some to spare.
    for [slow, lock] in steering.lock.points_backward().filter(|&[slow, _]| slow < speed) {
        let slow_spare = spare(slow, lock);
        if slow_spare.is_positive() {
            return slow.lerp(fast, slow_spare / (slow_spare - fast_spare)).max(CREEPING).squared().min(square);
        }
        (fast, fast_spare) = (slow, slow_spare);
    }
    CREEPING.squared().min(square)
}
