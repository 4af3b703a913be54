//! The cars' systems, from each driver's input to what is asked of each wheel.

use super::slipstream;
use crate::body::{Ghost, MAX_SPEED};
use crate::collision::Placement;
use crate::math::{Basis, Fx, Vec3};
use crate::vehicle::{
    self, Attitude, CarDef, CarDemand, Context, Demand, Extras, Hold, HubState, Input, Kinematics, Orders,
};
use crate::world::definitions::Definitions;
use crate::world::event::{EventKind, EventLog};
use crate::world::state::State;
use alloc::vec::Vec;
use core::ops::Range;

/// What the cars' systems ask for in this tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Demands {
    /// By car slot.
    pub(crate) cars: Vec<CarDemand>,
    /// By row of the wheels.
    pub(crate) wheels: Vec<Demand>,
}

impl Demands {
    /// Gives each car and wheel its row.
    #[inline]
    pub(crate) fn fit(&mut self, cars: usize, wheels: usize) {
        self.cars.resize_with(cars, CarDemand::default);
        self.wheels.resize_with(wheels, Demand::default);
    }
}

/// What the cars' systems work with.
pub(crate) struct CarStage<'a> {
    pub(crate) definitions: &'a Definitions,
    pub(crate) state: &'a mut State,
    pub(crate) placements: &'a [Placement],
    pub(crate) demands: &'a mut Demands,
    pub(crate) events: &'a mut EventLog,
}

/// Runs each car's systems.
pub(crate) fn run_systems(mut stage: CarStage<'_>, inputs: &[Input]) {
    for slot in 0..stage.state.cars.len() {
        if stage.state.cars[slot].exists() && !stage.state.chassis(slot).is_taken_out() {
            run_car(&mut stage, slot, inputs.get(slot).copied().unwrap_or_default());
        }
    }
}

/// Runs the systems of the car in a slot.
pub(crate) fn run_car(stage: &mut CarStage<'_>, slot: usize, input: Input) {
    let CarStage { definitions, state, placements, demands, events } = stage;
    let car = &state.cars[slot];
    let setup = state.setup(definitions, slot);
    let rows = car.wheels(setup.model);
    let (input, hold) = effective_input(state, slot, setup.def, input, state.is_on_the_grid(definitions));
    let towing_lights = car.towed_by.checked_sub(1).map(|tower| state.cars[usize::from(tower)].lights);

    let chassis = state.chassis(slot);
    let ground = ground_velocity(state, rows.clone(), chassis.pose.position);
    let (wheels, basis) = (&state.wheels[rows.clone()], &placements[usize::from(car.body)].basis);
    let motion = Kinematics::new(&setup, chassis, basis, ground, wheels);
    let mut extras = Extras::default();
    if setup.model.has_extras {
        let (tyres, retarder) = (state.tyre_rows(slot), state.retarder_rows(slot));
        let is_drafting = setup.def.aero.slipstream.is_positive();
        extras = Extras {
            attitude: setup
                .def
                .rider
                .as_ref()
                .map(|_| attitude(state.gravity(definitions), basis, &state.hubs[rows.clone()])),
            shelter: if is_drafting { slipstream::shelter(definitions, state, slot) } else { Fx::ZERO },
            retarder: state.retarders[retarder].first_mut(),
            tyres: &mut state.tyres[tyres],
        };
    }
    vehicle::run_systems(
        &Context { setup, motion, surfaces: &definitions.catalogue.surfaces, clock: definitions.clock },
        Orders { input, hold, towing_lights, extras },
        &mut state.cars[slot],
        wheels,
        &mut demands.cars[slot],
        &mut demands.wheels[rows],
        &mut |notice| events.report(EventKind::from_notice(slot as u16, notice)),
    );
}

/// How a two-wheeler with these axes stands in a gravity.
fn attitude(gravity: Vec3, basis: &Basis, hubs: &[HubState]) -> Attitude {
    let (down, gravity) = gravity.direction_and_length().unwrap_or((-basis.y, Fx::ZERO));
    let ground = hubs.iter().find_map(HubState::rough_normal).map(|normal| basis.to_local(normal));
    Attitude { up: basis.to_local(-down), gravity, ground }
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
    ground.map_or(Vec3::ZERO, |ground| ground.velocity_at(position).map(|part| part.limit(MAX_SPEED)))
}
