//! How a setup travels: in three parts, each named by its hash, so that a peer fetches only those that it lacks.
//!
//! | part | holds | changes with |
//! | --- | --- | --- |
//! | level | the ground, which is most of the bytes | another level |
//! | content | the rest of the content | other rules, cars or components |
//! | plan | the start, the drivers and the settings of the round | another seed, for one |

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::drivers::Estimate;
use rewheel_core::replay::Limits;
use rewheel_core::world::game::Game;
use rewheel_core::world::{Command, Content, Edition, Start};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Authority, Setup, over_limit};
use crate::settings::within;
use crate::wire::{self, bulk};

/// The most bytes of a whole setup, uncompressed.
pub(crate) const MAX_SETUP_BYTES: usize = 64 << 20;
/// A peer keeps this many bytes of parts, and so many parts. That is at least the last four setups.
const LIBRARY_BYTES: usize = 4 * MAX_SETUP_BYTES;
const LIBRARY_PARTS: usize = 192;

/// The BLAKE3 hash of a part's compressed bytes.
pub(crate) type PartId = [u8; 32];

pub(crate) fn id_of(packed: &[u8]) -> PartId {
    blake3::hash(packed).into()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PartEntry {
    pub(crate) id: PartId,
    /// Compressed. It serves only to show progress.
    pub(crate) bytes: u32,
}

/// Names a setup by its parts: the level, the content and the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Manifest(pub(crate) [PartEntry; Self::PARTS]);

impl Manifest {
    pub(crate) const PARTS: usize = 3;
}

/// The compressed parts that a peer has, the latest last.
#[derive(Default)]
pub(crate) struct Library(VecDeque<(PartId, Arc<[u8]>)>);

impl Library {
    pub(crate) fn get(&self, id: &PartId) -> Option<&Arc<[u8]>> {
        self.0.iter().find(|(known, _)| known == id).map(|(_, packed)| packed)
    }

    /// Keeps a part as the latest, and forgets the oldest if there is no room.
    pub(crate) fn add(&mut self, packed: Arc<[u8]>) -> PartEntry {
        let entry = PartEntry { id: id_of(&packed), bytes: packed.len() as u32 };
        self.0.retain(|(known, _)| *known != entry.id);
        self.0.push_back((entry.id, packed));
        while self.0.len() > LIBRARY_PARTS || self.0.iter().map(|(_, it)| it.len()).sum::<usize>() > LIBRARY_BYTES {
            self.0.pop_front();
        }
        entry
    }

    /// Makes a setup's parts the latest, as far as it has them.
    pub(crate) fn touch(&mut self, manifest: &Manifest) {
        self.0.make_contiguous().sort_by_key(|(id, _)| manifest.0.iter().any(|part| part.id == *id));
    }

    pub(crate) fn missing(&self, manifest: &Manifest) -> Vec<PartEntry> {
        manifest.0.into_iter().filter(|part| self.get(&part.id).is_none()).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct Plan<D> {
    start: Start,
    ticks: u32,
    drivers: D,
    schedule: Vec<(u32, Command)>,
    players: u8,
    retire_after: Duration,
    authority: Authority,
    description: String,
    rounds_after: u32,
    draws_seed: bool,
    idle_limit: Option<Duration>,
}

impl Setup {
    /// Puts its parts into a library.
    pub(crate) fn pack(&self, library: &mut Library) -> Result<Manifest, Invalid> {
        let mut content = self.definitions.content().clone();
        // Only a whole `Content` is encoded in the format that its edition needs.
        let mut level = Content::default();
        level.physics = content.physics;
        level.level = std::mem::take(&mut content.level);
        let plan = Plan {
            start: self.start.clone(),
            ticks: self.ticks,
            drivers: &self.drivers,
            schedule: self.schedule.clone(),
            players: self.players as u8,
            retire_after: self.retire_after,
            authority: self.authority,
            description: self.description.clone(),
            rounds_after: self.rounds_after,
            draws_seed: self.draws_seed,
            idle_limit: self.idle_limit,
        };
        let parts = [wire::encode(&level), wire::encode(&content), wire::encode(&plan)];
        within("content", parts.iter().map(Vec::len).sum(), 0, MAX_SETUP_BYTES, "bytes to be sent to other peers")?;
        Ok(Manifest(parts.map(|bytes| library.add(bulk::compress(&bytes)))))
    }

    /// Decodes, bakes and validates another peer's setup, of which the library has every part.
    pub(crate) fn unpack(manifest: &Manifest, library: &Library, game: &Game, limits: Limits) -> Result<Self, Invalid> {
        let mut room = MAX_SETUP_BYTES;
        let [level, content, plan] = manifest.0.map(|part| {
            let bytes = bulk::inflate(library.get(&part.id)?, room)?;
            room -= bytes.len();
            Some(bytes)
        });
        let mut content: Content = decode(content.as_deref())?;
        content.level = decode::<Content>(level.as_deref())?.level;

        let Plan { drivers: estimate, .. } = decode::<Plan<Estimate>>(plan.as_deref())?;
        let edition = Edition::new(content.physics).unwrap_or(Edition::NEWEST);
        if content.bake_work().saturating_add(estimate.load_work(edition)) > limits.load_work {
            return Err(over_limit("content", "load_work"));
        }
        if estimate.tick_work() > limits.tick_work {
            return Err(over_limit("the AI", "tick_work"));
        }
        let plan: Plan<_> = decode(plan.as_deref())?;
        let setup = Self {
            definitions: game.bake(content)?,
            start: plan.start,
            ticks: plan.ticks,
            drivers: plan.drivers,
            schedule: plan.schedule,
            players: plan.players.into(),
            retire_after: plan.retire_after,
            authority: plan.authority,
            description: plan.description,
            rounds_after: plan.rounds_after,
            draws_seed: plan.draws_seed,
            idle_limit: plan.idle_limit,
            limits,
        };
        setup.validate().map(|()| setup)
    }
}

fn decode<T: DeserializeOwned>(bytes: Option<&[u8]>) -> Result<T, Invalid> {
    let value = bytes.and_then(|bytes| bulk::decode(bytes, MAX_SETUP_BYTES));
    value.ok_or_else(|| Invalid::new("content", "cannot be decoded"))
}
