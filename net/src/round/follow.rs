//! Following a round from another peer's log, and sending one's own log to followers.

use std::collections::VecDeque;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::replay::PeerKey;
use rewheel_core::vehicle::Input;
use tracing::debug;

use super::Ledger;
use super::pacing::Pacer;
use crate::identity::ShortKey;
use crate::local::Local;
use crate::peers::PeerTable;
use crate::roster::{Change, EpochId, LogPosition};
use crate::wire::bulk::{Kind, Outgoing, Piece, Reassembly};
use crate::wire::{Message, PackedInputs, Progress, Role};

/// A source sends this many ticks beyond the last that the follower has reported.
const TICKS_IN_FLIGHT: u32 = 600;
/// The most log entries that a follower queues. It drops the rest, and asks for them again.
const MOST_WAITING: usize = 2 * TICKS_IN_FLIGHT as usize;
/// A source that is ahead and brings nothing for this long is replaced.
const SOURCE_TIMEOUT: Duration = Duration::from_millis(1500);
/// The jitter buffer: how much of the log a spectator keeps queued, so that the picture runs evenly while lost packets
/// are sent again.
const JITTER_BUFFER: Duration = Duration::from_millis(250);
/// The most ticks that catching up runs in one frame.
const TICKS_PER_FRAME: u32 = 64;
/// The same for a peer whose frames are far apart anyway.
const TICKS_PER_SLOW_FRAME: u32 = TICKS_IN_FLIGHT;
/// A spectator with this many jitter buffers of ticks waiting stops pacing itself, and catches up at once.
const BUFFERS_BEFORE_HURRYING: u32 = 4;
/// When the log has not grown for this long, a follower tries other followers as its source, and asks for a snapshot.
const STALL_TIMEOUT: Duration = SOURCE_TIMEOUT.saturating_mul(4);
/// The least time between two snapshots for one peer. Packing one takes part of a frame.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(750);

pub(crate) struct Follower {
    pub(crate) source: Option<PeerKey>,
    waiting: VecDeque<Entry>,
    snapshot: Option<Reassembly>,
    /// When the source was chosen or last brought something of use.
    served_at: Duration,
    /// When the log last grew.
    pub(crate) advanced_at: Duration,
    pub(crate) pacer: Pacer,
}

enum Entry {
    Tick { position: LogPosition, row: Vec<Input> },
    Change(Box<Change>),
}

impl Follower {
    pub(crate) fn new(local: &Local) -> Self {
        Self {
            source: None,
            waiting: VecDeque::new(),
            snapshot: None,
            served_at: local.now,
            advanced_at: local.now,
            pacer: Pacer::START,
        }
    }

    fn note_progress(&mut self, local: &Local) {
        self.served_at = local.now;
        self.advanced_at = local.now;
    }

    pub(crate) fn receive_ticks(&mut self, epoch: EpochId, rows: &PackedInputs) {
        let Some(inputs) = rows.unpack(rows.width()) else { return };
        let entries = (rows.first..).zip(inputs.chunks(rows.width()));
        let room = MOST_WAITING.saturating_sub(self.waiting.len());
        self.waiting.extend(
            entries
                .take(room)
                .map(|(tick, row)| Entry::Tick { position: LogPosition { epoch, tick }, row: row.to_vec() }),
        );
    }

    pub(crate) fn receive_change(&mut self, change: Change) {
        if self.waiting.len() < MOST_WAITING && change.is_valid() {
            self.waiting.push_back(Entry::Change(Box::new(change)));
        }
    }

    pub(crate) fn receive_piece(
        &mut self,
        piece: &Piece,
        ledger: &mut Ledger,
        local: &mut Local,
    ) -> Result<(), Invalid> {
        let Some(reassembly) = self.snapshot.as_mut().filter(|_| ledger.is_blank()) else { return Ok(()) };
        let is_new = reassembly.add(piece);
        let whole = reassembly.take_whole();
        if is_new {
            self.note_progress(local);
        }
        whole.map_or(Ok(()), |packed| ledger.adopt_snapshot(&packed, local))
    }

