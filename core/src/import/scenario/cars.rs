//! The cars, their drivers and shared settings, and the rules that say which may be chosen.

use super::Reader;
use super::game::SwitchSet;
use super::grounding::{PendingCar, PendingRoute, Standing};
use super::heights::{read_pose, read_waypoints};
use super::settings::{self, DYNAMICS_KEYS, MASS_AND_LAYER_KEYS};
use crate::drivers::{Ai, Driver, Route, Script};
use crate::import::car::Target;
use crate::import::document::{Entry, Table};
use crate::import::sources::POSE_KEYS;
use crate::import::{CarFile, ImportError, Model};
use crate::math::{Fx, Pose};
use crate::vehicle::{Behavior, CarDef, CarId, Components, Switch};
use crate::world::race::Rules;
use crate::world::{BodyId, CarSpawn, Command, Holder};
use std::collections::{BTreeMap, BTreeSet};
use std::format;
use std::path::PathBuf;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

const KEYS: &[&str] =
    &["model", "speed", "behavior", "settings", "enable", "disable", "upgrades", "towed_by", "driver", "script"];
const AI_KEYS: &[&str] = &["pace", "chase", "chase_gap", "waypoints", "waypoints_closed"];
/// The most kinds of car that the rules may list.
const MOST_CHOICES: usize = 1024;
/// The most `[[settings]]` tables: one for each car that a world can have.
const MOST_SHARED_SETTINGS: usize = 256;

#[derive(Default)]
pub(super) struct CarModels {
    /// What each name or file gave, so that it is read once.
    known: BTreeMap<PathBuf, (u16, Option<Arc<Model>>)>,
    /// By slot.
    pub(super) bodies: Vec<Option<Arc<Model>>>,
}

/// Components that are forced on and off.
#[derive(Clone, Copy, Default)]
struct Switches {
    enable: Components,
    disable: SwitchSet,
}

impl Switches {
    /// With a table's own laid over them.
    fn under(self, table: &Table<'_>, reader: &Reader<'_>) -> Result<Self, ImportError> {
        let (enable, disable) = (reader.switch_set(table.key("enable"))?, reader.switch_set(table.key("disable"))?);
        // The first of each kind that is in both lists.
        let games = reader.content.components.get((enable.games & disable.games).trailing_zeros() as usize);
        let own = enable.own.without(enable.own.without(disable.own)).members().next();
        if let Some(both) = own.or(games.map(|def| def.version().name.as_str())) {
            return Err(table.required("disable")?.error(format_args!("has `{both}`, which `enable` has too")));
        }
        let own = self.disable.own.without(enable.own) | disable.own;
        let games = self.disable.games & !enable.games | disable.games;
        Ok(Self { enable: self.enable.without(disable.own) | enable.own, disable: SwitchSet { own, games } })
    }
}

impl<'a> Reader<'a> {
    /// The cars that the rules list come first in the content, so that its hash does not depend on a choice among them.
    pub(super) fn rules(&mut self) -> Result<(), ImportError> {
        let Some(entry) = self.only("rules")? else { return Ok(()) };
        let mut rules: Rules = entry.get_but(&["cars", "presets"])?;
        let [cars, presets] =
            ["cars", "presets"].map(|key| entry.key(key).map(|list| list.items()).unwrap_or_default());
        crate::Invalid::count("cars", cars.len(), MOST_CHOICES).map_err(|invalid| entry.invalid(&invalid))?;
        rules.cars = cars.iter().map(|car| Ok(self.model(car)?.0)).collect::<Result<_, _>>()?;
        rules.presets = presets.iter().map(|preset| self.preset(preset)).collect::<Result<_, _>>()?;
        self.content.rules = rules;
        self.blame.note("rules".into(), &entry);
        Ok(())
    }

    /// The index of the car that an entry gives, and its body. Cars that differ only in name share an index.
    pub(super) fn model(&mut self, entry: &Entry<'_>) -> Result<(u16, Option<Arc<Model>>), ImportError> {
        let key = entry.file().ok();
        if let Some(known) = key.as_ref().and_then(|key| self.cars.known.get(key)) {
            return Ok(known.clone());
        }
        let target = Target { edition: self.edition, tick_rate: self.content.tick_rate };
        let CarFile { def, body, .. } = CarFile::of_entry(entry, target, &mut self.sources)?;
        let cars = &mut self.content.cars;
        let index = cars.iter().position(|other| *other == CarDef { name: other.name.clone(), ..def.clone() });
        let index = index.unwrap_or_else(|| {
            cars.push(def);
            cars.len() - 1
        });
        let model = (index.try_into().unwrap_or(u16::MAX), body);
        self.cars.known.extend(key.map(|key| (key, model.clone())));
        Ok(model)
    }

