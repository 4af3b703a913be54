//! The race's rules, applied to how the cars moved in this tick.

use crate::body::{BodyState, Ghost};
use crate::math::Vec3;
use crate::vehicle::CarState;
use crate::work::{Meter, price};
use crate::world::definitions::Definitions;
use crate::world::event::{EventKind, EventLog};
use crate::world::race::Status;
use crate::world::state::State;

/// Notes where each car is before the tick moves it.
pub(crate) fn note_departures(cars: &[CarState], bodies: &[BodyState], departures: &mut [Vec3]) {
    for (car, departure) in cars.iter().zip(departures).filter(|(car, _)| car.exists()) {
        *departure = bodies[usize::from(car.body)].pose.position;
    }
}

/// Reports each second of the countdown, and the start.
pub(crate) fn call_countdown(definitions: &Definitions, tick: u32, events: &mut EventLog) {
    let content = definitions.content();
    if let Some(call) = content.rules.starters_call(tick, content.tick_rate) {
        events.report(EventKind::Race(call));
    }
}

/// Counts checkpoints and laps, and ends the race. `was_over` is whether it had ended before this tick.
pub(crate) fn judge(
    definitions: &Definitions,
    State { header, cars, bodies, racers, laps, .. }: &mut State,
    departures: &[Vec3],
    was_over: bool,
    events: &mut EventLog,
    work: &Meter,
) {
    let Some(marshal) = definitions.marshal(header.tick) else { return };
    let mut report = |event| {
        work.charge(1, price::EVENT);
        events.report(EventKind::Race(event));
    };
    for (slot, car) in cars.iter().enumerate().filter(|(_, car)| car.exists()) {
        let path = [departures[slot], bodies[usize::from(car.body)].pose.position];
        let half_width = definitions.catalogue.cars[usize::from(car.model)].def.chassis.size.x.half();
        marshal.drive(racers, laps, slot, path, half_width, &mut report);
        if work.is_exhausted() {
            break;
        }
    }
    marshal.close(racers, was_over, &mut report);
    for (racer, car) in racers.iter().zip(&*cars) {
        if racer.takes_part() && racer.status() == Status::Retired {
            bodies[usize::from(car.body)].ghost = Ghost::RETIRED;
        }
    }
}
