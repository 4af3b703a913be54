//! The start and the tick. This is the one file that knows the order of their stages.

use super::command::{Command, Start};
use super::definitions::Definitions;
use super::game::{self, Stage};
use super::instance::World;
use super::race::Marshal;
use super::round::SeatRow;
use super::scratch::{self, Scratch};
use super::stages::cars::CarStage;
use super::stages::wheels::WheelStage;
use super::stages::{
    budget, cars, contacts, debris, ghosts, impacts, joints, loads, placement, race, settings, sleep, solve, surfacing,
    targets, tension, triggers, wheels,
};
use super::{capacity, edit};
use crate::Invalid;
use crate::damage::DamageTables;
use crate::math::Random;
use crate::vehicle::Input;
use crate::work::OverBudget;
use alloc::sync::Arc;

impl World {
    /// A world at tick 0.
    pub fn new(definitions: Arc<Definitions>, start: &Start) -> Result<Self, Invalid> {
        Self::new_within(definitions, start, u64::MAX).expect("no start takes that much work")
    }

    /// As [`World::new`], for a start that is not trusted. It stops once the work is more than `budget`, in the units of
    /// [`World::step_within`].
    pub fn new_within(
        definitions: Arc<Definitions>,
        start: &Start,
        budget: u64,
    ) -> Result<Result<Self, Invalid>, OverBudget> {
        let mut world = Self::empty(definitions);
        world.scratch.work.start(budget);
        let outcome = world.apply_start(start);
        world.scratch.work.stop().ok_or(OverBudget)?;
        Ok(outcome.map(|()| world))
    }

    fn apply_start(&mut self, start: &Start) -> Result<(), Invalid> {
        Invalid::range("preset", start.preset.into(), 0, self.definitions.content().presets.len() - 1, "")?;
        Invalid::count("commands", start.commands.len(), capacity::COMMANDS)?;
        self.state.header.random = Random::new(start.seed);
        self.state.header.preset = start.preset.into();
        self.definitions.components.reset_slot(&mut self.state.game, 0, 0);
        self.state.seats.resize(self.definitions.content().rules.seats.into(), SeatRow::default());
        Invalid::each("commands", &start.commands, |command| self.apply_command(command))?;
        edit::seat_the_start(&self.definitions, &mut self.state);
        // A car may have been spawned before the platform that it stands on.
        for slot in 0..self.state.cars.len() {
            (self.definitions.revision.probe_ground)(&mut self.editor(), slot);
        }
        game::run_stage(self, Stage::Start);
        race::call_countdown(&self.definitions, 0, &mut self.events);
        Ok(())
    }

    /// Carries out one more command of the start, or says why it cannot be.
    pub(crate) fn apply_command(&mut self, command: &Command) -> Result<(), Invalid> {
        debug_assert_eq!(self.tick(), 0, "later commands go through a step, so that they are recorded");
        edit::apply_command(&mut self.editor(), command)
    }

    /// Advances one tick. `inputs` are by car slot, or by [`Seat`](super::Seat) where the rules have seats; a car without
    /// one gets [`Input::default`].
    #[doc(alias = "update", alias = "advance", alias = "simulate")]
    pub fn step(&mut self, inputs: &[Input], commands: &[Command]) {
        let outcome = self.step_within(inputs, commands, u64::MAX);
        debug_assert!(outcome.is_ok());
    }

    /// As [`World::step`], for content that is not trusted. It gives the units of work that the tick took, or stops
    /// inside the tick once that is more than `budget`.
    ///
    /// A unit is about a nanosecond, and at least a byte of what the tick allocates. After an error the world is part of
    /// the way through a tick: restore a snapshot, or drop it.
    pub fn step_within(&mut self, inputs: &[Input], commands: &[Command], budget: u64) -> Result<u64, OverBudget> {
        self.scratch.work.start(budget);
        (self.definitions.revision.step)(self, inputs, commands);
        let work = self.scratch.work.stop();
        if work.is_none() {
            // What the components asked for would otherwise act in the next tick, even after a restore.
            self.scratch.requests.forces.clear();
            self.scratch.requests.commands.clear();
        }
        work.ok_or(OverBudget)
    }
}

