//! Vehicle physics for games that gives the same bits on every machine.
//!
//! [`Content`](world::Content) is baked into [`Definitions`](world::Definitions), and a [`World`](world::World) steps
//! through them one tick at a time:
//!
//! ```
//! use rewheel_core::geometry::Plane;
//! use rewheel_core::math::Pose;
//! use rewheel_core::vehicle::Input;
//! use rewheel_core::world::{CarSpawn, Definitions, Edition, Start, World};
//!
//! let mut content = Edition::Physics2.content();
//! content.level.planes.push(Plane::default());
//! content.cars.extend(Edition::Physics2.car("coupe"));
//! let start = Start::new(0, [CarSpawn::new(0, Pose::IDENTITY).into()]);
//! let mut world = World::new(Definitions::new(content)?, &start)?;
//!
//! let drive = |world: &mut World| {
//!     (0..120).for_each(|_| world.step(&[Input { throttle: 200, ..Input::default() }], &[]));
//!     world.checksum()
//! };
//! let saved = world.save();
//! let first = drive(&mut world);
//! world.restore(&saved)?;
//! assert_eq!(drive(&mut world), first);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Units are SI, unless a name ends in `_deg` or `_rpm`. Axes are right-handed with +Y up; a car faces +Z.
//!
//! # Finding your way
//!
//! | to | use |
//! | --- | --- |
//! | step, save and read a world, and change it by commands | [`world`] |
//! | run a whole scenario, with its drivers, events and recording | [`runner`] |
//! | describe a car, and work its controls | [`vehicle`] |
//! | describe the level, props and joints | [`geometry`], [`body`], [`solver`] |
//! | put a game's own rules inside the tick | [`world::game`] |
//! | let a script or the AI drive | [`drivers`] |
//! | tell predicted events from confirmed ones | [`events`] |
//! | play back, verify and rank recordings | [`replay`] |
//! | compute in fixed point | [`math`] |
//!
//! # Features
//!
//! Without any, the crate is `no_std` with `alloc`.
//!
//! | feature | adds |
//! | --- | --- |
//! | `std`, the default | files, threads, and AVX2 or NEON |
//! | `import` | the module `import`: scenarios, cars, meshes and tracks from files. Most games start at its `Scenario` |
//! | `view` | the module `view`: smooth poses, effects, sound and cameras, in floats |
//! | `testing` | the module `testing`: property tests of determinism, for a game's own rules too |
//! | `trap-overflow` | a panic when a number leaves its range, in builds with debug assertions |
//!
//! Matches over a network are in the crate `rewheel-net`.
#![no_std]
#![cfg_attr(not(test), deny(clippy::float_arithmetic))]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(target_endian = "big")]
compile_error!("checksums hash the state's bytes as they lie in memory, so big-endian targets are not supported");

mod buffer;
mod definition;
mod edition;
mod format;
mod frozen;
mod invalid;
mod work;

// Each module uses only those before it in this order:
// math, geometry, body, collision, solver, vehicle, damage, world, replay, drivers, events, runner, view, import,
// testing.
pub mod body;
pub mod collision;
pub mod damage;
pub mod drivers;
pub mod events;
pub mod geometry;
#[cfg(feature = "import")]
pub mod import;
pub mod math;
pub mod replay;
pub mod runner;
pub mod solver;
#[cfg(feature = "testing")]
pub mod testing;
pub mod vehicle;
#[cfg(feature = "view")]
pub mod view;
pub mod world;

pub use invalid::Invalid;
