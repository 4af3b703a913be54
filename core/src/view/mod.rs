//! Presentation, as plain data that any renderer can draw. Nothing here can change a world.
#![allow(clippy::float_arithmetic, reason = "nothing here feeds the checksum")]

mod dent;

pub use dent::DentedMesh;
pub use mint;

/// A place in m, or a direction, along the car's axes: +Y is up and +Z forward. It converts to and from `[f32; 3]` and
/// the vectors of every common maths crate.
pub type Vector = mint::Vector3<f32>;
