//! Planning: where the vehicle should go, and how fast. It steers for its path at every decision, plans its speed at
//! every third one, and picks its lane at every sixth.

mod chase;
mod others;
mod path;
mod speed;
mod tracking;
mod traffic;

use super::motion::Motion;
use super::{Decision, Mind};
use crate::body::GRAVITY;
use crate::drivers::route::{FittedRoad, NO_LIMIT, Walk};
use crate::fx;
use crate::math::{Curve, Fx};
use crate::world::{Car, World};
use others::Others;
use path::{Path, Place};

const DECISIONS_PER_PLAN: u32 = 3;
const DECISIONS_PER_LANE: u32 = 6;
/// How fast it leaves its path for a car beside it, and how fast it returns, in m/s. Returning as fast would make it weave.
const NUDGING: Fx = fx!(5);
const RETURNING: Fx = fx!(1);

/// All that planning knows of a vehicle: its size, and how hard its driver dares to turn and to stop.
pub(super) struct Envelope<'a> {
    /// Cornering on ground of grip 1, in g; and the most on any ground, or it would tip over.
    pub(super) cornering: Fx,
    pub(super) most_cornering: Fx,
    /// Braking, in g, on ground of [`Envelope::GRIPS`]; and the most that its brakes give, in m/s².
    pub(super) braking: [Fx; 2],
    pub(super) most_braking: Fx,
    /// What the air adds to its weight, and takes from its speed, for each (m/s)², in 1/m.
    pub(super) downforce: Fx,
    pub(super) drag: Fx,
    /// How long it takes to answer the steering, in s.
    pub(super) response: Fx,
    /// Whether it must lean before it turns.
    pub(super) leans: bool,
    pub(super) steering: Steering<'a>,
}

/// What bends the steering reaches. A preset takes much of it away at speed.
pub(super) struct Steering<'a> {
    /// The share of the full lock that there is, by speed in m/s; and the least of those.
    pub(super) lock: &'a Curve,
    pub(super) least_lock: Fx,
    /// The share of the full lock that a bend takes: for each 1/m of its curvature, and more at the limit of cornering.
    pub(super) per_curvature: Fx,
    pub(super) understeer: Fx,
}

impl Envelope<'_> {
    /// Those of ice and of asphalt.
    pub(super) const GRIPS: [Fx; 2] = [fx!(0.3), fx!(1.2)];

    /// In g, on ground with this grip.
    fn cornering_on(&self, grip: Fx) -> Fx {
        /// Grip that it does not count on. It matters on ice, where a vehicle answers slowly and has none to spare for
        /// a correction.
        const RESERVE: Fx = fx!(0.05);
        let [_, asphalt] = Self::GRIPS;
        let reserve = (RESERVE * (Fx::ONE - grip * asphalt.recip())).clamp(Fx::ZERO, grip.max(Fx::ZERO) / 4);
        (self.cornering * (grip - reserve)).min(self.most_cornering).max(fx!(0.005))
    }

    fn braking_on(&self, grip: Fx) -> Fx {
        let [ice, asphalt] = Self::GRIPS;
        let braking = if grip < ice {
            self.braking[0] * grip * ice.recip()
        } else {
            self.braking[0].lerp(self.braking[1], (grip.min(asphalt * 2) - ice) * (asphalt - ice).recip())
        };
        braking.max(fx!(0.005))
    }

    /// In m/s², without help from the air.
    fn stopping_on(&self, grip: Fx) -> Fx {
        (self.braking_on(grip) * GRAVITY).min(self.most_braking)
    }
}

/// What the plan wants of the vehicle.
#[derive(Default)]
pub(super) struct Demand {
    /// Of its path, in 1/m, positive to the left.
    pub(super) curvature: Fx,
    /// In m/s².
    pub(super) acceleration: Fx,
    /// Whether no bend or car calls for less than all the speed that there is.
    pub(super) is_flat_out: bool,
    /// The rise of the road toward its left, per metre.
    pub(super) bank: Fx,
    /// What the road's banking and hills add to the vehicle's weight, in m/s².
    pub(super) pressing: Fx,
    /// From its nose to where it should go, in rad, positive to the left.
    pub(super) bearing: Fx,
    /// Whether its nose, and its tail, stand well beyond the road's edge and point further out.
    pub(super) overhangs: [bool; 2],
    /// How far it is below the road, in m.
    pub(super) depth: Fx,
    /// Whether it is where it should be, so that standing still is no trouble.
    pub(super) has_arrived: bool,
}

pub(super) struct Planner<'a> {
    pub(super) world: &'a World,
    pub(super) car: &'a Car<'a>,
    pub(super) motion: &'a Motion,
    /// For a driver who does not count on this share of the grip.
    pub(super) envelope: &'a dyn Fn(Fx) -> Envelope<'a>,
    pub(super) decision: Decision,
    pub(super) mind: &'a mut Mind,
}