    pub(super) fn cars(&mut self, entries: &[Entry<'a>]) -> Result<Vec<Driver>, ImportError> {
        let (mut taken, mut names, mut shared) = (BTreeSet::new(), Vec::new(), Vec::new());
        for entry in self.limited("settings", MOST_SHARED_SETTINGS)? {
            shared.push(Switches::default().under(&entry.table(&[&["name", "enable", "disable"]])?, self)?);
            names.push(self.new_name(&entry, &mut taken)?);
        }
        let mut grid = self.grid.take().map(Vec::into_iter);
        let mut drivers = Vec::new();
        let mut adjustments = Vec::new();
        for (slot, entry) in entries.iter().enumerate() {
            let table = entry.table(&[KEYS, POSE_KEYS, AI_KEYS, DYNAMICS_KEYS, MASS_AND_LAYER_KEYS])?;
            let (model, body) = self.model(&table.required("model")?)?;
            let settings = table.key("settings").map(|name| name.choice("name of [[settings]]", &names)).transpose()?;
            let Switches { enable, disable } =
                settings.map_or_else(Switches::default, |index| shared[index]).under(&table, self)?;
            let towed_by = table.key("towed_by").map(|car| other_car(&car, slot, entries.len())).transpose()?;
            let (pose, standing) = place(&table, grid.as_mut().filter(|_| towed_by.is_none()))?;
            let is_turned = POSE_KEYS[1..].iter().any(|key| table.key(key).is_some());
            self.grounding.cars.push(PendingCar { entry: entry.clone(), standing, is_turned, waypoints: None });
            let mut spawn = CarSpawn {
                model,
                pose,
                speed: table.or_default("speed")?,
                behavior: table.key("behavior").map_or(Ok(Behavior::World), |behavior| self.behavior(&behavior))?,
                enable,
                disable: disable.own,
                towed_by,
                upgrades: table.or_default("upgrades")?,
            };
            let off = disable.game_commands(Some(CarId::at_start(slot as u16)), Switch::Disable);
            adjustments.extend(off.map(|command| (entry, command)));
            let own = settings::read(&table, &[DYNAMICS_KEYS, MASS_AND_LAYER_KEYS].concat())?;
            let chassis = BodyId::at_start(slot as u16);
            adjustments.extend(own.into_iter().map(|setting| (entry, Command::SetBody { body: chassis, setting })));
            self.cars.bodies.push(body);
            let def = self.content.cars.get(usize::from(model));
            let powered = def.is_some_and(CarDef::is_powered);
            let has_rider = def.is_some_and(|def| def.rider.is_some());
            let driver = self.driver(&table, powered, slot, entries.len())?;
            // The AI asks a rider for bends, and cannot balance by the handlebars.
            spawn.enable |=
                Components::BALANCE.when(has_rider && matches!(driver, Driver::Ai(_))).without(spawn.disable);
            self.at_start(entry, Command::SpawnCar(spawn));
            drivers.push(driver);
        }
        // These follow all the spawns, so that car `i` is the start's command `i`.
        for (entry, command) in adjustments {
            self.at_start(entry, command);
        }
        for ((seat, driver), entry) in (0..self.content.rules.seats).zip(&drivers).zip(entries) {
            let holder = match driver {
                Driver::Player => Holder::Person,
                Driver::Script(script) if script.entries().is_empty() => continue,
                _ => Holder::Bot,
            };
            self.at_start(entry, Command::SetHolder { seat, holder });
        }
        Ok(drivers)
    }

    fn driver(&mut self, table: &Table<'_>, powered: bool, slot: usize, cars: usize) -> Result<Driver, ImportError> {
        const KINDS: [&str; 4] = ["ai", "script", "player", "game"];
        let (script, ai_key) = (table.key("script"), AI_KEYS.iter().find_map(|key| table.key(key)));
        let kind = match table.key("driver") {
            Some(driver) => KINDS[driver.choice("driver", &KINDS)?],
            None if script.is_none() && powered && (self.route.is_some() || ai_key.is_some()) => "ai",
            None => "script",
        };
        // Both are read whoever drives, so that a fault shows before the driver is changed.
        let entries = Script::new(table.or_default("script")?, self.content.tick_rate)
            .map_err(|invalid| table.invalid(&invalid))?;
        let (ai, waypoints) = ai(table, slot, cars)?;
        self.grounding.cars[slot].waypoints = waypoints;
        let unused =
            [script.filter(|script| kind != "script" && !script.items().is_empty()), ai_key.filter(|_| kind != "ai")];
        let unused = unused
            .into_iter()
            .flatten()
            .map(|key| key.error(format_args!("is not used, since the driver is `{kind}`")));
        self.sources.warnings.extend(unused);
        match kind {
            "script" => Ok(Driver::Script(entries)),
            "player" => Ok(Driver::Player),
            "game" if self.content.components.is_empty() => {
                Err(table.error("has the driver `game`, which is a component's bot, but there is no [component.NAME]"))
            }
            "game" => Ok(Driver::Game),
            _ if self.route.is_some() || ai.route.is_some() || ai.chase.is_some() => Ok(Driver::Ai(ai)),
            _ => Err(table
                .error("has nowhere to drive: the AI needs a [track], a [course], `waypoints` or a car to `chase`")),
        }
    }
}

fn ai(table: &Table<'_>, slot: usize, cars: usize) -> Result<(Ai, Option<PendingRoute>), ImportError> {
    let renamed = |from: &str, to: &str, invalid: crate::Invalid| {
        table.invalid(&crate::Invalid::new(invalid.path.replacen(from, to, 1), invalid.problem))
    };
    let closed = table.or_default("waypoints_closed")?;
    let waypoints = table.key("waypoints").map(|list| read_waypoints(&list)).transpose()?;
    let route = waypoints.as_ref().map(|(waypoints, _)| Route::through(waypoints, closed));
    let ai = Ai {
        pace: table.optional("pace")?.unwrap_or(Fx::ONE),
        chase: table.key("chase").map(|car| other_car(&car, slot, cars)).transpose()?,
        gap: table.or_default("chase_gap")?,
        route: route.transpose().map_err(|invalid| renamed("waypoint", "waypoints", invalid))?,
    };
    ai.validate().map_err(|invalid| renamed("gap", "chase_gap", invalid))?;
    let pending = waypoints.filter(|(_, flat)| flat.contains(&true));
    Ok((ai, pending.map(|(waypoints, flat)| PendingRoute { waypoints, flat, closed })))
}

/// A car's own pose, or else the next slot of the grid, turned if it gives an angle.
fn place(table: &Table<'_>, grid: Option<&mut impl Iterator<Item = Pose>>) -> Result<(Pose, Standing), ImportError> {
    let (own, is_flat) = read_pose(table)?;
    let Some(grid) = grid.filter(|_| table.key("position").is_none()) else {
        return Ok((own, if is_flat { Standing::OnTheGround } else { Standing::AsGiven }));
    };
    let slot = grid.next().ok_or_else(|| table.error("finds no room on the grid; give it a `position`"))?;
    let turned = POSE_KEYS.iter().any(|key| table.key(key).is_some());
    Ok((if turned { Pose { rotation: own.rotation, ..slot } } else { slot }, Standing::OnTheGrid))
}

/// The slot of one of so many `cars`.
pub(super) fn slot(entry: &Entry<'_>, cars: usize) -> Result<u16, ImportError> {
    let wanted: String = match cars {
        0 => "the number of a car, and there is none".into(),
        _ => format!("the number of a car, from 0 to {}", cars - 1),
    };
    entry.get().ok().filter(|&slot: &u16| usize::from(slot) < cars).ok_or_else(|| entry.expected(wanted))
}

fn other_car(entry: &Entry<'_>, own: usize, cars: usize) -> Result<u16, ImportError> {
    Some(slot(entry, cars)?)
        .filter(|&slot| usize::from(slot) != own)
        .ok_or_else(|| entry.expected("another car than itself"))
}
