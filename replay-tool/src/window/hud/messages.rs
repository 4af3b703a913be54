//! Lines for the player, which stay for a few seconds.

use super::pen::{Pen, clock, page};
use macroquad::prelude::*;
use rewheel_core::events::{Happening, News, Stage};
use rewheel_core::world::race::RaceEvent;
use rewheel_core::world::{Event, EventKind, World};
use std::collections::VecDeque;

/// In s.
const LIFE: f64 = 4.0;
const MOST: usize = 3;

/// Each with the time at which it came.
#[derive(Default)]
pub(super) struct Messages(VecDeque<(f64, String)>);

impl Messages {
    /// Only what is confirmed is announced, so no lap is ever taken back.
    pub fn show_news(
        &mut self,
        world: &World,
        news: &News,
        watched: usize,
        describe_for_game: &dyn Fn(&Event) -> Option<String>,
    ) {
        for announcement in news.announcements.iter().filter(|it| it.stage == Stage::Confirmed) {
            let text = match &announcement.happening {
                Happening::Message(text) => Some(text.clone()),
                Happening::World(event) => describe_for_game(event)
                    .or_else(|| describe(event.kind, world).filter(|_| event.kind.car() == Some(watched as u16))),
                _ => None,
            };
            self.0.extend(text.map(|text| (get_time(), super::short(&text, 80))));
        }
        self.0.drain(..self.0.len().saturating_sub(MOST));
        self.0.retain(|(since, _)| get_time() - since < LIFE);
    }

    pub fn draw(&self, pen: &Pen) {
        for (index, (_, text)) in self.0.iter().enumerate() {
            pen.banner(text, vec2(page().x / 2.0, 120.0 + 32.0 * index as f32), 18.0, WHITE);
        }
    }
}

fn describe(event: EventKind, world: &World) -> Option<String> {
    let content = world.definitions().content();
    Some(match event {
        EventKind::Race(RaceEvent::Lap { time, valid, .. }) => {
            format!("Lap: {}{}", clock(time.to_f32()), if valid { "" } else { " (invalid)" })
        }
        EventKind::Race(RaceEvent::Finished { place, time, .. }) => {
            format!("Finished in place {place}: {}", clock(time.to_f32()))
        }
        EventKind::Race(RaceEvent::CheckpointMissed { .. }) => "Checkpoint missed; Backspace respawns".into(),
        EventKind::Race(RaceEvent::LapInvalidated { .. }) => "Off the track: this lap is invalid".into(),
        EventKind::Race(RaceEvent::Retired { .. }) => "Retired".into(),
        EventKind::CarChanged { model, .. } => format!("Car: {}", content.cars.get(usize::from(model))?.name),
        EventKind::PresetChanged { preset, .. } => {
            format!("Preset: {}", content.presets.get(usize::from(preset?))?.name)
        }
        EventKind::TyreDeflated { .. } => "Flat tyre".into(),
        EventKind::Repaired { .. } => "Repaired".into(),
        _ => return None,
    })
}