/// The vehicle on its road, at one decision.
struct Situation<'a> {
    road: &'a FittedRoad,
    place: Place,
    motion: &'a Motion,
    envelope: Envelope<'a>,
    /// Not below 0, in m/s.
    speed: Fx,
    /// In m.
    half_length: Fx,
    half_width: Fx,
}

impl Planner<'_> {
    pub(super) fn follow(&mut self, road: &FittedRoad) -> Demand {
        let is_new = self.mind.point == 0;
        let size = self.car.def().chassis.size;
        let here = Situation {
            road,
            place: self.locate(road),
            motion: self.motion,
            envelope: (self.envelope)(self.mind.caution.get().clamp(Fx::ZERO, tracking::MOST_CAUTION)),
            speed: self.motion.speed.clamp(Fx::ZERO, NO_LIMIT),
            half_length: size.z.half(),
            half_width: size.x.half(),
        };
        let mut path = if is_new { Path::joining(&here) } else { Path::recall(self.mind) };
        let tracking = tracking::track(&here, &path, self.mind.nudge.get());
        tracking::learn_caution(&tracking, self.decision.seconds, self.mind);
        if is_new || self.decision.is_one_in(DECISIONS_PER_PLAN) {
            path = self.plan(&here, path, tracking.safe_speed);
        }
        let shortening = path.shift(Fx::ZERO).shortening(here.point().on(path.lane).shape.curvature);
        path.advanced(here.speed * self.decision.seconds * shortening).remember(self.mind);
        Demand {
            acceleration: self.mind.acceleration.get(),
            is_flat_out: self.mind.is_flat_out != 0,
            has_arrived: self.mind.has_arrived != 0,
            ..tracking.demand
        }
    }

    /// Notes the acceleration to hold until the next plan, and gives the path to follow from here.
    fn plan(&mut self, here: &Situation<'_>, mut path: Path, safe_speed: Fx) -> Path {
        let others = Others::near(self.world, self.car, here);
        let keenness = self.mind.keenness.get().clamp_unit();
        let mut plan = speed::plan(here, &path);
        if self.decision.is_one_in(DECISIONS_PER_LANE)
            && let Some(change) = traffic::better_path(here, &path, &others, keenness)
        {
            let changed = speed::plan(here, &change.path);
            if change.is_worth(here, &plan, &changed) {
                (path, plan) = (change.path, changed);
            }
        }
        let following = traffic::follow(here, &path, &others);
        let seconds = self.decision.seconds * DECISIONS_PER_PLAN as i32;
        let nudge = traffic::nudge(here, &path, &others);
        let nudged = self.mind.nudge.get();
        let is_returning = nudge.abs() < nudged.abs() && !(nudge * nudged).is_negative();
        self.mind.nudge.set(nudged.approach(nudge, if is_returning { RETURNING } else { NUDGING } * seconds));
        let following = traffic::eased(following, seconds, self.mind);
        let held_to = following.min(speed::acceleration_to(safe_speed.min(others.giving_way), here.speed));
        self.mind.keenness.set(traffic::keenness_after(keenness, following, plan.acceleration, seconds));
        self.mind.acceleration.set(plan.acceleration.min(held_to));
        self.mind.is_flat_out = (plan.is_flat_out && held_to > plan.acceleration.min(GRAVITY)).into();
        // Past a stage's finish it parks behind whoever is ahead.
        let is_parked = self.car.finished() && !here.road.is_closed() && here.speed < Fx::ONE && held_to < fx!(3);
        self.mind.has_arrived = (plan.is_at_the_end || is_parked).into();
        path
    }

    /// Where the vehicle is on the road. It searches only when it has lost its place.
    fn locate(&mut self, road: &FittedRoad) -> Place {
        /// This far outside the road, in m, it is more likely on another part of the route.
        const ASTRAY: Fx = fx!(15);
        let position = self.motion.position;
        let known = self.mind.point.checked_sub(1).map(|index| road.follow(index as usize, position));
        let is_near = |index: usize| {
            let point = &road.points()[index];
            (position - point.centre).shorter_than(point.half_width + ASTRAY)
        };
        let index = match known {
            // A search costs as much as a thousand decisions, so a vehicle that is really far off makes few.
            Some(Walk { index, steps }) if is_near(index) || !self.decision.is_first_this_second() => {
                self.mind.progress.set(self.mind.progress.get() + Fx::from_int(steps));
                index
            }
            _ => {
                let nearest = road.nearest(position, self.motion.forward);
                // One that stands apart from an open route joins it at its beginning.
                let kept = known.map_or(0, |walk| walk.index);
                road.follow(if is_near(nearest) || road.is_closed() { nearest } else { kept }, position).index
            }
        };
        self.mind.point = index as u32 + 1;
        Place::at(road, index, position)
    }
}
