//! What a leaderboard lets a player decide: the inputs, and the choices that its rules list.

use super::{Fault, Origin, Summary, Tick};
use crate::format::{Format, encode_postcard};
use crate::vehicle::Input;
use crate::world::{Behavior, CarSpawn, Command, Content, Definitions, Edition, Start, World};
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
/// retire it. Nothing else may differ.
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
    content_hash: blake3::Hash,
}

impl Rulebook {
    /// `opponents` must not have driven yet.
    pub fn new<O: Opponents>(definitions: Arc<Definitions>, start: Start, opponents: &O) -> Self {
        let slots = (0..=u8::MAX).map(u16::from).filter(|&slot| opponents.drives(slot.into())).collect();
        let revision = O::revision_in(definitions.edition());
        let lineup = Lineup { revision, slots, drivers: encode_postcard(opponents) };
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
        let content_hash = blake3::hash(&Format::of(definitions.edition()).encode(definitions.content()));
        Self { definitions, start, schedule: Vec::new(), lineup, opponents, newest_drivers: O::REVISION, content_hash }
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

    /// Its content under the hash of the very bytes, names and all.
    pub(super) fn content_key(&self) -> (blake3::Hash, Arc<Definitions>) {
        (self.content_hash, self.definitions.clone())
    }

    /// Checks a recording's beginning, and gives the referee of its ticks.
    pub(super) fn admit(&self, summary: &Summary, origin: &Origin) -> Result<Referee<'_>, Fault> {
        match origin {
            Origin::Start(start) => self.check_start(start),
            Origin::State(state) => match Origin::Start(self.start.clone()).world(self.definitions.clone()) {
                Ok(world) if world.save() == *state => Ok(()),
                _ => Err(Fault::mismatch("it begins with a saved state that is not the official start")),
            },
        }?;
        let (theirs, ours) = (summary.header.drivers, self.lineup.revision);
        let driving = match &self.opponents {
            _ if self.lineup.slots.is_empty() => None,
            // A recording notes its release's newest revision, even where an older one drove.
            Some(opponents) if (ours..=self.newest_drivers).contains(&theirs) => Some(opponents()),
            Some(_) => Err(Fault::unsupported(format_args!(
                "its computer cars were driven by revision {theirs} of the drivers, and these are revision {ours}"
            )))?,
            None => Err(Fault::unsupported(format_args!(
                "the baked computer cars need revision {ours} of the drivers, which this release lacks"
            )))?,
        };
        Ok(Referee { rulebook: self, driving, due: &self.schedule })
    }

    fn check_start(&self, start: &Start) -> Result<(), Fault> {
        let differs = |what: core::fmt::Arguments| Err(Fault::mismatch(format_args!("{what} is not allowed")).at(0));
        if start.seed != self.start.seed {
            return differs(format_args!("its seed, {},", start.seed));
        }
        if start.preset != self.start.preset && !self.allows_world_preset(start.preset) {
            return differs(format_args!("its preset"));
        }
        if start.commands.len() != self.start.commands.len() {
            return differs(format_args!("its number of cars and props"));
        }
        let mut slot = 0;
        for pair in start.commands.iter().zip(&self.start.commands) {
            match pair {
                (Command::SpawnCar(chosen), Command::SpawnCar(official)) => {
                    if let Some(what) = self.forbidden_choice(slot, chosen, official) {
                        return differs(format_args!("car {slot}'s {what}"));
                    }
                    slot += 1;
                }
                (chosen, official) if chosen == official => {}
                _ => return differs(format_args!("its placing of props")),
            }
        }
        Ok(())
    }

