//! What the trials reached: how often each event fired.

use super::Run;
use crate::world::{EventKind, World};
use core::fmt;
use std::collections::{BTreeMap, BTreeSet};
use std::string::{String, ToString};
use std::{format, vec::Vec};

/// How often each kind of event fired in a kit's trials. A property says nothing about what never happened.
///
/// A component's events are called `component.event`, by its
/// [`Component::EVENTS`](crate::world::game::Component::EVENTS) or else by their codes. The world's own go by their
/// `kind` in JSON, such as `collision`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    trials: u32,
    events: BTreeMap<String, Tally>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Tally {
    times: u64,
    trials: u32,
}

impl Coverage {
    /// How often an event fired in all. A component's may be named without the component.
    pub fn count(&self, event: &str) -> u64 {
        let is_it = |name: &str| name == event || name.split_once('.').is_some_and(|(_, own)| own == event);
        self.events.iter().filter(|(name, _)| is_it(name)).map(|(_, tally)| tally.times).sum()
    }

    pub(super) fn add(&mut self, run: &Run<'_>) {
        let world = &run.world;
        self.trials += 1;
        // Those that a game declares are listed even if they never fire.
        for component in 0..world.definitions().content().components.len() as u8 {
            for code in 0..world.event_names(component).len() as u16 {
                self.events.entry(game_event(world, component, code)).or_default();
            }
        }
        let mut seen = BTreeSet::new();
        for event in run.steps.iter().flat_map(|step| &step.events) {
            let name = match event.kind {
                EventKind::Game { component, code, .. } => game_event(world, component, code),
                kind => serde_json::to_value(kind).unwrap_or_default()["kind"].as_str().unwrap_or_default().to_string(),
            };
            let tally = self.events.entry(name.clone()).or_default();
            tally.times += 1;
            tally.trials += u32::from(seen.insert(name));
        }
    }
}

fn game_event(world: &World, component: u8, code: u16) -> String {
    let owner = &world.definitions().content().components[usize::from(component)].version().name;
    match world.event_names(component).get(usize::from(code)) {
        Some(name) => format!("{owner}.{name}"),
        None => format!("{owner}.{code}"),
    }
}

/// A line for each event, the game's own first.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "events in {} trials:", self.trials)?;
        let mut events = Vec::from_iter(&self.events);
        events.sort_by_key(|(name, _)| !name.contains('.'));
        let width = events.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        for (name, Tally { times, trials }) in events {
            match times {
                0 => write!(f, "\n  {name:width$}  never")?,
                _ => write!(f, "\n  {name:width$}  {times}, in {trials} of the trials")?,
            }
        }
        Ok(())
    }
}
