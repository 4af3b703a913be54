//! The confirmed part of a round: the log of inputs and changes, the world at its end, and the recording.
//!
//! A tick is confirmed once every member is known to have all inputs for it. Whoever ends the epoch will then end it at
//! that tick or later, so nothing here is ever undone. The ledger steps a world of its own and never sees a prediction.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rewheel_core::Invalid;
use rewheel_core::drivers::Drivers;
use rewheel_core::replay::{Header, Opponents, Origin, Roster, Signature, Writer};
use rewheel_core::runner::Saved;
use rewheel_core::vehicle::Input;
use rewheel_core::world::Holder;
use serde::{Deserialize, Serialize};
use tracing::{debug, info};

use crate::identity::ShortKey;
use crate::local::Local;
use crate::match_runner::{MatchRunner, StateHash, car_slot_of};
use crate::roster::{Change, Epoch, EpochId, LogPosition, RoundStart, RoundState};
use crate::wire::{self, PackedInputs, bulk};
use crate::{Notice, Setup};

/// Changes in one round. Each is kept for peers that catch up, so their number is bounded.
const MAX_CHANGES: usize = 1 << 14;
/// Seconds of states that are kept, to show where a desync began.
const KEPT_SECONDS: usize = 2;

pub(crate) struct Ledger {
    pub(crate) setup: Arc<Setup>,
    pub(crate) round_start: RoundStart,
    pub(crate) runner: MatchRunner,
    pub(crate) epoch: Epoch,
    /// The roster in the recording. It is the epoch's, unless that began after the round was over.
    pub(crate) roster: Roster,
    /// Where this peer's log starts: 0, or the tick of a snapshot.
    first: u32,
    /// The members' inputs for each tick from `first` on.
    rows: Vec<Box<[Input]>>,
    /// One for `first`, and one after each row.
    state_hashes: Vec<StateHash>,
    changes: Vec<Change>,
    /// The states of the last [`KEPT_SECONDS`], oldest first. Never empty.
    pub(crate) recent: VecDeque<Arc<Saved>>,
    recording: Recording,
}

enum Recording {
    /// Nothing is written until the first tick, as a snapshot may yet replace the start.
    NotStarted {
        origin: Box<Origin>,
        /// Every roster so far. Even one that lasted no tick says whose cars were picked and left.
        rosters: Vec<Roster>,
    },
    Open(Box<Writer>),
    Closed,
}

/// A round under way, as a newcomer receives it.
#[derive(Serialize, Deserialize)]
struct JoinSnapshot {
    epoch: Epoch,
    state: Vec<u8>,
    driver_memory: Vec<u8>,
}

impl Ledger {
    pub(crate) fn new(setup: Arc<Setup>, round_start: RoundStart) -> Result<Self, Invalid> {
        let (runner, origin) = MatchRunner::at_start(&setup, &round_start)?;
        let epoch = Epoch::first(&round_start);
        Ok(Self::with_empty_log(setup, round_start, runner, origin, epoch))
    }

    fn with_empty_log(
        setup: Arc<Setup>,
        round_start: RoundStart,
        runner: MatchRunner,
        origin: Origin,
        epoch: Epoch,
    ) -> Self {
        Self {
            roster: epoch.roster(),
            first: runner.world().tick(),
            rows: Vec::new(),
            state_hashes: vec![runner.state_hash()],
            changes: Vec::new(),
            recent: [Arc::new(runner.save())].into(),
            recording: Recording::NotStarted { origin: Box::new(origin), rosters: vec![epoch.roster()] },
            setup,
            round_start,
            runner,
            epoch,
        }
    }

    pub(crate) fn pack_snapshot(&self) -> Arc<[u8]> {
        let state = self.runner.world().save().to_bytes();
        let driver_memory = self.runner.inner.drivers().memory_bytes().to_vec();
        bulk::compress(&wire::encode(&JoinSnapshot { epoch: self.epoch.clone(), state, driver_memory }))
    }

