//! The entry points at which physics revisions differ. Baking picks one table, and nothing else asks which it was.

use super::car::Car;
use super::command::Command;
use super::definitions::Definitions;
use super::edit::{self, Editor};
use super::game::{self, Stage};
use super::instance::World;
use super::pipeline;
use super::scratch::{self, Scratch};
use super::state::State;
use crate::Invalid;
use crate::body::{BodyId, BodyModel, BodyState, PropDef};
use crate::drivers::memory::Memory;
use crate::drivers::{Ai, Route, ai};
use crate::edition::Edition;
use crate::frozen::physics1;
use crate::math::{Fx, Pose, Quat, Random, Vec3};
use crate::vehicle::{BakeWheels, Input, bake_corners};

/// A component's turn, which draws from the random numbers that it is given.
type Drawing<'a> = &'a mut dyn FnMut(&mut Random);

/// One revision's code for each entry point.
pub(crate) struct Revision {
    /// Checks and bakes a car's suspension.
    pub(crate) bake_wheels: BakeWheels,
    /// How many rows of the table of hubs a wheel has: 1, or 0 where it has no mass.
    pub(crate) hubs_per_wheel: usize,
    /// Notes what the wheels of the car in a slot stand on, when it has just been put down.
    pub(crate) probe_ground: fn(&mut Editor<'_>, usize),
    /// Advances one tick.
    pub(crate) step: fn(&mut World, &[Input], &[Command]),
    /// Takes the memory for so many contacts.
    pub(crate) make_room: fn(&mut State, &mut Scratch, usize),
    /// Wakes what may rest on or hang from the body in a slot, before that is moved, changed or removed.
    pub(crate) wake_around: fn(&Definitions, &mut State, usize),
    /// Frees a slot for a new body and gives its id, unless the world is full.
    pub(crate) claim_slot: fn(&mut Editor<'_>, &BodyState) -> Option<BodyId>,
    /// Runs a turn of the component with an index, and returns what the state's random numbers are afterwards.
    pub(crate) with_random: fn(&State, usize, Stage, Drawing<'_>) -> Random,
    /// The fastest that a valid kind of prop turns.
    pub(crate) most_spin: fn(&PropDef) -> Fx,
    /// Checks an angular velocity that a command gives, and turns it onto the axes of a body with a rotation.
    pub(crate) checked_spin: fn(&BodyModel, Quat, Vec3) -> Result<Vec3, Invalid>,
    /// Swaps the car in a slot for one of another model.
    pub(crate) change_car: fn(&mut Editor<'_>, usize, u16) -> Result<(), Invalid>,
    /// Tells the race that the car in a slot respawns, and says where on the ground.
    pub(crate) respawn_pose: fn(&mut Editor<'_>, usize) -> Pose,
    /// The AI's input for a car, which follows this route if it has one.
    pub(crate) drive: fn(&Ai, &World, &Car<'_>, Option<&Route>, &mut Memory) -> Input,
    /// Lays that route's lanes, if it has not yet.
    pub(crate) prepare_to_drive: fn(&Ai, &World, &Car<'_>, Option<&Route>),
    /// Fails for a state that only another revision can reach.
    pub(crate) validate: fn(&State) -> Result<(), Invalid>,
}

const NEWEST: Revision = Revision {
    bake_wheels: bake_corners,
    hubs_per_wheel: 1,
    probe_ground: edit::probe_ground,
    step: pipeline::step,
    make_room: scratch::make_room_for_contacts,
    wake_around: edit::wake_around,
    claim_slot: edit::claim_slot,
    with_random: game::with_random,
    most_spin: PropDef::most_spin,
    checked_spin: edit::checked_spin,
    change_car: edit::change_car,
    respawn_pose: edit::respawn_pose,
    drive: ai::input,
    prepare_to_drive: ai::prepare,
    validate: |state| Invalid::unless(state.contacts.is_empty(), "contacts", "belong to physics 1"),
};

impl Revision {
    pub(crate) fn of(edition: Edition) -> &'static Self {
        match edition {
            Edition::Physics1 => &physics1::REVISION,
            Edition::Physics2 => &NEWEST,
        }
    }
}
