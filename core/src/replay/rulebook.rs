//! What a leaderboard lets a player decide: the inputs, and the choices that its rules list.

use super::Fault;
use crate::format::{Format, encode_postcard};
use crate::vehicle::Input;
use crate::world::{CarSpawn, Command, Definitions, Edition, Holder, Snapshot, Start, World};
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The computer's drivers, whose inputs a player may not change. [`Drivers`](crate::drivers::Drivers) is one.
pub trait Opponents: Clone + Send + Sync + Serialize + DeserializeOwned + 'static {
    /// Changes whenever they would drive differently. A recording notes it in [`Header::drivers`](super::Header).
    const REVISION: u32;

    /// The revision that drives in content of an edition. Opponents that keep their old ways for an old edition say so
    /// here, and its recordings and baked rulebooks then stay supported when [`REVISION`](Self::REVISION) rises.
    fn revision_in(_edition: Edition) -> u32 {
        Self::REVISION
    }

    /// Whether the car in this slot is theirs.
    fn drives(&self, slot: usize) -> bool;

    /// The same for content of an edition, where that differs. A [`Rulebook`] asks this.
    fn drives_in(&self, _edition: Edition, slot: usize) -> bool {
        self.drives(slot)
    }

    /// That car's input for the next step. It is asked once a tick, in the order of the slots.
    fn drive(&mut self, slot: usize, world: &World) -> Input;
}

/// [`Opponents`] at work, whatever their type.
pub(super) type Driving = Box<dyn FnMut(usize, &World) -> Input>;

/// The opponents as they are baked. All but `drivers` can be read by any release.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Lineup {
    pub revision: u32,
    pub slots: Vec<u16>,
    pub drivers: Vec<u8>,
}

/// The server's side of a leaderboard: its content, its start and its computer cars.
///
/// Every car that the opponents do not drive is a player's. A player may swap its model, upgrades or preset for one
/// that the content's rules list, at the start or by a command (for the model, only until the clock starts), and may
/// retire it. A game's [`Component::allows`](crate::world::game::Component::allows) may grant or refuse any command.
/// Nothing else may differ.
///
/// In a match, the recorded rosters may also give a peer one of the computer's cars, a peer may pick any model
/// that the lobby offers as it joins, and the rules may let the peers draw a seed. The
/// [`MatchReport`](super::MatchReport) lists all three.
#[derive(Clone)]
pub struct Rulebook {
    pub(super) definitions: Arc<Definitions>,
    pub(super) start: Start,
    /// Commands that every run must give, by the tick at which their step starts, in order.
    pub(super) schedule: Vec<(u32, Command)>,
    pub(super) lineup: Lineup,
    /// Puts the opponents on the grid; `None` if they were baked by another revision.
    pub(super) opponents: Option<Arc<dyn Fn() -> Driving + Send + Sync>>,
    /// [`Opponents::REVISION`].
    newest_drivers: u32,
    /// Of the encoded content, names and all, unlike [`Definitions::hash`].
    content_key: blake3::Hash,
}

impl Rulebook {
    /// `opponents` must not have driven yet.
    pub fn new<O: Opponents>(definitions: Arc<Definitions>, start: Start, opponents: &O) -> Self {
        let edition = definitions.edition();
        let slots = (0..=u8::MAX).map(u16::from).filter(|&slot| opponents.drives_in(edition, slot.into())).collect();
        let lineup = Lineup { revision: O::revision_in(edition), slots, drivers: encode_postcard(opponents) };
        Self::assemble(definitions, start, lineup, Some(opponents.clone()))
    }

    pub(super) fn assemble<O: Opponents>(
        definitions: Arc<Definitions>,
        start: Start,
        lineup: Lineup,
        opponents: Option<O>,
    ) -> Self {
        let opponents = opponents.map(|fresh| -> Arc<dyn Fn() -> Driving + Send + Sync> {
            Arc::new(move || {
                let mut opponents = fresh.clone();
                Box::new(move |slot, world| opponents.drive(slot, world))
            })
        });
        let content_key = blake3::hash(&Format::of(definitions.edition()).encode(definitions.content()));
        Self { definitions, start, schedule: Vec::new(), lineup, opponents, newest_drivers: O::REVISION, content_key }
    }

    /// Demands these commands of every run, each on the step that starts at its tick.
    #[must_use]
    pub fn with_schedule(mut self, commands: impl IntoIterator<Item = (u32, Command)>) -> Self {
        self.schedule.extend(commands);
        self.schedule.sort_by_key(|&(tick, _)| tick);
        self
    }

    /// Its content, which also serves to play thin recordings.
    pub fn definitions(&self) -> &Arc<Definitions> {
        &self.definitions
    }

    /// Its start.
    pub fn start(&self) -> &Start {
        &self.start
    }

    /// The slots of the computer's cars.
    pub fn computer_cars(&self) -> &[u16] {
        &self.lineup.slots
    }

    #[cfg(feature = "import")]
    pub(crate) fn schedule(&self) -> &[(u32, Command)] {
        &self.schedule
    }

    /// Its content under the hash of the very bytes, names and all.
    pub(super) fn content_key(&self) -> (blake3::Hash, Arc<Definitions>) {
        (self.content_key, self.definitions.clone())
    }

    /// The start's cars, by slot.
    pub(super) fn cars(&self) -> impl Iterator<Item = (u16, &CarSpawn)> {
        let spawns = self.start.commands.iter().filter_map(|command| match command {
            Command::SpawnCar(spawn) => Some(spawn),
            _ => None,
        });
        (0..=u16::MAX).zip(spawns)
    }

    /// Whether the event leaves a car to a player, or keeps a seat for one.
    pub(super) fn is_for_a_player(&self, seat: u16) -> bool {
        let is_kept = self.start.commands.contains(&Command::SetHolder { seat, holder: Holder::Person });
        !self.lineup.slots.contains(&seat) && (self.definitions.content().rules.seats == 0 || is_kept)
    }

    pub(super) fn has_engine(&self, model: u16) -> bool {
        self.definitions.content().cars.get(usize::from(model)).is_some_and(|car| car.is_powered())
    }

    /// Whether a saved state is that of its start.
    pub(super) fn starts_with(&self, state: &Snapshot) -> bool {
        World::new(self.definitions.clone(), &self.start).is_ok_and(|world| world.save() == *state)
    }

    /// The opponents on the grid, if it has any, for a recording that notes this revision of the drivers.
    pub(super) fn opponents_for(&self, noted: u32) -> Result<Option<Driving>, Fault> {
        let ours = self.lineup.revision;
        match &self.opponents {
            _ if self.lineup.slots.is_empty() => Ok(None),
            // A game may note its release's newest revision, even where an older one drove.
            Some(opponents) if (ours..=self.newest_drivers).contains(&noted) => Ok(Some(opponents())),
            Some(_) => Err(Fault::unsupported(format_args!(
                "its computer cars were driven by revision {noted} of the drivers, and these are revision {ours}"
            ))),
            None => Err(Fault::unsupported(format_args!(
                "the baked computer cars need revision {ours} of the drivers, which this release lacks"
            ))),
        }
    }
}
