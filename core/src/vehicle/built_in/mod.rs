//! The cars and presets that come with the crate. They are part of an edition, so a released one's never change.

pub(crate) mod bodywork;
pub(crate) mod cars;
mod kinds;
pub(crate) mod parts;
mod presets;
