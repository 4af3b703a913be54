//! The tick. This is the one file that knows the order of its stages.

use super::event::race_reporter;
use super::game::Stage;
use super::race::{Marshal, Status};
use super::scratch::Activity;
use super::{Command, Event, EventKind, World};
use crate::body::Ghost;
use crate::collision::WheelQuery;
use crate::math::Fx;
use crate::solver::Group;
use crate::vehicle::{Input, Rolling, Vehicle};
use alloc::vec::Vec;

impl World {
    /// Advances one tick. `inputs` are by car slot; a car without one gets [`Input::default`].
    pub fn step(&mut self, inputs: &[Input], commands: &[Command]) {
        self.events.clear();
        self.state.header.tick = self.state.header.tick.saturating_add(1);
        let was_over = Marshal::is_over(&self.state.racers);

        self.carry_out(commands);
        let overridden = self.before_the_cars(inputs);
        let inputs = overridden.as_deref().unwrap_or(inputs);
        self.press_buttons(inputs);

        self.make_room();
        self.place_bodies();
        self.find_sleepers();
        self.clear_ghosts();
        self.check_triggers();
        self.collide();

        if self.has_components() {
            self.run_cars::<true, false>(inputs);
            self.run_components(Stage::Wheels);
            self.run_cars::<false, true>(inputs);
        } else {
            self.run_cars::<true, true>(inputs);
        }

        self.solve();
        self.remember_contacts();
        self.stop_tunnelling();
        self.move_bodies();
        self.count_still_ticks();
        self.damage();
        self.judge_race(was_over);
        if let Some(buffer) = overridden {
            self.run_components(Stage::After);
            self.scratch.inputs = buffer;
        }
    }

    /// Gives a game's components their first turn, if it has any, and returns the inputs as they leave them.
    #[inline]
    fn before_the_cars(&mut self, inputs: &[Input]) -> Option<Vec<Input>> {
        self.has_components().then(|| {
            self.offer_inputs(inputs);
            self.run_components(Stage::Before);
            let mut buffer = core::mem::take(&mut self.scratch.inputs);
            buffer.clone_from(&self.scratch.requests.inputs);
            buffer
        })
    }

    fn carry_out(&mut self, commands: &[Command]) {
        for (index, command) in (0..).zip(commands) {
            if self.obey(command).is_err() {
                self.report(EventKind::CommandRefused { command: index });
            }
        }
    }

    fn run_cars<const DEMANDS: bool, const WHEELS: bool>(&mut self, inputs: &[Input]) {
        for slot in 0..self.state.cars.len() {
            if self.state.cars[slot].exists() {
                self.run_car::<DEMANDS, WHEELS>(slot, inputs.get(slot).copied().unwrap_or_default());
            }
        }
    }

    /// One car's systems. The axles write each wheel's demand and the aids edit it; then the wheels take it to the
    /// solver. The two halves run together unless a game's components come between them.
    fn run_car<const DEMANDS: bool, const WHEELS: bool>(&mut self, slot: usize, input: Input) {
        let on_the_grid = self.is_on_the_grid();
        let Self { state, scratch, definitions, events } = self;
        let (row, tick, catalogue) = (&state.cars[slot], state.header.tick, &definitions.catalogue);
        let (body, model) = (usize::from(row.body), &catalogue.cars[usize::from(row.model)]);
        let (input, hold) = state.orders(slot, &model.def, input, on_the_grid);
        let towing_lights = row.towed_by.checked_sub(1).map(|tower| state.cars[usize::from(tower)].lights);
        let faults = state.damage_of(slot).map(|damage| damage.faults());
        let ground = state.ground_velocity(row.wheels(model), state.bodies[body].pose.position);
        let substep = &definitions.substeps[usize::from(scratch.activity[body] == Activity::Touching)];
        let scene = definitions.scene(&state.bodies, &scratch.placements);
        let mut query =
            WheelQuery::new(&scene, row.body, &scratch.nearby[body], &scratch.neighbours, &mut scratch.polygon);
        let mut notices = |notice| events.push(Event { tick, kind: EventKind::from_notice(slot as u16, notice) });
        let mut car = Vehicle::new(
            (catalogue, state.header.preset as u8, definitions.clock),
            (&mut state.cars[slot], &mut state.wheels),
            (&mut scratch.rigs[slot], &mut scratch.wheel_rigs),
            (&state.bodies[body], &scratch.placements[body].basis, ground),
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
            car.prepare_wheels(&footings, &scene, &mut scratch.motions, substep);
        }
    }

