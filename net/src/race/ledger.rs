//! The settled part of a race: the log of inputs and changes, the game at its end, and the recording.
//!
//! A tick is settled once every member is known to have all inputs for it. Whoever ends the epoch will then end it at
//! that tick or later, so nothing here is ever undone. The ledger steps a game of its own and never sees a prediction.

use std::collections::VecDeque;
use std::sync::Arc;

use rewheel_core::Invalid;
use rewheel_core::drivers;
use rewheel_core::replay::{Header, Origin, Roster, Signature, Writer};
use rewheel_core::vehicle::Input;
use rewheel_core::world::Command;
use serde::{Deserialize, Serialize};

use crate::game::{Check, Game, Saved};
use crate::local::Local;
use crate::roster::{Change, Epoch, EpochId, Opening};
use crate::wire::{self, Rows, parcel};
use crate::{Notice, Setup};

/// Changes in one race. Each is kept for peers that catch up, so their number is bounded.
const MAX_CHANGES: usize = 1 << 14;
/// Seconds of states that are kept, to show where a desync began.
const KEPT_SECONDS: usize = 2;

pub(crate) struct Ledger {
    pub(crate) setup: Arc<Setup>,
    pub(crate) opening: Opening,
    pub(crate) game: Game,
    pub(crate) epoch: Epoch,
    /// The roster in the recording. It is the epoch's, unless that began after the race was over.
    pub(crate) roster: Roster,
    /// Where this peer's log starts: 0, or the tick of a snapshot.
    first: u32,
    rows: Vec<Box<[Input]>>,
    /// One for `first`, and one after each row.
    checks: Vec<Check>,
    changes: Vec<Change>,
    pub(crate) recent: VecDeque<Arc<Saved>>,
    recording: Recording,
    /// A command that the next tick carries out on this peer alone, for the simulator to provoke a desync.
    pub(crate) stray: Option<Command>,
}

enum Recording {
    /// Nothing is written until the first tick, as a snapshot may yet replace the start.
    Due(Box<Origin>),
    Open(Box<Writer>),
    Closed,
}

/// A race under way, as a newcomer receives it.
#[derive(Serialize, Deserialize)]
struct Midway {
    epoch: Epoch,
    state: Vec<u8>,
    memory: Vec<u8>,
}

impl Ledger {
    pub(crate) fn new(setup: Arc<Setup>, opening: Opening) -> Result<Self, Invalid> {
        let (game, origin) = Game::at_start(&setup, &opening.picks)?;
        let epoch = Epoch::first(&opening);
        Ok(Self::starting(setup, opening, game, origin, epoch))
    }

    fn starting(setup: Arc<Setup>, opening: Opening, game: Game, origin: Origin, epoch: Epoch) -> Self {
        Self {
            roster: epoch.roster(),
            first: game.world.tick(),
            rows: Vec::new(),
            checks: vec![game.check()],
            changes: Vec::new(),
            recent: [Arc::new(game.save())].into(),
            recording: Recording::Due(Box::new(origin)),
            stray: None,
            setup,
            opening,
            game,
            epoch,
        }
    }

    pub(crate) fn pack_snapshot(&self) -> Arc<[u8]> {
        let Saved { snapshot, drivers } = self.game.save();
        let (state, memory) = (snapshot.to_bytes(), drivers.memory_bytes().to_vec());
        parcel::compress(&wire::encode(&Midway { epoch: self.epoch.clone(), state, memory }))
    }

    /// Starts afresh from another peer's snapshot.
    pub(crate) fn adopt_snapshot(&mut self, packed: &[u8], local: &mut Local) -> Result<(), Invalid> {
        let broken = || Invalid::new("snapshot", "cannot be decoded");
        let Midway { epoch, state, memory } = parcel::open(parcel::Kind::Snapshot, packed).ok_or_else(broken)?;
        let (game, origin) = Game::at_state(&self.setup, &state, &memory)?;
        if !epoch.is_sound() || !(epoch.start..=self.setup.ticks).contains(&game.world.tick()) {
            return Err(broken());
        }
        *self = Self::starting(Arc::clone(&self.setup), self.opening.clone(), game, origin, epoch);
        local.notify(Notice::Roster(self.tick(), self.roster.clone()));
        self.name_drivers(local);
        Ok(())
    }

    /// This peer's index among the epoch's members. A former visit of the same identity does not count.
    pub(crate) fn seat_of(&self, local: &Local) -> Option<usize> {
        self.epoch.index_of(local.key).filter(|&index| self.epoch.members[index].visit == local.visit)
    }

