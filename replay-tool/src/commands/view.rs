//! `rewheel view`.

use crate::Status;
use crate::console::Console;
use crate::files::{ContentFlag, Recordings, in_file};
use crate::time_span::{TimeSpan, seconds};
use crate::window::ghost::{Alignment, Ghost, players_slot};
use crate::window::replay::{Opening, Replay};
use crate::window::{self, ScreenshotFlag, WindowFlags};
use anyhow::Result;
use rewheel_core::replay::{Clip, FileName, Playback};
use rewheel_core::view::CameraMode;
use rewheel_core::world::Definitions;
use std::path::{Path, PathBuf};

/// Watch recordings in a window
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel view lap.rwr best.rwr                       the first is played, and the others run beside it as ghosts
  rewheel view lap.rwr best.rwr --align start-line    as if they had crossed the start line together
  rewheel view lap.rwr --from 31.5 --camera orbit --screenshot crash.png")]
pub(crate) struct Args {
    /// The recording, and any ghosts
    #[arg(value_name = "F.rwr", required = true, num_args = 1..=16)]
    recordings: Vec<PathBuf>,
    /// Begin at this time, in seconds
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    from: Option<f64>,
    /// The car to follow, and to show of each ghost [default: the player's]
    #[arg(long, value_name = "N")]
    car: Option<usize>,
    /// Where to follow it from
    #[arg(long, value_enum, default_value_t = Camera::Chase)]
    camera: Camera,
    /// The moment at which the ghosts are level with the recording
    #[arg(long, value_enum, default_value_t = Align::FirstTick)]
    align: Align,
    #[command(flatten)]
    content: ContentFlag,
    #[command(flatten)]
    window: WindowFlags,
    #[command(flatten)]
    screenshot: ScreenshotFlag,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Align {
    /// Where each recording begins
    FirstTick,
    /// Where each car first crosses the start line
    StartLine,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Camera {
    Chase,
    Bonnet,
    Bumper,
    Wheel,
    Orbit,
}

impl Camera {
    fn mode(self) -> CameraMode {
        match self {
            Self::Chase => CameraMode::Chase,
            Self::Bonnet => CameraMode::Bonnet,
            Self::Bumper => CameraMode::Bumper,
            Self::Wheel => CameraMode::Wheel,
            Self::Orbit => CameraMode::Orbit,
        }
    }
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let mut recordings = Recordings::new(&args.content, console)?;
    let clips: Vec<_> = args.recordings.iter().map(|path| recordings.clip(path, console)).collect::<Result<_>>()?;
    let first = *TimeSpan::starting_at(args.from).ticks(clips[0].summary())?.start();
    for (ghost, path) in clips.iter().zip(&args.recordings).skip(1) {
        check_level(ghost, path, clips[0].definitions(), FileName(&args.recordings[0]), console);
    }
    window::check_display()?;
    let screenshot = args.screenshot.open(&recordings.inputs, console)?;
    let playbacks = clips.iter().zip(&args.recordings).map(|(clip, path)| load_playback(clip, path, console));
    let mut playbacks = playbacks.collect::<Result<Vec<_>>>()?;
    let mut playback = playbacks.remove(0);
    let start_line = match args.align {
        Align::StartLine if !playbacks.is_empty() => {
            start_line_tick(&mut playback, args.car, &args.recordings[0], console)
        }
        _ => None,
    };
    let mut ghosts = Vec::new();
    for (mut ghost, path) in playbacks.into_iter().zip(&args.recordings[1..]) {
        let first_ticks = Alignment { own_tick: ghost.summary().first_tick, main_tick: playback.summary().first_tick };
        let at_start_line = start_line.and_then(|main_tick| {
            Some(Alignment { own_tick: start_line_tick(&mut ghost, args.car, path, console)?, main_tick })
        });
        let slot = shown_slot(&ghost, args.car);
        ghosts.push(Ghost::new(ghost, slot, at_start_line.unwrap_or(first_ticks)));
    }
    let car = args.car.unwrap_or(players_slot(playback.summary()));
    let replay = Replay::new(playback, ghosts, Opening { tick: first, car, camera: args.camera.mode() });
    window::open(&args.window, screenshot, replay, console)
}

pub(super) fn load_playback(clip: &Clip, path: &Path, console: &Console) -> Result<Playback> {
    let bar = console.progress("loading", (clip.summary().last_tick - clip.summary().first_tick).into());
    Playback::load_with_progress(clip, &mut |done, _| bar.set_position(done.into())).map_err(in_file(path))
}

/// Warns if a ghost was recorded on another level than that of `main`, which has these definitions.
pub(super) fn check_level(
    ghost: &Clip,
    path: &Path,
    definitions: &Definitions,
    main: impl std::fmt::Display,
    console: &Console,
) {
    if !ghost.is_on_level_of(definitions) {
        let path = FileName(path);
        console.warn(format_args!(
            "{path} was recorded on another level than {main}, so its ghost may drive through walls and air"
        ));
    }
}

/// The car to show of a recording: the one that was asked for if it has that, or else the player's.
fn shown_slot(playback: &Playback, asked_for: Option<usize>) -> usize {
    asked_for.filter(|&slot| playback.world().car(slot).is_some()).unwrap_or(players_slot(playback.summary()))
}

/// When the car that is shown of a recording crosses the start line. It warns if that is never.
fn start_line_tick(playback: &mut Playback, watched: Option<usize>, path: &Path, console: &Console) -> Option<u32> {
    let slot = shown_slot(playback, watched);
    let tick = playback.start_line_tick(slot);
    if tick.is_none() {
        console.warn(format_args!(
            "car {slot} of {} never crosses a start line, so it is aligned by its first tick",
            FileName(path)
        ));
    }
    tick
}
