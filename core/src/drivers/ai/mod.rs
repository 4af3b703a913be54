//! The computer's driver. It has only a player's controls, and no more grip or power than the car gives anyone.
//!
//! It has two halves. `plan` picks a path and a speed, and knows of the vehicle only its [`Envelope`]. `car` knows the
//! vehicle: it says what that envelope is, and turns the plan's [`Demand`] into steering and pedals.

mod car;
mod mind;
pub(crate) mod motion;
mod plan;
mod recovery;

pub(super) use mind::Mind;

use super::Route;
use super::cruise::without_reversing;
use super::memory::Memory;
use super::route::FittedRoad;
use crate::invalid::check_ranges;
use crate::math::Fx;
use crate::vehicle::{Buttons, Input};
use crate::world::race::Status;
use crate::world::{Car, World};
use crate::{Invalid, fx};
use car::Handling;
use motion::Motion;
use plan::{Demand, Envelope, Planner, Steering};
use serde::{Deserialize, Serialize};

/// Decisions a second, at least. Holding the controls in between saves work, and makes recordings small.
const DECISION_RATE: u16 = 30;
/// A chaser with a route keeps to it while its target is further away than this, in m.
const IN_SIGHT: Fx = fx!(50);
/// The share of its pace that a car keeps once it has finished.
const COOL_DOWN: Fx = fx!(0.8);
/// Below this pace a driver keeps this much further from the edges, in m.
const TIMID: Fx = fx!(0.8);
const TIMID_MARGIN: Fx = fx!(0.4);

/// How the computer drives a car. With neither a route nor a target it stands still.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[doc(alias = "bot", alias = "opponent")]
pub struct Ai {
    /// How hard it corners, brakes and accelerates, as a share of its best. From 0.1 to 1.
    pub pace: Fx,
    /// The slot of a car to chase.
    pub chase: Option<u16>,
    /// How far behind its target it stays, between bumpers, in m. From 0, which rams it, to 1,000.
    pub gap: Fx,
    /// Its own route, in place of the one that all share.
    pub route: Option<Route>,
}

impl Default for Ai {
    fn default() -> Self {
        Self { pace: Fx::ONE, chase: None, gap: Fx::ZERO, route: None }
    }
}

impl Ai {
    /// Checks the ranges.
    pub fn validate(&self) -> Result<(), Invalid> {
        check_ranges!(self; pace: 0.1, 1, ""; gap: 0, 1000, "m";);
        Ok(())
    }

    fn road<'a>(&self, world: &World, car: &Car<'_>, route: &'a Route) -> &'a FittedRoad {
        let margin = if self.pace < TIMID { TIMID_MARGIN } else { Fx::ZERO };
        // A two-wheeler that leans has its tyres about this far outside its centre of mass.
        let leaning = car.def().rider.as_ref().map_or(Fx::ZERO, |_| car.def().chassis.mass_height);
        route.fitted(world.definitions(), car.def().chassis.size.x.half() + leaning + margin)
    }

    /// Its pace at this moment. A slow driver is also an uneven one, better in some bends than in others.
    fn form(&self, world: &World, car: &Car<'_>) -> Fx {
        /// The form rises and falls within this time, in s, by this share of what the pace lacks.
        const PERIOD: i32 = 23;
        const SWING: Fx = fx!(0.3);
        /// The golden ratio spreads any number of cars evenly over that time.
        const SPREAD: Fx = fx!(0.618);
        let pace = self.pace.clamp(fx!(0.1), Fx::ONE);
        let phase = world.time() / PERIOD + SPREAD * i32::from(car.id().slot);
        let wave = ((phase - Fx::from_int(phase.floor())) * 4 - fx!(2)).abs() - Fx::ONE;
        pace * (Fx::ONE + (Fx::ONE - pace) * SWING * wave) * if car.finished() { COOL_DOWN } else { Fx::ONE }
    }
}

/// When a decision falls.
#[derive(Clone, Copy)]
struct Decision {
    /// Counts the decisions. Cars start at different numbers, which spreads their work over the ticks.
    number: u32,
    /// Until the next, in s.
    seconds: Fx,
}

impl Decision {
    fn is_one_in(self, decisions: u32) -> bool {
        self.number.is_multiple_of(decisions)
    }

    fn is_first_this_second(self) -> bool {
        self.is_one_in(DECISION_RATE.into())
    }
}

/// Fits the route to the car now, which its first decision would otherwise do.
pub(crate) fn prepare(ai: &Ai, world: &World, car: &Car<'_>, route: Option<&Route>) {
    if let Some(route) = route {
        ai.road(world, car, route);
    }
}

/// The input for this tick: a new decision, or the last one held.
pub(crate) fn input(ai: &Ai, world: &World, car: &Car<'_>, route: Option<&Route>, memory: &mut Memory) -> Input {
    let content = world.definitions().content();
    let period = u32::from(content.tick_rate / DECISION_RATE).max(1);
    let clock = world.tick().wrapping_add(car.id().slot.into());
    if !clock.is_multiple_of(period) && memory.input != Input::default() {
        memory.input.buttons = Buttons::default();
        return memory.input;
    }
    let target = ai.chase.filter(|&slot| slot != car.id().slot).and_then(|slot| world.car(slot.into()));
    if car.racer().is_some_and(|racer| racer.status() == Status::Retired) || route.is_none() && target.is_none() {
        memory.input = Input::STOPPING;
        return memory.input;
    }
    if world.tick() < content.rules.start_tick(content.tick_rate) {
        return Input::default();
    }

    let decision = Decision { number: clock / period, seconds: world.definitions().clock.seconds * period as i32 };
    let before = memory.input;
    let mind = memory.of_the_ai();
    let motion = Motion::of(car);
    let handling = Handling::of(world, car, &motion, ai.form(world, car));
    let envelope = |caution: Fx| handling.envelope(caution);
    let mut planner = Planner { world, car, motion: &motion, envelope: &envelope, decision, mind };
    let in_sight = |target: &Car<'_>| (target.pose().position - motion.position).shorter_than(IN_SIGHT + ai.gap);
    let demand = match (route, target) {
        (Some(route), target) if !target.as_ref().is_some_and(in_sight) => planner.follow(ai.road(world, car, route)),
        (_, Some(target)) => planner.chase(&target, ai.gap),
        (_, None) => return Input::STOPPING,
    };
    let input = recovery::back_up(&motion, &demand, before, decision, mind);
    let input = input.unwrap_or_else(|| handling.controls(&demand, before, decision.seconds, mind));
    let buttons = recovery::respawn_or_repair(world, car, &motion, &demand, decision, mind);
    memory.input = Input { buttons, ..without_reversing(input, car) };
    memory.input
}
