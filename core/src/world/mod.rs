//! The world: its definitions, its state, and the tick that steps it.

// Each module uses only those above it. The one exception is what `definitions` holds of `game`: content carries a
// game's components, and a component reads the whole `World`.

// What a world is made of.
mod capacity;
mod command;
pub mod race;

mod event;

mod definitions;

mod state;

mod query;
mod validation;

// What changes it: free functions that take what they use.
mod edit;

mod stages;

mod scratch;

// `World`, and the ways to read it.
mod instance;

mod car;
mod snapshot;
mod touching;

mod fields;
mod standings;

// A game's own components, and the order of a tick.
pub mod game;

mod pipeline;

pub use crate::body::BodyId;
pub use crate::edition::Edition;
pub use crate::vehicle::{Behavior, CarId};
pub use car::{Car, Panel, Wheel};
pub use command::{CarSpawn, Command, PropSpawn, Start};
pub use definitions::{Content, ContentHash, Definitions, PHYSICS_REVISION};
pub use event::{Event, EventKind};
pub use instance::World;
pub use query::{Body, RayHit};
pub use snapshot::{Checksum, Snapshot, SnapshotError};
pub use touching::Contact;
