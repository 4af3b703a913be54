//! Property tests of determinism, for Rewheel and for a game's own content.
//!
//! A [`Kit`] makes random [`Trial`]s and checks each [`Property`] on them. A failure shrinks to a small trial, names the
//! first tick and field that differ, and leaves files for `rewheel diff`.
//!
//! ```
//! use rewheel_core::testing::Kit;
//! use rewheel_core::world::Definitions;
//!
//! Kit::new(Definitions::new).cases(2).assert_all();
//! ```
//!
//! A game brings its own scenes, inputs and bots to reach its own rules, and names the events that must fire; see
//! [`Kit::must_fire`].
//!
//! Runs are seeded, so they repeat. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another one.

mod cars;
mod commands;
mod coverage;
mod dice;
mod edges;
mod failure;
mod kinds;
mod kit;
mod properties;
mod run;
mod scenes;
mod trial;

pub use cars::{built_in_cars, cars, cars_in, extreme_cars, extreme_cars_in};
pub use commands::{Order, commands};
pub use coverage::Coverage;
pub use failure::{Breach, Failure};
pub use kit::{Kit, runner};
pub use properties::Property;
pub use proptest;
pub use run::{Run, Step};
pub use scenes::{Scene, extreme_scenes, extreme_scenes_in, scenes, scenes_in, scenes_with};
pub use trial::{Rollback, Trial, inputs, rollbacks, trials};
