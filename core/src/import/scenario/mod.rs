//! Scenario files: a level, its rules, and the cars with their drivers.

mod blame;
mod cars;
mod commands;
mod course;
mod game;
mod grid;
mod ground;
mod grounding;
mod heaps;
mod heights;
mod joints;
mod level;
mod presets;
mod props;
mod settings;
mod triggers;
mod warnings;

use super::document::{Entry, Node, Table};
use super::sources::Sources;
use super::spelling::plain;
use super::{CleanUp, ImportError, Model, limits};
use crate::Invalid;
use crate::drivers::{Drivers, Route};
use crate::math::{Fx, Pose};
use crate::replay::{Fault, Limits, Rulebook};
use crate::runner::Schedule;
use crate::world::game::Game;
use crate::world::{Command, Content, Definitions, Edition, Start, World};
use blame::Blame;
use std::collections::{BTreeMap, BTreeSet};
use std::format;
use std::path::{Path, PathBuf};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

pub(super) const KEYS: &[&str] = &[
    "physics",
    "seconds",
    "tick_rate",
    "seed",
    "gravity",
    "behavior",
    "rules",
    "surface",
    "preset",
    "settings",
    "plane",
    "box",
    "sphere",
    "capsule",
    "hull",
    "compound",
    "mesh",
    "terrain",
    "track",
    "course",
    "trigger",
    "joint",
    "car",
    "command",
    "component",
];
const DEFAULT_BEHAVIOR: &str = "sport";
/// How long a scenario runs if it does not say, in s.
const DEFAULT_SECONDS: u32 = 60;
/// The same for a race or a game with seats, which ends by itself.
const DEFAULT_SECONDS_OF_A_ROUND: u32 = 3600;

/// All that a run needs.
///
/// ```
/// use rewheel_core::import::Scenario;
/// use rewheel_core::runner::Runner;
///
/// let text = r#"
///     seconds = 3
///     plane = [{}]
///     car = [{ model = "coupe", script = [{ at = 0, throttle = 1 }] }]
/// "#;
/// let mut runner = Runner::new(&Scenario::from_toml(text, ".")?)?;
/// while !runner.is_over() {
///     runner.step(&[]);
/// }
/// assert!(runner.world().car(0).unwrap().speed().to_f64() > 5.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Scenario {
    /// Its content, baked.
    pub definitions: Arc<Definitions>,
    /// What stands in the world at tick 0. The file's car `i` gets slot `i`, and is the start's command `i`.
    pub start: Start,
    /// The most ticks that it runs.
    pub ticks: u32,
    /// Who drives each car.
    pub drivers: Drivers,
    /// The commands that it gives as it runs.
    pub schedule: Schedule,
    /// By slot, the [`CarFile::body`](super::CarFile::body) that each car starts with.
    pub bodies: Vec<Option<Arc<Model>>>,
    /// What was done to its fixed meshes.
    pub clean_up: CleanUp,
    /// What looked like a slip.
    pub warnings: Vec<ImportError>,
    /// Every file that was read.
    pub sources: Vec<PathBuf>,
}

