//! A scenario being played.

use super::{Scenario, Schedule};
use crate::Invalid;
use crate::drivers::{self, Driver, Drivers};
use crate::events::{EventFeed, News};
use crate::replay::{Header, Origin, Writer};
use crate::vehicle::Input;
use crate::world::{Checksum, Command, Snapshot, SnapshotError, World};
use std::borrow::ToOwned;
use std::vec::Vec;

/// Announcements that wait to be taken. Beyond this the older half is dropped.
const MOST_NEWS: usize = 1 << 16;

/// A world with its scenario's drivers and commands, its events and its recording, all of which roll back together.
///
/// It is what the bindings wrap, and the least code for a game without a network.
pub struct Simulation {
    world: World,
    drivers: Drivers,
    schedule: Schedule,
    length: u32,
    feed: EventFeed,
    news: News,
    window: u32,
    confirmed: u32,
    inputs: Vec<Input>,
    /// For the next step.
    commands: Vec<Command>,
    /// Where the recording begins, while there is one.
    origin: Option<(Origin, Checksum)>,
    start: Origin,
    steps: Vec<Step>,
    /// Those of all steps, one after another.
    logged: Vec<Input>,
}

struct Step {
    /// Where its inputs end among those that are logged.
    end: usize,
    commands: Vec<Command>,
    after: Checksum,
}

/// A [`Simulation`] at one tick.
#[derive(Clone, Debug, Default)]
pub struct Saved {
    snapshot: Snapshot,
    drivers: Vec<u8>,
}

impl Simulation {
    /// The scenario at its start. That fails only if it was changed after loading.
    pub fn new(scenario: &Scenario) -> Result<Self, Invalid> {
        let (world, mut feed) = (scenario.world()?, EventFeed::default());
        // A car that a file gives no driver has an empty script.
        let mut drivers = scenario.drivers.clone();
        for slot in 0..world.car_slots() {
            if matches!(drivers.driver(slot), Driver::Script(script) if script.entries().is_empty()) {
                drivers.assign(slot, Driver::Player);
            }
        }
        feed.set_ai(|slot| scenario.drivers.is_ai(slot));
        feed.settle(&world);
        Ok(Self {
            world,
            drivers,
            schedule: scenario.schedule.clone(),
            length: scenario.ticks,
            news: feed.take(),
            feed,
            window: 0,
            confirmed: 0,
            inputs: Vec::new(),
            commands: Vec::new(),
            origin: None,
            start: Origin::Start(scenario.start.clone()),
            steps: Vec::new(),
            logged: Vec::new(),
        })
    }

    /// The world as it is now.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Whether the scenario's time is up or its race is over. It can be stepped further all the same.
    pub fn is_over(&self) -> bool {
        self.world.tick() >= self.length || self.world.is_over()
    }

    /// Holds back the confirmation of events for so many ticks: as many as the game may roll back. It is 0 at first.
    pub fn set_rollback_window(&mut self, ticks: u32) {
        self.window = ticks;
    }

    /// Gives a command with the next step.
    pub fn command(&mut self, command: Command) {
        self.commands.push(command);
    }

    /// Advances one tick. `inputs` are by car slot; those of cars with a script or the AI are ignored.
    pub fn step(&mut self, inputs: &[Input]) {
        self.commands.splice(..0, self.schedule.at(self.world.tick()).iter().cloned());
        self.inputs.clear();
        self.inputs.extend(inputs.iter().take(World::MAX_CARS));
        self.inputs.resize(self.inputs.len().max(self.world.car_slots()), Input::default());
        self.drivers.inputs(&self.world, &mut self.inputs);
        self.world.step(&self.inputs, &self.commands);
        if self.origin.is_some() {
            self.logged.extend(&self.inputs);
            self.steps.push(Step {
                end: self.logged.len(),
                commands: self.commands.clone(),
                after: self.world.checksum(),
            });
        }
        self.commands.clear();

        self.confirmed = self.confirmed.max(self.world.tick().saturating_sub(self.window));
        self.feed.predict(&self.world);
        self.feed.confirm(self.confirmed);
        self.gather_news();
    }

    fn gather_news(&mut self) {
        let (fresh, news) = (self.feed.take(), &mut self.news);
        news.rolled_back |= fresh.rolled_back;
        if news.announcements.len() > MOST_NEWS {
            news.announcements.drain(..MOST_NEWS / 2);
        }
        news.announcements.extend(fresh.announcements);
    }

    /// Takes what has been announced since the last call.
    pub fn take_news(&mut self) -> News {
        core::mem::take(&mut self.news)
    }

    /// Saves into memory that `saved` already has.
    pub fn save_into(&self, saved: &mut Saved) {
        self.world.save_into(&mut saved.snapshot);
        self.drivers.memory_bytes().clone_into(&mut saved.drivers);
    }

    /// Goes to a saved tick, and forgets the commands that wait. A recording is cut back to that tick, or begins anew
    /// there if it does not pass through that state.
    pub fn restore(&mut self, saved: &Saved) -> Result<(), SnapshotError> {
        if saved.snapshot.content_hash() != self.world.definitions().hash() {
            return self.world.restore(&saved.snapshot);
        }
        self.drivers.set_memory_bytes(&saved.drivers)?;
        self.world.restore(&saved.snapshot)?;
        self.commands.clear();
        let tick = self.world.tick();
        self.feed.roll_back(tick);
        if tick < self.confirmed {
            self.feed.close();
            self.confirmed = tick;
        }
        self.gather_news();

        let Some((origin, first)) = &self.origin else { return Ok(()) };
        let kept = tick.checked_sub(origin.tick()).map(|kept| kept as usize).filter(|&kept| kept <= self.steps.len());
        match kept.filter(|&kept| self.steps[..kept].last().map_or(*first, |step| step.after) == self.world.checksum())
        {
            Some(kept) => self.cut(kept),
            None => self.record(),
        }
        Ok(())
    }

    fn cut(&mut self, steps: usize) {
        self.steps.truncate(steps);
        self.logged.truncate(self.steps.last().map_or(0, |step| step.end));
    }

    /// Begins a recording at this tick, in place of any other. It takes about 40 bytes a tick, and 14 for each car.
    pub fn record(&mut self) {
        let start = (self.world.tick() == 0).then(|| self.start.world(self.world.definitions().clone()).ok()).flatten();
        let is_at_start = start.is_some_and(|start| start.checksum() == self.world.checksum());
        let origin = if is_at_start { self.start.clone() } else { Origin::State(self.world.save()) };
        self.origin = Some((origin, self.world.checksum()));
        self.cut(0);
    }

    /// The recording so far as a whole file, if one was begun. A `thin` one leaves the content out.
    pub fn recording(&self, thin: bool) -> Option<Vec<u8>> {
        let header = Header { thin, drivers: drivers::REVISION, ..Header::default() };
        let (mut writer, mut first) = (Writer::new(&header, self.world.definitions(), &self.origin.as_ref()?.0), 0);
        for Step { end, commands, after } in &self.steps {
            writer.tick(&self.logged[core::mem::replace(&mut first, *end)..*end], commands, *after);
        }
        Some(writer.finish(&self.world))
    }
}

impl core::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Simulation").field("world", &self.world).finish_non_exhaustive()
    }
}