    /// Starts afresh from another peer's snapshot.
    pub(crate) fn adopt_snapshot(&mut self, packed: &[u8], local: &mut Local) -> Result<(), Invalid> {
        let broken = || Invalid::new("snapshot", "cannot be decoded");
        let JoinSnapshot { epoch, state, driver_memory } =
            bulk::unpack(bulk::Kind::Snapshot, packed).ok_or_else(broken)?;
        let (runner, origin) = MatchRunner::at_state(&self.setup, &state, &driver_memory)?;
        if !epoch.is_valid()
            || epoch.state == RoundState::Stopped
            || !(epoch.start..=self.setup.ticks).contains(&runner.world().tick())
        {
            return Err(broken());
        }
        *self = Self::with_empty_log(Arc::clone(&self.setup), self.round_start.clone(), runner, origin, epoch);
        info!(tick = self.tick(), epoch = self.epoch.id.number, "joining the round from a snapshot");
        local.notify(Notice::Roster(self.tick(), self.roster.clone()));
        if self.epoch.state == RoundState::Paused {
            local.notify(Notice::Paused(true));
        }
        self.announce_drivers(local);
        Ok(())
    }

    /// This peer's index among the epoch's members.
    pub(crate) fn own_index(&self, local: &Local) -> Option<usize> {
        self.epoch.members.iter().position(|member| member.is(local))
    }

    /// Tells the event feed who drives in the present epoch.
    pub(crate) fn announce_drivers(&self, local: &mut Local) {
        let world = self.runner.world();
        let belongs_to_a_player = |seat: usize| match world.seat(seat) {
            Some(seat) => seat.holder() != Holder::Bot,
            None => {
                self.epoch.cars().chain(self.epoch.vacant.iter().map(|it| it.car)).any(|car| usize::from(car) == seat)
            }
        };
        local.output.events.set_ai(|slot| {
            let seat = world.car(slot).map_or(slot, |car| car.seat_or_slot().into());
            self.setup.drivers.is_ai(seat) && !belongs_to_a_player(seat)
        });
        let own = self.own_index(local).map_or(&[][..], |me| &self.epoch.members[me].cars);
        local.output.events.set_players(own.iter().map(|&seat| car_slot_of(seat, world)));
    }

    /// Whether no tick has been run, so that a snapshot can still take the place of the start.
    pub(crate) fn is_blank(&self) -> bool {
        self.tick() == 0 && matches!(self.recording, Recording::NotStarted { .. })
    }

    /// The end of the log. An epoch may end a little after the round does, and then this is past the world's tick.
    pub(crate) fn tick(&self) -> u32 {
        self.first + self.rows.len() as u32
    }

    /// Where the next tick will go.
    pub(crate) fn end(&self) -> LogPosition {
        LogPosition { epoch: self.epoch.id, tick: self.tick() }
    }

    pub(crate) fn state_hash_at(&self, tick: u32) -> Option<StateHash> {
        self.state_hashes.get(tick.checked_sub(self.first)? as usize).copied()
    }

    /// The change that ended an epoch of this chain.
    pub(crate) fn change_after(&self, epoch: EpochId) -> Option<&Change> {
        let back = self.epoch.id.number.checked_sub(epoch.number)? as usize;
        self.changes.get(self.changes.len().checked_sub(back)?).filter(|change| change.terms.parent == epoch)
    }

    /// The epoch that came after one of this chain.
    pub(crate) fn successor(&self, epoch: EpochId) -> EpochId {
        let next = self.changes.iter().rev().map(|change| change.terms.parent).take_while(|&id| id != epoch).last();
        next.unwrap_or(self.epoch.id)
    }

    /// The first and last tick that this log holds of an epoch, if it is one of this chain.
    pub(crate) fn span(&self, epoch: EpochId) -> Option<RangeInclusive<u32>> {
        let end = if epoch == self.epoch.id { self.tick() } else { self.change_after(epoch)?.terms.tick };
        let back = (self.epoch.id.number - epoch.number) as usize;
        let begun_by = self.changes.len().checked_sub(back + 1).map(|index| &self.changes[index]);
        Some(begun_by.map_or(self.first, |change| change.terms.tick)..=end)
    }

    /// Packs the rows of an epoch from a tick on, in about `budget` bytes, and says how many ticks that took in.
    pub(crate) fn rows(&self, epoch: EpochId, from: u32, budget: usize) -> Option<(PackedInputs, u32)> {
        let end = *self.span(epoch).filter(|span| span.contains(&from))?.end();
        let rows = &self.rows[(from - self.first) as usize..(end - self.first) as usize];
        Some(PackedInputs::pack(from, rows.iter(), budget))
    }

