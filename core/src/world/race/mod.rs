//! Race rules: checkpoints, laps, track limits, standings and the end of a race.
//!
//! [`Rules`] and [`Course`] are definitions. The state is one [`Racer`] for each car slot and one [`Lap`] for each
//! completed lap; a world without a course has neither.

// Each module uses only those above it.
mod course;
mod event;
mod layout;
mod racer;
mod rules;

mod marshal;

#[cfg(test)]
mod tests;

pub use course::{Checkpoint, Course, RoadSection};
pub use event::RaceEvent;
pub(crate) use layout::Layout;
pub(crate) use marshal::{Marshal, RespawnPlace};
pub use racer::{Lap, Racer, Status};
pub use rules::Rules;
