//! The cars' systems, from each driver's input to what is asked of each wheel.

use crate::body::{BodyState, Ghost, MAX_SPEED};
use crate::collision::Placement;
use crate::math::Vec3;
use crate::vehicle::{self, CarDef, CarDemand, Context, Demand, Hold, Input, Kinematics, Orders};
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
    let wheels = &state.wheels[rows.clone()];
    let motion = Kinematics::new(&setup, chassis, &placements[usize::from(car.body)].basis, ground, wheels);
    vehicle::run_systems(
        &Context { setup, motion, surfaces: &definitions.catalogue.surfaces, clock: definitions.clock },
        Orders { input, hold, towing_lights },
        &mut state.cars[slot],
        wheels,
        &mut demands.cars[slot],
        &mut demands.wheels[rows],
        &mut |notice| events.report(EventKind::from_notice(slot as u16, notice)),
    );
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
