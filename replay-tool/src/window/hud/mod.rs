//! All that is drawn flat, over the scene.

mod dashboard;
mod map;
mod messages;
mod pen;
mod standings;

use crate::console::one_line;
use anyhow::Result;
use macroquad::prelude::*;
use messages::Messages;
use pen::{ACCENT, DIM, FAINT, LEFT, PANEL, Pen, RIGHT, clock, disc, fill, page, scale};
use rewheel_core::events::News;
use rewheel_core::math;
use rewheel_core::replay::Roster;
use rewheel_core::view::{CarView, Presenter};
use rewheel_core::world::World;
use rewheel_net::Stats;
use std::collections::BTreeMap;

pub(super) const BACKGROUND: Color = Color::new(0.12, 0.16, 0.22, 1.0);
const MARGIN: f32 = 16.0;
/// The keys are shown for this long at first, in s.
const KEYS_SHOWN: f64 = 10.0;

/// Who drives the cars in some slots.
pub(super) type Names = BTreeMap<usize, String>;

pub(super) fn names_in(roster: &Roster) -> Names {
    roster.members.iter().flat_map(|member| member.cars.iter().map(|&car| (car.into(), member.name.clone()))).collect()
}

/// Text from a file or a peer, on one line of at most so many letters.
fn short(text: &str, letters: usize) -> String {
    let text = one_line(text);
    if text.chars().count() > letters { text.chars().take(letters - 1).chain(['…']).collect() } else { text }
}

fn paint(car: &CarView) -> Color {
    let [red, green, blue] = car.look.paint;
    Color::from_rgba(red, green, blue, u8::MAX)
}

pub(super) struct Hud {
    pen: Pen,
    messages: Messages,
    /// When the keys will be hidden; `None` until they are first drawn.
    keys_until: Option<f64>,
}

impl Hud {
    /// A screenshot does not begin with the keys.
    pub fn new(is_live: bool) -> Result<Self> {
        Ok(Self { pen: Pen::new()?, messages: Messages::default(), keys_until: (!is_live).then_some(0.0) })
    }

    pub fn take_in(&mut self, world: &World, news: &News, watched: usize) {
        self.messages.take_in(world, news, watched);
    }

    pub fn draw_race(&self, world: &World, presenter: &Presenter, watched: usize, names: &Names, origin: math::Vec3) {
        standings::draw(&self.pen, Vec2::splat(MARGIN), world, presenter, watched, names);
        map::draw(vec2(MARGIN, page().y - MARGIN - map::SIDE), world, presenter, watched, origin);
        if let (Some(car), Some(gauges)) = (world.car(watched), presenter.car(watched).and_then(|view| view.dashboard))
        {
            dashboard::draw(&self.pen, page() - MARGIN - dashboard::RADIUS, &gauges, car);
        }
        self.messages.draw(&self.pen);
    }

    /// What the recorder is doing.
    pub fn draw_badge(&self, text: &str, colour: Color) {
        self.pen.banner(&format!("● {text}"), vec2(page().x / 2.0 + 170.0, MARGIN + 18.0), 16.0, colour);
    }

    pub fn draw_network(&self, stats: &Stats) {
        let ping = stats.links.iter().map(|link| link.ping.as_millis()).max().unwrap_or(0);
        let sent = stats.links.iter().map(|link| link.sent_bytes_per_second).sum::<u64>() as f32 / 1000.0;
        let Stats { rollback_depth, deepest_rollback, stalled_ticks, .. } = stats;
        let lines = [
            format!("ping {ping} ms, sending {sent:.1} kB/s"),
            format!("rollback {rollback_depth} ticks, at most {deepest_rollback}"),
            format!("{stalled_ticks} ticks stalled"),
        ];
        let corner = vec2(2.0 * MARGIN + map::SIDE, page().y - MARGIN - 62.0);
        fill(corner, vec2(230.0, 62.0), PANEL);
        for (row, line) in lines.iter().enumerate() {
            self.pen.write(line, corner + vec2(10.0, 19.0 + 17.0 * row as f32), 12.0, LEFT, DIM);
        }
    }

