//! Saving and restoring a world, in memory and as bytes.

use super::game::Installed;
use super::state::State;
use super::{ContentHash, Definitions, World};
use crate::Invalid;
use alloc::vec::Vec;
use core::fmt;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// A fast hash of a world's whole state. It detects a desync; it is no proof against forgery.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[doc(alias = "state hash")]
pub struct Checksum(pub u64);

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Why a snapshot cannot be used. The world is left as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// It is of a world with other definitions.
    #[error(
        "the snapshot is of content {found}, but this world has {expected}; load the content that it was saved with"
    )]
    OtherContent {
        /// The world's content.
        expected: ContentHash,
        /// The snapshot's.
        found: ContentHash,
    },
    /// It was written in a format that this release does not know.
    #[error("the snapshot has format {0}, which needs a newer release")]
    NewerFormat(u16),
    /// The bytes are not a whole snapshot.
    #[error("the snapshot is damaged: {0}")]
    Corrupt(&'static str),
    /// The bytes are whole, but no world could be in that state.
    #[error("the snapshot's state is impossible: {0}")]
    Invalid(#[from] Invalid),
}

/// A world's whole state at one tick.
///
/// The default is empty and fits no world; it is there to be filled by [`World::save_into`].
#[derive(Debug, Default)]
#[doc(alias = "savestate")]
pub struct Snapshot {
    content: ContentHash,
    pub(super) state: State,
    /// Only to name their fields.
    pub(super) components: Installed,
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        (self.content, &self.state) == (other.content, &other.state)
    }
}

impl Eq for Snapshot {}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        Self { content: self.content, state: self.state.clone(), components: self.components.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.content = source.content;
        self.components.share(&source.components);
        self.state.copy_from(&source.state);
    }
}

impl Snapshot {
    const MAGIC: &[u8; 4] = b"RWSS";
    /// Tables go by number, so a new table needs no new format.
    const FORMAT: u16 = 1;
    /// More than the bytes of a world whose every table is full.
    pub const MAX_BYTES: usize = 16 << 20;

    /// The tick that it was saved at.
    pub fn tick(&self) -> u32 {
        self.state.header.tick
    }

    /// The checksum of the world that it was saved from.
    pub fn checksum(&self) -> Checksum {
        Checksum(self.state.checksum())
    }

    /// The content of the world that it was saved from.
    pub fn content_hash(&self) -> ContentHash {
        self.content
    }

    /// How many bytes a save or a restore copies.
    pub fn byte_len(&self) -> usize {
        self.state.byte_len()
    }

    /// As bytes to store or send, which every later release reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_bytes_numbered(Self::FORMAT)
    }

    /// What a match's signatures cover. It names format 1 for ever, so that a newer format leaves old signatures valid.
    pub(crate) fn signed_bytes(&self) -> Vec<u8> {
        self.to_bytes_numbered(1)
    }

    fn to_bytes_numbered(&self, format: u16) -> Vec<u8> {
        let head = [&Self::MAGIC[..], &format.to_le_bytes()].concat();
        // Writing rows of integers into a vector cannot fail.
        let mut bytes = postcard::to_extend(&(self.content, self.state.stored()), head).unwrap_or_default();
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`Snapshot::to_bytes`] wrote, and checks that a world with these definitions can run from it.
    pub fn from_bytes(bytes: &[u8], definitions: &Definitions) -> Result<Self, SnapshotError> {
        use SnapshotError::Corrupt;
        if bytes.len() > Self::MAX_BYTES {
            return Err(Corrupt("it is larger than any snapshot"));
        }
        let (sealed, seal) = bytes.split_last_chunk().ok_or(Corrupt("it is cut short"))?;
        let rest = sealed.strip_prefix(Self::MAGIC).ok_or(Corrupt("it does not start like a snapshot"))?;
        if xxh3_64(sealed) != u64::from_le_bytes(*seal) {
            return Err(Corrupt("its bytes do not match their hash"));
        }
        let (format, body) = rest.split_first_chunk().ok_or(Corrupt("it is cut short"))?;
        match u16::from_le_bytes(*format) {
            0 => return Err(Corrupt("it names no format")),
            newer if newer > Self::FORMAT => return Err(SnapshotError::NewerFormat(newer)),
            _ => {}
        }
        let (content, state) = read_tables(body).ok_or(Corrupt("its tables cannot be read"))?;
        let snapshot = Self { content, state, components: definitions.components.clone() };
        snapshot.check_content(definitions)?;
        snapshot.state.validate(definitions)?;
        Ok(snapshot)
    }

    fn check_content(&self, definitions: &Definitions) -> Result<(), SnapshotError> {
        let expected = definitions.hash();
        let found = self.content;
        if expected == found { Ok(()) } else { Err(SnapshotError::OtherContent { expected, found }) }
    }
}

fn read_tables(bytes: &[u8]) -> Option<(ContentHash, State)> {
    let ((content, count), mut rest) = postcard::take_from_bytes::<(ContentHash, u8)>(bytes).ok()?;
    let mut tables = Vec::new();
    for _ in 0..count {
        let (table, after) = postcard::take_from_bytes(rest).ok()?;
        tables.push(table);
        rest = after;
    }
    rest.is_empty().then_some((content, State::from_stored(&tables)?))
}

impl World {
    /// A world in the state of a snapshot.
    pub fn from_snapshot(
        definitions: alloc::sync::Arc<Definitions>,
        snapshot: &Snapshot,
    ) -> Result<Self, SnapshotError> {
        let mut world = Self::empty(definitions);
        world.restore(snapshot).map(|()| world)
    }

    /// A hash of the whole state.
    pub fn checksum(&self) -> Checksum {
        Checksum(self.state.checksum())
    }

    /// A copy of the whole state.
    pub fn save(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.save_into(&mut snapshot);
        snapshot
    }

    /// As [`World::save`], into memory that a snapshot already has.
    pub fn save_into(&self, snapshot: &mut Snapshot) {
        snapshot.content = self.definitions.hash();
        snapshot.components.share(&self.definitions.components);
        snapshot.state.copy_from(&self.state);
    }

    /// Goes back, or forward, to a snapshot of a world with the same content.
    #[doc(alias = "rollback", alias = "load")]
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        snapshot.check_content(&self.definitions)?;
        self.state.copy_from(&snapshot.state);
        self.events.clear();
        Ok(())
    }
}
