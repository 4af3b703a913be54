//! Vehicle physics for games that gives the same bits on every machine.
#![no_std]
#![cfg_attr(not(test), deny(clippy::float_arithmetic))]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(target_endian = "big")]
compile_error!("checksums hash the state's bytes as they lie in memory, so big-endian targets are not supported");

mod definition;
mod invalid;

// Each module uses only those before it in this order:
// math, geometry, body, collision, solver, vehicle, damage, world, replay, drivers, view, import.
pub mod body;
pub mod collision;
pub mod damage;
pub mod drivers;
pub mod geometry;
#[cfg(feature = "import")]
pub mod import;
pub mod math;
pub mod replay;
pub mod solver;
pub mod vehicle;
#[cfg(feature = "view")]
pub mod view;
pub mod world;

pub use invalid::Invalid;
