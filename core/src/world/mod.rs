//! The world: its definitions, its state, and the tick that steps it.

// Each module uses only those above it. The exceptions are what `definitions` holds of `game` and `revision`: content
// carries a game's components and names a revision, and both work on the whole `World`.

// What a world is made of.
pub(crate) mod capacity;
mod command;
pub mod race;
pub(crate) mod round;

pub(crate) mod event;
mod flat_event;

pub(crate) mod definitions;

mod baking;
pub(crate) mod state;

pub(crate) mod query;
mod validation;

// What changes it: free functions that take what they use.
pub(crate) mod edit;

pub(crate) mod stages;

pub(crate) mod scratch;

// `World`, and the ways to read it.
mod instance;

mod car;
mod joints;
pub(crate) mod search;
#[cfg(feature = "std")]
mod torques;
mod touching;

mod names;
mod seats;
mod standings;
mod triggers;

mod permission;

// A game's own components.
pub mod game;

// Saved states, which name the components' fields.
mod snapshot;

mod fields;

// The order of a tick.
mod pipeline;

pub(crate) mod revision;

pub use crate::body::BodyId;
pub use crate::edition::Edition;
pub use crate::vehicle::{Behavior, CarId};
pub use crate::work::OverBudget;
pub use car::{Car, Panel, Wheel, WheelContact};
pub use command::{CarSpawn, Command, PropSpawn, Start};
pub use definitions::{Content, ContentHash, Definitions, PHYSICS_REVISION};
pub use event::{Approach, Event, EventKind, Impact, Refusal};
pub use flat_event::FlatEvent;
pub use instance::World;
pub use joints::Joint;
pub use permission::Request;
pub use query::{Body, RayHit};
pub use round::{Holder, MAX_MATCH_DATA, MAX_SEAT_DATA, MAX_SEATS, RoundResult, Side};
pub use search::{Filter, Overlaps};
pub use seats::Seat;
pub use snapshot::{Checksum, Snapshot, SnapshotError};
pub use touching::Contact;
pub use triggers::TriggerView;
