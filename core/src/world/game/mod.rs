//! A game's own state and logic, run inside the tick.
//!
//! A [`Component`] is part of the content, and its state is part of the world's. So it is saved, rolled back,
//! checksummed, compared by field name, sent to late joiners and verified like any of the car's own systems.
//!
//! ```
//! use rewheel_core::math::{Fx, Pose, Vec3};
//! use rewheel_core::vehicle::{CarDef, Input};
//! use rewheel_core::world::game::{Component, State, Turn};
//! use rewheel_core::world::{CarSpawn, Content, Definitions, Start, World};
//!
//! #[derive(Default, serde::Serialize, serde::Deserialize)]
//! struct Rocket {
//!     thrust: Fx,
//! }
//!
//! impl Component for Rocket {
//!     const NAME: &str = "rocket";
//!     const VERSION: u32 = 1;
//!     type World = ();
//!     /// For how many ticks it has burnt.
//!     type Car = u32;
//!
//!     fn before(&self, turn: &mut Turn<'_>, state: &mut State<'_, Self>) {
//!         for car in turn.cars() {
//!             if turn.input(car).custom[0] != 0 && *state.car(car) < 60 {
//!                 *state.car(car) += 1;
//!                 turn.push(car.body(), car.pose().rotation.rotate(Vec3::Z) * self.thrust);
//!             }
//!         }
//!     }
//! }
//!
//! let mut content = Content::default();
//! content.level.planes.push(Default::default());
//! content.cars.extend(CarDef::built_in("coupe"));
//! content.add_component(&Rocket { thrust: Fx::from_int(20_000) });
//! let start = Start::new(0, [CarSpawn::new(0, Pose::IDENTITY).into()]);
//! let mut world = World::new(Definitions::new(content)?, &start)?;
//! (0..90).for_each(|_| world.step(&[Input { custom: [1, 0, 0, 0], ..Input::default() }], &[]));
//! assert_eq!(world.car(0).unwrap().state_of::<Rocket>(), Some(&60));
//! assert!(world.car(0).unwrap().speed() > Fx::from_int(8));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A file holds a component's name, version and settings but not its code. Whatever reads files or joins a match
//! therefore takes a [`Game`], which lists the components that the program has.

// Each module uses only those above it.
mod memory;
mod turn;

mod code;

mod component;
mod raw;
mod registry;

mod installed;
mod queries;
mod run;

pub use code::{BotMemory, ComponentVersion, SeatType};
pub use component::{Component, State};
pub use memory::Bytes;
pub use raw::RawComponent;
pub use registry::{ComponentDef, Game};
pub use turn::{Turn, WheelDemand};

pub(crate) use installed::Installed;
pub(crate) use run::{run_after_tick, run_before_cars, run_stage, with_random};

/// Where in a tick a component runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// See [`Component::start`].
    Start,
    /// See [`Component::start_car`]; it holds the car's slot.
    StartCar(u16),
    /// See [`Component::before`].
    Before,
    /// See [`Component::wheels`].
    Wheels,
    /// See [`Component::after`].
    After,
    /// See [`Component::spawned`].
    Spawned(super::BodyId),
}
