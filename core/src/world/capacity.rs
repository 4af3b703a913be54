//! How many rows each table of the state holds. `World`'s constants say what happens when one is full.

pub(super) const CARS: usize = 256;
pub(super) const BODIES: usize = 4096;
pub(super) const JOINTS: usize = 1024;
/// Of contacts, and again of bodies in triggers.
pub(super) const CONTACTS: usize = 16_384;
/// Of a start, and of one component's turn: enough to spawn, join and set moving every body.
pub(super) const COMMANDS: usize = 4 * BODIES;
