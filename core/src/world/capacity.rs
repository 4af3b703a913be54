//! How many rows each table of the state holds. `World`'s constants say what happens when one is full.

use crate::collision::ManifoldBuilder;
use crate::geometry::NearbyLimits;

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
/// Of the level's pieces around one body. Past `most_listed` triangles, searching their tree is quicker than a list.
pub(crate) const NEARBY: NearbyLimits = NearbyLimits { most: 4096, most_listed: 112 };
