//! The cars' share of a tick: their systems, and their wheels on the way into and out of the solver.

use super::contacts::NarrowPhase;
use super::placement;
use super::sleep::Activity;
use crate::body::{BodyState, Ghost, MAX_SPEED};
use crate::collision::{Placement, WheelQuery};
use crate::geometry::Polygon;
use crate::math::Vec3;
use crate::solver::{Group, Motion, Substep, Wheels};
use crate::vehicle::{CarDef, CarState, Hold, Input, Rig, Rolling, Vehicle, WheelRig, WheelState};
use crate::work::Meter;
use crate::world::definitions::Definitions;
use crate::world::event::{EventKind, EventLog};
use crate::world::state::State;
use alloc::vec::Vec;
use core::ops::Range;

/// The scratch of the cars and their wheels.
#[derive(Clone, Debug, Default)]
pub(crate) struct CarBuffers {
    /// By car slot.
    rigs: Vec<Rig>,
    /// By row of the wheels.
    pub(crate) wheel_rigs: Vec<WheelRig>,
    /// The slots of the cars that are solved with the touching bodies.
    touching: Vec<u16>,
    polygon: Polygon,
}

impl CarBuffers {
    /// Gives each car and wheel its row.
    #[inline]
    pub(crate) fn fit(&mut self, cars: usize, wheels: usize) {
        self.rigs.resize_with(cars, Rig::default);
        self.wheel_rigs.resize_with(wheels, WheelRig::default);
    }

    /// Takes the memory that a crash of so many cars needs.
    pub(crate) fn reserve(&mut self, cars: usize) {
        /// More corners than most faces have.
        const CORNERS: usize = 32;
        self.touching.reserve(cars.saturating_sub(self.touching.len()));
        self.polygon.corners.reserve(CORNERS.saturating_sub(self.polygon.corners.len()));
    }
}

/// What the cars' systems and wheels work with.
pub(crate) struct CarStage<'a> {
    pub(crate) definitions: &'a Definitions,
    pub(crate) state: &'a mut State,
    pub(crate) placements: &'a [Placement],
    pub(crate) activity: &'a [Activity],
    pub(crate) narrow_phase: &'a NarrowPhase,
    pub(crate) motions: &'a mut [Motion],
    pub(crate) buffers: &'a mut CarBuffers,
    pub(crate) events: &'a mut EventLog,
    pub(crate) work: &'a Meter,
}

/// Runs each car's systems, as far as the demand on each wheel.
pub(crate) fn run_systems(stage: CarStage<'_>, inputs: &[Input]) {
    run_cars::<true, false>(stage, inputs);
}

/// Finds the ground under each wheel, and takes its demand to the solver.
pub(crate) fn prepare_wheels(stage: CarStage<'_>, inputs: &[Input]) {
    run_cars::<false, true>(stage, inputs);
}

/// Both, car by car, for when no component of a game comes between them.
pub(crate) fn run_systems_and_wheels(stage: CarStage<'_>, inputs: &[Input]) {
    run_cars::<true, true>(stage, inputs);
}

fn run_cars<const DEMANDS: bool, const WHEELS: bool>(mut stage: CarStage<'_>, inputs: &[Input]) {
    for slot in 0..stage.state.cars.len() {
        if stage.state.cars[slot].exists() {
            run_car::<DEMANDS, WHEELS>(&mut stage, slot, inputs.get(slot).copied().unwrap_or_default());
        }
    }
}

/// One car's systems. The axles write each wheel's demand and the aids edit it; then the wheels take it to the solver.
fn run_car<const DEMANDS: bool, const WHEELS: bool>(stage: &mut CarStage<'_>, slot: usize, input: Input) {
    let CarStage { definitions, state, placements, activity, narrow_phase, motions, buffers, events, work } = stage;
    let (row, catalogue) = (&state.cars[slot], &definitions.catalogue);
    let (body, model) = (usize::from(row.body), &catalogue.cars[usize::from(row.model)]);
    let (input, hold) = effective_input(state, slot, &model.def, input, state.is_on_the_grid(definitions));
    let towing_lights = row.towed_by.checked_sub(1).map(|tower| state.cars[usize::from(tower)].lights);
    let faults = state.damage_of(slot).map(|damage| damage.faults());
    let ground = ground_velocity(state, row.wheels(model), state.bodies[body].pose.position);
    let substep = substep_of(definitions, activity[body]);
    let scene = placement::scene(definitions, &state.bodies, placements, work);
    let mut query =
        WheelQuery::new(&scene, row.body, &narrow_phase.nearby[body], &narrow_phase.neighbours, &mut buffers.polygon);
    let mut notices = |notice| events.report(EventKind::from_notice(slot as u16, notice));
    let mut car = Vehicle::new(
        (catalogue, state.header.preset as u8, definitions.clock),
        (&mut state.cars[slot], &mut state.wheels),
        (&mut buffers.rigs[slot], &mut buffers.wheel_rigs),
        (&state.bodies[body], &placements[body].basis, ground),
        &mut notices,
    );

    if DEMANDS {
        car.inputs(input, hold);
        car.steering();
        car.limiter();
        car.engine();
        car.clutch();
        car.gearbox();
        car.differentials();
        car.aerodynamics();
        car.axles();
        car.aids();
        car.lights(towing_lights);
    }
    if WHEELS {
        let footings = car.find_footings(&mut query, faults.as_ref(), definitions.has_spikes);
        car.prepare_wheels(&footings, &scene, motions, substep);
    }
}

#[inline]
fn substep_of(definitions: &Definitions, activity: Activity) -> &Substep {
    &definitions.substeps[usize::from(activity == Activity::Touching)]
}

/// The input that a car follows, given its driver's, and whether it is held still.
#[inline]
fn effective_input(state: &State, slot: usize, def: &CarDef, given: Input, on_the_grid: bool) -> (Input, Hold) {
    let car = &state.cars[slot];
    let hold = if on_the_grid { Hold::Still } else { Hold::Free };
    if let Some(tower) = car.towed_by.checked_sub(1).map(|tower| &state.cars[usize::from(tower)]) {
        let brake = if tower.gearbox.has_pedals_swapped() { tower.input.throttle } else { tower.input.brake };
        return (Input { brake, ..given }, hold);
    }
    if state.bodies[usize::from(car.body)].ghost == Ghost::RETIRED {
        return (Input::STOPPING, hold);
    }
    (given, if def.coupling.is_some() && !def.is_powered() { Hold::Still } else { hold })
}

/// The velocity of what a car stands on, if all of it stands on one body.
#[inline]
fn ground_velocity(state: &State, wheels: Range<usize>, position: Vec3) -> Vec3 {
    let (first, last) = (state.wheels[wheels.start].ground, state.wheels[wheels.end - 1].ground);
    let ground = state.bodies.get(usize::from(first)).filter(|ground| first == last && ground.exists());
    let at = |ground: &BodyState| ground.velocity + ground.angular_velocity().cross(position - ground.pose.position);
    ground.map_or(Vec3::ZERO, |ground| at(ground).map(|part| part.limit(MAX_SPEED)))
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
        if car.exists() && activity[usize::from(car.body)] != Activity::Touching {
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
    for (slot, car) in cars.iter_mut().enumerate().filter(|(_, car)| car.exists()) {
        let substep = substep_of(definitions, activity[usize::from(car.body)]);
        buffers.rigs[slot].finish(car, wheels, &buffers.wheel_rigs, &definitions.clock, substep);
    }
}
