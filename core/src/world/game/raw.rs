//! Components without types, for a game that is written in another language.

use super::code::{Code, Recipe};
use super::{Bytes, ComponentVersion, Stage, Turn};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;

type Callback = dyn Fn(Stage, &mut Turn<'_>, &mut Bytes<'_>) + Send + Sync;

/// A [`Component`](super::Component) whose state is bytes and whose logic is one callback. It has no settings, any
/// bytes are a valid state, and a diff names them by index.
#[derive(Clone)]
pub struct RawComponent {
    version: ComponentVersion,
    sizes: [usize; 2],
    callback: Arc<Callback>,
}

impl RawComponent {
    /// One with so many bytes for the world, and for each car.
    pub fn new(
        name: impl Into<String>,
        version: u32,
        world_bytes: usize,
        car_bytes: usize,
        callback: impl Fn(Stage, &mut Turn<'_>, &mut Bytes<'_>) + Send + Sync + 'static,
    ) -> Self {
        let version = ComponentVersion { name: name.into(), version };
        Self { version, sizes: [world_bytes, car_bytes], callback: Arc::new(callback) }
    }
}

impl core::fmt::Debug for RawComponent {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("RawComponent").field(&self.version).finish()
    }
}

impl Recipe for RawComponent {
    fn version(&self) -> ComponentVersion {
        self.version.clone()
    }

    fn make(&self, settings: &[u8]) -> Option<Box<dyn Code>> {
        settings.is_empty().then(|| Box::new(self.clone()) as _)
    }
}

impl Code for RawComponent {
    fn sizes(&self) -> [usize; 2] {
        self.sizes
    }

    fn run(&self, stage: Stage, turn: &mut Turn<'_>, mut bytes: Bytes<'_>) {
        (self.callback)(stage, turn, &mut bytes);
    }
}
