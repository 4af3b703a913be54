//! `rewheel drive`.

use super::view::{check_level, load_playback};
use crate::Status;
use crate::console::Console;
use crate::files::{ContentFlag, Recordings, load_scenario};
use crate::output::{Output, check_outputs};
use crate::window::drive::Drive;
use crate::window::ghost::{Alignment, Ghost, players_slot};
use crate::window::watch::watch;
use crate::window::{self, ScreenshotFlag, WindowFlags};
use anyhow::{Context, Result};
use rewheel_core::drivers::Driver;
use rewheel_core::import::Scenario;
use rewheel_core::world::Edition;
use std::path::PathBuf;

/// Drive in a window. A car or level is loaded again when its file is saved
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel drive                               race the AI on the built-in circuit; H lists the keys
  rewheel drive race.toml --record lap.rwr    record from the start, as a leaderboard needs
  rewheel drive race.toml --ghost lap.rwr     race against that lap")]
pub(crate) struct Args {
    /// The scenario, a .toml file or a built-in name [default: the built-in circuit, or a game's first]
    scenario: Option<PathBuf>,
    /// The car to drive [default: the first whose driver is "player", or else the last that has an engine]
    #[arg(long, value_name = "N")]
    car: Option<usize>,
    /// Record from the start until the race ends, or until R, P, Enter or Esc
    #[arg(long, value_name = "F.rwr", conflicts_with = "screenshot")]
    record: Option<PathBuf>,
    /// Race against the player's car of this recording; can be repeated
    #[arg(long, value_name = "F.rwr")]
    ghost: Vec<PathBuf>,
    #[command(flatten)]
    content: ContentFlag,
    /// Where the clips that R records are saved
    #[arg(long, value_name = "DIR", default_value = "clips")]
    clips: PathBuf,
    #[command(flatten)]
    window: WindowFlags,
    #[command(flatten)]
    screenshot: ScreenshotFlag,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let own = console.program.has_own_scenarios().then(|| console.program.scenario_names().remove(0).into());
    let path = args.scenario.or(own);
    let scenario =
        path.as_ref().map_or_else(|| Ok(Scenario::demo_in(Edition::NEWEST)), |path| load_scenario(path, console))?;
    let world = scenario.world()?;
    let drivable: Vec<usize> =
        world.cars().filter(|car| car.def().is_powered()).map(|car| car.id().slot.into()).collect();
    let player = match args.car {
        Some(car) => drivable.iter().find(|&&slot| slot == car),
        None => {
            drivable.iter().find(|&&slot| matches!(scenario.drivers.driver(slot), Driver::Player)).or(drivable.last())
        }
    };
    let player =
        *player.with_context(|| format!("there is no such car to drive; those with an engine are {drivable:?}"))?;
    let mut recordings = Recordings::new(&args.content, console)?;
    let mut ghosts = Vec::new();
    for path in &args.ghost {
        let clip = recordings.clip(path, console)?;
        check_level(&clip, path, &scenario.definitions, "the scenario", console);
        let alignment = Alignment { own_tick: clip.summary().first_tick, main_tick: 0 };
        ghosts.push(Ghost::new(load_playback(&clip, path, console)?, players_slot(clip.summary()), alignment));
    }
    window::check_display()?;
    let inputs = [&scenario.sources[..], &recordings.inputs].concat();
    check_outputs(args.record.as_slice(), &inputs)?;
    let record = args.record.map(|path| Output::create(&path, console)).transpose()?;
    let screenshot = args.screenshot.open(&inputs, console)?;
    let file = path.filter(|path| path.is_file());
    let versions = file.map(|path| watch(path, scenario.sources.clone(), console.game.clone()));
    let mut drive = Drive::new(scenario, player, args.clips, record, ghosts, console)?;
    drive.versions = versions;
    window::open(&args.window, screenshot, drive, console)
}
