//! Recognises the events that come back after a rollback.

use super::{Announcement, Driven, EventId, Happening, News, Stage};
use crate::math::{Fx, Vec3};
use crate::world::race::RaceEvent;
use crate::world::{Event, EventKind, World};
use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;

/// An event that was predicted, and is not yet confirmed or cancelled.
#[derive(Clone, Copy, Debug)]
struct Pending {
    id: EventId,
    event: Event,
}

/// Turns the events of ticks that may be simulated many times into [`News`], in which each stage comes once.
///
/// An event that comes back after a rollback keeps its id if it is of the same kind, about the same things, and no
/// more than [`EventFeed::DRIFT`] ticks from where it was. So a crash that comes a tick later, or harder, sounds once.
///
/// | a game | after each step | once a frame |
/// | --- | --- | --- |
/// | without rollback | [`settle`](Self::settle) | [`take`](Self::take) |
/// | with its own rollback | [`predict`](Self::predict) | [`confirm`](Self::confirm), then [`take`](Self::take) |
#[derive(Clone, Debug, Default)]
pub struct EventFeed {
    /// Those of the ticks as they were last simulated, in order.
    standing: VecDeque<Pending>,
    /// Those whose tick was rolled back, and that have not come back so far.
    void: VecDeque<Pending>,
    news: News,
    issued: u64,
    players: Vec<Option<u16>>,
    /// In order.
    ai: Vec<u16>,
    predicted_tick: Option<u32>,
    confirmed_tick: Option<u32>,
}

impl EventFeed {
    /// How many ticks a rollback may move an event by. One is cancelled once so many after it are confirmed.
    pub const DRIFT: u32 = 6;

    /// Takes the events of a world that nothing can roll back: a new one, or one after a final step. The same tick
    /// twice in a row counts once.
    pub fn settle(&mut self, world: &World) {
        if self.confirmed_tick != Some(world.tick()) {
            world.events().iter().for_each(|&event| self.confirm_event(event));
            self.reach(world.tick());
        }
    }

    /// Takes the events of a step that may be rolled back. Call it after each step, resimulated ones too: it notices a
    /// rollback by the tick.
    pub fn predict(&mut self, world: &World) {
        let tick = world.tick();
        if self.predicted_tick >= Some(tick) {
            self.roll_back(tick.saturating_sub(1));
        }
        self.predicted_tick = Some(tick);
        if Some(tick) <= self.confirmed_tick {
            return;
        }
        for &event in world.events() {
            let id = match best_match(&self.void, event).and_then(|(_, index)| self.void.remove(index)) {
                Some(pending) => pending.id,
                None => self.introduce(Happening::World(event)),
            };
            self.standing.push_back(Pending { id, event });
        }
    }

    /// Says that what was last predicted, up to and including a tick, is certain.
    pub fn confirm(&mut self, tick: u32) {
        let tick = self.predicted_tick.map(|predicted| predicted.min(tick));
        let Some(tick) = tick.filter(|&tick| Some(tick) > self.confirmed_tick) else { return };
        while let Some(&Pending { event, .. }) = self.standing.front().filter(|first| first.event.tick <= tick) {
            self.confirm_event(event);
        }
        self.reach(tick);
    }

    /// Says that the world has gone back to a tick. It is needed only where no step follows in the same frame.
    pub fn roll_back(&mut self, tick: u32) {
        self.news.rolled_back = true;
        self.predicted_tick = self.predicted_tick.min(Some(tick));
        let kept = self.standing.partition_point(|pending| pending.event.tick <= tick);
        self.standing.drain(kept..).rev().for_each(|pending| self.void.push_front(pending));
    }

    /// Cancels all that is still uncertain, and forgets the ticks. Call it when a race ends, or another begins.
    pub fn close(&mut self) {
        self.reach(u32::MAX);
        (self.predicted_tick, self.confirmed_tick) = (None, None);
    }

    /// Says which slot each player at this machine drives, and announces each change.
    pub fn set_players(&mut self, cars: impl IntoIterator<Item = Option<u16>>) {
        let before = core::mem::replace(&mut self.players, cars.into_iter().collect());
        for player in 0..before.len().max(self.players.len()) {
            let [was, car] = [&before, &self.players].map(|cars| cars.get(player).copied().flatten());
            if was != car {
                self.announce_local(Happening::PlayerCarChanged { player, car });
            }
        }
    }

    /// Says which slots the AI drives, as [`Drivers::is_ai`](crate::drivers::Drivers::is_ai) does.
    pub fn set_ai(&mut self, drives: impl Fn(usize) -> bool) {
        self.ai = (0..World::MAX_CARS as u16).filter(|&slot| drives(slot.into())).collect();
    }

