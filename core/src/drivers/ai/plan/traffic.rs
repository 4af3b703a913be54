//! Picks a lane among cars and props, and a speed that does not hit them.

use super::Situation;
use super::others::{CRAWLING, Kind, Other, Others};
use super::path::{Path, Section};
use super::speed::{SpeedPlan, acceleration_to};
use crate::drivers::ai::Mind;
use crate::drivers::route::{LaneName, NO_LIMIT};
use crate::fx;
use crate::math::Fx;

/// The gap that it wants between its side and another's, in m. With less than the least, the other is in its way.
const WANTED_CLEARANCE: Fx = fx!(0.9);
const LEAST_CLEARANCE: Fx = fx!(0.3);
/// Between bumpers, in m: nearer than this, two cars are side by side.
const ALONGSIDE: Fx = fx!(2);
/// It follows at this distance, in m, and this time, in s.
const FOLLOWING_GAP: Fx = fx!(2.5);
const FOLLOWING_TIME: Fx = fx!(0.22);
/// It keeps this much further behind an obstacle, in m, to have room to steer round it.
const STEERING_ROOM: Fx = fx!(5);
/// It goes round a car that it would reach within this time, in s.
const PASSING_TIME: Fx = fx!(3.5);
/// A driver who is held up expects to pass at this much more speed, in m/s.
const PASSING_SPEED: Fx = fx!(4);
/// It gets keen to pass within this time of being held up, and loses that within this one, in s.
const IMPATIENCE: Fx = fx!(0.8);
const RESIGNATION: Fx = fx!(5);
/// Where it cannot go round a prop, it meets a heavy or a light one at these speeds, in m/s.
const SHOVING_SPEED: Fx = fx!(4);
const SCATTERING_SPEED: Fx = fx!(20);

/// It takes the path that costs least. These are for being in each lane, and for any change.
const LANE_COSTS: [Fx; 5] = [fx!(0), fx!(1), fx!(1), fx!(2), fx!(2)];
const CHANGE_COST: Fx = fx!(0.6);
/// This is for giving up a change that has just begun. It fades within this time, in s.
const COMMITMENT_COST: Fx = fx!(6);
const COMMITMENT_TIME: Fx = fx!(1.5);
/// These are for each metre of clearance that it lacks: to the road's edge, a car beside it, an obstacle, and a car ahead.
const EDGE_COST: i32 = 15;
const ALONGSIDE_COST: i32 = 15;
const OBSTACLE_COST: i32 = 8;
const PASSING_COST: Fx = fx!(2.5);
/// From this saving, a change avoids a crash rather than gains time.
const URGENT: Fx = fx!(7);