    /// Picks a peer to follow, or the next one if the present one does not deliver.
    pub(crate) fn choose_source(&mut self, ledger: &Ledger, peers: &mut PeerTable, local: &Local) {
        let own = (ledger.tick(), ledger.epoch.id.number);
        let is_ahead = |progress: &&Progress| (progress.confirmed, progress.epoch.number) > own;
        if self.source.is_some() && local.since(self.served_at) < SOURCE_TIMEOUT || !self.waiting.is_empty() {
            return;
        }
        let mut candidates: Vec<(PeerKey, &Progress)> = peers
            .greeted()
            .filter_map(|(key, remote)| {
                Some((key, remote.progress(ledger.round_start.number, local).filter(is_ahead)?))
            })
            .collect();
        // Members are preferred. Another follower may hold ticks that no remaining member does, so it is tried after a
        // stall.
        let is_member = |(_, progress): &(PeerKey, &Progress)| matches!(progress.role, Role::Playing(_));
        let is_stalled = local.since(self.advanced_at) > STALL_TIMEOUT;
        if candidates.iter().any(is_member) && !is_stalled {
            candidates.retain(is_member);
        }
        let after = self.source.unwrap_or(local.key);
        let Some(&(source, progress)) = candidates.iter().find(|(key, _)| *key > after).or(candidates.first()) else {
            return;
        };
        // A stall also calls for a snapshot: if all remaining peers joined by snapshot, none has the start of the log.
        let is_old = progress.confirmed > ledger.setup.ticks_in(local.settings.replay_limit);
        let snapshot = ledger.is_blank() && (is_old || is_stalled && self.source.is_some());
        debug!(
            source = %ShortKey(source),
            from_tick = ledger.tick(),
            snapshot,
            is_stalled,
            "asking a peer for its log"
        );
        self.source = Some(source);
        self.served_at = local.now;
        self.snapshot = snapshot.then(Reassembly::default);
        peers.send(source, &Message::Follow { from: ledger.end(), snapshot });
    }

    /// Runs what has arrived: evenly for a spectator, and as fast as it may for a peer that wants a car. Stops after a
    /// change that makes this peer a member.
    pub(crate) fn advance(&mut self, ledger: &mut Ledger, local: &mut Local) {
        let waiting = self.waiting.len() as u32;
        let jitter_buffer = ledger.setup.ticks_in(JITTER_BUFFER);
        let short_by = f64::from(jitter_buffer) - f64::from(waiting);
        let paced = self.pacer.due(local.elapsed, ledger.setup.tick_rate(), short_by / 2.0);
        let is_hurried = !local.settings.players.is_empty() || waiting > BUFFERS_BEFORE_HURRYING * jitter_buffer;
        let most = if local.is_slow { TICKS_PER_SLOW_FRAME } else { TICKS_PER_FRAME };
        let mut due = if is_hurried { most } else { paced };

        while due > 0 && !ledger.runner.is_over() && ledger.own_index(local).is_none() && local.too_costly.is_none() {
            match self.waiting.pop_front() {
                None => return,
                Some(Entry::Tick { position, row })
                    if position == ledger.end() && row.len() == ledger.epoch.cars().count() =>
                {
                    ledger.confirm_tick(&row, local);
                    due -= 1;
                }
                Some(Entry::Change(change)) if change.terms.tick == ledger.tick() && ledger.admits(&change) => {
                    ledger.begin_epoch(*change, local);
                }
                // Left over from an earlier request.
                Some(_) => continue,
            }
            self.note_progress(local);
        }
    }
}

/// Starts to feed a peer that asked for it.
pub(crate) fn begin_feed(
    to: PeerKey,
    position: LogPosition,
    snapshot: bool,
    ledger: &Ledger,
    peers: &mut PeerTable,
    local: &Local,
) {
    let Some(remote) = peers.all.get_mut(&to) else { return };
    if !snapshot {
        remote.feed = Some(position);
    } else if !ledger.runner.is_over() && local.is_due(&mut remote.next_snapshot, SNAPSHOT_INTERVAL) {
        debug!(to = %ShortKey(to), tick = ledger.tick(), "sending a snapshot");
        remote.transfers = [Outgoing::new(Kind::Snapshot, ledger.pack_snapshot())].into();
        remote.feed = Some(ledger.end());
    }
}

/// Sends each follower what is new in the log, as far as its allowance goes. No follower can hold this peer up.
pub(crate) fn feed(ledger: &Ledger, peers: &mut PeerTable, local: &Local) {
    for key in peers.keys() {
        while let Some(message) = next_for(key, ledger, peers, local) {
            peers.send_bulk(key, &message);
        }
    }
}

fn next_for(key: PeerKey, ledger: &Ledger, peers: &mut PeerTable, local: &Local) -> Option<Message> {
    let remote = peers.all.get_mut(&key).filter(|remote| remote.transfers.is_empty())?;
    let LogPosition { epoch, tick } = remote.feed?;
    let allowance = remote.allowance()?;
    let progress = remote.progress(ledger.round_start.number, local)?;
    if !matches!(progress.role, Role::Following { you: true, .. })
        || tick.saturating_sub(progress.confirmed) > TICKS_IN_FLIGHT
    {
        return None;
    }
    let (rows, count) = ledger.rows(epoch, tick, allowance)?;
    if count > 0 {
        remote.feed = Some(LogPosition { epoch, tick: tick + count });
        return Some(Message::Ticks(epoch, rows));
    }
    let change = ledger.change_after(epoch)?;
    remote.feed = Some(LogPosition { epoch: ledger.successor(epoch), tick });
    Some(Message::Changed(change.clone()))
}
