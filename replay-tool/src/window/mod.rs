//! The window: `drive`, `view`, and matches. It uses only the public API, so it is also an example of a renderer.

mod controls;
pub(crate) mod drive;
#[cfg(feature = "gamepad")]
mod gamepad;
pub(crate) mod ghost;
mod hud;
mod keyboard;
mod lobby;
pub(crate) mod online;
pub(crate) mod replay;
mod reversing;
mod scene;
mod screen;
#[cfg(feature = "sound")]
mod speakers;
pub(crate) mod watch;

use crate::Status;
use crate::console::Console;
use crate::output::{Output, check_outputs};
use anyhow::{Context, Result, anyhow, bail};
use macroquad::prelude::*;
use screen::Screen;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::rc::Rc;

/// A longer frame slows the world down, in s, instead of making the next frame longer still.
const LONGEST_FRAME: f32 = 0.25;
/// The font's texture grows during the first frames, which spoils them.
const FRAMES_BEFORE_A_SCREENSHOT: u32 = 3;

/// The flags of every window.
#[derive(clap::Args)]
pub(crate) struct WindowFlags {
    /// The window's size
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u16; 2],
}

/// The flag of the windows that can be a picture instead.
#[derive(clap::Args)]
pub(crate) struct ScreenshotFlag {
    /// Save one frame and exit
    #[arg(long, value_name = "F.png")]
    screenshot: Option<PathBuf>,
}

impl ScreenshotFlag {
    pub fn open(&self, inputs: &[PathBuf], console: &Console) -> Result<Option<Output>> {
        check_outputs(self.screenshot.as_slice(), inputs)?;
        self.screenshot.as_ref().map(|path| Output::create(path, console)).transpose()
    }
}

fn size(text: &str) -> Result<[u16; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (200..=8192).contains(pixels));
    let sides = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("write it as in 1280x720, with each side from 200 to 8192")
}

/// What a window is open for.
pub(crate) trait Mode {
    /// Lets `seconds` pass and draws. It gives a status to close the window, as it should soon after `is_closing`.
    fn frame(
        &mut self,
        screen: &mut Screen,
        seconds: f32,
        is_closing: bool,
        console: &Console,
    ) -> Result<Option<Status>>;
}

/// Fails if there is plainly no display, before anything is loaded or anybody is joined.
pub(crate) fn check_display() -> Result<()> {
    let is_unset = |name| std::env::var_os(name).is_none_or(|value| value.is_empty());
    if cfg!(all(unix, not(target_os = "macos"))) && is_unset("DISPLAY") && is_unset("WAYLAND_DISPLAY") {
        bail!("there is no display to open a window on; {WITHOUT_A_DISPLAY}");
    }
    Ok(())
}

const WITHOUT_A_DISPLAY: &str =
    "`host` and `join` play without one with --headless, and `run`, `plot` and `export` need none";

/// Runs a window until its mode closes it, or until `screenshot` is taken.
pub(crate) fn open(
    flags: &WindowFlags,
    screenshot: Option<Output>,
    mode: impl Mode + 'static,
    console: &Console,
) -> Result<Status> {
    let [window_width, window_height] = flags.size.map(i32::from);
    let mut miniquad_conf =
        Conf { window_title: "Rewheel".into(), window_width, window_height, sample_count: 4, ..Conf::default() };
    if std::env::var_os("DISPLAY").is_none() {
        miniquad_conf.platform.linux_backend = miniquad::conf::LinuxBackend::WaylandOnly;
    }
    let room = scene::MOST_VERTICES + 1;
    let conf = macroquad::conf::Conf {
        draw_call_vertex_capacity: room,
        draw_call_index_capacity: room,
        ..miniquad_conf.into()
    };
    let outcome = Rc::new(Cell::new(None));
    let console = Console::new(console.json, console.program.clone(), console.program_name.clone());
    let slot = Rc::clone(&outcome);

    // miniquad panics where it cannot open a window. Only those panics are kept quiet.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let run = async move {
        panic::set_hook(usual_hook);
        slot.set(Some(Err(anyhow!("the window failed"))));
        slot.set(Some(run(mode, screenshot, &console).await));
    };
    let opened = panic::catch_unwind(AssertUnwindSafe(|| macroquad::Window::from_config(conf, run)));
    outcome.take().unwrap_or_else(|| {
        drop(panic::take_hook());
        let cause = opened.err().and_then(|panic| panic.downcast::<String>().ok()).unwrap_or_default();
        bail!("the display cannot open a window with OpenGL ({cause}); {WITHOUT_A_DISPLAY}")
    })
}

async fn run(mut mode: impl Mode, mut screenshot: Option<Output>, console: &Console) -> Result<Status> {
    prevent_quit();
    let mut screen = Screen::new(screenshot.is_none(), console)?;
    let mut is_closing = false;
    let mut frames = 0;
    loop {
        // Loading may have made the first frames long.
        let seconds = if screenshot.is_some() || frames < 2 { 0.0 } else { get_frame_time().min(LONGEST_FRAME) };
        screen.typed = screen.keyboard.read();
        is_closing |= is_quit_requested() || screen.keyboard.is_pressed(KeyCode::Escape);
        if let Some(status) = mode.frame(&mut screen, seconds, is_closing, console)? {
            return Ok(status);
        }
        if let Some(output) = screenshot.take_if(|_| frames == FRAMES_BEFORE_A_SCREENSHOT) {
            return output.finish(&picture_of_the_screen()?).map(|()| Status::Done);
        }
        frames = frames.saturating_add(1);
        next_frame().await;
    }
}

fn picture_of_the_screen() -> Result<Vec<u8>> {
    let Image { bytes, width, height } = get_screen_data();
    let rows = bytes.chunks_exact(4 * usize::from(width.max(1))).rev();
    let opaque = rows.flat_map(|row| row.chunks_exact(4)).flat_map(|pixel| [pixel[0], pixel[1], pixel[2], u8::MAX]);
    let size = tiny_skia::IntSize::from_wh(width.into(), height.into());
    Ok(size
        .and_then(|size| tiny_skia::Pixmap::from_vec(opaque.collect(), size))
        .context("the window is empty")?
        .encode_png()?)
}