impl Scenario {
    /// Reads a scenario file and all that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        Self::load_for(path, &Game::default())
    }

    /// The same for a file that may use a game's own components.
    pub fn load_for(path: impl AsRef<Path>, game: &Game) -> Result<Self, ImportError> {
        let mut sources = Sources::default();
        Self::read(&sources.top(path.as_ref())?, sources, game)
    }

    /// The same from a file's text. Paths in it are relative to `folder`, and may lead anywhere.
    pub fn from_toml(text: &str, folder: impl AsRef<Path>) -> Result<Self, ImportError> {
        Self::from_toml_for(text, folder, &Game::default())
    }

    /// The same for text that may use a game's own components.
    pub fn from_toml_for(text: &str, folder: impl AsRef<Path>, game: &Game) -> Result<Self, ImportError> {
        let mut sources = Sources::default();
        Self::read(&Node::parse(text, folder.as_ref(), &mut sources.warnings)?, sources, game)
    }

    /// A scenario that runs for `ticks`, from what [`Rulebook::bake`] wrote of its [`rulebook`](Self::rulebook). An
    /// engine bakes its scene once, and then every machine starts from the same bits.
    ///
    /// It sets no [`Limits`], so the bytes must be the game's own. It has no `bodies`, `warnings` or `sources`.
    pub fn from_baked(bytes: &[u8], ticks: u32, game: &Game) -> Result<Self, Fault> {
        let rulebook = Rulebook::from_baked_for::<Drivers>(bytes, &Limits::NONE, game)?;
        Ok(Self {
            definitions: rulebook.definitions().clone(),
            start: rulebook.start().clone(),
            ticks,
            drivers: rulebook.fresh_opponents()?,
            schedule: rulebook.schedule().iter().cloned().collect(),
            bodies: Vec::new(),
            clean_up: CleanUp::default(),
            warnings: Vec::new(),
            sources: Vec::new(),
        })
    }

    /// Four computer cars racing on the built-in circuit, under physics 1.
    pub fn demo() -> Self {
        Self::demo_in(Edition::Physics1)
    }

    /// The same race in any edition.
    pub fn demo_in(edition: Edition) -> Self {
        let text = format!("physics = {}\n{}", edition.physics(), include_str!("demo.toml"));
        Self::from_toml(&text, "").expect("the built-in scenario is valid")
    }

    /// A world at its start. That fails only if the definitions or the start were changed after loading.
    pub fn world(&self) -> Result<World, Invalid> {
        World::new(self.definitions.clone(), &self.start)
    }

    /// What a leaderboard holds its recordings to: this content, start and schedule, and these computer cars.
    pub fn rulebook(&self) -> Rulebook {
        let schedule = self.schedule.iter().map(|(tick, command)| (tick, command.clone()));
        Rulebook::new(self.definitions.clone(), self.start.clone(), &self.drivers).with_schedule(schedule)
    }

    pub(super) fn read(file: &Node, sources: Sources, game: &Game) -> Result<Self, ImportError> {
        if file.entry("").pairs()?.is_empty() {
            return Err(file.entry("").error("is empty; `rewheel new` writes a scenario to start from"));
        }
        if super::CarFile::is_one(file) {
            return Err(file
                .entry("")
                .error("is a car, and a scenario is needed; name it as the `model` of a [[car]] in one"));
        }
        let root = file.entry("");
        let physics = root.key("physics").map(|physics| physics.get()).transpose()?;
        let edition = physics.map_or(Ok(Edition::default()), Edition::new).map_err(|invalid| root.invalid(&invalid))?;
        Reader::new(root.in_edition(edition).table(&[KEYS])?, edition, sources).scenario(game)
    }
}

impl std::fmt::Debug for Scenario {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let content = self.definitions.hash();
        f.debug_struct("Scenario").field("content", &content).field("ticks", &self.ticks).finish_non_exhaustive()
    }
}

