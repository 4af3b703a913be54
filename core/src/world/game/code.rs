//! A component as the world sees it, without its type.

use super::Stage;
use super::memory::Bytes;
use super::turn::Turn;
use crate::Invalid;
use crate::math::Vec3;
use crate::vehicle::Input;
use crate::world::{Content, Request, World};
use alloc::boxed::Box;
use alloc::string::String;
#[cfg(feature = "import")]
use alloc::vec::Vec;
use core::fmt;
use serde::{Deserialize, Serialize};

/// A component with its settings, ready to run.
pub(super) trait Code: Send + Sync {
    /// The bytes of its state: for the world, and for each car.
    fn sizes(&self) -> [usize; 2];

    fn seat_type(&self) -> SeatType {
        SeatType::NONE
    }

    fn event_names(&self) -> &'static [&'static str] {
        &[]
    }

    fn run(&self, stage: Stage, turn: &mut Turn<'_>, bytes: Bytes<'_>);

    fn allows(&self, _: &World, _: &Request<'_>) -> Option<bool> {
        None
    }

    fn drive(&self, _: &World, _seat: usize, _: &mut BotMemory) -> Option<Input> {
        None
    }

    fn validate(&self, _: &Content) -> Result<(), Invalid> {
        Ok(())
    }

    fn check(&self, _state: &[u8], _of_a_car: bool) -> Result<(), Invalid> {
        Ok(())
    }

    fn debug_lines(&self, _: &World, _line: &mut dyn FnMut(Vec3, Vec3)) {}

    #[cfg(feature = "std")]
    fn fields(&self, state: &[u8], _of_a_car: bool) -> serde_json::Value {
        state.into()
    }
}

/// What a game's bot remembers from tick to tick. It is zero at first and for each new car, and rolls back.
pub type BotMemory = [u8; 32];

/// The type of a component's state for each seat. See [`Component::SEAT`](super::Component::SEAT).
#[derive(Clone, Copy, Debug)]
pub struct SeatType {
    pub(super) bytes: usize,
    #[cfg(feature = "std")]
    pub(super) fields: fn(&[u8]) -> serde_json::Value,
}

impl SeatType {
    /// No state.
    pub const NONE: Self = Self::of::<()>();

    /// A `T`, which must hold no `usize`.
    pub const fn of<T: bytemuck::Pod + Serialize>() -> Self {
        Self {
            bytes: size_of::<T>(),
            #[cfg(feature = "std")]
            fields: |bytes| serde_json::to_value(bytemuck::from_bytes::<T>(bytes)).unwrap_or_else(|_| bytes.into()),
        }
    }
}

/// Makes a component from stored settings.
pub(super) trait Recipe: Send + Sync {
    fn version(&self) -> ComponentVersion;

    fn make(&self, settings: &[u8]) -> Option<Box<dyn Code>>;

    #[cfg(feature = "import")]
    fn defaults(&self) -> serde_json::Value {
        serde_json::Value::Null
    }

    #[cfg(feature = "import")]
    fn encode(&self, _settings: serde_json::Value) -> Result<Vec<u8>, String> {
        Ok(Vec::new())
    }
}

/// Names a component's code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ComponentVersion {
    /// Its [`Component::NAME`](super::Component::NAME).
    pub name: String,
    /// Its [`Component::VERSION`](super::Component::VERSION).
    pub version: u32,
}

impl fmt::Display for ComponentVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} version {}", self.name, self.version)
    }
}
