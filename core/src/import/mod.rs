//! Scenarios, cars, meshes, terrain and tracks, from files or from a game's own data.
//!
//! Files may hold floats. Each is converted as soon as it is read, and all that follows is computed in fixed point, so
//! that the same files bake to the same bits on every machine.

mod error;
mod file;
mod spelling;

pub mod text;
pub mod track;

pub use error::ImportError;
