//! Running components in a tick. A component may read the whole world, so these stages take all of it.

use super::installed::Fitted;
use super::turn::MOST_ACCELERATION;
use super::{Bytes, Stage, Turn};
use crate::Invalid;
use crate::body::{BodyState, MAX_SPEED, wake};
use crate::math::{Fx, Random};
use crate::solver::Motion;
use crate::vehicle::Input;
use crate::work::price;
use crate::world::command::Command;
use crate::world::definitions::Definitions;
use crate::world::event::EventKind;
use crate::world::instance::World;
use crate::world::scratch::{AppliedForce, Requests};
use crate::world::state::State;
use crate::world::{capacity, edit};
use alloc::vec::Vec;
use core::mem::take;

/// Hands the seats' inputs to their cars, and gives a game's components their first turn of a tick. It returns the
/// cars' inputs as these leave them, unless the world has neither seats nor components.
#[inline]
pub(crate) fn run_before_cars(world: &mut World, inputs: &[Input]) -> Option<Vec<Input>> {
    if world.definitions.components.is_empty() && world.state.seats.is_empty() {
        return None;
    }
    route_inputs(&world.state, inputs, &mut world.scratch.requests);
    run_stage(world, Stage::Before);
    for (seat, &input) in world.state.seats.iter_mut().zip(&world.scratch.requests.seat_inputs) {
        seat.input = input;
    }
    let mut buffer = take(&mut world.scratch.inputs);
    buffer.clone_from(&world.scratch.requests.inputs);
    Some(buffer)
}

/// The first inputs are the seats'. Each further one is for the car in its slot, unless a seat has that car.
fn route_inputs(state: &State, inputs: &[Input], requests: &mut Requests) {
    let Requests { inputs: by_car, seat_inputs: by_seat, .. } = requests;
    by_car.clear();
    by_car.extend(inputs.iter().take(capacity::CARS));
    by_seat.clear();
    if state.seats.is_empty() {
        return;
    }
    by_car.resize(by_car.len().max(state.seats.len()).max(state.cars.len()), Input::default());
    by_seat.extend(by_car[..state.seats.len()].iter_mut().map(take));
    for (seat, &input) in state.seats.iter().zip(&*by_seat) {
        if let Some(slot) = seat.car(&state.cars) {
            by_car[slot] = input;
        }
    }
}

/// Gives the components their last turn of a tick, and takes back the buffer that [`run_before_cars`] gave out.
pub(crate) fn run_after_tick(world: &mut World, buffer: Vec<Input>) {
    // These were given at `Stage::Wheels`, while no body could come or go.
    apply_requested_commands(world);
    run_stage(world, Stage::After);
    world.scratch.inputs = buffer;
}

/// Gives each component that is on its turn; at [`Stage::Start`], only those that have yet to start.
pub(crate) fn run_stage(world: &mut World, stage: Stage) {
    for index in 0..world.definitions.components.list().len() {
        if stage != Stage::Wheels {
            start_component(world, index);
        }
        let place = world.definitions.components.list()[index].place;
        if stage != Stage::Start && place.is_running(&world.state.game, None) {
            give_turn(world, index, stage);
        }
        if stage != Stage::Wheels {
            apply_requested_commands(world);
        }
    }
    let World { definitions, state, scratch, .. } = world;
    let forces = &mut scratch.requests.forces;
    match stage {
        Stage::Before => wake_pushed_bodies(forces, &mut state.bodies),
        Stage::Wheels => hand_forces_to_solver(forces, &state.bodies, &mut scratch.motions),
        _ => apply_forces_as_impulses(forces, definitions, &mut state.bodies),
    }
}

/// Starts a component for the world and for each car, where it is on and has yet to start.
fn start_component(world: &mut World, index: usize) {
    let place = world.definitions.components.list()[index].place;
    if place.start(&mut world.state.game, None) {
        give_turn(world, index, Stage::Start);
        apply_requested_commands(world);
    }
    for slot in 0..world.state.cars.len() {
        let on = place.is_running(&world.state.game, None) && world.state.cars[slot].exists();
        if on && place.start(&mut world.state.game, Some(slot)) {
            give_turn(world, index, Stage::StartCar(slot as u16));
        }
    }
}

