//! The world: definitions, state and the tick.

pub mod race;
