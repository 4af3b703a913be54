//! The rows of a car's wheels, when it is spawned, put down or repaired.

use super::editor::Editor;
use crate::body::{BodyKind, LEVEL};
use crate::geometry::Ray;
use crate::math::{Fx, Vec3};
use crate::vehicle::{HubState, RetarderState, TyreState, WheelState};
use crate::world::definitions::Definitions;
use crate::world::query;
use crate::world::state::State;
use bytemuck::Zeroable;

/// Gives a slot, which had `old_count` wheels, those of the car that is in it now, and renumbers the later cars'.
pub(super) fn fit_wheels(definitions: &Definitions, state: &mut State, slot: usize, old_count: usize) {
    let mut first = 0;
    for (index, car) in state.cars.iter_mut().enumerate() {
        let count =
            if car.exists() { car.wheels(&definitions.catalogue.cars[usize::from(car.model)]).len() } else { 0 };
        if index == slot {
            state.wheels.splice(first..first + old_count, core::iter::repeat_n(WheelState::zeroed(), count));
            let hubs = definitions.revision.hubs_per_wheel;
            state.hubs.splice(
                first * hubs..(first + old_count) * hubs,
                core::iter::repeat_n(HubState::zeroed(), count * hubs),
            );
        }
        car.first_wheel = if car.exists() { first as u16 } else { 0 };
        first += count;
    }
    debug_assert_eq!(first, state.wheels.len());
    fit_tyres(definitions, state, slot);
    let has_retarder = state.car(slot).is_some() && state.model(definitions, slot).def.retarder.is_some();
    let row = RetarderState { car: slot as u32, ..RetarderState::zeroed() };
    state.retarders.splice(state.retarder_rows(slot), has_retarder.then_some(row));
}

/// Gives a slot a new tyre for each wheel of its car, if their condition is kept.
pub(super) fn fit_tyres(definitions: &Definitions, state: &mut State, slot: usize) {
    let model = state.car(slot).map(|_| state.model(definitions, slot)).filter(|model| model.def.tyre.has_condition());
    let tyres = model.into_iter().flat_map(|model| model.mounts.iter().map(|_| TyreState::new(slot, &model.def.tyre)));
    state.tyres.splice(state.tyre_rows(slot), tyres);
}

/// Sets a car's engine, gearbox and wheels turning as at a speed. Flat and lost wheels stay so.
pub(super) fn start_rolling(definitions: &Definitions, state: &mut State, slot: usize, speed: Fx) {
    let setup = state.setup(definitions, slot);
    let retarder = state.retarder_rows(slot);
    state.retarders[retarder].iter_mut().for_each(|retarder| retarder.held_speed.set(speed));
    let car = &mut state.cars[slot];
    setup.start_rolling(car, speed);
    state.hubs.get_mut(car.wheels(setup.model)).unwrap_or_default().fill(HubState::zeroed());
    for (index, wheel) in state.wheels[car.wheels(setup.model)].iter_mut().enumerate() {
        let flat = wheel.flat;
        let lost = wheel.lost;
        *wheel = WheelState::rolling(&setup, index, speed);
        wheel.flat = flat;
        wheel.lost = lost;
    }
}

/// Notes what the wheels of a car that has just been put down stand on, so that it reads right before its first step.
pub(crate) fn probe_ground(editor: &mut Editor<'_>, slot: usize) {
    let Editor { definitions, state, work, .. } = editor;
    let Some(car) = state.car(slot) else { return };
    let setup = state.setup(definitions, slot);
    let pose = state.chassis(slot).pose;
    for (index, row) in car.wheels(setup.model).enumerate() {
        let axle = setup.model.mounts[index].axle;
        let def = &setup.def.axle[axle];
        let corner = &setup.model.corners[axle];
        let radius = setup.radius(index, state.wheels[row].flat != 0);
        let reach = radius - corner.starting_travel(def, None) + corner.squash;
        let ray = Ray::new(pose.to_world(setup.hub(index)), -pose.rotation.basis().y, reach);
        let hit = query::cast_ray(definitions, state, &ray, work, |body| body.kind() == BodyKind::Prop);
        state.wheels[row].travel.set(corner.starting_travel(def, hit.map(|hit| radius - hit.distance)));
        state.hubs[row].set_normal(hit.map_or(Vec3::ZERO, |hit| hit.normal));
        state.wheels[row].put_on(hit.map(|hit| hit.surface), setup.rest_load(index));
        state.wheels[row].ground = hit.and_then(|hit| hit.body).map_or(LEVEL, |body| body.slot);
    }
}

/// Inflates a car's flat tyres, but for those that still stand on what flattened them.
pub(super) fn inflate(definitions: &Definitions, state: &mut State, slot: usize) {
    let rows = state.wheel_rows(definitions, slot);
    let deflates = |surface: u8| definitions.catalogue.surfaces[usize::from(surface)].deflates;
    for wheel in &mut state.wheels[rows] {
        wheel.flat &= u8::from(wheel.surface().is_some_and(deflates));
    }
}

/// Puts back the wheels that have come off a car.
pub(super) fn reattach(definitions: &Definitions, state: &mut State, slot: usize) {
    let rows = state.wheel_rows(definitions, slot);
    for wheel in &mut state.wheels[rows] {
        wheel.lost = 0;
    }
}
