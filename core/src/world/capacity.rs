//! How many rows each table of the state holds. `World`'s constants say what happens when one is full.

pub(crate) const CARS: usize = 256;
pub(crate) const BODIES: usize = 4096;
pub(crate) const JOINTS: usize = 1024;
pub(crate) const SPAWNED_TRIGGERS: usize = 4096;
/// Of contacts, and again of bodies in triggers.
pub(crate) const CONTACTS: usize = 16_384;
/// Of a start, and of one component's turn: enough to spawn, join and set moving every body.
pub(crate) const COMMANDS: usize = 4 * BODIES;