    /// Each car that rolls alone, by itself; then all that touch, together and in shorter substeps.
    fn solve(&mut self) {
        let Self { state, scratch, definitions, .. } = self;
        let (catalogue, [rolling, touching]) = (&definitions.catalogue, &definitions.substeps);
        scratch.touching_cars.clear();
        for (slot, car) in (0..).zip(&state.cars).filter(|(_, car)| car.exists()) {
            if scratch.activity[usize::from(car.body)] == Activity::Touching {
                scratch.touching_cars.push(slot);
                continue;
            }
            let wheels = Rolling { catalogue, cars: &[slot], rigs: &mut scratch.rigs, wheels: &mut scratch.wheel_rigs };
            Group { bodies: &[car.body], contacts: &mut [], joints: &mut [], wheels }
                .solve(&mut scratch.motions, rolling);
        }
        scratch.touching_bodies.clear();
        scratch
            .touching_bodies
            .extend((0..).zip(&scratch.activity).filter(|body| *body.1 == Activity::Touching).map(|body| body.0));
        let wheels = Rolling {
            catalogue,
            cars: &scratch.touching_cars,
            rigs: &mut scratch.rigs,
            wheels: &mut scratch.wheel_rigs,
        };
        Group {
            bodies: &scratch.touching_bodies,
            contacts: &mut scratch.contacts,
            joints: &mut scratch.joints,
            wheels,
        }
        .solve(&mut scratch.motions, touching);
    }

    /// Writes what the solver found into the state.
    fn move_bodies(&mut self) {
        let Self { state, scratch, definitions, .. } = self;
        for (slot, car) in state.cars.iter_mut().enumerate().filter(|(_, car)| car.exists()) {
            let body = usize::from(car.body);
            let substep = &definitions.substeps[usize::from(scratch.activity[body] == Activity::Touching)];
            scratch.rigs[slot].finish(car, &mut state.wheels, &scratch.wheel_rigs, &definitions.clock, substep);
            scratch.departures[slot] = state.bodies[body].pose.position;
        }
        for ((body, motion), activity) in state.bodies.iter_mut().zip(&scratch.motions).zip(&scratch.activity) {
            if *activity != Activity::Idle {
                motion.finish(body);
            }
        }
    }

    pub(super) fn call_the_start(&mut self) {
        let content = self.definitions.content();
        if let Some(call) = content.rules.starters_call(self.tick(), content.tick_rate) {
            self.report(EventKind::Race(call));
        }
    }

    fn judge_race(&mut self, was_over: bool) {
        self.call_the_start();
        let Self { state, scratch, definitions, events } = self;
        let Some(marshal) = definitions.marshal(state.header.tick) else { return };
        let mut report = race_reporter(events, marshal.tick);
        for (slot, car) in state.cars.iter().enumerate().filter(|(_, car)| car.exists()) {
            let path = [scratch.departures[slot], state.bodies[usize::from(car.body)].pose.position];
            let half_width = Fx::half(definitions.catalogue.cars[usize::from(car.model)].def.chassis.size.x);
            marshal.drive((&mut state.racers, &mut state.laps), slot, path, half_width, &mut report);
        }
        marshal.close(&mut state.racers, was_over, &mut report);
        for (racer, car) in state.racers.iter().zip(&state.cars) {
            if racer.takes_part() && racer.status() == Status::Retired {
                state.bodies[usize::from(car.body)].ghost = Ghost::RETIRED;
            }
        }
    }

    /// Whether there is a race, and every car in it has finished or retired.
    pub fn is_over(&self) -> bool {
        Marshal::is_over(&self.state.racers)
    }
}
