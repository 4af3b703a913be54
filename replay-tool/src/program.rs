//! The command line as a game ships it: with its own components, levels and looks.

use crate::Presentation;
use rewheel_core::import::{ImportError, MemoryFiles, Scenario};
use rewheel_core::world::game::Game;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

/// Every command of `rewheel`, for one game.
///
/// ```no_run
/// # use rewheel_core::world::game::Game;
/// fn main() -> std::process::ExitCode {
///     let yard = "physics = 2\n[[plane]]\n[[car]]\nmodel = 'coupe'";
///     rewheel::Program::new(Game::default()).scenario("yard", yard).main()
/// }
/// ```
#[derive(Clone)]
pub struct Program {
    pub(crate) game: Game,
    /// Each with its name and its text.
    scenarios: Vec<(String, String)>,
    files: MemoryFiles,
    pub(crate) presentation: Arc<dyn Presentation>,
}

/// Adds nothing to the window.
struct Plain;

impl Presentation for Plain {}

impl Program {
    /// The commands with a game's components.
    pub fn new(game: Game) -> Self {
        Self { game, scenarios: Vec::new(), files: MemoryFiles::default(), presentation: Arc::new(Plain) }
    }

    /// Builds in a scenario, given as the text of its file. Its name then serves wherever a command takes a scenario and
    /// no file has that name. `drive` and `host` open the first by default, and `host --cup` plays them all. A program that
    /// has none has Rewheel's three tracks.
    #[must_use]
    pub fn scenario(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.scenarios.push((name.into(), text.into()));
        self
    }

    /// Builds in a file that those scenarios name, such as a mesh or a car.
    #[must_use]
    pub fn file(mut self, path: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) -> Self {
        self.files.insert(path, bytes);
        self
    }

    /// Lets the game draw its own things in the window, and have its own keys and choices there.
    #[must_use]
    pub fn presentation(self, presentation: impl Presentation) -> Self {
        Self { presentation: Arc::new(presentation), ..self }
    }

    /// Runs the command on this process's command line.
    pub fn main(self) -> ExitCode {
        self.run(std::env::args_os())
    }

    /// Runs one command. The first argument is the program's name.
    pub fn run(self, arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
        crate::run_program(self, arguments.into_iter().map(Into::into).collect())
    }

    /// Whether the game has built in scenarios of its own.
    #[cfg(feature = "window")]
    pub(crate) fn has_own_scenarios(&self) -> bool {
        !self.scenarios.is_empty()
    }

    /// The same program with Rewheel's tracks, unless it has scenarios of its own.
    fn with_default_tracks(&self) -> Self {
        if !self.scenarios.is_empty() {
            return self.clone();
        }
        let race = |file: &str, laps: u32| {
            format!("{}\n[track]\nfile = '{file}'\nlaps = {laps}\n", include_str!("tracks/grid.toml"))
        };
        self.clone()
            .file("speedway.csv", &include_bytes!("tracks/speedway.csv")[..])
            .file("hills.csv", &include_bytes!("tracks/hills.csv")[..])
            .scenario("circuit", race("demo", 1))
            .scenario("speedway", race("speedway.csv", 2))
            .scenario("hills", race("hills.csv", 1))
    }

    /// The names of the built-in scenarios. There is at least one.
    pub(crate) fn scenario_names(&self) -> Vec<String> {
        self.with_default_tracks().scenarios.into_iter().map(|(name, _)| name).collect()
    }

    pub(crate) fn built_in(&self, name: &Path) -> Option<Result<Scenario, ImportError>> {
        let Self { game, scenarios, files, .. } = self.with_default_tracks();
        let (_, text) = scenarios.iter().find(|(known, _)| Path::new(known) == name)?;
        let mut scenario = files.in_place_of_the_disk(|| Scenario::from_toml_for(text, "", &game));
        if let Ok(scenario) = &mut scenario {
            scenario.sources.clear();
        }
        Some(scenario)
    }
}