fn give_turn(world: &mut World, index: usize, stage: Stage) {
    // A turn costs more with each car, and copies the components' state.
    world.scratch.work.charge(world.state.game.len(), price::ROW);
    if !world.scratch.work.spend(1 + world.state.cars.len() / 8, price::COMMAND) {
        return;
    }
    // What the component may change is moved out of the world, so that it can read the rest meanwhile.
    let mut requests = take(&mut world.scratch.requests);
    let mut wheels = take(&mut world.scratch.demands.wheels);
    let mut table = take(&mut requests.table);
    table.clone_from(&world.state.game);

    let Fitted { code, place, .. } = &world.definitions.components.list()[index];
    let random = (world.definitions.revision.with_random)(&world.state, index, stage, &mut |random| {
        let mut turn = Turn {
            world,
            stage,
            index: index as u8,
            place: *place,
            random,
            requests: &mut requests,
            wheels: &mut wheels,
        };
        code.run(stage, &mut turn, Bytes { table: &mut table, place: *place, cars: &world.state.cars });
    });

    world.state.game.copy_from_slice(&table);
    world.state.header.random = random;
    for kind in requests.events.drain(..) {
        world.events.report(kind);
    }
    requests.table = table;
    world.scratch.requests = requests;
    world.scratch.demands.wheels = wheels;
}

/// Gives a turn random numbers of its own, which depend on the world's seed, the tick, the component and the stage.
/// What one turn draws then changes nothing that another does.
pub(crate) fn with_random(state: &State, index: usize, stage: Stage, turn: &mut dyn FnMut(&mut Random)) -> Random {
    let stage = match stage {
        Stage::Start => 0,
        Stage::Before => 1,
        Stage::Wheels => 2,
        Stage::After => 3,
        Stage::StartCar(slot) => 4 | u64::from(slot) << 8,
        Stage::Spawned(body) => 5 | u64::from(body.slot) << 8 | u64::from(body.generation) << 24,
    };
    let seed = state.header.random;
    turn(&mut seed.branch(state.header.tick.into()).branch(index as u64).branch(stage));
    seed
}

/// Carries out the components' commands, and those that they lead to, up to a capacity. The rest are refused.
fn apply_requested_commands(world: &mut World) {
    let mut done = 0;
    while let Some((component, command)) = world.scratch.requests.commands.get(done).cloned() {
        done += 1;
        let outcome = Invalid::count("commands", done, capacity::COMMANDS)
            .and_then(|()| edit::apply_command(&mut world.editor(), &command));
        if let Err(reason) = outcome {
            world.events.refuse(EventKind::GameCommandRefused { component }, command, reason);
        } else if matches!(command, Command::SpawnCar(_) | Command::SpawnProp(_)) {
            let spawned = world.events().iter().rev().find_map(|event| match event.kind {
                EventKind::Spawned { car, .. } => world.car(car.into()).map(|car| car.body()),
                EventKind::PropSpawned { body, .. } => Some(body),
                _ => None,
            });
            if let Some(body) = spawned {
                give_turn(world, component.into(), Stage::Spawned(body));
            }
        }
    }
    world.scratch.requests.commands.clear();
}

/// Forces from before the bodies are placed wait for [`Stage::Wheels`], but must keep those bodies awake.
fn wake_pushed_bodies(forces: &[AppliedForce], bodies: &mut [BodyState]) {
    for force in forces {
        wake(bodies, force.body.slot);
    }
}

/// The force on a body that sleeps through this tick stays in the list, and becomes an impulse when the tick ends.
fn hand_forces_to_solver(forces: &mut Vec<AppliedForce>, bodies: &[BodyState], motions: &mut [Motion]) {
    let limit = |part: Fx| part.limit(MOST_ACCELERATION);
    forces.retain(|&AppliedForce { body, linear, angular }| {
        let slot = usize::from(body.slot);
        let Some(row) = bodies.get(slot).filter(|row| row.id(slot) == body) else { return false };
        if row.asleep == 0 {
            let motion = &mut motions[slot];
            motion.acceleration = (motion.acceleration + linear).map(limit);
            motion.angular_acceleration = (motion.angular_acceleration + angular).map(limit);
        }
        row.asleep != 0
    });
}

fn apply_forces_as_impulses(forces: &mut Vec<AppliedForce>, definitions: &Definitions, bodies: &mut [BodyState]) {
    let seconds = definitions.clock.seconds;
    for AppliedForce { body, linear, angular } in forces.drain(..) {
        let slot = usize::from(body.slot);
        if let Some(row) = bodies.get_mut(slot).filter(|row| row.id(slot) == body && !row.is_taken_out()) {
            row.velocity = (row.velocity + linear * seconds).map(|part| part.limit(MAX_SPEED));
            let most_spin = definitions.bodies[usize::from(row.model)].most_spin;
            row.spin = (row.spin + angular * seconds).map(|part| part.limit(most_spin));
            row.still_ticks = 0;
        }
    }
}
