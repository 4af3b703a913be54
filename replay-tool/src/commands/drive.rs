//! `rewheel drive`.

use crate::Status;
use crate::console::Console;
use crate::files::{Output, check_outputs, load_scenario};
use crate::window::drive::Drive;
use crate::window::{self, ScreenshotFlag, WindowFlags};
use anyhow::{Context, Result};
use rewheel_core::drivers::Driver;
use rewheel_core::import::Scenario;
use rewheel_core::world::Edition;
use std::path::PathBuf;

/// Drive in a window
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel drive                               race the AI on the built-in circuit; H lists the keys
  rewheel drive race.toml --record lap.rwr    record from the start, as a leaderboard needs")]
pub(crate) struct Args {
    /// The scenario, a .toml file [default: the built-in circuit]
    scenario: Option<PathBuf>,
    /// The car to drive [default: the first whose driver is "player", or else the last that has an engine]
    #[arg(long, value_name = "N")]
    car: Option<usize>,
    /// Record from the start until the race ends, or until R, P, Enter or Esc
    #[arg(long, value_name = "F.rwr", conflicts_with = "screenshot")]
    record: Option<PathBuf>,
    /// Where the clips that R records are saved
    #[arg(long, value_name = "DIR", default_value = "clips")]
    clips: PathBuf,
    #[command(flatten)]
    window: WindowFlags,
    #[command(flatten)]
    screenshot: ScreenshotFlag,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let scenario =
        args.scenario.map_or_else(|| Ok(Scenario::demo_in(Edition::NEWEST)), |path| load_scenario(&path, console))?;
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
    window::check_display()?;
    check_outputs(args.record.as_slice(), &scenario.sources)?;
    let record = args.record.map(|path| Output::create(&path, console)).transpose()?;
    let screenshot = args.screenshot.open(&scenario.sources, console)?;
    window::open(&args.window, screenshot, Drive::new(scenario, player, args.clips, record)?, console)
}
