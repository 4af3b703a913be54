//! The stages of a tick, as free functions that take what they use. `pipeline.rs` has their order.

// Each module uses only those above it.
pub(super) mod debris;
pub(super) mod ghosts;
pub(super) mod placement;
pub(super) mod race;
pub(super) mod sleep;
pub(super) mod triggers;

pub(super) mod contacts;

pub(super) mod cars;
pub(super) mod impacts;
pub(super) mod solve;
