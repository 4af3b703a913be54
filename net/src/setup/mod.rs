//! What the host chooses for everybody.

mod parts;

use std::sync::Arc;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::drivers::Drivers;
use rewheel_core::replay::Limits;
use rewheel_core::world::{Command, Definitions, Edition, Request, Start, World};
use serde::{Deserialize, Serialize};

pub(crate) use self::parts::{Library, MAX_SETUP_BYTES, Manifest, PartId, id_of};
use crate::match_runner::MatchRunner;
use crate::settings::{MAX_LOCAL_PLAYERS, MAX_PEERS, is_printable, within};

const MAX_DESCRIPTION_BYTES: usize = 4096;
/// The longest round, in ticks: 19 hours at 60 Hz. Every peer keeps the inputs of a whole round in memory.
const MAX_TICKS: u32 = 1 << 22;

/// The round that a match plays each time that its lobby is ready, until the host
/// [picks another](crate::Session::set_setup).
#[derive(Clone)]
#[non_exhaustive]
pub struct Setup {
    /// The content. Its `cars` are the catalogue from which players pick.
    pub definitions: Arc<Definitions>,
    /// The start. A player can take any of its cars that has an engine, or where the rules have seats, any of those.
    pub start: Start,
    /// The tick at which a round ends, unless it is over sooner.
    pub ticks: u32,
    /// Who drives the cars that no player has taken. They run on every peer, and need no traffic.
    pub drivers: Drivers,
    /// Commands that every peer carries out by itself, each with the tick from which its step starts, in order of
    /// ticks.
    pub schedule: Vec<(u32, Command)>,
    /// How many players the first round waits for. Default 2.
    pub players: usize,
    /// How long the car of a player who is gone waits for them before it retires, in the round's time. Default
    /// 20 s. It neither brakes nor retires if a component has given its seat to a bot.
    pub retire_after: Duration,
    /// Who may issue the commands on which the game's components have no view. By default [`Authority::Rules`], and
    /// under physics 1 [`Authority::OwnCars`].
    pub authority: Authority,
    /// For the lobby to show: the level's name, and on further lines whatever else. At most 4 kB of printable text.
    pub description: String,
    /// How many more rounds the host means to play after this one, as in a cup. Only games read it.
    pub rounds_after: u32,
    /// Whether the players draw a new seed for each round, which none of them can choose. The rules must have
    /// `drawn_seed`. By default a round uses the start's seed, and so equals an offline run.
    pub draws_seed: bool,
    /// Once any player has been ready for this long, the round starts without those who are not. By default it waits.
    pub idle_limit: Option<Duration>,
    /// This peer's limits if the setup came from another, and otherwise none.
    pub(crate) limits: Limits,
}

/// Who may change the world with [`Session::command`](crate::Session::command). Except with `Nobody`, a game's
/// [`Component::allows`](rewheel_core::world::game::Component::allows) is asked first.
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
    /// The first peer of the roster may issue any command; the others, only what the content's rules offer for their own
    /// cars. See [`World::rules_allow`].
    Rules,
}

impl Authority {
    /// Whether a request may be carried out in the step from `world`.
    pub(crate) fn allows(self, request: &Request<'_>, world: &World) -> bool {
        let by_default = match self {
            Self::Nobody => return false,
            Self::OwnCars => request.is_host || request.is_for_own_car(world),
            Self::Anyone => true,
            Self::Rules => request.is_host || world.rules_allow(request),
        };
        world.game_allows(request).unwrap_or(by_default)
    }
}

/// A scenario's round, with its drivers and its timed commands.
#[cfg(feature = "import")]
impl From<&rewheel_core::import::Scenario> for Setup {
    fn from(scenario: &rewheel_core::import::Scenario) -> Self {
        let setup =
            Self::new(scenario.definitions.clone(), scenario.start.clone(), scenario.ticks, scenario.drivers.clone());
        Self { schedule: scenario.schedule.clone().into(), ..setup }
    }
}

impl Setup {
    /// A round for two players, with the defaults and no timed commands. With the feature `import`, `Setup::from` makes
    /// one of a whole scenario.
    pub fn new(definitions: Arc<Definitions>, start: Start, ticks: u32, drivers: Drivers) -> Self {
        let retire_after = Duration::from_secs(20);
        let authority = if definitions.edition() == Edition::Physics1 { Authority::OwnCars } else { Authority::Rules };
        Self {
            definitions,
            start,
            ticks,
            drivers,
            schedule: Vec::new(),
            players: 2,
            retire_after,
            authority,
            description: String::new(),
            rounds_after: 0,
            draws_seed: false,
            idle_limit: None,
            limits: Limits::NONE,
        }
    }

    /// The seats that players can take: those of the rules, or else the slots of the cars that have an engine.
    #[doc(alias = "player slots")]
    pub fn seats(&self) -> Vec<u16> {
        if self.has_seats() {
            return (0..self.definitions.content().rules.seats).collect();
        }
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

    /// Whether its worlds know of seats, and are told who holds them.
    pub(crate) fn has_seats(&self) -> bool {
        self.definitions.content().rules.seats > 0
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

    /// Checks it, as hosting it would.
    ///
    /// # Errors
    /// A setting is out of range, the start is refused, or there are fewer seats than [`players`](Self::players).
    pub fn validate(&self) -> Result<(), Invalid> {
        within("ticks", self.ticks, 1, MAX_TICKS, "in a match")?;
        within("players", self.players, 1, MAX_PEERS * MAX_LOCAL_PLAYERS, "")?;
        if !self.schedule.is_sorted_by_key(|(tick, _)| tick) {
            return Err(Invalid::new("schedule", "must be in order of ticks"));
        }
        let is_text = |line: &str| line.is_empty() || is_printable(line, MAX_DESCRIPTION_BYTES);
        if self.description.len() > MAX_DESCRIPTION_BYTES || !self.description.split('\n').all(is_text) {
            let problem = format!("must have at most {MAX_DESCRIPTION_BYTES} bytes and no control characters");
            return Err(Invalid::new("description", problem));
        }
        if self.draws_seed && !self.definitions.content().rules.drawn_seed {
            return Err(Invalid::new("seed", "may be drawn only where the rules have `drawn_seed = true`"));
        }
        MatchRunner::from_start(&Arc::new(self.clone()), self.start.clone())?;
        let players = self.players;
        let seats = self.seats().len();
        if players > seats {
            return Err(Invalid::new("players", format!("is {players}, but only {seats} of the cars can be driven")));
        }
        Ok(())
    }
}

/// Says that `what` takes more work than the field `limit` of this peer's limits allows.
pub(crate) fn over_limit(what: &str, limit: &str) -> Invalid {
    Invalid::new(what, format!("takes more work than this peer's limit `{limit}` allows"))
}