    /// Tells the events who drives in the present epoch.
    pub(crate) fn name_drivers(&self, local: &mut Local) {
        let own = self.seat_of(local).map_or(&[][..], |me| &self.epoch.members[me].cars);
        let taken = || self.epoch.cars().chain(self.epoch.vacant.iter().map(|vacancy| vacancy.car));
        local
            .output
            .events
            .set_ai(|slot| self.setup.drivers.is_ai(slot) && taken().all(|car| slot != usize::from(car)));
        local.output.events.set_players(own.iter().copied().map(Some));
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.tick() == 0 && matches!(self.recording, Recording::Due(_))
    }

    /// The end of the log. An epoch may end a little after the race does, and then this is past the game's tick.
    pub(crate) fn tick(&self) -> u32 {
        self.first + self.rows.len() as u32
    }

    pub(crate) fn check_at(&self, tick: u32) -> Option<Check> {
        self.checks.get(tick.checked_sub(self.first)? as usize).copied()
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
    pub(crate) fn span(&self, epoch: EpochId) -> Option<(u32, u32)> {
        let end = if epoch == self.epoch.id { self.tick() } else { self.change_after(epoch)?.terms.tick };
        let back = (self.epoch.id.number - epoch.number) as usize;
        let begun_by = self.changes.len().checked_sub(back + 1).map(|index| &self.changes[index]);
        Some((begun_by.map_or(self.first, |change| change.terms.tick), end))
    }

    /// Packs the rows of an epoch from a tick on, and counts them.
    pub(crate) fn rows(&self, epoch: EpochId, from: u32, budget: usize) -> Option<(Rows, u32)> {
        let (_, end) = self.span(epoch).filter(|&(start, end)| (start..=end).contains(&from))?;
        let rows = &self.rows[(from - self.first) as usize..(end - self.first) as usize];
        Some(Rows::pack(from, rows.iter(), budget))
    }

    /// Appends the members' inputs for the next tick, and runs it.
    pub(crate) fn settle(&mut self, row: &[Input], local: &mut Local) {
        if !self.game.is_over() {
            self.open_recording(local);
            match self.stray.take() {
                None => self.game.step(&self.epoch, row),
                Some(command) => self.game.world.step(&self.game.inputs, &[command]),
            }
            local.output.events.settle(&self.game.world);
            if let Recording::Open(writer) = &mut self.recording {
                writer.tick(&self.game.inputs, &self.game.commands, self.game.world.checksum());
                let bytes = writer.take_bytes();
                local.output.notices.extend((!bytes.is_empty()).then_some(Notice::Recorded(bytes)));
            }
            self.keep_state();
        }
        self.rows.push(row.into());
        self.checks.push(self.game.check());
    }

    fn keep_state(&mut self) {
        let is_full = self.recent.len() >= KEPT_SECONDS * self.setup.tick_rate() as usize;
        let saved = match is_full.then(|| self.recent.pop_front()).flatten() {
            Some(mut oldest) => {
                self.game.save_into(Arc::make_mut(&mut oldest));
                oldest
            }
            None => Arc::new(self.game.save()),
        };
        self.recent.push_back(saved);
    }

    pub(crate) fn admits(&self, change: &Change) -> bool {
        self.changes.len() < MAX_CHANGES && change.terms.tick >= self.tick() && self.epoch.admits(change)
    }

    /// Begins the next epoch. The change must be admitted, and the log must have reached its tick.
    pub(crate) fn turn(&mut self, change: Change, local: &mut Local) {
        self.epoch = self.epoch.after(&change, self.setup.authority);
        self.changes.push(change);
        self.name_drivers(local);
        let roster = self.epoch.roster();
        if roster != self.roster && !self.game.is_over() {
            if let Recording::Open(writer) = &mut self.recording {
                writer.roster(&roster);
            }
            local.notify(Notice::Roster(self.tick(), roster.clone()));
            self.roster = roster;
        }
    }

    fn open_recording(&mut self, local: &mut Local) {
        let Recording::Due(origin) = &self.recording else { return };
        let mut header = Header::default();
        header.drivers = drivers::REVISION;
        header.match_id = Some(self.opening.id);
        let mut writer = Writer::new(&header, &self.setup.definitions, origin);
        writer.roster(&self.roster);
        if let Origin::Start(_) = **origin {
            local.output.events.settle(&self.game.world);
        }
        self.recording = Recording::Open(Box::new(writer));
    }

    /// Ends the recording at the last settled tick. Later calls do nothing.
    pub(crate) fn close_recording(&mut self, signatures: &[Signature], local: &mut Local) {
        self.open_recording(local);
        if let Recording::Open(mut writer) = std::mem::replace(&mut self.recording, Recording::Closed) {
            signatures.iter().for_each(|signature| writer.signature(signature));
            local.notify(Notice::Recorded(writer.finish(&self.game.world)));
            local.notify(Notice::RecordingClosed);
            local.output.events.close();
        }
    }
}
