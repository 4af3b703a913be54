//! The stages of a tick, as free functions that take what they use. `pipeline.rs` has their order.

// Each module uses only those above it.
pub(crate) mod debris;
pub(crate) mod ghosts;
pub(crate) mod joints;
pub(crate) mod loads;
pub(crate) mod placement;
pub(crate) mod race;
pub(crate) mod settings;
pub(crate) mod sleep;
mod slipstream;
pub(crate) mod targets;

pub(crate) mod budget;
pub(crate) mod cars;
pub(crate) mod contacts;
pub(crate) mod restless;
pub(crate) mod tension;

pub(crate) mod impacts;
pub(crate) mod solve;
pub(crate) mod surfacing;
pub(crate) mod triggers;
pub(crate) mod wheels;