/// When and where the vehicle will be level with another.
struct Encounter<'a> {
    /// At three moments of it: how far on the vehicle is, in m, the road there, and the other's offset.
    moments: [(Fx, Section<'a>, Fx); 3],
    touching: Fx,
    /// The side of the other on which it must stay, as it is there already: 1 is the left. 0 leaves the choice.
    side: Fx,
}

impl<'a> Encounter<'a> {
    /// `closing` is how fast it gains on the other, in m/s.
    fn with(here: &Situation<'a>, other: &Other, closing: Fx) -> Self {
        let is_beside = other.gap() < ALONGSIDE || other.ahead.is_negative();
        let moments = if other.is_an_obstacle() && !is_beside {
            let seconds = other.gap().div_within(closing.max(Fx::ONE), fx!(4));
            let distance = other.ahead + other.speed * seconds;
            [-other.reach, Fx::ZERO, other.reach].map(|along| {
                let section = here.section(distance + along);
                (distance + along, section, other.offset_at(&section, seconds))
            })
        } else {
            let meeting =
                if is_beside { Fx::ZERO } else { other.gap().div_within(closing.max(fx!(0.1)), PASSING_TIME) };
            // It is past a much slower car soon.
            let passing = (other.reach * 2 + ALONGSIDE).div_within(closing.abs().max(Fx::ONE), fx!(1.6));
            [fx!(0.15), fx!(0.55), Fx::ONE].map(|share| {
                let seconds = meeting + passing * share;
                let theirs = other.ahead + other.speed * seconds;
                let distance = if is_beside { here.speed * seconds } else { theirs };
                let section = here.section(distance);
                (distance, section, other.offset_at(&if is_beside { here.section(theirs) } else { section }, seconds))
            })
        };
        Self { moments, touching: other.touching, side: side_to_keep(here, other) }
    }

    /// How far a lane itself lies on the wrong side of the other, in m. A path to it would cross over sooner or later.
    fn trespass(&self, lane: LaneName) -> Fx {
        let (_, section, offset) = &self.moments[2];
        let beside = (section.offset_of(lane) - *offset).times_sign_of(self.side);
        if self.side.is_zero() { Fx::ZERO } else { (self.touching - beside).max(Fx::ZERO) }
    }

    /// The least gap between their sides along a path, in m.
    fn clearance(&self, path: &Path) -> Fx {
        let across = self.moments.map(|(distance, section, offset)| path.offset(&section, distance) - offset);
        // It cannot be on one side at first and on the other at last.
        let side = if self.side.is_zero() { across[1] } else { self.side };
        across.into_iter().map(|across| across.times_sign_of(side)).fold(Fx::MAX, Fx::min) - self.touching
    }
}

/// The side of another that the vehicle is on, 1 for the left, if the two are side by side or about to be; or else 0.
fn side_to_keep(here: &Situation<'_>, other: &Other) -> Fx {
    /// In s.
    const SOON: Fx = fx!(1.2);
    let across = here.place.offset - other.offset;
    let closing = (here.speed - other.speed).times_sign_of(other.ahead).max(Fx::ZERO);
    let is_beside = other.gap() < ALONGSIDE + closing * SOON && across.abs() > other.touching * fx!(0.6);
    if is_beside { across.signum() } else { Fx::ZERO }
}

pub(super) struct Change {
    pub(super) path: Path,
    /// By how much it is cheaper than staying.
    saving: Fx,
}

impl Change {
    /// Whether the vehicle can make it at its speed, given the plans for the present path and for this one.
    pub(super) fn is_worth(&self, here: &Situation<'_>, staying: &SpeedPlan, changing: &SpeedPlan) -> bool {
        /// It can be this share too fast, since it plans with grip in hand; and this share to avoid a crash.
        const EXCESS: Fx = fx!(0.01);
        const URGENT_EXCESS: Fx = fx!(0.04);
        let is_urgent = self.saving >= URGENT;
        let stopping = here.envelope.stopping_on(here.point().on(self.path.lane).grip);
        let costs_little = changing.acceleration >= staying.acceleration.min(Fx::ZERO) - stopping / 4;
        let most_excess = staying.excess.max(Fx::ZERO) + here.speed * if is_urgent { URGENT_EXCESS } else { EXCESS };
        changing.excess <= most_excess && (is_urgent || costs_little)
    }
}

/// What it costs to lack a metre of clearance to another, and how fast it expects to gain on that, in m/s.
fn concern(here: &Situation<'_>, other: &Other, keenness: Fx) -> Option<(Fx, Fx)> {
    let closing = here.speed - other.speed;
    if other.is_an_obstacle() {
        return (other.ahead > -other.reach - Fx::ONE).then_some((OBSTACLE_COST.into(), closing));
    }
    if !side_to_keep(here, other).is_zero() {
        return Some((ALONGSIDE_COST.into(), closing));
    }
    // It does not dodge a car that sits behind it.
    if other.ahead.is_negative() {
        return None;
    }
    let eagerness = closing.ramp(Fx::HALF, fx!(2.5)).max(keenness);
    let closing = closing.max(PASSING_SPEED * eagerness);
    let is_in_reach = other.gap() < closing * PASSING_TIME + here.speed * FOLLOWING_TIME;
    (is_in_reach && eagerness.is_positive()).then_some((PASSING_COST * eagerness, closing))
}

fn cost_on_an_empty_road(here: &Situation<'_>, path: &Path) -> Fx {
    /// A path is no longer like its lane once it lies this share of the way to the centre of that lane's bend.
    const ASKEW: Fx = fx!(0.15);
    const ASKEW_COST: i32 = 20;
    /// The inside of a hairpin is to be shunned from this share of the full lock.
    const SHARP: Fx = fx!(0.6);
    const SHARP_COST: i32 = 12;
    let straying = |share: Fx| {
        let distance = path.remaining() * share;
        let section = here.section(distance);
        let shift = path.shift(distance).offset;
        let offset = section.offset_of(path.lane) + shift;
        let askew = ((section.curvature_of(path.lane) * shift).abs() - ASKEW).max(Fx::ZERO);
        (offset - section.within_room(offset)).abs() * EDGE_COST + askew * ASKEW_COST
    };
    let sharpness = |seconds: Fx| {
        let bend = here.section(here.speed * seconds).ends[1].on(path.lane).shape.curvature.abs();
        (bend * here.envelope.steering.per_curvature - SHARP).clamp_unit() * SHARP_COST
    };
    let change = if path.remaining().is_positive() {
        [fx!(0.2), fx!(0.4), fx!(0.65)].into_iter().map(straying).fold(Fx::ZERO, Fx::max)
    } else {
        Fx::ZERO
    };
    let hairpin =
        if path.lane == LaneName::RacingLine { Fx::ZERO } else { sharpness(fx!(0.8)).max(sharpness(fx!(1.5))) };
    LANE_COSTS[path.lane as usize] + change + hairpin
}

/// A path that costs less than the present one, if there is any.
pub(super) fn better_path(here: &Situation<'_>, present: &Path, others: &Others, keenness: Fx) -> Option<Change> {
    if others.all().is_empty() && present.lane == LaneName::RacingLine {
        return None;
    }
    // A change must be complete before the nearest obstacle.
    let obstacles = others.all().iter().filter(|other| other.is_an_obstacle() && other.ahead > other.reach);
    let within = obstacles.map(Other::gap).min().unwrap_or(Fx::MAX);
    let paths = LaneName::ALL.map(|lane| {
        let is_in_time = || present.remaining() <= within || present.remaining() < here.half_length * 4;
        if lane == present.lane && is_in_time() { *present } else { present.changing_to(here, lane, within) }
    });
    let mut costs = paths.each_ref().map(|path| cost_on_an_empty_road(here, path));
    let mut staying = costs[present.lane as usize];
    for other in others.all() {
        let Some((price, closing)) = concern(here, other, keenness) else { continue };
        let encounter = Encounter::with(here, other, closing);
        let cost_of = |path: &Path| {
            let lacking = (WANTED_CLEARANCE - encounter.clearance(path)).clamp(Fx::ZERO, fx!(2));
            let trespass = if other.is_an_obstacle() { Fx::ZERO } else { encounter.trespass(path.lane).min(fx!(3)) };
            price * (lacking + trespass / 4)
        };
        paths.iter().zip(&mut costs).for_each(|(path, cost)| *cost += cost_of(path));
        staying += cost_of(present);
    }
    let (path, cost) = paths.into_iter().zip(costs).min_by_key(|&(_, cost)| cost)?;
    let age = present.done().div_within(here.speed.max(fx!(5)) * COMMITMENT_TIME, Fx::ONE);
    let commitment = if present.remaining().is_positive() { COMMITMENT_COST * (Fx::ONE - age) } else { Fx::ZERO };
    let saving = staying - cost - CHANGE_COST - commitment;
    saving.is_positive().then_some(Change { path, saving })
}

/// The most acceleration, in m/s², that keeps it off whatever is in its way.
pub(super) fn follow(here: &Situation<'_>, path: &Path, others: &Others) -> Fx {
    /// It plans to stop behind another with this share of its braking.
    const BRAKING_SHARE: Fx = fx!(0.65);
    /// It goes by the speed that the other will have in this time, in s.
    const ANTICIPATION: Fx = fx!(0.35);
    /// A car that its path only grazes is soon passed. Between these clearances, in m, it may go up to this much faster
    /// than it would behind that car, in m/s.
    const GRAZING: [Fx; 2] = [fx!(-0.3), fx!(0.5)];
    const GRAZING_SPEED: Fx = fx!(5);
    let stopping = here.envelope.stopping_on(here.point().on(path.lane).grip) * BRAKING_SHARE;
    let limit = |other: &Other| {
        let closing = here.speed - other.speed;
        let gap = other.gap();
        let clearance = Encounter::with(here, other, closing.max(PASSING_SPEED)).clearance(path);
        let will_meet = clearance < if other.is_an_obstacle() { LEAST_CLEARANCE } else { GRAZING[1] };
        let overlaps = (here.place.offset - other.offset).abs() < other.touching + LEAST_CLEARANCE.half();
        let is_upon_it = overlaps && gap < ALONGSIDE + closing.max(Fx::ZERO) * fx!(0.6);
        if !will_meet && !is_upon_it {
            return NO_LIMIT;
        }
        let may_graze = !is_upon_it && !other.is_an_obstacle();
        let extra = if may_graze { clearance.ramp(GRAZING[0], GRAZING[1]) * GRAZING_SPEED } else { Fx::ZERO };
        let speed = (other.speed + other.acceleration.min(Fx::ZERO) * ANTICIPATION).max(Fx::ZERO);
        if gap.is_negative() && !other.is_an_obstacle() {
            // Of two cars side by side that are running out of room, the one behind drops back.
            return (speed - fx!(2)).max(CRAWLING) + extra;
        }
        let margin = FOLLOWING_GAP + if other.is_an_obstacle() { STEERING_ROOM } else { speed * FOLLOWING_TIME };
        // v² = u² + 2·a·s
        let safe = (speed.squared() + stopping * (gap - margin) * 2).sqrt();
        (safe + extra).max(match other.kind {
            Kind::LightProp => SCATTERING_SPEED,
            Kind::HeavyProp => SHOVING_SPEED,
            Kind::Car if other.is_an_obstacle() && (!will_meet && gap > Fx::HALF || gap.is_negative()) => CRAWLING,
            Kind::Car => Fx::ZERO,
        })
    };
    let slowest = others.all().iter().filter(|other| other.ahead.is_positive()).map(limit).min();
    acceleration_to(slowest.unwrap_or(NO_LIMIT), here.speed)
}

/// How far left of its path it should keep for now, in m: clear of the cars beside it, and on the road. This is a reflex,
/// for what the choice of a path did not foresee.
pub(super) fn nudge(here: &Situation<'_>, path: &Path, others: &Others) -> Fx {
    /// It looks this far ahead, in s.
    const REFLEX_TIME: Fx = fx!(0.5);
    /// It keeps this gap, in m, and for that puts this much of itself beyond the room that it has.
    const GAP: Fx = fx!(0.55);
    const BEYOND_THE_ROOM: Fx = fx!(0.6);
    let distance = here.speed * REFLEX_TIME;
    let section = here.section(distance);
    let planned = path.offset(&section, distance);
    let (mut least, mut most) = (-NO_LIMIT, NO_LIMIT);
    for other in others.all().iter().filter(|other| other.kind == Kind::Car) {
        let side = side_to_keep(here, other);
        let ahead = other.ahead + (other.speed - here.speed) * REFLEX_TIME;
        if !side.is_zero() && ahead.abs().min(other.ahead.abs()) < other.reach + Fx::ONE {
            let theirs = other.offset_at(&here.section(distance + ahead), REFLEX_TIME);
            if side.is_positive() {
                least = least.max(theirs + other.touching + GAP);
            } else {
                most = most.min(theirs - other.touching - GAP);
            }
        }
    }
    let on_the_road = section.within_room(planned);
    let clear = if least > most { (least + most).half() } else { on_the_road.clamp(least, most) };
    let within = section.within_room(clear);
    within + (clear - within).limit(BEYOND_THE_ROOM) - planned
}

/// Lets the most acceleration that the traffic allows fall at once, and rise only gradually, so that the feet stay calm.
pub(super) fn eased(allowed: Fx, seconds: Fx, mind: &mut Mind) -> Fx {
    /// No vehicle accelerates harder than this, in m/s².
    const UNHINDERED: Fx = fx!(20);
    /// It comes off the brakes at once down to this, in m/s². From there it rises by this much a second, and as much again
    /// for each m/s² that it has.
    const COASTING: Fx = fx!(-1.5);
    const RISE: Fx = fx!(4);
    /// In a pack, what the traffic allows jumps up and down from plan to plan. So when it is slowing down and the traffic
    /// allows this much more, in m/s², it waits for so many plans before it believes that, braking no harder than this.
    const SUDDEN: Fx = fx!(1);
    const DOUBTED_PLANS: u8 = 3;
    const DOUBTFUL_BRAKING: Fx = fx!(-4);
    let last = UNHINDERED - mind.restraint.get();
    let has_cleared = last.is_negative() && allowed > last + SUDDEN;
    mind.clear_plans = if has_cleared { mind.clear_plans.saturating_add(1) } else { 0 };
    let most = if (1..=DOUBTED_PLANS).contains(&mind.clear_plans) {
        last.max(DOUBTFUL_BRAKING)
    } else {
        last.max(COASTING) + (RISE + last.max(Fx::ZERO) * 2) * seconds
    };
    let eased = allowed.min(most).min(UNHINDERED);
    mind.restraint.set(UNHINDERED - eased);
    eased
}

/// How keen it is to pass after so many more seconds, given what the traffic and the road each allow it, in m/s².
pub(super) fn keenness_after(keenness: Fx, by_traffic: Fx, by_road: Fx, seconds: Fx) -> Fx {
    let is_held_up = by_traffic < by_road.min(fx!(2)) - Fx::HALF;
    (keenness + if is_held_up { seconds * IMPATIENCE.recip() } else { -seconds * RESIGNATION.recip() }).clamp_unit()
}
