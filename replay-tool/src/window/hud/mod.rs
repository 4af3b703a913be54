//! All that is drawn flat, over the scene.

mod dashboard;
mod game;
mod map;
mod messages;
mod panel;
mod pen;
mod standings;
mod tyres;

pub(super) use panel::{Panel, Tone, results};

use super::keyboard::Keyboard;
use crate::Canvas;
use crate::console::one_line;
use anyhow::Result;
use macroquad::prelude::*;
use messages::Messages;
use pen::{ACCENT, DIM, FAINT, LEFT, PANEL, Pen, RIGHT, clock, disc, fill, page, scale};
use rewheel_core::events::News;
use rewheel_core::math;
use rewheel_core::replay::Roster;
use rewheel_core::view::{CarView, Presenter};
use rewheel_core::world::{Car, Event, Holder, World};
use rewheel_net::{RoundStats, Stats};
use std::collections::BTreeMap;

pub(super) const BACKGROUND: Color = Color::new(0.12, 0.16, 0.22, 1.0);
const MARGIN: f32 = 16.0;
/// The keys are shown for this long at first, in s.
const KEYS_SHOWN: f64 = 10.0;

/// Who holds some seats; in a world without seats, who drives the cars in some slots.
pub(super) type Names = BTreeMap<usize, String>;

pub(super) fn names_in(roster: &Roster) -> Names {
    roster.members.iter().flat_map(|member| member.cars.iter().map(|&car| (car.into(), member.name.clone()))).collect()
}

/// A seat's player, or else what drives there.
pub(super) fn name_of(seat: u16, world: &World, names: &Names) -> String {
    match (names.get(&seat.into()), world.seat(seat.into()).map(|seat| seat.holder())) {
        (Some(name), _) => name.clone(),
        (None, Some(Holder::Bot)) => format!("bot {seat}"),
        (None, Some(_)) => format!("seat {seat}"),
        (None, None) => world.car(seat.into()).map_or_else(|| format!("car {seat}"), |car| car.def().name.clone()),
    }
}

/// The name of whoever drives a car.
fn driver_of(car: &Car<'_>, world: &World, names: &Names) -> String {
    name_of(car.seat_or_slot(), world, names)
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

    pub fn show_news(
        &mut self,
        world: &World,
        news: &News,
        watched: usize,
        describe_for_game: &dyn Fn(&Event) -> Option<String>,
    ) {
        self.messages.show_news(world, news, watched, describe_for_game);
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

    pub fn draw_tyres(&self, car: Car<'_>) {
        tyres::draw(&self.pen, vec2(MARGIN, page().y * 0.52), car);
    }

    /// A fault that stays until it is mended, on as many lines as it needs.
    pub fn draw_error(&self, error: &str) {
        const LETTERS: usize = 84;
        let mut lines = vec![String::new()];
        for word in short(error, 5 * LETTERS).split(' ') {
            match lines.last_mut() {
                Some(line) if line.chars().count() + word.chars().count() < LETTERS => *line += &format!(" {word}"),
                _ => lines.push(word.into()),
            }
        }
        for (row, line) in lines.iter().enumerate() {
            self.pen.banner(line.trim(), vec2(page().x / 2.0, 220.0 + 21.0 * row as f32), 14.0, ORANGE);
        }
    }

    /// What the recorder is doing.
    pub fn draw_badge(&self, text: &str, colour: Color) {
        self.pen.banner(&format!("● {text}"), vec2(page().x / 2.0 - 190.0, MARGIN + 18.0), 16.0, colour);
    }

    pub fn draw_network(&self, stats: &Stats) {
        let ping = stats.links.iter().map(|link| link.ping.as_millis()).max().unwrap_or(0);
        let sent = stats.links.iter().map(|link| link.sent_bytes_per_second).sum::<u64>() as f32 / 1000.0;
        let Stats { rollback_depth, round: RoundStats { deepest_rollback, stalled_ticks, .. }, .. } = stats;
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

    pub fn draw_game(&self, canvas: &Canvas) {
        game::draw(&self.pen, canvas);
    }

    /// One line in the middle of the window.
    pub fn draw_status(&self, text: &str) {
        self.pen.banner(text, page() * vec2(0.5, 0.48), 24.0, WHITE);
    }

    pub fn draw_panels(&self, panels: &[&Panel]) {
        panel::draw_side_by_side(&self.pen, panels);
    }

    /// Lines of chat and news at the left, and under them the one that is being typed.
    pub fn draw_chat(&self, lines: &[&str], typed: Option<&str>, is_above_the_map: bool) {
        const SIZE: f32 = 14.0;
        const LETTERS: usize = 60;
        let end_of =
            |typed: &str| typed.chars().skip(typed.chars().count().saturating_sub(LETTERS)).collect::<String>();
        let typed = typed.map(|typed| (format!("> {}_", end_of(typed)), ACCENT));
        let rows = lines.iter().map(|line| (short(line, 2 * LETTERS), WHITE)).chain(typed);
        let bottom = page().y - 2.0 * MARGIN - if is_above_the_map { map::SIDE } else { 0.0 };
        for (row, (text, colour)) in rows.rev().enumerate() {
            let place = vec2(MARGIN + 8.0, bottom - 21.0 * row as f32);
            fill(place - vec2(8.0, 15.0), vec2(self.pen.width(&text, SIZE) + 16.0, 21.0), PANEL);
            self.pen.write(&text, place, SIZE, LEFT, colour);
        }
    }

    pub fn draw_keys(&mut self, groups: &[&[[&str; 2]]], keyboard: &Keyboard) {
        let until = self.keys_until.get_or_insert(get_time() + KEYS_SHOWN);
        if keyboard.is_pressed(KeyCode::H) {
            *until = if get_time() < *until { 0.0 } else { f64::MAX };
        }
        let rows = if get_time() < *until { groups.concat() } else { vec![["H", "keys"]] };
        let rows: Vec<_> = rows.into_iter().map(|[keys, does]| [keyboard.label(keys), short(does, 40)]).collect();
        let [keys, words] = [0, 1].map(|it| rows.iter().map(|row| self.pen.width(&row[it], 12.0)).fold(0.0, f32::max));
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
