//! A runner's events, from the step that raises them until the game takes them.

use crate::drivers::Drivers;
use crate::events::{EventFeed, News};
use crate::world::World;
use alloc::string::String;

/// The most announcements that wait to be taken. Beyond this the older half is dropped, so that a game which never
/// asks for them does not run out of memory.
const MAX_WAITING: usize = 1 << 16;

#[derive(Clone)]
pub(super) struct NewsQueue {
    /// An event is confirmed once it is this many ticks old.
    pub(super) rollback_window: u32,
    feed: EventFeed,
    waiting: News,
    confirmed_tick: u32,
}

impl NewsQueue {
    /// Begins with the events of the world's start.
    pub(super) fn new(world: &World, drivers: &Drivers) -> Self {
        let mut feed = EventFeed::default();
        feed.set_ai(|slot| drivers.is_ai(slot));
        feed.settle(world);
        Self { rollback_window: 0, waiting: feed.take(), feed, confirmed_tick: world.tick() }
    }

    pub(super) fn add_step(&mut self, world: &World) {
        self.confirmed_tick = self.confirmed_tick.max(world.tick().saturating_sub(self.rollback_window));
        self.feed.predict(world);
        self.feed.confirm(self.confirmed_tick);
        self.collect();
    }

    pub(super) fn roll_back(&mut self, tick: u32) {
        self.feed.roll_back(tick);
        if tick < self.confirmed_tick {
            self.restart_at(tick);
        }
        self.collect();
    }

    /// Cancels the unconfirmed events, and announces the ticks after `tick` even if they were confirmed before.
    pub(super) fn restart_at(&mut self, tick: u32) {
        self.feed.close();
        self.confirmed_tick = tick;
        self.collect();
    }

    pub(super) fn say(&mut self, text: String) {
        self.feed.say(text);
        self.collect();
    }

    pub(super) fn take(&mut self) -> News {
        core::mem::take(&mut self.waiting)
    }

    fn collect(&mut self) {
        let fresh = self.feed.take();
        self.waiting.rolled_back |= fresh.rolled_back;
        if self.waiting.announcements.len() > MAX_WAITING {
            self.waiting.announcements.drain(..MAX_WAITING / 2);
        }
        self.waiting.announcements.extend(fresh.announcements);
    }
}