    /// Announces a message for the player.
    pub fn say(&mut self, text: impl Into<String>) {
        self.announce_local(Happening::Message(text.into()));
    }

    /// Takes what has been announced since the last call.
    pub fn take(&mut self) -> News {
        core::mem::take(&mut self.news)
    }

    fn confirm_event(&mut self, event: Event) {
        let pending = match (best_match(&self.standing, event), best_match(&self.void, event)) {
            (Some(standing), Some(void)) if void.0 < standing.0 => self.void.remove(void.1),
            (Some((_, index)), _) => self.standing.remove(index),
            (None, void) => void.and_then(|(_, index)| self.void.remove(index)),
        };
        let id = pending.map_or_else(|| self.introduce(Happening::World(event)), |pending| pending.id);
        self.announce(id, Stage::Confirmed, Happening::World(event));
        if let EventKind::CarChanged { car, .. } = event.kind
            && let Driven::Local(player) = self.driver(car)
        {
            self.announce_local(Happening::PlayerCarChanged { player, car: Some(car) });
        }
    }

    /// All events up to a tick have been confirmed, so any other that was predicted for those ticks is void.
    fn reach(&mut self, tick: u32) {
        self.confirmed_tick = Some(tick);
        let past = self.standing.partition_point(|pending| pending.event.tick <= tick);
        self.void.extend(self.standing.drain(..past));
        let mut void = core::mem::take(&mut self.void);
        void.retain(|pending| {
            let may_return = tick < pending.event.tick.saturating_add(Self::DRIFT);
            if !may_return {
                self.announce(pending.id, Stage::Cancelled, Happening::World(pending.event));
            }
            may_return
        });
        self.void = void;
    }

    fn driver(&self, car: u16) -> Driven {
        match self.players.iter().position(|&slot| slot == Some(car)) {
            Some(player) => Driven::Local(player),
            None if self.ai.binary_search(&car).is_ok() => Driven::Ai,
            None => Driven::Other,
        }
    }

    fn introduce(&mut self, happening: Happening) -> EventId {
        self.issued += 1;
        self.announce(EventId(self.issued), Stage::Predicted, happening);
        EventId(self.issued)
    }

    fn announce_local(&mut self, happening: Happening) {
        let id = self.introduce(happening.clone());
        self.announce(id, Stage::Confirmed, happening);
    }

    fn announce(&mut self, id: EventId, stage: Stage, happening: Happening) {
        let driver = match happening {
            Happening::World(event) => event.kind.car().map(|car| self.driver(car)),
            Happening::PlayerCarChanged { player, .. } => Some(Driven::Local(player)),
            Happening::Message(_) => None,
        };
        self.news.announcements.push(Announcement { id, stage, happening, driver });
    }
}

/// Of those that may be the same event, the one that is most like it: how unlike it is, and its index.
fn best_match(pending: &VecDeque<Pending>, event: Event) -> Option<(u32, usize)> {
    // Nearly always a tick gives just what it gave before, and that is at the front.
    if let Some(index) = pending.iter().position(|pending| pending.event == event) {
        return Some((0, index));
    }
    let wanted = subject(event.kind);
    let alike = pending.iter().enumerate().filter_map(|(index, pending)| {
        let apart = pending.event.tick.abs_diff(event.tick);
        (apart <= EventFeed::DRIFT && subject(pending.event.kind) == wanted).then_some((apart + 1, index))
    });
    alike.min()
}

/// An event without the figures that a slightly different past changes.
fn subject(mut kind: EventKind) -> EventKind {
    match &mut kind {
        EventKind::Collision { point, normal, impulse, speed, .. } => {
            (*point, *normal, *impulse, *speed) = (Vec3::ZERO, Vec3::ZERO, Fx::ZERO, Fx::ZERO);
        }
        EventKind::PropCollision { point, impulse, speed, .. } => {
            (*point, *impulse, *speed) = (Vec3::ZERO, Fx::ZERO, Fx::ZERO);
        }
        EventKind::JointBroken { point, .. } => *point = Vec3::ZERO,
        EventKind::Damaged { damage, .. } => *damage = Fx::ZERO,
        EventKind::PartDetached { body, .. } | EventKind::WheelDetached { body, .. } => *body = None,
        EventKind::Race(RaceEvent::Sector { time, .. } | RaceEvent::Lap { time, .. }) => *time = Fx::ZERO,
        EventKind::Race(RaceEvent::Finished { time, place, .. }) => (*time, *place) = (Fx::ZERO, 0),
        _ => {}
    }
    kind
}
