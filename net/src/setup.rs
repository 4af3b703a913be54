//! What the host chooses for everybody, and how it travels.

use rewheel_core::replay::Limits;
use std::sync::Arc;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::drivers::{Drivers, Estimate};
use rewheel_core::world::{Command, Content, Definitions, Start};
use serde::{Deserialize, Serialize};

use crate::match_runner::MatchRunner;
use crate::settings::{MAX_LOCAL_PLAYERS, MAX_PEERS, within};
use crate::wire::{self, bulk};

/// The longest race, in ticks: 19 hours at 60 Hz. Every peer keeps the inputs of a whole race in memory.
const MAX_TICKS: u32 = 1 << 22;

/// The race that a match runs, each time that its lobby is ready.
#[derive(Clone)]
#[non_exhaustive]
pub struct Setup {
    /// The content. Its `cars` are the catalogue from which players pick.
    pub definitions: Arc<Definitions>,
    /// The start. A player can take any of its cars that has an engine.
    pub start: Start,
    /// The tick at which a race ends, unless it is over sooner.
    pub ticks: u32,
    /// Who drives the cars that no player has taken. They run on every peer, and need no traffic.
    pub drivers: Drivers,
    /// Commands that every peer carries out by itself, each with the tick from which its step starts, in order of
    /// ticks.
    pub schedule: Vec<(u32, Command)>,
    /// How many players the first race waits for. Default 2.
    pub players: usize,
    /// How long the car of a player who is gone waits for them before it retires, in race time. Default 20 s.
    pub retire_after: Duration,
    /// Who may issue commands.
    pub authority: Authority,
    /// This peer's limits if the setup came from another, and otherwise none.
    pub(crate) limits: Limits,
}

/// Who may change the world with [`Session::command`](crate::Session::command).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Authority {
    /// Nobody: only inputs count, and a player who joins late takes a car as it is.
    Nobody,
    /// The first peer of the roster may issue any command; the others, those that act on their own cars.
    #[default]
    OwnCars,
    /// Every peer that drives may issue any command.
    Anyone,
}

#[derive(Serialize, Deserialize)]
struct Travelling<D> {
    content: Content,
    start: Start,
    ticks: u32,
    drivers: D,
    schedule: Vec<(u32, Command)>,
    players: u8,
    retire_after: Duration,
    authority: Authority,
}

impl Setup {
    /// A race for two players, with the defaults.
    pub fn new(definitions: Arc<Definitions>, start: Start, ticks: u32, drivers: Drivers) -> Self {
        let retire_after = Duration::from_secs(20);
        let authority = Authority::default();
        Self {
            definitions,
            start,
            ticks,
            drivers,
            schedule: Vec::new(),
            players: 2,
            retire_after,
            authority,
            limits: Limits::NONE,
        }
    }

    /// The car slots that players can take.
    #[doc(alias = "player slots")]
    pub fn seats(&self) -> Vec<u16> {
        let spawns = self.start.commands.iter().filter_map(|command| match command {
            Command::SpawnCar(spawn) => Some(spawn),
            _ => None,
        });
        (0..).zip(spawns).filter(|(_, spawn)| self.is_drivable(spawn.model)).map(|(slot, _)| slot).collect()
    }

    /// Whether a player can pick this car of the catalogue: it has an engine, and the rules list it or list none.
    pub fn may_pick(&self, model: u16) -> bool {
        let listed = &self.definitions.content().rules.cars;
        self.is_drivable(model) && (listed.is_empty() || listed.contains(&model))
    }

    fn is_drivable(&self, model: u16) -> bool {
        self.definitions.content().cars.get(usize::from(model)).is_some_and(|car| car.is_powered())
    }

    pub(crate) fn tick_rate(&self) -> u32 {
        self.definitions.content().tick_rate.into()
    }

    pub(crate) fn ticks_in(&self, time: Duration) -> u32 {
        (time.as_millis() * u128::from(self.tick_rate()) / 1000).try_into().unwrap_or(u32::MAX)
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        within("ticks", self.ticks, 1, MAX_TICKS, "in a match")?;
        within("players", self.players, 1, MAX_PEERS * MAX_LOCAL_PLAYERS, "")?;
        if !self.schedule.is_sorted_by_key(|(tick, _)| tick) {
            return Err(Invalid::new("schedule", "must be in order of ticks"));
        }
        MatchRunner::at_start(&Arc::new(self.clone()), &[])?;
        let players = self.players;
        let seats = self.seats().len();
        if players > seats {
            return Err(Invalid::new("players", format!("is {players}, but only {seats} of the cars can be driven")));
        }
        Ok(())
    }

    pub(crate) fn pack(&self) -> Result<Arc<[u8]>, Invalid> {
        let bytes = wire::encode(&Travelling {
            content: self.definitions.content().clone(),
            start: self.start.clone(),
            ticks: self.ticks,
            drivers: self.drivers.clone(),
            schedule: self.schedule.clone(),
            players: self.players as u8,
            retire_after: self.retire_after,
            authority: self.authority,
        });
        within("content", bytes.len(), 0, bulk::Kind::Setup.limit(), "bytes to be sent to other peers")?;
        Ok(bulk::compress(&bytes))
    }

    pub(crate) fn unpack(
        packed: &[u8],
        game: &rewheel_core::world::game::Game,
        limits: Limits,
    ) -> Result<Self, Invalid> {
        let undecodable = || Invalid::new("content", "cannot be decoded");
        let estimate: Travelling<Estimate> = bulk::unpack(bulk::Kind::Setup, packed).ok_or_else(undecodable)?;
        if estimate.content.bake_work().saturating_add(estimate.drivers.load_work()) > limits.load_work {
            return Err(over_limit("content", "load_work"));
        }
        if estimate.drivers.tick_work() > limits.tick_work {
            return Err(over_limit("the AI", "tick_work"));
        }
        drop(estimate);
        let Travelling { content, start, ticks, drivers, schedule, players, retire_after, authority } =
            bulk::unpack(bulk::Kind::Setup, packed).ok_or_else(undecodable)?;
        let definitions = game.bake(content)?;
        let setup = Self {
            definitions,
            start,
            ticks,
            drivers,
            schedule,
            players: players.into(),
            retire_after,
            authority,
            limits,
        };
        setup.validate().map(|()| setup)
    }
}

/// Says that `what` takes more work than the field `limit` of this peer's limits allows.
pub(crate) fn over_limit(what: &str, limit: &str) -> Invalid {
    Invalid::new(what, format!("takes more work than this peer's limit `{limit}` allows"))
}
