//! A recording in memory, ready to play.

use super::writer::pack_content;
use super::{Fault, Limits, Origin, Reader, Resimulation, Summary, chunks};
use crate::world::game::Game;
use crate::world::{Definitions, World};
use alloc::sync::Arc;
use alloc::vec::Vec;

/// A recording with its content baked and its beginning validated. Clones share the bytes.
#[derive(Clone)]
pub struct Clip {
    bytes: Arc<[u8]>,
    pub(super) reader: Reader<Arc<[u8]>>,
    definitions: Arc<Definitions>,
    pub(super) origin: Origin,
}

impl Clip {
    /// Reads a recording, whole or cut short. `content` serves a thin one, and spares baking any other's anew.
    ///
    /// Its ticks are not resimulated here; [`Playback::load`](super::Playback::load) does that.
    pub fn from_bytes(bytes: impl Into<Arc<[u8]>>, content: Option<&Arc<Definitions>>) -> Result<Self, Fault> {
        Self::from_bytes_for(bytes, content, &Game::default())
    }

    /// The same for a recording that needs components which `content` does not have.
    pub fn from_bytes_for(
        bytes: impl Into<Arc<[u8]>>,
        content: Option<&Arc<Definitions>>,
        game: &Game,
    ) -> Result<Self, Fault> {
        Self::from_bytes_within(bytes, content, &Limits::default(), game)
    }

    /// The same within other limits than the defaults. They also hold for a [`Playback`](super::Playback) of it.
    pub fn from_bytes_within(
        bytes: impl Into<Arc<[u8]>>,
        content: Option<&Arc<Definitions>>,
        limits: &Limits,
        game: &Game,
    ) -> Result<Self, Fault> {
        let bytes: Arc<[u8]> = bytes.into();
        let mut reader = Reader::open(bytes.clone(), limits)?.for_game(game);
        let definitions = reader.definitions(content)?;
        let origin = reader.origin(&definitions)?;
        Resimulation::at_origin(reader.clone(), definitions.clone(), &origin)?;
        Ok(Self { bytes, reader, definitions, origin })
    }

    /// The bytes of a file that stands alone.
    pub fn to_bytes(&self) -> Vec<u8> {
        if !self.summary().header.thin {
            return self.bytes.to_vec();
        }
        let mut parts = chunks::split(&self.bytes);
        parts.insert(1, (chunks::CONTENT, pack_content(self.reader.preamble.format(), &self.definitions)));
        chunks::seal(&parts)
    }

    /// The bytes of a file without the content, for a server or a player who has it.
    pub fn to_thin_bytes(&self) -> Vec<u8> {
        let mut parts = chunks::split(&self.bytes);
        parts.retain(|(kind, _)| *kind != chunks::CONTENT);
        chunks::seal(&parts)
    }

    /// Its length, results and the like.
    pub fn summary(&self) -> &Summary {
        self.reader.summary()
    }

    /// Its content.
    pub fn definitions(&self) -> &Arc<Definitions> {
        &self.definitions
    }

    /// A new world as it was before the first tick.
    pub fn first_world(&self) -> World {
        self.origin.world(self.definitions.clone()).expect("the origin made a world when the clip was read")
    }

    /// Fails unless it has a car or an input in this slot.
    pub(super) fn check_slot(&self, slot: usize) -> Result<(), Fault> {
        if slot < self.summary().inputs.len() || self.first_world().car(slot).is_some() {
            return Ok(());
        }
        Err(Fault::mismatch(format_args!("the clip has no car {slot}")))
    }

    /// The clip from its beginning, in a world of its own.
    pub(super) fn resimulate(&self) -> Resimulation<Arc<[u8]>> {
        Resimulation::at_origin(self.reader.clone(), self.definitions.clone(), &self.origin)
            .expect("the origin made a world when the clip was read")
    }
}

impl core::fmt::Debug for Clip {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Clip").field(self.summary()).finish()
    }
}
