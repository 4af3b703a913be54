//! The cars, presets and surfaces that come with the crate. They are part of an edition, so a released one's
//! never change.

pub(crate) mod bodywork;
pub(crate) mod cars;
mod kinds;
mod linkage;
pub(crate) mod parts;
mod presets;
mod surfaces;
