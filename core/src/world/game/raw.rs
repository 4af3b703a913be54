//! Components without types, for a game that is written in another language.

use super::code::{Code, Recipe};
use super::{BotMemory, Bytes, ComponentVersion, SeatType, Stage, Turn};
use crate::math::Vec3;
use crate::vehicle::Input;
use crate::world::{Request, World};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

type Callback = dyn Fn(Stage, &mut Turn<'_>, &mut Bytes<'_>) + Send + Sync;
type Filter = dyn Fn(&World, &Request<'_>) -> Option<bool> + Send + Sync;
type Bot = dyn Fn(&World, usize, &mut BotMemory) -> Option<Input> + Send + Sync;
type DebugLines = dyn Fn(&World, &mut dyn FnMut(Vec3, Vec3)) + Send + Sync;

/// A [`Component`](super::Component) whose state is bytes and whose logic is one callback. Any bytes are a valid state,
/// and a diff names them by index.
#[derive(Clone)]
pub struct RawComponent {
    version: ComponentVersion,
    sizes: [usize; 2],
    seat_bytes: usize,
    /// As JSON; empty if it has no settings.
    pub(super) default_settings: Vec<u8>,
    callback: Arc<Callback>,
    filter: Option<Arc<Filter>>,
    bot: Option<Arc<Bot>>,
    debug_lines: Option<Arc<DebugLines>>,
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
        Self {
            version: ComponentVersion { name: name.into(), version },
            sizes: [world_bytes, car_bytes],
            seat_bytes: 0,
            default_settings: Vec::new(),
            callback: Arc::new(callback),
            filter: None,
            bot: None,
            debug_lines: None,
        }
    }

    /// With so many bytes for each seat.
    #[must_use]
    pub fn with_seat_bytes(self, seat_bytes: usize) -> Self {
        Self { seat_bytes, ..self }
    }

    /// With settings that a scenario can change, and these defaults. [`ComponentDef::raw_settings`] gives them as JSON.
    ///
    /// [`ComponentDef::raw_settings`]: super::ComponentDef::raw_settings
    #[cfg(feature = "std")]
    #[must_use]
    pub fn with_settings(self, defaults: serde_json::Map<String, serde_json::Value>) -> Self {
        Self { default_settings: canonical(defaults.into()), ..self }
    }

    /// With a [`Component::allows`](super::Component::allows).
    #[must_use]
    pub fn with_filter(self, allows: impl Fn(&World, &Request<'_>) -> Option<bool> + Send + Sync + 'static) -> Self {
        Self { filter: Some(Arc::new(allows)), ..self }
    }

    /// With a [`Component::drive`](super::Component::drive).
    #[must_use]
    pub fn with_bot(
        self,
        drive: impl Fn(&World, usize, &mut BotMemory) -> Option<Input> + Send + Sync + 'static,
    ) -> Self {
        Self { bot: Some(Arc::new(drive)), ..self }
    }

    /// With [`Component::debug_lines`](super::Component::debug_lines).
    #[must_use]
    pub fn with_debug_lines(self, lines: impl Fn(&World, &mut dyn FnMut(Vec3, Vec3)) + Send + Sync + 'static) -> Self {
        Self { debug_lines: Some(Arc::new(lines)), ..self }
    }
}

/// Keys are sorted, since the content's hash covers these bytes.
#[cfg(feature = "std")]
fn canonical(mut settings: serde_json::Value) -> Vec<u8> {
    settings.sort_all_objects();
    serde_json::to_vec(&settings).unwrap_or_default()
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
        (settings.is_empty() == self.default_settings.is_empty()).then(|| Box::new(self.clone()) as _)
    }

    #[cfg(feature = "import")]
    fn defaults(&self) -> serde_json::Value {
        serde_json::from_slice(&self.default_settings).unwrap_or_default()
    }

    #[cfg(feature = "import")]
    fn encode(&self, settings: serde_json::Value) -> Result<Vec<u8>, String> {
        let defaults = self.defaults();
        let Some(defaults) = defaults.as_object() else { return Ok(Vec::new()) };
        let is_same_type = |(key, default)| core::mem::discriminant(default) == core::mem::discriminant(&settings[key]);
        match defaults.iter().find(|&pair| !is_same_type(pair)) {
            Some((_, default)) => Err(alloc::format!("it must be of the same type as its default, {default}")),
            None => Ok(canonical(settings)),
        }
    }
}

impl Code for RawComponent {
    fn sizes(&self) -> [usize; 2] {
        self.sizes
    }

    fn seat_type(&self) -> SeatType {
        SeatType {
            bytes: self.seat_bytes,
            #[cfg(feature = "std")]
            fields: |bytes| bytes.into(),
        }
    }

    fn run(&self, stage: Stage, turn: &mut Turn<'_>, mut bytes: Bytes<'_>) {
        (self.callback)(stage, turn, &mut bytes);
    }

    fn allows(&self, world: &World, request: &Request<'_>) -> Option<bool> {
        self.filter.as_ref()?(world, request)
    }

    fn drive(&self, world: &World, seat: usize, memory: &mut BotMemory) -> Option<Input> {
        self.bot.as_ref()?(world, seat, memory)
    }

    fn debug_lines(&self, world: &World, line: &mut dyn FnMut(Vec3, Vec3)) {
        if let Some(lines) = &self.debug_lines {
            lines(world, line);
        }
    }
}