    /// Some lines in the middle of the window.
    pub fn draw_notice(&self, text: &str) {
        let lines: Vec<_> = text.lines().map(|line| short(line, 80)).collect();
        let widest = lines.iter().map(|line| self.pen.width(line, 18.0)).fold(0.0, f32::max);
        let size = vec2(widest, 28.0 * lines.len() as f32) + 48.0;
        let corner = (page() - size) / 2.0;
        fill(corner, size, PANEL.with_alpha(0.9));
        for (row, line) in lines.iter().enumerate() {
            let colour = if row == 0 { ACCENT } else { WHITE };
            self.pen.write(line, corner + vec2(24.0, 44.0 + 28.0 * row as f32), 18.0, LEFT, colour);
        }
    }

    /// Lists keys with what they do, for a while and whenever H asks for it.
    pub fn draw_keys(&mut self, groups: &[&[[&str; 2]]]) {
        let until = self.keys_until.get_or_insert(get_time() + KEYS_SHOWN);
        if is_key_pressed(KeyCode::H) {
            *until = if get_time() < *until { 0.0 } else { f64::MAX };
        }
        let rows = if get_time() < *until { groups.concat() } else { vec![["H", "keys"]] };
        let [keys, words] = [0, 1].map(|it| rows.iter().map(|row| self.pen.width(row[it], 12.0)).fold(0.0, f32::max));
        let size = vec2(keys + words + 32.0, 18.0 * rows.len() as f32 + 10.0);
        let corner = vec2(page().x - MARGIN - size.x, MARGIN);
        fill(corner, size, PANEL);
        for (row, [key, does]) in rows.iter().enumerate() {
            let place = corner + vec2(10.0 + keys, 18.0 + 18.0 * row as f32);
            self.pen.write(key, place, 12.0, RIGHT, ACCENT);
            self.pen.write(does, place + Vec2::X * 12.0, 12.0, LEFT, WHITE);
        }
    }

    fn time_line() -> Rect {
        let left = 2.0 * MARGIN + map::SIDE;
        let right = page().x - 2.0 * dashboard::RADIUS - 210.0;
        Rect::new(left, page().y - MARGIN - 50.0, right - left, 50.0)
    }

    /// How far along the time line the mouse is, if it is over it or `is_held` there.
    pub fn time_line_under_mouse(&self, is_held: bool) -> Option<f32> {
        let area = Self::time_line();
        let mouse = Vec2::from(mouse_position()) / scale();
        (is_held || area.contains(mouse))
            .then(|| ((mouse.x - area.x - MARGIN) / (area.w - 2.0 * MARGIN)).clamp(0.0, 1.0))
    }

    /// The first, the present and the last time, in s. `speed` is `None` while it is paused.
    pub fn draw_time_line(&self, [first, now, last]: [f32; 3], speed: Option<f32>) {
        let area = Self::time_line();
        let start = area.point() + vec2(MARGIN, 34.0);
        let length = area.w - 2.0 * MARGIN;
        let played = length * (now - first) / (last - first).max(f32::EPSILON);
        fill(area.point(), area.size(), PANEL);
        fill(start, vec2(length, 5.0), FAINT);
        fill(start, vec2(played, 5.0), ACCENT);
        disc(start + vec2(played, 2.5), 7.0, WHITE);
        let state = speed.map_or("paused".into(), |speed| format!("▶ {:.2}×", speed).replace(".00", ""));
        self.pen.write(&state, start - Vec2::Y * 13.0, 13.0, LEFT, ACCENT);
        self.pen.write(&format!("{} / {}", clock(now), clock(last)), start + vec2(length, -13.0), 13.0, RIGHT, WHITE);
    }
}
