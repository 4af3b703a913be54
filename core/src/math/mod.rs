//! Fixed-point numbers, vectors, rotations, curves and random numbers.
//!
//! Every function is built from integer operations, so it gives the same bits on every target and in every profile.

mod coarse;
mod curve;
pub(crate) mod lanes;
mod number;
mod packed;
mod pose;
mod product;
mod random;
mod root;
mod rotation;
mod text;
mod trigonometry;
mod vector;

#[cfg(test)]
mod tests;

pub(crate) use coarse::{Coarse3, CoarseBasis};
pub use curve::Curve;
pub use lanes::Lanes;
pub use number::Fx;
pub(crate) use number::Wide;
pub(crate) use packed::{Packed, PackedVec3};
pub use pose::Pose;
pub use random::Random;
pub(crate) use root::Root;
pub use rotation::{Basis, Quat};
pub use vector::Vec3;
