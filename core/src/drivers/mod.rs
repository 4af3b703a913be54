//! Drivers: scripts and the AI.
//!
//! A driver reads the world and gives an ordinary [`Input`], so it is no part of the simulation, and a recording plays
//! without it. It computes in fixed point and keeps its memory as plain bytes, so every peer of a match can run the
//! same computer cars and roll them back beside the world.

pub(crate) mod ai;
pub(crate) mod cruise;
mod estimate;
pub(crate) mod memory;
mod opponents;
pub(crate) mod route;
mod script;

pub use ai::Ai;
pub use estimate::Estimate;
pub use route::{Route, Waypoint};
#[cfg(feature = "import")]
pub(crate) use route::{leftward, level, ribbon};
pub use script::{GearName, Script, ScriptEntry};

use crate::Invalid;
use crate::vehicle::Input;
use crate::world::World;
use alloc::sync::Arc;
use alloc::vec::Vec;
use memory::Memory;
use serde::{Deserialize, Serialize};

/// The newest revision of the drivers. Each edition keeps its own, which [`Opponents::revision_in`](crate::replay::Opponents)
/// gives: peers compare that, and recordings note it.
pub const REVISION: u32 = 2;

/// The most car slots that have a driver.
const MAX_SLOTS: usize = 256;

/// Who works a car's controls.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "controller")]
pub enum Driver {
    /// The game supplies the input.
    #[default]
    Player,
    /// Controls set at given times.
    Script(Script),
    /// The computer.
    Ai(Ai),
    /// The game's own bot: [`Component::drive`](crate::world::game::Component::drive).
    Game,
}

/// A driver for each car slot, with what each remembers from tick to tick. In a world with seats, the first slots are
/// the [`Seat`](crate::world::Seat)s, whatever cars these have.
///
/// To roll back, keep a clone beside each snapshot: `clone_from` copies only the memory, and allocates nothing.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drivers {
    #[serde(rename = "cast", with = "shared")]
    assignments: Arc<Assignments>,
    /// By slot. Any bytes are safe here.
    memory: Vec<Memory>,
}

/// The part of the drivers that no tick changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Assignments {
    drivers: Vec<Driver>,
    route: Option<Route>,
}

impl Drivers {
    /// The drivers of the first slots; all others are players'. An AI without a route of its own follows `route`.
    pub fn new(mut drivers: Vec<Driver>, route: Option<Route>) -> Self {
        drivers.truncate(MAX_SLOTS);
        Self {
            memory: alloc::vec![Memory::default(); drivers.len()],
            assignments: Arc::new(Assignments { drivers, route }),
        }
    }

    /// The driver of a slot.
    pub fn driver(&self, slot: usize) -> &Driver {
        self.assignments.drivers.get(slot).unwrap_or(&Driver::Player)
    }

    /// Whether the AI or the game's own bot drives a slot.
    pub fn is_ai(&self, slot: usize) -> bool {
        matches!(self.driver(slot), Driver::Ai(_) | Driver::Game)
    }

    /// The route of every AI that has none of its own.
    pub fn route(&self) -> Option<&Route> {
        self.assignments.route.as_ref()
    }

    /// Hands a slot to another driver, from the next call of [`Drivers::inputs`]. Slots past the 256th have no car.
    pub fn assign(&mut self, slot: usize, driver: Driver) {
        if slot >= MAX_SLOTS {
            return;
        }
        let drivers = &mut Arc::make_mut(&mut self.assignments).drivers;
        drivers.resize(drivers.len().max(slot + 1), Driver::Player);
        drivers[slot] = driver;
        self.memory.resize(drivers.len(), Memory::default());
        self.memory[slot] = Memory::default();
    }

    /// Does now what the AI would do in its first tick: it surveys the level along its route, and lays its lanes. That
    /// takes about 50 ms for each kilometre. It changes no input, and clones share the result.
    pub fn prepare(&self, world: &World) {
        for (slot, driver) in self.assignments.drivers.iter().enumerate() {
            if let (Driver::Ai(ai), Some(car)) = (driver, world.car_of_input(slot)) {
                let route = ai.route.as_ref().or(self.route());
                (world.definitions().revision.prepare_to_drive)(ai, world, &car, route);
            }
        }
    }

    /// Overwrites the input of every car that is not a player's. Call it once before each step.
    pub fn inputs(&mut self, world: &World, inputs: &mut [Input]) {
        for (slot, input) in inputs.iter_mut().enumerate().take(self.memory.len()) {
            *input = self.input(slot, world).unwrap_or(*input);
        }
    }

    /// The same for one slot. It is `None` for a player's, and for a script's or the AI's while that has no car. No
    /// slot's input depends on another's driver.
    pub fn input(&mut self, slot: usize, world: &World) -> Option<Input> {
        let memory = self.memory.get_mut(slot)?;
        let driver = self.assignments.drivers.get(slot).filter(|driver| !matches!(driver, Driver::Player))?;
        let car = world.car_of_input(slot);
        if let Some(car) = car.filter(|car| car.id().generation != memory.generation) {
            *memory = Memory { generation: car.id().generation, ..Memory::default() };
        }
        match driver {
            Driver::Player => None,
            Driver::Script(script) => Some(script.input(world, &car?, memory)),
            Driver::Ai(ai) => {
                let route = ai.route.as_ref().or(self.assignments.route.as_ref());
                Some((world.definitions().revision.drive)(ai, world, &car?, route, memory))
            }
            Driver::Game if car.is_none() && world.seat(slot).is_none() => None,
            Driver::Game => world.game_input(slot, memory.of_a_bot()),
        }
    }

    /// A hash of all that the drivers remember, for a match's desync check.
    pub fn checksum(&self) -> u64 {
        memory_checksum(self.memory_bytes())
    }

    /// All that the drivers remember, for a peer who has the same drivers already.
    pub fn memory_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.memory)
    }

    /// Takes over what [`Drivers::memory_bytes`] gave. Bytes of the wrong length change nothing.
    pub fn set_memory_bytes(&mut self, bytes: &[u8]) -> Result<(), Invalid> {
        let own: &mut [u8] = bytemuck::cast_slice_mut(&mut self.memory);
        Invalid::unless(own.len() == bytes.len(), "memory", "is that of another number of drivers")?;
        own.copy_from_slice(bytes);
        Ok(())
    }
}

pub(crate) fn memory_checksum(memory_bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(memory_bytes)
}

impl Clone for Drivers {
    fn clone(&self) -> Self {
        Self { assignments: self.assignments.clone(), memory: self.memory.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        if !Arc::ptr_eq(&self.assignments, &source.assignments) {
            self.assignments = source.assignments.clone();
        }
        self.memory.clone_from(&source.memory);
    }
}

/// Serde for the shared part, which validates it on the way in.
mod shared {
    use super::{Arc, Assignments, Driver, Invalid, MAX_SLOTS};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    pub(super) fn serialize<S: Serializer>(assignments: &Arc<Assignments>, serializer: S) -> Result<S::Ok, S::Error> {
        Assignments::serialize(assignments, serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Assignments>, D::Error> {
        let assignments = Assignments::deserialize(deserializer)?;
        Invalid::count("drivers", assignments.drivers.len(), MAX_SLOTS).map_err(Error::custom)?;
        let validate = |driver: &Driver| if let Driver::Ai(ai) = driver { ai.validate() } else { Ok(()) };
        Invalid::each("drivers", &assignments.drivers, validate).map_err(Error::custom)?;
        Ok(Arc::new(assignments))
    }
}
