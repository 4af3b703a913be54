//! Adding, changing and removing cars.

use super::bodies::{add_body, free_row, put_row, remove_body, world_is_full};
use super::editor::Editor;
use super::placing::{Stance, put_down};
use super::slots::{free_slot, next_generation};
use super::wheels::fit_wheels;
use super::{settings, towing};
use crate::Invalid;
use crate::body::{BodyKind, BodySetting, BodyState, SettingsState};
use crate::damage::DamageState;
use crate::geometry::Ray;
use crate::math::{Fx, Pose, Vec3};
use crate::vehicle::{Behavior, CarModel, CarState, Upgrades};
use crate::world::command::CarSpawn;
use crate::world::definitions::Definitions;
use crate::world::event::EventKind;
use crate::world::race::Marshal;
use crate::world::{capacity, query};
use bytemuck::Zeroable;

fn find_model(definitions: &Definitions, model: u16) -> Result<&CarModel, Invalid> {
    definitions.catalogue.cars.get(usize::from(model)).ok_or_else(|| Invalid::new("model", "is not in the catalogue"))
}

pub(super) fn spawn_car(editor: &mut Editor<'_>, spawn: &CarSpawn) -> Result<(), Invalid> {
    let definitions = editor.definitions;
    let model = find_model(definitions, spawn.model)?;
    let stance = Stance::checked(spawn.pose, spawn.speed)?;
    definitions.check_behavior(spawn.behavior)?;
    model.def.upgrades.allows(&spawn.upgrades).map_err(|error| error.within("upgrades"))?;
    if let Some(tower) = spawn.towed_by {
        towing::check_towing(editor, tower.into(), &model.def)?;
    }
    let slot = free_slot(&editor.state.cars, CarState::exists, capacity::CARS).ok_or_else(world_is_full)?;
    let body = BodyState::new(BodyKind::Car, model.chassis(false), spawn.pose);
    let body = add_body(editor, body).ok_or_else(world_is_full)?;

    let state = &mut *editor.state;
    let mut car = CarState::new(spawn.model, spawn.behavior, spawn.upgrades, spawn.enable, spawn.disable);
    car.generation = next_generation(&mut state.header.cars_spawned);
    car.body = body.slot;
    let chassis = &mut state.bodies[usize::from(body.slot)];
    chassis.car = slot as u16;
    chassis.car_generation = car.generation;
    put_row(&mut state.cars, slot, car);
    definitions.components.reset_slot(&mut state.game, state.cars.len(), slot);
    fit_wheels(definitions, state, slot, 0);
    editor.events.report(EventKind::Spawned { car: slot as u16, model: spawn.model });
    put_down(editor, slot, stance);
    if let Some(tower) = spawn.towed_by {
        towing::put_behind(editor, slot, tower.into());
        towing::couple(editor, slot, tower.into());
    }
    editor.charge_road_search();
    let state = &mut *editor.state;
    if let Some(marshal) = definitions.marshal(state.header.tick).filter(|_| model.def.is_powered()) {
        marshal.enter(&mut state.racers, &mut state.laps, slot, spawn.pose.position);
    }
    Ok(())
}

/// Takes a car out of all that depends on its model: its train, and its damage.
fn detach_from_model(editor: &mut Editor<'_>, slot: usize) {
    towing::uncouple(editor, slot);
    if let Some(trailer) = editor.state.trailer_of(slot) {
        towing::uncouple(editor, trailer);
    }
    editor.state.set_damage(DamageState::intact(slot as u16));
}

pub(super) fn despawn_car(editor: &mut Editor<'_>, slot: usize) {
    let old_wheels = editor.state.wheel_rows(editor.definitions, slot).len();
    detach_from_model(editor, slot);
    remove_body(editor, editor.state.cars[slot].body.into());
    let Editor { definitions, state, events, .. } = editor;
    state.cars[slot] = CarState::zeroed();
    fit_wheels(definitions, state, slot, old_wheels);
    free_row(&mut state.cars, slot, CarState::exists);
    definitions.components.reset_slot(&mut state.game, state.cars.len(), slot);
    Marshal::withdraw(&mut state.racers, &mut state.laps, slot);
    events.report(EventKind::Despawned { car: slot as u16 });
}

/// Swaps a car for another model that moves as it did.
pub(crate) fn change_car(editor: &mut Editor<'_>, slot: usize, model: u16) -> Result<(), Invalid> {
    let definitions = editor.definitions;
    let old = *editor.state.chassis(slot);
    let body = editor.state.cars[slot].body;
    let old_model = &definitions.bodies[usize::from(old.model)];
    let settings = SettingsState::find(&editor.state.settings, body).map(|row| row.changes(old_model));

    // The new car takes the old one's origin, so no round of swaps and upgrades moves it. A lowered car has that below
    // the ground, and the new one then starts on the ground instead.
    let height = old_model.mass_centre.y;
    let lowering = (height - editor.state.setup(definitions, slot).rest_height()).max(Fx::ZERO);
    let down = Ray::new(old.pose.position, -old.pose.rotation.basis().y, height);
    let ground = query::cast_ray(definitions, editor.state, &down, editor.work, |body| body.is_platform());
    let depth = ground.map_or(height, |ground| ground.distance.max(height - lowering));
    let pose = old.pose.then(&Pose::at(Vec3::Y * -depth));
    replace_car(editor, slot, model, Stance { pose, ..Stance::of(definitions, editor.state, slot) })?;

    let state = &mut *editor.state;
    let chassis = &mut state.bodies[usize::from(body)];
    chassis.velocity = old.velocity;
    chassis.spin = old.spin;
    // It keeps what the game has set, but for the mass. Layers that were the old model's become the new one's.
    state.settings.retain(|row| row.body != body);
    for setting in settings.into_iter().flatten().filter(|setting| !matches!(setting, BodySetting::Mass(_))) {
        settings::store(definitions, state, body.into(), setting);
    }
    Ok(())
}

/// Makes the car in a slot an intact one of a model, and puts it down.
pub(crate) fn replace_car(editor: &mut Editor<'_>, slot: usize, model: u16, stance: Stance) -> Result<(), Invalid> {
    let definitions = editor.definitions;
    let chassis = find_model(definitions, model)?.chassis(false);
    let old_wheels = editor.state.wheel_rows(definitions, slot).len();
    editor.wake_around(editor.state.cars[slot].body.into());
    detach_from_model(editor, slot);
    let state = &mut *editor.state;
    let old = state.cars[slot];
    let behavior = Behavior::from_code(old.behavior);
    let fresh = CarState::new(model, behavior, Upgrades::default(), old.switches.enabled, old.switches.disabled);
    state.cars[slot] = CarState { generation: old.generation, body: old.body, input: old.input, ..fresh };
    state.bodies[usize::from(old.body)].model = chassis;
    fit_wheels(definitions, state, slot, old_wheels);
    put_down(editor, slot, stance);
    editor.events.report(EventKind::CarChanged { car: slot as u16, model });
    Ok(())
}