/// One tick. It ends early if the budget of work runs out.
pub(crate) fn step(world: &mut World, inputs: &[Input], commands: &[Command]) {
    world.state.header.tick = world.state.header.tick.saturating_add(1);
    world.events.begin_tick(world.state.header.tick);
    let was_over = Marshal::is_over(&world.state.racers);

    edit::apply_commands(&mut world.editor(), commands);
    let overridden = game::run_before_cars(world, inputs);
    let inputs = overridden.as_deref().unwrap_or(inputs);
    edit::press_buttons(&mut world.editor(), inputs);

    let World { definitions, state, .. } = world;
    targets::steer(definitions, &mut state.targets, &mut state.bodies);
    settings::slow_down(definitions, &state.settings, &mut state.bodies);
    place_bodies(world);
    if !detect_collisions(world) {
        return;
    }

    cars::run_systems(car_stage(world), inputs);
    if !world.definitions.components.is_empty() {
        game::run_stage(world, Stage::Wheels);
        // Only now are all of the components' pushes known.
        if follow_pushes(world) && !detect_collisions(world) {
            return;
        }
    }
    if !prepare_constraints(world) || !solve_and_move(world) {
        return;
    }

    let World { definitions, state, scratch, events } = world;
    let editor = &mut edit::Editor { definitions, state, events, work: &scratch.work };
    joints::break_joints(editor, &scratch.constraints.joints);
    debris::expire(editor, scratch.restless.slots());
    impacts::apply_impacts(editor, &scratch.impacts);
    if !scratch.impacts.is_empty() {
        surfacing::lift_new_debris(editor);
    }
    race::call_countdown(definitions, state.header.tick, events);
    race::judge(definitions, state, &scratch.departures, was_over, events, &scratch.work);
    if !scratch.work.is_exhausted() {
        scratch.restless.settle();
    }

    if let Some(buffer) = overridden {
        game::run_after_tick(world, buffer);
    }
}

/// Where each body is, and where it is going.
fn place_bodies(world: &mut World) {
    let World { definitions, state, scratch, events } = world;
    scratch::make_room(definitions, state, scratch, events);
    budget::charge_state(state, &scratch.work);
    scratch.restless.find(definitions, state);
    let slots = scratch.restless.slots();
    placement::place_bodies(definitions, &state.bodies, slots, &mut scratch.placements, &mut scratch.motions);
    settings::apply_gravity_and_mass(definitions, state, slots, &mut scratch.motions);
    follow_pushes(world);
}

fn follow_pushes(World { definitions, state, scratch, .. }: &mut World) -> bool {
    let Scratch { restless, motions, placements, .. } = scratch;
    placement::follow_pushes(definitions, &state.bodies, restless.slots(), motions, placements)
}

/// From the bodies' paths to their pairs, and to which of them are awake. Says whether the budget has covered that.
fn find_pairs(World { definitions, state, scratch, .. }: &mut World) -> bool {
    let Scratch { restless, placements, activity, broad_phase, pairs, islands, work, .. } = scratch;
    broad_phase.update(placements, restless.slots(), capacity::PAIRS, work);
    restless.list_pairs(definitions, state, broad_phase, placements, pairs, work);
    if work.is_exhausted() {
        return false;
    }
    let joined = state.joints.iter().map(|joint| joint.bodies).filter(|&[a, _]| restless.has(a));
    let links = pairs.iter().copied().chain(joined);
    sleep::find_sleepers(definitions, &mut state.bodies, restless.slots(), links, islands, activity);
    restless.note_awake(activity);
    ghosts::clear_ghosts(&mut state.bodies, restless.slots(), &state.joints, pairs, work);
    true
}

/// From the bodies' paths to the manifolds between them. Says whether the budget has covered that.
fn detect_collisions(world: &mut World) -> bool {
    if !find_pairs(world) {
        return false;
    }
    let World { definitions, state, scratch, .. } = world;
    let Scratch { restless, placements, motions, activity, pairs, narrow_phase, constraints, work, .. } = scratch;
    let scene = &placement::scene(definitions, &state.bodies, &state.settings, placements, work);
    let slots = restless.slots();
    let search = contacts::Search { scene, motions, slots, pairs, joints: &state.joints, remembered: &state.manifolds };
    contacts::find_manifolds(search, narrow_phase, activity, &mut constraints.manifolds);
    !work.is_exhausted()
}

