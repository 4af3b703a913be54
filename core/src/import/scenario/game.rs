//! A game's own components: their settings, and their names in lists of switches.

use super::Reader;
use crate::import::ImportError;
use crate::import::document::Entry;
use crate::import::spelling::{advice, same_word};
use crate::vehicle::{CarId, Components, Switch};
use crate::world::Command;
use crate::world::game::Game;
use serde_json::Value;
use std::string::String;
use std::vec::Vec;

/// What a list of names switches.
#[derive(Clone, Copy, Default)]
pub(super) struct SwitchSet {
    /// A car's built-in systems.
    pub(super) own: Components,
    /// A bit for each of the game's components.
    pub(super) games: u32,
}

impl SwitchSet {
    pub(super) fn game_commands(self, car: Option<CarId>, switch: Switch) -> impl Iterator<Item = Command> {
        let named = (0..u32::BITS as u8).filter(move |index| self.games >> index & 1 != 0);
        named.map(move |component| Command::SwitchComponent { component, car, switch })
    }
}

impl Reader<'_> {
    /// Reads the `[component.NAME]` tables, in the order of their names.
    pub(super) fn components(&mut self, game: &Game) -> Result<(), ImportError> {
        let Some(tables) = self.root.key("component") else { return Ok(()) };
        let mut known: Vec<&str> = game.components().map(|component| component.name.as_str()).collect();
        known.dedup();
        for (written, table) in tables.pairs()? {
            let name = known.iter().find(|name| same_word(name, written));
            let Some((defaults, define)) = name.and_then(|name| game.newest(name)) else {
                return Err(match known.is_empty() {
                    true => table.error("is one of a game's own components; use that game's program to load this file"),
                    false => table.error(format_args!("is no component of this game{}", advice(written, &known))),
                });
            };
            let keys: Vec<&str> = defaults.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect();
            let (mut settings, wrong) =
                (defaults.clone(), |at: &Entry<'_>, why| at.error(format_args!("is wrong: {why}")));
            // One key at a time, so that an error has its line.
            for (written, entry) in table.pairs()? {
                let key = keys.iter().find(|key| same_word(key, written));
                let key =
                    key.ok_or_else(|| entry.error(format_args!("is not a known key{}", advice(written, &keys))))?;
                lay_over(&mut settings[key], entry.get()?);
                define(settings.clone()).map_err(|why: String| wrong(&entry, why))?;
            }
            self.content.components.push(define(settings).map_err(|why| wrong(&table, why))?);
        }
        self.content.components.sort_by(|a, b| a.version().cmp(b.version()));
        Ok(())
    }

    /// The car's systems and the game's components that a list names.
    pub(super) fn switch_set(&self, list: Option<Entry<'_>>) -> Result<SwitchSet, ImportError> {
        let games = self.content.components.iter().take(u32::BITS as usize).map(|def| def.version().name.as_str());
        let game_count = games.len();
        let names: Vec<&str> = games.chain(Components::names().map(|name| -> &str { name })).collect();
        let mut named = SwitchSet::default();
        for item in list.iter().flat_map(Entry::items) {
            let index = item.choice("component", &names)?;
            // The game's come first, so one of them keeps its name when a new built-in system gets the same.
            match Components::named(names[index]) {
                Some(own) if index >= game_count => named.own |= own,
                _ => named.games |= 1 << index,
            }
        }
        Ok(named)
    }
}

/// Keeps the defaults of the keys that a table leaves out.
fn lay_over(default: &mut Value, given: Value) {
    match (default, given) {
        (Value::Object(default), Value::Object(given)) if given.keys().all(|key| default.contains_key(key)) => {
            given.into_iter().for_each(|(key, value)| lay_over(&mut default[&key], value));
        }
        (default, given) => *default = given,
    }
}
