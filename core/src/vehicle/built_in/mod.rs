//! The cars and presets that come with the crate. A recording carries its own copy, so these may be retuned.

mod bodywork;
mod cars;
mod presets;