/// From the manifolds and joints to the solver's constraints. Says whether the budget covers solving those.
fn prepare_constraints(World { definitions, state, scratch, .. }: &mut World) -> bool {
    let Scratch { restless, placements, motions, activity, constraints, work, .. } = scratch;
    let contacts::Constraints { manifolds, contacts, joints, linkages } = constraints;
    let count = manifolds.len() + state.joints.len();
    if !budget::afford_solving(definitions, state, restless.slots(), activity, count, work) {
        return false;
    }
    let scene = &placement::scene(definitions, &state.bodies, &state.settings, placements, work);
    let [_, substep] = &definitions.substeps;
    contacts::mix_materials(scene, &definitions.catalogue.surfaces, manifolds);
    loads::brace_light_bodies(definitions, state, scene, manifolds, &mut scratch.loads, motions);
    let awake = restless.awake(activity);
    tension::steady_taut_bodies(definitions, &state.joints, scene, awake, &mut scratch.tensions, motions);
    contacts.prepare(scratch.lanes, manifolds, scene, motions, substep);
    contacts::prepare_joints(scene, &state.joints, motions, activity, joints);
    joints::add_drives(definitions, scene, &state.joints, &state.drives, motions, joints);
    joints::recall_impulses(scene, &state.joints, joints);
    linkages.prepare(joints, motions, substep, work);
    true
}

fn car_stage(World { definitions, state, scratch, events }: &mut World) -> CarStage<'_> {
    CarStage { definitions, state, placements: &scratch.placements, demands: &mut scratch.demands, events }
}

/// From the constraints to where the bodies are at the end of the tick. Says whether the budget covered it.
fn solve_and_move(World { definitions, state, scratch, events }: &mut World) -> bool {
    let Scratch { restless, placements, motions, activity, narrow_phase, constraints, touching, .. } = scratch;
    let scene = &placement::scene(definitions, &state.bodies, &state.settings, placements, &scratch.work);
    let wheel_stage = &mut WheelStage {
        definitions,
        scene,
        activity,
        preset: state.preset(),
        lanes: scratch.lanes,
        cars: &mut state.cars,
        wheels: &mut state.wheels,
        hubs: &mut state.hubs,
        demands: &mut scratch.demands,
        buffers: &mut scratch.wheels,
    };

    let damage = DamageTables { rows: &state.damage, further_wheels: &state.further_wheels };
    wheels::find_ground(wheel_stage, damage, narrow_phase, motions, events);
    if scratch.work.is_exhausted() {
        return false;
    }
    wheels::solve_rolling(wheel_stage, motions);
    let touching_wheels = wheels::touching_wheels(wheel_stage, motions);
    touching.clear();
    touching.extend(sleep::touching_among(restless.slots(), activity));
    solve::solve_touching(definitions, touching_wheels, constraints, touching, motions);
    wheels::store_touching(wheel_stage, motions);
    wheels::settle(wheel_stage, motions);

    let solved = impacts::Solved { definitions, scene, cars: wheel_stage.cars, motions };
    joints::store_impulses(scene, &mut constraints.joints, &mut state.joints);
    impacts::finish_contacts(&solved, constraints, &mut state.manifolds, &mut scratch.impacts, events);
    solve::stop_tunnelling(scene, touching, &constraints.manifolds, motions);
    solve::precess(scene, definitions.clock.seconds, restless.awake(activity), motions);
    wheels::swing_hubs(wheel_stage, motions);
    surfacing::lift_out_of_the_level(
        scene,
        state.gravity(definitions),
        &state.joints,
        restless.awake(activity),
        motions,
    );
    settings::limit_travel(definitions, state, motions);
    events.note_impacts(&state.cars, &state.bodies);
    let trigger_stage = &triggers::TriggerStage { definitions, scene, motions, triggers: &state.triggers, restless };
    triggers::update_overlaps(trigger_stage, &mut scratch.triggers, &mut scratch.overlaps, &mut state.overlaps, events);

    race::note_departures(&state.cars, &state.bodies, &mut scratch.departures);
    solve::move_bodies(motions, restless.awake(activity), &mut state.bodies);
    targets::arrive(&state.targets, &mut state.bodies);
    settings::slow_down(definitions, &state.settings, &mut state.bodies);
    sleep::count_still_ticks(definitions, touching, &mut state.bodies);
    joints::store_drives(&constraints.joints, &state.joints, &mut state.drives, &mut state.bodies);
    true
}
