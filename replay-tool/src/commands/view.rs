//! `rewheel view`.

use crate::Status;
use crate::console::Console;
use crate::files::{ContentFlag, Recordings, in_file};
use crate::logs::{Window, seconds};
use crate::window::replay::Replay;
use crate::window::{self, ScreenshotFlag, WindowFlags};
use anyhow::Result;
use rewheel_core::replay::Playback;
use rewheel_core::view::CameraMode;
use std::path::PathBuf;

/// Watch recordings in a window
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewheel view lap.rwr best.rwr    the first is played, and the others run beside it as ghosts
  rewheel view lap.rwr --from 31.5 --camera orbit --screenshot crash.png")]
pub(crate) struct Args {
    /// The recording, and any ghosts
    #[arg(value_name = "F.rwr", required = true, num_args = 1..=16)]
    recordings: Vec<PathBuf>,
    /// Begin at this time, in seconds
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    from: Option<f64>,
    /// The car to follow
    #[arg(long, value_name = "N", default_value_t = 0)]
    car: usize,
    /// Where to follow it from
    #[arg(long, value_enum, default_value_t = Camera::Chase)]
    camera: Camera,
    #[command(flatten)]
    content: ContentFlag,
    #[command(flatten)]
    window: WindowFlags,
    #[command(flatten)]
    screenshot: ScreenshotFlag,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Camera {
    Chase,
    Bonnet,
    Bumper,
    Wheel,
    Orbit,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<Status> {
    let mut recordings = Recordings::new(&args.content, console)?;
    let clips: Vec<_> = args.recordings.iter().map(|path| recordings.clip(path, console)).collect::<Result<_>>()?;
    let first = *Window::starting_at(args.from).ticks(clips[0].summary())?.start();
    window::check_display()?;
    let screenshot = args.screenshot.open(&recordings.inputs, console)?;
    let mut playbacks = Vec::new();
    for (clip, path) in clips.iter().zip(&args.recordings) {
        let bar = console.progress("loading", (clip.summary().last_tick - clip.summary().first_tick).into());
        playbacks.push(
            Playback::load_with_progress(clip, &mut |done, _| bar.set_position(done.into())).map_err(in_file(path))?,
        );
    }
    let camera = (0..args.camera as u8).fold(CameraMode::Chase, |mode, _| mode.next());
    window::open(
        &args.window,
        screenshot,
        Replay::new(playbacks.remove(0), playbacks, (first, args.car, camera)),
        console,
    )
}
