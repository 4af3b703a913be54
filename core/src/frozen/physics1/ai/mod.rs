//! Revision 1 of the computer's driver.
//!
//! About thirty times a second it finds its place on the route, picks a lane through the traffic, plans its speed and
//! works the controls.

mod ability;
mod chase;
mod controls;
pub(crate) mod lanes;
mod path;
mod recovery;
mod speed;
mod traffic;

use crate::drivers::Ai;
use crate::drivers::ai::motion::Motion;
use crate::drivers::cruise::without_reversing;
use crate::drivers::memory::Memory;
use crate::drivers::route::Walk;
use crate::fx;
use crate::math::{Fx, Packed};
use crate::vehicle::{Buttons, Input};
use crate::world::race::Status;
use crate::world::{Car, World};
use ability::Ability;
use lanes::Route;
use path::RoutePosition;

/// Decisions a second, at least. Holding the controls in between saves work, and makes recordings small.
const DECISION_RATE: u16 = 30;
/// A chaser with a route keeps to it while its target is further away than this, in m.
const IN_SIGHT: Fx = fx!(50);
/// The share of its grip that a car uses once it has finished.
const COOL_DOWN: Fx = fx!(0.8);

/// What the driver wants of the car.
struct Demand {
    /// Of its path, in 1/m, positive to the left.
    curvature: Fx,
    /// In m/s².
    acceleration: Fx,
    /// From the car's nose to where it should go, in rad, positive to the left.
    bearing: Fx,
    overhang: Overhang,
    /// Whether it is where it should be, so that standing still is no trouble.
    arrived: bool,
}

/// How far each end of the car is beyond the edge of the road while it points further out, in m.
#[derive(Clone, Copy)]
struct Overhang {
    nose: Fx,
    tail: Fx,
}

impl Overhang {
    /// For an end that points back to the road, or where there is no road.
    const CLEAR: Fx = fx!(-1);
}

/// One decision: all that the driver knows, and its memory.
struct Decision<'a> {
    world: &'a World,
    car: &'a Car<'a>,
    motion: Motion,
    ability: Ability,
    /// Until the next decision, in s.
    seconds: Fx,
    memory: &'a mut Memory,
}

pub(crate) fn input(
    ai: &Ai,
    world: &World,
    car: &Car<'_>,
    route: Option<&crate::drivers::Route>,
    memory: &mut Memory,
) -> Input {
    let content = world.definitions().content();
    let period = u32::from(content.tick_rate / DECISION_RATE).max(1);
    // Cars take turns, which spreads the work over the ticks.
    let due = (world.tick() % period + u32::from(car.id().slot)).is_multiple_of(period);
    if !due && memory.input != Input::default() {
        memory.input.buttons = Buttons::default();
        return memory.input;
    }
    let status = car.racer().map(|racer| racer.status());
    let route = route.map(crate::drivers::Route::with_first_lanes);
    let target = ai.chase.filter(|&slot| slot != car.id().slot).and_then(|slot| world.car(slot.into()));
    if status == Some(Status::Retired) || route.is_none() && target.is_none() {
        memory.input = Input::STOPPING;
        return memory.input;
    }
    if world.tick() < content.rules.start_tick(content.tick_rate) {
        return Input::default();
    }

    let motion = Motion::of(car);
    let seconds = Fx::ratio(period.into(), content.tick_rate.into());
    let pace = ai.pace.clamp(fx!(0.1), Fx::ONE) * if status == Some(Status::Finished) { COOL_DOWN } else { Fx::ONE };
    let ability = Ability::of(world, car, pace, seconds, memory);
    let mut decision = Decision { world, car, motion, ability, seconds, memory };
    let in_sight = |target: &Car<'_>| (target.pose().position - motion.position).shorter_than(IN_SIGHT + ai.gap);
    let demand = match (route, target) {
        (Some(route), target) if !target.as_ref().is_some_and(in_sight) => decision.follow(route),
        (_, Some(target)) => decision.chase(&target, ai.gap),
        (_, None) => return Input::STOPPING,
    };
    let input = decision.recover(&demand).unwrap_or_else(|| decision.controls_for(&demand));
    decision.memory.input = Input { buttons: decision.respawn_or_repair(&demand), ..without_reversing(input, car) };
    decision.memory.input
}

impl Decision<'_> {
    fn follow(&mut self, route: &Route) -> Demand {
        let place = self.locate(route);
        let allowed = self.read_traffic(route, &place);
        let lane = self.hold_lane(route, &place);
        let plan = self.plan_speed(route, &place, allowed.min(lane.safe_speed));
        // Past a stage's finish it parks behind whoever is ahead.
        let parked = self.car.finished() && !route.is_closed() && allowed < Fx::ONE;
        Demand { acceleration: plan.acceleration, arrived: plan.is_at_the_end || parked, ..lane.demand }
    }

    /// Where the car is on the route. It searches only when it has lost its place.
    fn locate(&mut self, route: &Route) -> RoutePosition {
        /// This far outside the road, in m, the car is more likely on another part of the route.
        const ASTRAY: Fx = fx!(15);
        let position = self.motion.position;
        let known = self.memory.point.checked_sub(1).map(|index| route.follow(index as usize, position));
        let is_near = |index: usize| {
            let point = &route.points()[index];
            (position - point.centre).shorter_than(point.half_width + ASTRAY)
        };
        let index = match known {
            // A search costs as much as a thousand decisions, so a car that is really far off makes few.
            Some(Walk { index, steps }) if is_near(index) || !self.is_first_this_second() => {
                self.memory.headway.set(self.memory.headway.get() + Fx::from_int(steps));
                index
            }
            _ => {
                let nearest = route.nearest(position, self.motion.forward);
                // A car that stands apart from an open route joins it at its beginning.
                let kept = known.map_or(0, |walk| walk.index);
                route.follow(if is_near(nearest) || route.is_closed() { nearest } else { kept }, position).index
            }
        };
        self.memory.point = index as u32 + 1;
        let place = RoutePosition::at(route, index, position);
        if known.is_none() {
            self.memory.lane = Packed::new(place.nearest_lane(route));
            self.memory.wanted_lane = self.memory.lane;
        }
        place
    }

    /// True for one decision a second.
    fn is_first_this_second(&self) -> bool {
        self.world.time() - Fx::from_int(self.world.time().floor()) < self.seconds
    }
}