    /// Appends the members' inputs for the next tick, and runs it.
    pub(crate) fn confirm_tick(&mut self, row: &[Input], local: &mut Local) {
        if !self.runner.is_over() {
            self.open_recording(local);
            if self.runner.step(&self.epoch, row, local) {
                self.publish_last_step(local);
            }
        }
        self.rows.push(row.into());
        self.state_hashes.push(self.runner.state_hash());
        debug_assert_eq!(self.state_hashes.len(), self.rows.len() + 1);
    }

    fn publish_last_step(&mut self, local: &mut Local) {
        local.output.events.settle(self.runner.world());
        if self.setup.has_seats() {
            self.announce_drivers(local);
        }
        if let Recording::Open(writer) = &mut self.recording {
            self.runner.write_last_step(writer);
            let bytes = writer.take_bytes();
            if !bytes.is_empty() {
                local.notify(Notice::Recorded(bytes));
            }
        }
        self.keep_state();
    }

    fn keep_state(&mut self) {
        let is_full = self.recent.len() >= KEPT_SECONDS * self.setup.tick_rate() as usize;
        let saved = match is_full.then(|| self.recent.pop_front()).flatten() {
            Some(mut oldest) => {
                self.runner.save_into(Arc::make_mut(&mut oldest));
                oldest
            }
            None => Arc::new(self.runner.save()),
        };
        self.recent.push_back(saved);
    }

    pub(crate) fn admits(&self, change: &Change) -> bool {
        self.changes.len() < MAX_CHANGES && change.terms.tick >= self.tick() && self.epoch.admits(change)
    }

    /// Begins the next epoch. The change must be admitted, and the log must have reached its tick.
    pub(crate) fn begin_epoch(&mut self, change: Change, local: &mut Local) {
        debug_assert_eq!(LogPosition { epoch: change.terms.parent, tick: change.terms.tick }, self.end());
        let was_paused = self.epoch.state == RoundState::Paused;
        let was_over = self.runner.is_over();
        self.epoch = self.epoch.after(&change, self.setup.authority);
        self.runner.is_stopped = self.epoch.state == RoundState::Stopped && !was_over;
        if was_paused != (self.epoch.state == RoundState::Paused) && !self.runner.is_over() {
            local.notify(Notice::Paused(!was_paused));
        }
        debug!(
            epoch = self.epoch.id.number,
            tick = self.tick(),
            author = %ShortKey(change.signature.key),
            commands = self.epoch.commands.len(),
            "a new epoch begins"
        );
        self.changes.push(change);
        self.announce_drivers(local);
        let roster = self.epoch.roster();
        // The change that stops a round still counts: it says who stopped it, and whether a majority did.
        if roster != self.roster && !was_over {
            match &mut self.recording {
                Recording::NotStarted { rosters, .. } => rosters.push(roster.clone()),
                Recording::Open(writer) => writer.roster(&roster),
                Recording::Closed => {}
            }
            info!(
                tick = self.tick(),
                members = ?Vec::from_iter(roster.members.iter().map(|it| &it.name)),
                alone = roster.alone,
                "the roster changes"
            );
            local.notify(Notice::Roster(self.tick(), roster.clone()));
            self.roster = roster;
        }
    }

    fn open_recording(&mut self, local: &mut Local) {
        let Recording::NotStarted { origin, rosters } = &self.recording else { return };
        let mut header = Header::default();
        header.drivers = Drivers::revision_in(self.setup.definitions.edition());
        header.match_id = Some(self.round_start.id);
        let mut writer = Writer::new(&header, &self.setup.definitions, origin);
        for roster in rosters {
            writer.roster(roster);
        }
        if let Origin::Start(_) = **origin {
            local.output.events.settle(self.runner.world());
        }
        self.recording = Recording::Open(Box::new(writer));
    }

    /// Ends the recording at the last confirmed tick. Later calls do nothing.
    pub(crate) fn close_recording(&mut self, signatures: &[Signature], local: &mut Local) {
        self.open_recording(local);
        if let Recording::Open(mut writer) = std::mem::replace(&mut self.recording, Recording::Closed) {
            for signature in signatures {
                writer.signature(signature);
            }
            // A world that was stopped inside a tick has no result, so its recording stays cut short.
            let bytes = if local.too_costly.is_some() {
                writer.flush();
                writer.take_bytes()
            } else {
                writer.finish(self.runner.world())
            };
            local.notify(Notice::Recorded(bytes));
            local.notify(Notice::RecordingClosed);
            local.output.events.close();
        }
    }
}