    /// Names the first thing about a car's spawn that is neither official nor the player's to choose.
    fn forbidden_choice(&self, slot: u16, chosen: &CarSpawn, official: &CarSpawn) -> Option<&'static str> {
        let (rules, free) = (&self.definitions.content().rules, self.is_players(slot));
        let mut rest = *chosen;
        (rest.model, rest.upgrades, rest.behavior) = (official.model, official.upgrades, official.behavior);
        [
            (chosen.model == official.model || free && rules.cars.contains(&chosen.model), "model"),
            (chosen.upgrades == official.upgrades || free && rules.upgrades.contains(&chosen.upgrades), "upgrade"),
            (chosen.behavior == official.behavior || free && self.lists(chosen.behavior), "preset"),
            (chosen.pose == official.pose, "starting place"),
            (chosen.speed == official.speed, "starting speed"),
            (rest == *official, "set of aids and components"),
        ]
        .into_iter()
        .find_map(|(allowed, what)| (!allowed).then_some(what))
    }

    fn cars(&self) -> impl Iterator<Item = (u16, &CarSpawn)> {
        let spawns = self.start.commands.iter().filter_map(|command| match command {
            Command::SpawnCar(spawn) => Some(spawn),
            _ => None,
        });
        (0..=u16::MAX).zip(spawns)
    }

    /// A trailer is part of the task, so it is nobody's to choose.
    fn is_players(&self, slot: u16) -> bool {
        let is_driven = |spawn: &CarSpawn| {
            self.definitions.content().cars.get(usize::from(spawn.model)).is_some_and(|car| car.is_powered())
        };
        !self.lineup.slots.contains(&slot) && self.cars().nth(slot.into()).is_some_and(|(_, spawn)| is_driven(spawn))
    }

    fn lists(&self, behavior: Behavior) -> bool {
        matches!(behavior, Behavior::Own(preset) if self.definitions.content().rules.presets.contains(&preset))
    }

    /// The world's preset is the player's to choose only if that leaves the opponents as they are.
    fn allows_world_preset(&self, preset: u8) -> bool {
        let follows =
            |(slot, car): (u16, &CarSpawn)| self.lineup.slots.contains(&slot) && car.behavior == Behavior::World;
        self.lists(Behavior::Own(preset)) && !self.cars().any(follows)
    }

    /// Whether a player may give a command on the step that starts at `tick`.
    fn allows(&self, command: &Command, tick: u32) -> bool {
        let Content { rules, tick_rate, .. } = self.definitions.content();
        let on_own_car = command.car().is_some_and(|car| self.is_players(car.slot));
        match command {
            Command::SetWorldPreset(preset) => self.allows_world_preset(*preset),
            Command::SetBehavior { behavior, .. } => on_own_car && self.lists(*behavior),
            // Once the clock runs, a new car would be a free repair and a full tank.
            Command::ChangeCar { model, .. } => {
                on_own_car && rules.cars.contains(model) && tick <= rules.start_tick(*tick_rate)
            }
            Command::SetUpgrades { upgrades, .. } => on_own_car && rules.upgrades.contains(upgrades),
            Command::Retire(_) => on_own_car,
            _ => false,
        }
    }
}

/// Holds one recording's ticks to a [`Rulebook`].
pub(super) struct Referee<'a> {
    rulebook: &'a Rulebook,
    driving: Option<Driving>,
    /// What is left of the schedule.
    due: &'a [(u32, Command)],
}

impl Referee<'_> {
    pub fn allow(&mut self, before: &World, tick: &Tick) -> Result<(), Fault> {
        let refuse = |why: &str, command: &Command| {
            let text = alloc::format!("{command:?}");
            let name = text.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
            Err(Fault::mismatch(format_args!("{why} command {name}")).at(tick.number))
        };
        for command in &tick.commands {
            match self.due {
                [(at, scheduled), later @ ..] if *at == before.tick() && scheduled == command => self.due = later,
                _ if self.rulebook.allows(command, before.tick()) => {}
                _ => return refuse("the rules do not allow its", command),
            }
        }
        if let Some((_, missing)) = self.due.first().filter(|(at, _)| *at <= before.tick()) {
            return refuse("it lacks the scenario's", missing);
        }
        let Some(drive) = &mut self.driving else { return Ok(()) };
        match self.rulebook.lineup.slots.iter().find(|&&slot| drive(slot.into(), before) != tick.input(slot.into())) {
            Some(slot) => {
                Err(Fault::mismatch(format_args!("car {slot}'s input is not what the computer gives")).at(tick.number))
            }
            None => Ok(()),
        }
    }
}
