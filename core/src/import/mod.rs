//! Scenarios, cars, meshes, terrain and tracks, from files or from a game's own data.
//!
//! Files may hold floats. Each is converted as soon as it is read, and all that follows is computed in fixed point, so
//! that the same files bake to the same bits on every machine.

mod car;
mod damage_store;
mod decimals;
mod document;
mod error;
mod file;
mod image;
mod inheritance;
mod inspect;
mod layers;
#[cfg(feature = "view")]
mod loadout_store;
mod memory;
mod mesh;
mod runner;
mod saves;
mod scenario;
mod scene;
mod sources;
mod spelling;
mod starter;
mod tyre;

pub mod limits;
pub mod text;
pub mod track;

pub use crate::runner::{Runner as Simulation, Saved, Schedule};
pub use car::CarFile;
pub use damage_store::DamageStore;
pub use error::ImportError;
pub use image::{load_heights, load_paint};
pub use inspect::Inspection;
#[cfg(feature = "view")]
pub use loadout_store::LoadoutStore;
pub use memory::MemoryFiles;
pub use mesh::{CleanUp, MeshBuilder, Model, Placement, Selection, Up};
pub use scenario::Scenario;
pub use scene::SceneBuilder;
pub use starter::{CAR_SCHEMA, SCENARIO_SCHEMA, write_starter, write_starter_from};
