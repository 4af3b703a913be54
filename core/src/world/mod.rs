//! The world: its definitions, its state, and the tick that steps it.

mod buttons;
mod car;
mod command;
mod contacts;
mod crashes;
mod definitions;
mod event;
mod fields;
pub mod game;
mod obey;
mod pipeline;
mod query;
pub mod race;
mod scratch;
mod sleep;
mod snapshot;
mod spawn;
mod state;
mod touching;
mod towing;
mod validation;

pub use crate::body::BodyId;
pub use crate::vehicle::{Behavior, CarId};
pub use car::{Car, Panel, Wheel};
pub use command::{CarSpawn, Command, PropSpawn, Start};
pub use definitions::{Content, ContentHash, Definitions, PHYSICS_REVISION};
pub use event::{Event, EventKind};
pub use query::{Body, RayHit};
pub use snapshot::{Checksum, Snapshot, SnapshotError};
pub use touching::Contact;

use crate::Invalid;
use crate::math::{Fx, Random};
use alloc::sync::Arc;
use alloc::vec::Vec;
use scratch::Scratch;
use state::State;

/// One simulation.
///
/// A tick is a pure function of the definitions, the state, the inputs and the commands. Nothing else changes a world,
/// so any two that are given the same reach the same [`Checksum`].
#[derive(Clone)]
pub struct World {
    definitions: Arc<Definitions>,
    state: State,
    scratch: Scratch,
    events: Vec<Event>,
}

impl World {
    /// The most cars and trailers at one time. A spawn beyond that is refused.
    pub const MAX_CARS: usize = 256;
    /// The most bodies, cars included. A spawn beyond that is refused, and a part that comes off vanishes at once.
    pub const MAX_BODIES: usize = 4096;
    /// The most joints, hitches included. A join beyond that is refused, and a hitch takes no trailer.
    pub const MAX_JOINTS: usize = 1024;
    /// The most contacts, and the most bodies in triggers, that are remembered. Further contacts are still solved, but
    /// without a warm start; further bodies in triggers go unnoticed. Lower slots come first.
    pub const MAX_CONTACTS: usize = 16_384;

    /// A world at tick 0.
    pub fn new(definitions: Arc<Definitions>, start: &Start) -> Result<Self, Invalid> {
        Invalid::range("preset", start.preset.into(), 0, definitions.content().presets.len() - 1, "")?;
        Invalid::count("commands", start.commands.len(), 4 * Self::MAX_BODIES)?;
        let mut world = Self::empty(definitions);
        (world.state.header.random, world.state.header.preset) = (Random::new(start.seed), start.preset.into());
        world.definitions.components.reseat(&mut world.state.game, 0, 0);
        Invalid::each("commands", &start.commands, |command| world.obey(command))?;
        // A car may have been spawned before the platform that it stands on.
        (0..world.state.cars.len()).for_each(|slot| world.feel_ground(slot));
        world.run_components(game::Stage::Start);
        world.call_the_start();
        Ok(world)
    }

    /// A world in the state of a snapshot.
    pub fn from_snapshot(definitions: Arc<Definitions>, snapshot: &Snapshot) -> Result<Self, SnapshotError> {
        let mut world = Self::empty(definitions);
        world.restore(snapshot).map(|()| world)
    }

    fn empty(definitions: Arc<Definitions>) -> Self {
        Self { definitions, state: State::default(), scratch: Scratch::default(), events: Vec::new() }
    }

    /// What it simulates.
    pub fn definitions(&self) -> &Arc<Definitions> {
        &self.definitions
    }

    /// How many steps it has taken.
    pub fn tick(&self) -> u32 {
        self.state.header.tick
    }

    /// The simulated time, in s.
    pub fn time(&self) -> Fx {
        Fx::ratio(self.tick().into(), self.definitions.content().tick_rate.into())
    }

    /// The index of the preset that cars follow unless they have their own.
    pub fn preset(&self) -> u8 {
        self.state.header.preset as u8
    }

    /// What happened in the last step, by stage and then by slot; for a new world, at its start.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Throws away every buffer and cache. It frees their memory, and changes no outcome.
    pub fn drop_scratch(&mut self) {
        self.scratch = Scratch::default();
    }

    fn report(&mut self, kind: EventKind) {
        self.events.push(Event { tick: self.state.header.tick, kind });
    }
}

impl core::fmt::Debug for World {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("World").field("tick", &self.tick()).field("checksum", &self.checksum()).finish_non_exhaustive()
    }
}
