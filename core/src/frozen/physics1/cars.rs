//! The cars' wheels on the way into and out of the solver.

use super::group::Group;
use super::wheel::{Rig, Rolling, Vehicle, WheelRig};
use crate::buffer::grow;
use crate::collision::WheelQuery;
use crate::geometry::Polygon;
use crate::solver::{Motion, Substep, Wheels};
use crate::vehicle::{CarState, Input, WheelState};
use crate::world::World;
use crate::world::definitions::Definitions;
use crate::world::event::EventKind;
use crate::world::scratch::Scratch;
use crate::world::stages::cars::{self, CarStage};
use crate::world::stages::placement;
use crate::world::stages::sleep::Activity;
use alloc::vec::Vec;

/// The scratch of the cars and their wheels.
#[derive(Clone, Debug, Default)]
pub(crate) struct CarBuffers {
    /// By car slot.
    rigs: Vec<Rig>,
    /// By row of the wheels.
    wheel_rigs: Vec<WheelRig>,
    /// The slots of the cars that are solved with the touching bodies.
    touching: Vec<u16>,
    polygon: Polygon,
}

impl CarBuffers {
    /// Gives each car and wheel its row, and takes the memory that a crash needs.
    #[inline]
    pub(crate) fn fit(&mut self, cars: usize, wheels: usize) {
        /// More corners than most faces have.
        const CORNERS: usize = 32;
        self.rigs.resize_with(cars, Rig::default);
        self.wheel_rigs.resize_with(wheels, WheelRig::default);
        grow(&mut self.touching, cars);
        grow(&mut self.polygon.corners, CORNERS);
    }
}

/// Runs each car's systems and prepares its wheels, car by car, for when no component of a game comes between them.
pub(crate) fn run_systems_and_wheels(world: &mut World, inputs: &[Input]) {
    for slot in 0..world.state.cars.len() {
        if world.state.cars[slot].exists() && !world.state.chassis(slot).is_taken_out() {
            let World { definitions, state, scratch: Scratch { placements, demands, .. }, events, .. } = world;
            let stage = &mut CarStage { definitions, state, placements, demands, events };
            cars::run_car(stage, slot, inputs.get(slot).copied().unwrap_or_default());
            prepare_car(world, slot);
        }
    }
}

/// Finds the ground under each wheel, and takes its demand to the solver.
pub(crate) fn prepare_wheels(world: &mut World) {
    for slot in 0..world.state.cars.len() {
        if world.state.cars[slot].exists() && !world.state.chassis(slot).is_taken_out() {
            prepare_car(world, slot);
        }
    }
}

fn prepare_car(World { definitions, state, scratch, events, .. }: &mut World, slot: usize) {
    let Scratch { placements, activity, narrow_phase, motions, demands, frozen, work, .. } = scratch;
    let buffers = &mut frozen.physics1.cars;
    let row = &state.cars[slot];
    let body = usize::from(row.body);
    let setup = state.setup(definitions, slot);
    let rows = row.wheels(setup.model);
    let damage = state.damage_of(slot);
    let scene = placement::scene(definitions, &state.bodies, &state.settings, placements, work);
    let mut query = WheelQuery::new(
        &scene,
        row.body,
        &mut narrow_phase.nearby[body],
        &narrow_phase.neighbours,
        &mut buffers.polygon,
    );
    let mut car = Vehicle {
        setup,
        catalogue: &definitions.catalogue,
        clock: definitions.clock,
        demand: &demands.cars[slot],
        wheels: &mut state.wheels[rows.clone()],
        rig: &mut buffers.rigs[slot],
        wheel_rigs: &mut buffers.wheel_rigs[rows.clone()],
        notices: &mut |notice| events.report(EventKind::from_notice(slot as u16, notice)),
    };
    car.begin(row, placements[body].basis, &demands.wheels[rows]);
    let footings = car.find_footings(&mut query, damage.as_ref(), definitions.has_spikes);
    car.prepare_wheels(&footings, &scene, motions, substep_of(definitions, activity[body]));
}

#[inline]
fn substep_of(definitions: &Definitions, activity: Activity) -> &Substep {
    &definitions.substeps[usize::from(activity == Activity::Touching)]
}

/// Solves each car that only its wheels connect to the level, by itself.
pub(crate) fn solve_rolling(
    definitions: &Definitions,
    cars: &[CarState],
    activity: &[Activity],
    buffers: &mut CarBuffers,
    motions: &mut [Motion],
) {
    let (catalogue, substep) = (&definitions.catalogue, substep_of(definitions, Activity::Rolling));
    for (slot, car) in (0..).zip(cars) {
        if car.exists() && activity[usize::from(car.body)] == Activity::Rolling {
            let wheels = Rolling { catalogue, cars: &[slot], rigs: &mut buffers.rigs, wheels: &mut buffers.wheel_rigs };
            Group { bodies: &[car.body], contacts: &mut [], joints: &mut [], wheels }.solve(motions, substep);
        }
    }
}

/// The wheels of all other cars, to be solved with the bodies that touch.
pub(crate) fn touching_wheels<'a>(
    definitions: &'a Definitions,
    cars: &[CarState],
    activity: &[Activity],
    CarBuffers { rigs, wheel_rigs, touching, .. }: &'a mut CarBuffers,
) -> impl Wheels + use<'a> {
    let touches = |car: &CarState| car.exists() && activity[usize::from(car.body)] == Activity::Touching;
    touching.clear();
    touching.extend((0..).zip(cars).filter(|(_, car)| touches(car)).map(|(slot, _)| slot));
    Rolling { catalogue: &definitions.catalogue, cars: touching, rigs, wheels: wheel_rigs }
}

/// Writes what the solver found for the wheels and drivetrains into the state.
pub(crate) fn store_wheels(
    definitions: &Definitions,
    activity: &[Activity],
    buffers: &mut CarBuffers,
    cars: &mut [CarState],
    wheels: &mut [WheelState],
) {
    for (slot, car) in
        cars.iter_mut().enumerate().filter(|(_, car)| car.exists() && activity[usize::from(car.body)] != Activity::Idle)
    {
        let substep = substep_of(definitions, activity[usize::from(car.body)]);
        buffers.rigs[slot].finish(car, wheels, &buffers.wheel_rigs, &definitions.clock, substep);
    }
}
