//! The loop around [`World::step`]: drivers, commands, the step, events and recording.
//!
//! The `rewheel` command, its window, the bindings and the peers of a match all step their worlds with a [`Runner`].

mod log;
mod news;
mod schedule;

pub use schedule::Schedule;

use crate::Invalid;
use crate::drivers::{self, Drivers};
use crate::events::News;
use crate::replay::{Header, Opponents, Origin, Writer};
use crate::vehicle::Input;
use crate::world::{Checksum, Command, Definitions, Snapshot, SnapshotError, World};
use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use log::InputLog;
use news::NewsQueue;

/// A world with its drivers and scheduled commands, its events and its recording, all of which roll back together.
///
/// It is the least code for a game without a network. With the `import` feature, `Runner::new` makes one of a scenario.
#[derive(Clone)]
#[doc(alias = "Simulation", alias = "game loop")]
pub struct Runner {
    world: World,
    drivers: Drivers,
    schedule: Arc<Schedule>,
    /// The tick at which the time is up.
    last_tick: u32,
    /// Where the world began, and its checksum there.
    origin: Arc<Origin>,
    origin_checksum: Checksum,
    /// The commands that wait for the next step.
    queued: Vec<Command>,
    /// What the last step applied.
    inputs: Vec<Input>,
    commands: Vec<Command>,
    news: Option<NewsQueue>,
    log: Option<InputLog>,
}

/// A [`Runner`] at one tick.
#[derive(Clone, Debug, Default)]
pub struct Saved {
    snapshot: Snapshot,
    driver_memory: Vec<u8>,
}

impl Saved {
    /// The world's state.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// What [`Drivers::checksum`] gave at that tick.
    pub fn drivers_checksum(&self) -> u64 {
        drivers::memory_checksum(&self.driver_memory)
    }
}

impl Runner {
    /// A world at `origin`, whose time is up at the tick `last_tick`.
    pub fn from_origin(
        definitions: Arc<Definitions>,
        origin: Origin,
        drivers: Drivers,
        last_tick: u32,
    ) -> Result<Self, Invalid> {
        let world = origin.world(definitions)?;
        drivers.prepare(&world);
        Ok(Self {
            news: Some(NewsQueue::new(&world, &drivers)),
            origin: Arc::new(origin),
            origin_checksum: world.checksum(),
            world,
            drivers,
            schedule: Arc::default(),
            last_tick,
            queued: Vec::new(),
            inputs: Vec::new(),
            commands: Vec::new(),
            log: None,
        })
    }

    /// Carries out these commands, each at its tick.
    #[must_use]
    pub fn with_schedule(self, schedule: Schedule) -> Self {
        Self { schedule: Arc::new(schedule), ..self }
    }

    /// Collects no [`News`], for a caller that would never take it. [`World::events`] still has each tick's events.
    #[must_use]
    pub fn without_news(self) -> Self {
        Self { news: None, ..self }
    }

    /// The world as it is now.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The drivers, with all that they remember at this tick.
    pub fn drivers(&self) -> &Drivers {
        &self.drivers
    }

    /// Whether the time is up or the round is over. It can be stepped further all the same.
    pub fn is_over(&self) -> bool {
        self.world.tick() >= self.last_tick || self.world.is_over()
    }

    /// Gives a command with the next step, after those of the schedule.
    pub fn command(&mut self, command: Command) {
        self.queued.push(command);
    }

    /// Advances one tick. `inputs` are as for [`World::step`]; where a driver gives one, that counts instead.
    pub fn step(&mut self, inputs: &[Input]) {
        self.step_with(inputs, |world, inputs, commands| world.step(inputs, commands));
    }

    /// The same, with `step` in place of [`World::step`]: to override what the drivers chose, or to step through a
    /// [`Recorder`](crate::replay::Recorder).
    pub fn step_with(&mut self, inputs: &[Input], step: impl FnOnce(&mut World, &mut [Input], &[Command])) {
        self.inputs.clear();
        self.inputs.extend(inputs.iter().take(World::MAX_CARS));
        self.inputs.resize(self.inputs.len().max(self.world.input_count()), Input::default());
        self.drivers.inputs(&self.world, &mut self.inputs);

        self.commands.clear();
        self.commands.extend_from_slice(self.schedule.at(self.world.tick()));
        self.commands.append(&mut self.queued);

        step(&mut self.world, &mut self.inputs, &self.commands);

        if let Some(news) = &mut self.news {
            news.add_step(&self.world);
        }
        if let Some(log) = &mut self.log {
            log.push(&self.inputs, &self.commands, self.world.checksum());
        }
    }

