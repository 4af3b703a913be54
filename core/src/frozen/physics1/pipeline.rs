//! The order of a tick's stages.

use super::impacts::finish_contacts;
use super::manifold::ManifoldBuilder;
use super::narrow_phase::{Constraints, find_manifolds, prepare_contacts};
use super::{cars, solve, triggers};
use crate::buffer::grow;
use crate::vehicle::Input;
use crate::world::game::{self, Stage};
use crate::world::scratch::{self, Scratch};
use crate::world::stages::cars::{CarStage, run_systems};
use crate::world::stages::{budget, contacts, debris, ghosts, impacts, placement, race, sleep};
use crate::world::state::State;
use crate::world::{Command, World, edit};

/// The scratch that only this revision uses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Buffers {
    builder: ManifoldBuilder,
    pub(crate) cars: cars::CarBuffers,
    constraints: Constraints,
}

/// Takes the memory for so many contacts.
pub(crate) fn make_room(state: &mut State, scratch: &mut Scratch, contacts: usize) {
    let Constraints { manifolds, contacts: prepared, .. } = &mut scratch.frozen.physics1.constraints;
    grow(&mut state.contacts, contacts);
    grow(manifolds, contacts);
    grow(prepared, contacts);
}

/// One tick.
pub(crate) fn step(world: &mut World, inputs: &[Input], commands: &[Command]) {
    world.state.header.tick = world.state.header.tick.saturating_add(1);
    world.events.begin_tick(world.state.header.tick);
    let was_over = world.is_over();

    edit::apply_commands(&mut world.editor(), commands);
    let overridden = game::run_before_cars(world, inputs);
    let inputs = overridden.as_deref().unwrap_or(inputs);
    edit::press_buttons(&mut world.editor(), inputs);

    if !detect_collisions(world) {
        return;
    }

    if world.definitions.components.is_empty() {
        cars::run_systems_and_wheels(world, inputs);
    } else {
        run_systems(car_stage(world), inputs);
        game::run_stage(world, Stage::Wheels);
        cars::prepare_wheels(world);
    }

    if world.scratch.work.is_exhausted() {
        return;
    }
    solve_and_move(world);

    let World { definitions, state, scratch, events } = world;
    let editor = &mut edit::Editor { definitions, state, events, work: &scratch.work };
    debris::expire(editor, scratch.restless.slots());
    impacts::apply_impacts(editor, &scratch.impacts);
    race::call_countdown(definitions, state.header.tick, events);
    race::judge(definitions, state, &scratch.departures, was_over, events, &scratch.work);

    if let Some(buffer) = overridden {
        game::run_after_tick(world, buffer);
    }
}

/// From where the bodies are to the constraints between them. Says whether the budget covers solving those.
fn detect_collisions(World { definitions, state, scratch, events }: &mut World) -> bool {
    scratch::make_room(definitions, state, scratch, events);
    scratch.frozen.physics1.cars.fit(state.cars.len(), state.wheels.len());
    let Scratch { placements, motions, activity, broad_phase, pairs, islands, narrow_phase, frozen, .. } = scratch;
    let Buffers { builder, constraints, .. } = &mut frozen.physics1;
    let work = &scratch.work;
    scratch.restless.list_all(state.bodies.len());
    let slots = scratch.restless.slots();

    budget::charge_state(state, work);
    placement::place_bodies(definitions, &state.bodies, slots, placements, motions);
    broad_phase.update(placements, slots, usize::MAX, work);
    broad_phase.list_pairs(placements, |_| true, usize::MAX, pairs, work);
    if work.is_exhausted() {
        return false;
    }
    let links = pairs.iter().copied().chain(state.joints.iter().map(|joint| joint.bodies));
    sleep::find_sleepers(definitions, &mut state.bodies, slots, links, islands, activity);
    ghosts::clear_ghosts(&mut state.bodies, slots, &state.joints, pairs, work);

    let scene = &placement::scene(definitions, &state.bodies, &state.settings, placements, work);
    let narrow = &mut builder.narrow;
    triggers::update_overlaps(definitions, scene, narrow, &mut scratch.overlaps, &mut state.overlaps, events);
    find_manifolds(scene, pairs, &state.joints, builder, narrow_phase, activity, &mut constraints.manifolds);
    let count = constraints.manifolds.len() + state.joints.len();
    if !budget::afford_solving(definitions, state, slots, activity, count, work) {
        return false;
    }
    prepare_contacts(scene, &definitions.catalogue.surfaces, &state.contacts, motions, constraints);
    contacts::prepare_joints(scene, &state.joints, motions, activity, &mut constraints.joints);
    true
}

fn car_stage(World { definitions, state, scratch, events }: &mut World) -> CarStage<'_> {
    CarStage { definitions, state, placements: &scratch.placements, demands: &mut scratch.demands, events }
}

/// From the constraints to where the bodies are at the end of the tick.
fn solve_and_move(World { definitions, state, scratch, events }: &mut World) {
    let Scratch { placements, motions, activity, frozen, touching, .. } = scratch;
    let Buffers { constraints, cars: rigs, .. } = &mut frozen.physics1;

    cars::solve_rolling(definitions, &state.cars, activity, rigs, motions);
    let wheels = cars::touching_wheels(definitions, &state.cars, activity, rigs);
    solve::solve_touching(definitions, activity, wheels, constraints, touching, motions);

    let scene = &placement::scene(definitions, &state.bodies, &state.settings, placements, &scratch.work);
    let solved = impacts::Solved { definitions, scene, cars: &state.cars, motions };
    solve::store_joints(&constraints.joints, &mut state.joints);
    finish_contacts(&solved, constraints, &mut state.contacts, &mut scratch.impacts, events);
    solve::stop_tunnelling(scene, touching, &constraints.manifolds, motions);

    race::note_departures(&state.cars, &state.bodies, &mut scratch.departures);
    cars::store_wheels(definitions, activity, rigs, &mut state.cars, &mut state.wheels);
    solve::move_bodies(motions, activity, &mut state.bodies);
    sleep::count_still_ticks(definitions, touching, &mut state.bodies);
}