/// A scenario as far as it has been read. Each topic's file adds its methods.
struct Reader<'a> {
    root: Table<'a>,
    edition: Edition,
    sources: Sources,
    blame: Blame<'a>,
    content: Content,
    start: Start,
    /// The commands for after the start: each with its tick, and the entry that it came from.
    timed: Vec<(u32, Command, Entry<'a>)>,
    clean_up: CleanUp,
    route: Option<Route>,
    grid: Option<Vec<Pose>>,
    grounding: grounding::Pending<'a>,
    cars: cars::CarModels,
    /// The names by which presets can be asked for, and their indices.
    preset_names: Vec<(String, u8)>,
    /// Indices into the content's props, by their bytes.
    prop_models: BTreeMap<Vec<u8>, usize>,
    props_at_start: usize,
    /// The shapes that have a name, for joints and commands to refer to.
    bodies: Vec<(&'a str, props::NamedShape)>,
}

impl<'a> Reader<'a> {
    fn new(root: Table<'a>, edition: Edition, sources: Sources) -> Self {
        let content = edition.content();
        Self {
            preset_names: content.presets.iter().map(|preset| preset.name.clone()).zip(0..).collect(),
            root,
            edition,
            sources,
            blame: Blame::default(),
            content,
            start: Start::default(),
            timed: Vec::new(),
            clean_up: CleanUp::default(),
            route: None,
            grid: None,
            grounding: grounding::Pending::default(),
            cars: cars::CarModels::default(),
            prop_models: BTreeMap::new(),
            props_at_start: 0,
            bodies: Vec::new(),
        }
    }

    fn scenario(mut self, game: &Game) -> Result<Scenario, ImportError> {
        // What is quick to refuse comes before the files that are slow to read.
        self.content.tick_rate = self.root.optional("tick_rate")?.unwrap_or(self.content.tick_rate);
        Invalid::range("tick_rate", self.content.tick_rate, 30, 240, "ticks a second")
            .map_err(|invalid| self.root.invalid(&invalid))?;
        let ticks = self.root.key("seconds").map(|seconds| self.ticks(&seconds)).transpose()?;
        self.start.seed = self.root.or_default("seed")?;
        if let Some(gravity) = self.root.key_since(Edition::Physics2, "gravity")? {
            self.content.gravity = gravity.get()?;
        }
        let cars = self.limited("car", World::MAX_CARS)?;
        self.components(game)?;
        self.surfaces()?;
        self.presets()?;
        self.rules()?;
        self.start.preset = match self.root.key("behavior") {
            Some(behavior) => self.preset(&behavior)?,
            None => self.preset_names.iter().find(|(name, _)| name == DEFAULT_BEHAVIOR).map_or(0, |named| named.1),
        };
        self.course(cars.len())?;
        let mut drivers = self.cars(&cars)?;
        self.planes()?;
        self.shapes()?;
        self.triggers()?;
        self.joints()?;
        self.commands()?;
        self.terrains()?;
        self.meshes()?;

        let ends_by_itself = self.content.course.is_some() || self.content.rules.seats > 0;
        let seconds = if ends_by_itself { DEFAULT_SECONDS_OF_A_ROUND } else { DEFAULT_SECONDS };
        let ticks = ticks.unwrap_or(seconds * u32::from(self.content.tick_rate));
        let Self { root, mut sources, blame, content, mut start, timed, grounding, mut route, .. } = self;
        let mut definitions = Definitions::new(content).map_err(|invalid| blame.place(&invalid, &root))?;
        grounding.settle(&mut definitions, &mut start, &mut drivers, &mut route)?;
        let world = World::new(definitions.clone(), &start).map_err(|invalid| blame.place(&invalid, &root))?;
        sources.warnings.extend(warnings::of_start(&world, &cars, &root));
        sources.warnings.extend(warnings::of_course(&world, &root));
        sources.warnings.extend(heaps::warnings(&world, &start, &blame, &root));
        let schedule = commands::checked(timed, world, ticks, &mut sources.warnings)?;
        Ok(Scenario {
            definitions,
            start,
            ticks,
            drivers: Drivers::new(drivers, route),
            schedule,
            bodies: self.cars.bodies,
            clean_up: self.clean_up,
            sources: sources.distinct_files(),
            warnings: sources.warnings,
        })
    }

    /// The tick nearest to a time.
    fn ticks(&self, time: &Entry<'_>) -> Result<u32, ImportError> {
        let longest = Fx::from_int(limits::SECONDS as i32);
        match time.get::<Fx>() {
            Ok(seconds) if (Fx::ZERO..=longest).contains(&seconds) => {
                // A decimal that lies halfway between two ticks is stored a hair to either side; this rounds it up.
                Ok(((seconds + Fx::EPSILON) * i32::from(self.content.tick_rate)).round() as u32)
            }
            _ => Err(time.expected(format_args!("from 0 to {longest} s"))),
        }
    }

    /// The items of a list that may have at most so many.
    fn limited(&self, key: &str, most: usize) -> Result<Vec<Entry<'a>>, ImportError> {
        let items = self.root.list(key);
        Invalid::count(key, items.len(), most).map_err(|invalid| self.root.invalid(&invalid))?;
        Ok(items)
    }

    /// A table of which there is at most one, though it may be written as a list.
    fn only(&self, key: &str) -> Result<Option<Entry<'a>>, ImportError> {
        Ok(self.limited(key, 1)?.pop())
    }

    /// The `name` of a table, which must differ from those `taken`, and joins them.
    fn new_name(&self, table: &Entry<'a>, taken: &mut BTreeSet<String>) -> Result<&'a str, ImportError> {
        table.pairs()?;
        let entry = table.key("name").ok_or_else(|| table.error("needs the key `name`"))?;
        let name = entry.text()?;
        if name.trim().is_empty() || !taken.insert(plain(name).collect()) {
            return Err(entry.expected("a name that no other has"));
        }
        Ok(name)
    }

    fn at_start(&mut self, entry: &Entry<'a>, command: Command) {
        self.blame.note(format!("commands[{}]", self.start.commands.len()), entry);
        self.start.commands.push(command);
    }

    fn later(&mut self, time: &Entry<'_>, entry: &Entry<'a>, command: Command) -> Result<(), ImportError> {
        self.timed.push((self.ticks(time)?, command, entry.clone()));
        Ok(())
    }
}
