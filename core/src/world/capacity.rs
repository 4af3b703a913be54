//! How many rows each table of the state holds. `World`'s constants say what happens when one is full.

use crate::collision::ManifoldBuilder;

pub(crate) const CARS: usize = 256;
pub(crate) const BODIES: usize = 4096;
pub(crate) const JOINTS: usize = 1024;
pub(crate) const SPAWNED_TRIGGERS: usize = 4096;
/// Of contacts, and again of bodies in triggers.
pub(crate) const CONTACTS: usize = 16_384;
/// Of a start, and of one component's turn: enough to spawn, join and set moving every body.
pub(crate) const COMMANDS: usize = 4 * BODIES;
/// Of pairs of bodies whose bounds overlap.
pub(crate) const PAIRS: usize = 131_072;
/// [`CONTACTS`] between bodies, and beside those all that every body can have with the level.
pub(crate) const MANIFOLDS: usize = CONTACTS + BODIES * ManifoldBuilder::MOST_FOR_A_PAIR;
/// Of tests of one convex shape against another in a tick: between bodies, and again against the level.
pub(crate) const SHAPE_TESTS: usize = 262_144;
/// Of the level's triangles, and again of its solids, within one body's bounds.
pub(crate) const NEARBY: usize = 4096;
