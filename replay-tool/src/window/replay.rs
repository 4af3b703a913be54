//! `rewheel view`: a recording on a time line, with others beside it as ghosts.

use super::ghost::Ghost;
use super::{Mode, Screen, screen};
use crate::Status;
use crate::console::Console;
use anyhow::Result;
use macroquad::prelude::*;
use rewheel_core::events::EventFeed;
use rewheel_core::math::Fx;
use rewheel_core::replay::Playback;
use rewheel_core::view::CameraMode;

const KEYS: &[[&str; 2]] = &[
    ["Space", "pause"],
    ["Left, Right", "5 s back, on; or drag the time line"],
    [", and .", "one tick back, on"],
    ["Up, Down", "faster, slower"],
    ["Home", "to the start"],
];
const SPEEDS: [f32; 12] = [-4.0, -2.0, -1.0, -0.25, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
/// So many seconds before the first frame are played unseen, to leave their smoke and skid marks.
const RUN_UP: u32 = 4;
/// How far the arrow keys seek, in s.
const LEAP: i32 = 5;

pub(crate) struct Replay {
    playback: Playback,
    ghosts: Vec<Ghost>,
    feed: EventFeed,
    /// `None` once it has begun.
    opening: Option<Opening>,
    is_dragging: bool,
}

/// What the first frame shows.
pub(crate) struct Opening {
    pub tick: u32,
    pub car: usize,
    pub camera: CameraMode,
}

impl Replay {
    pub fn new(playback: Playback, ghosts: Vec<Ghost>, opening: Opening) -> Self {
        Self { playback, ghosts, feed: EventFeed::default(), opening: Some(opening), is_dragging: false }
    }

    fn begin(&mut self, screen: &mut Screen, Opening { tick, car, camera }: Opening) {
        screen.watched = car;
        screen.camera.mode = camera;
        screen.scene(self.playback.world());
        self.ghosts.iter_mut().for_each(|ghost| ghost.draw_around(screen.origin()));
        let rate = self.playback.summary().tick_rate;
        for tick in tick.saturating_sub(RUN_UP * u32::from(rate))..=tick {
            self.playback.seek(tick);
            self.feed.settle(self.playback.world());
            self.present(screen, f32::from(rate).recip());
        }
    }

    fn handle_input(&mut self, screen: &mut Screen) {
        let summary = self.playback.summary();
        let now = self.playback.world().tick();
        let first = summary.first_tick;
        let last = summary.last_tick;
        let leap = LEAP * i32::from(summary.tick_rate);
        let pointed = screen.hud.time_line_under_mouse(self.is_dragging);
        self.is_dragging = is_mouse_button_down(MouseButton::Left) && self.is_dragging
            || is_mouse_button_pressed(MouseButton::Left) && pointed.is_some();
        let mut target =
            pointed.filter(|_| self.is_dragging).map(|share| first + (share * (last - first) as f32) as u32);
        let moves = [
            (KeyCode::Left, -leap),
            (KeyCode::Right, leap),
            (KeyCode::Comma, -1),
            (KeyCode::Period, 1),
            (KeyCode::Home, i32::MIN),
        ];
        for (_, ticks) in moves.into_iter().filter(|(key, _)| is_key_pressed(*key)) {
            target = Some(now.saturating_add_signed(ticks));
            self.playback.set_paused(self.playback.is_paused() || ticks.unsigned_abs() == 1);
        }
        if let Some(tick) = target {
            self.playback.seek(tick);
            self.feed.close();
            if tick.abs_diff(now) > 1 {
                screen.reset();
            }
        }

        self.playback.set_paused(self.playback.is_paused() ^ is_key_pressed(KeyCode::Space));
        let speed_index = SPEEDS.partition_point(|&speed| speed < self.playback.speed().to_f32() - 0.01);
        let speed_index = (speed_index + usize::from(is_key_pressed(KeyCode::Up)))
            .saturating_sub(is_key_pressed(KeyCode::Down).into());
        self.playback.set_speed(fixed(SPEEDS[speed_index.min(SPEEDS.len() - 1)]));
    }

    fn present(&mut self, screen: &mut Screen, seconds: f32) {
        let world = self.playback.world();
        let fraction = self.playback.fraction().to_f32();
        screen.present(world, &self.feed.take(), fraction, seconds);
        for ghost in &mut self.ghosts {
            ghost.follow(world, fraction, seconds);
        }
    }
}

fn fixed(value: f32) -> Fx {
    Fx::from_f64(value.into()).unwrap_or_default()
}

impl Mode for Replay {
    fn frame(&mut self, screen: &mut Screen, seconds: f32, is_closing: bool, _: &Console) -> Result<Option<Status>> {
        if let Some(opening) = self.opening.take() {
            self.begin(screen, opening);
        }
        self.handle_input(screen);
        screen.handle_input(self.playback.world());
        if !self.is_dragging {
            self.playback.advance(fixed(seconds), |world| self.feed.settle(world));
        }
        let is_still = self.playback.is_paused() || self.playback.is_at_end();
        let speed = self.playback.speed().to_f32();
        self.present(screen, if is_still { 0.0 } else { seconds * speed.abs() });

        let world = self.playback.world();
        let summary = self.playback.summary();
        let roster = summary.rosters.iter().rfind(|(from, _)| *from <= world.tick());
        screen.names = roster.map(|(_, roster)| super::hud::names_in(roster)).unwrap_or_default();
        screen.draw(world, &self.ghosts.iter().map(Ghost::shown).collect::<Vec<_>>());
        let times = [summary.first_tick, world.tick(), summary.last_tick]
            .map(|tick| tick as f32 / f32::from(summary.tick_rate));
        screen.hud.draw_time_line(times, (!self.playback.is_paused()).then_some(speed));
        screen.draw_keys(&[KEYS, screen::KEYS]);
        Ok(is_closing.then_some(Status::Done))
    }
}