    /// The inputs that the last step applied, by car slot.
    pub fn last_inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The commands that the last step carried out.
    pub fn last_commands(&self) -> &[Command] {
        &self.commands
    }

    /// Holds back the confirmation of events for so many ticks: as many as the game may roll back. It is 0 at first.
    pub fn set_rollback_window(&mut self, ticks: u32) {
        if let Some(news) = &mut self.news {
            news.rollback_window = ticks;
        }
    }

    /// Puts a message for the player among the news.
    pub fn say(&mut self, text: impl Into<String>) {
        if let Some(news) = &mut self.news {
            news.say(text.into());
        }
    }

    /// Takes what has been announced since the last call.
    #[doc(alias = "poll_events")]
    pub fn take_news(&mut self) -> News {
        self.news.as_mut().map(NewsQueue::take).unwrap_or_default()
    }

    /// Saves into memory that `saved` already has.
    pub fn save_into(&self, saved: &mut Saved) {
        self.world.save_into(&mut saved.snapshot);
        self.drivers.memory_bytes().clone_into(&mut saved.driver_memory);
    }

    /// Goes to a saved tick, and forgets the commands that wait. A recording is cut back to that tick, or begins anew
    /// there if it does not pass through that state.
    #[doc(alias = "rollback", alias = "load")]
    pub fn restore(&mut self, saved: &Saved) -> Result<(), SnapshotError> {
        if saved.snapshot.content_hash() != self.world.definitions().hash() {
            // The world refuses it and says why, before the drivers are touched.
            return self.world.restore(&saved.snapshot);
        }
        self.drivers.set_memory_bytes(&saved.driver_memory)?;
        self.world.restore(&saved.snapshot)?;
        if let Some(news) = &mut self.news {
            news.roll_back(self.world.tick());
        }
        self.resume();
        Ok(())
    }

    /// Lets `change` put the world in any other state, as [`Recorder::play`](crate::replay::Recorder::play) does.
    /// Unconfirmed events are cancelled; waiting commands and the recording fare as in [`restore`](Self::restore).
    pub fn jump<T>(&mut self, change: impl FnOnce(&mut World) -> T) -> T {
        let outcome = change(&mut self.world);
        if let Some(news) = &mut self.news {
            news.restart_at(self.world.tick());
        }
        self.resume();
        outcome
    }

    /// Carries on from a state that the world did not step to.
    fn resume(&mut self) {
        self.queued.clear();
        if self.log.as_mut().is_some_and(|log| !log.rewind_to(&self.world)) {
            self.record();
        }
    }

    /// Begins a recording in memory at this tick, in place of any other. It takes about 40 bytes a tick, and 14 for
    /// each car.
    pub fn record(&mut self) {
        self.log = Some(InputLog::new(self.present_origin(), self.world.checksum()));
    }

    /// The recording so far as a whole file, if one was begun. A `thin` one leaves the content out.
    pub fn recording(&self, thin: bool) -> Option<Vec<u8>> {
        let log = self.log.as_ref()?;
        let mut writer = self.writer_at(log.origin(), thin);
        log.write(&mut writer);
        Some(writer.finish(&self.world))
    }

    /// Begins a recording at this tick that goes to a file as it is made, and so cannot roll back. Hand it to
    /// [`write_last_step`](Self::write_last_step) after each step.
    pub fn writer(&self, thin: bool) -> Writer {
        self.writer_at(&self.present_origin(), thin)
    }

    /// Adds the last step to a recording.
    pub fn write_last_step(&self, writer: &mut Writer) {
        writer.tick(&self.inputs, &self.commands, self.world.checksum());
    }

    fn writer_at(&self, origin: &Origin, thin: bool) -> Writer {
        let drivers = Drivers::revision_in(self.world.definitions().edition());
        let header = Header { thin, drivers, ..Header::default() };
        Writer::new(&header, self.world.definitions(), origin)
    }

    /// A leaderboard can only check a recording that names its start, so that is preferred to a snapshot.
    fn present_origin(&self) -> Origin {
        let is_at_origin = self.world.tick() == self.origin.tick() && self.world.checksum() == self.origin_checksum;
        if is_at_origin { Origin::clone(&self.origin) } else { Origin::State(self.world.save()) }
    }
}

impl core::fmt::Debug for Runner {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Runner").field("world", &self.world).finish_non_exhaustive()
    }
}
