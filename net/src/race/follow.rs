//! Following a race from another peer's log, and feeding one's own to followers.

use std::collections::VecDeque;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::replay::PeerKey;
use rewheel_core::vehicle::Input;

use super::Ledger;
use super::pacing::Pacer;
use crate::contacts::Contacts;
use crate::local::Local;
use crate::roster::{Change, EpochId};
use crate::wire::parcel::{Assembly, Kind, Outgoing, Piece};
use crate::wire::{Message, Progress, Role, Rows};

/// A source sends this many ticks beyond the last that the follower has reported.
const TICKS_IN_FLIGHT: u32 = 600;
/// What a follower holds before it drops the rest and asks again.
const MOST_WAITING: usize = 2 * TICKS_IN_FLIGHT as usize;
/// A source that is ahead and brings nothing for this long is replaced.
const SOURCE_TIMEOUT: Duration = Duration::from_millis(1500);
/// What a spectator keeps in hand, so that the picture runs evenly while lost packets are sent again.
const CUSHION: Duration = Duration::from_millis(250);
/// The most ticks that catching up runs in one frame.
const TICKS_PER_FRAME: u32 = 64;

pub(crate) struct Follower {
    pub(crate) source: Option<PeerKey>,
    waiting: VecDeque<Entry>,
    snapshot: Option<Assembly>,
    /// When the source was chosen or last brought something of use.
    served_at: Duration,
    /// When the log last grew.
    pub(crate) advanced_at: Duration,
    pub(crate) pacer: Pacer,
}

enum Entry {
    Tick(EpochId, u32, Vec<Input>),
    Change(Box<Change>),
}

impl Follower {
    pub(crate) fn new(local: &Local) -> Self {
        let (served_at, advanced_at) = (local.now, local.now);
        Self { source: None, waiting: VecDeque::new(), snapshot: None, served_at, advanced_at, pacer: Pacer::START }
    }

    pub(crate) fn receive_ticks(&mut self, epoch: EpochId, rows: &Rows) {
        let Some(inputs) = rows.unpack(rows.width()) else { return };
        let entries = (rows.first..).zip(inputs.chunks(rows.width()));
        let room = MOST_WAITING.saturating_sub(self.waiting.len());
        self.waiting.extend(entries.take(room).map(|(tick, row)| Entry::Tick(epoch, tick, row.to_vec())));
    }

    pub(crate) fn receive_change(&mut self, change: Change) {
        if self.waiting.len() < MOST_WAITING && change.is_sound() {
            self.waiting.push_back(Entry::Change(Box::new(change)));
        }
    }

    pub(crate) fn receive_piece(
        &mut self,
        piece: &Piece,
        ledger: &mut Ledger,
        local: &mut Local,
    ) -> Result<(), Invalid> {
        let Some(assembly) = self.snapshot.as_mut().filter(|_| ledger.is_blank()) else { return Ok(()) };
        if assembly.add(piece) {
            (self.served_at, self.advanced_at) = (local.now, local.now);
        }
        assembly.take_whole().map_or(Ok(()), |packed| ledger.adopt_snapshot(&packed, local))
    }

    /// Picks a peer to follow, or the next one if the present one does not deliver.
    pub(crate) fn choose_source(&mut self, ledger: &Ledger, contacts: &mut Contacts, local: &Local) {
        let own = (ledger.tick(), ledger.epoch.id.number);
        let is_ahead = |progress: &&Progress| (progress.settled, progress.epoch.number) > own;
        if self.source.is_some() && local.since(self.served_at) < SOURCE_TIMEOUT || !self.waiting.is_empty() {
            return;
        }
        let mut candidates: Vec<(PeerKey, &Progress)> = contacts
            .greeted()
            .filter_map(|(key, contact)| Some((key, contact.progress(ledger.opening.number, local).filter(is_ahead)?)))
            .collect();
        // Members come first. Other followers may hold what no member does, so they get a turn once those have failed.
        let is_member = |(_, progress): &(PeerKey, &Progress)| matches!(progress.role, Role::Playing(_));
        let has_waited = local.since(self.advanced_at) > SOURCE_TIMEOUT * 4;
        if candidates.iter().any(is_member) && !has_waited {
            candidates.retain(is_member);
        }
        let after = self.source.unwrap_or(local.key);
        let Some(&(source, progress)) = candidates.iter().find(|(key, _)| *key > after).or(candidates.first()) else {
            return;
        };
        // The log from the start may be with nobody any more, if all who are left came by snapshot themselves.
        let is_old = progress.settled > ledger.setup.ticks_in(local.settings.replay_limit);
        let snapshot = ledger.is_blank() && (is_old || has_waited && self.source.is_some());
        (self.source, self.served_at, self.snapshot) = (Some(source), local.now, snapshot.then(Assembly::default));
        contacts.send(source, &Message::Follow { epoch: ledger.epoch.id, tick: ledger.tick(), snapshot });
    }

    /// Runs what has arrived: evenly for a spectator, and as fast as it may for a peer that wants a car. Stops after a
    /// change that makes this peer a member.
    pub(crate) fn advance(&mut self, ledger: &mut Ledger, local: &mut Local) {
        let (waiting, cushion) = (self.waiting.len() as u32, ledger.setup.ticks_in(CUSHION));
        let short_by = f64::from(cushion) - f64::from(waiting);
        let paced = self.pacer.due(local.elapsed, ledger.setup.tick_rate(), short_by / 2.0);
        let is_hurried = !local.settings.players.is_empty() || waiting > 4 * cushion;
        let mut due = if is_hurried { TICKS_PER_FRAME } else { paced };

        while due > 0 && !ledger.game.is_over() && ledger.seat_of(local).is_none() {
            match self.waiting.pop_front() {
                None => return,
                Some(Entry::Tick(epoch, tick, row))
                    if (epoch, tick, row.len()) == (ledger.epoch.id, ledger.tick(), ledger.epoch.cars().count()) =>
                {
                    ledger.settle(&row, local);
                    due -= 1;
                }
                Some(Entry::Change(change)) if change.terms.tick == ledger.tick() && ledger.admits(&change) => {
                    ledger.turn(*change, local);
                }
                // Left over from an earlier request.
                Some(_) => continue,
            }
            (self.served_at, self.advanced_at) = (local.now, local.now);
        }
    }
}

/// Starts to feed a peer that asked for it.
pub(crate) fn begin_feed(
    to: PeerKey,
    position: (EpochId, u32),
    snapshot: bool,
    ledger: &Ledger,
    contacts: &mut Contacts,
    local: &Local,
) {
    let Some(contact) = contacts.all.get_mut(&to) else { return };
    if !snapshot {
        contact.feed = Some(position);
    } else if !ledger.game.is_over() && local.is_due(&mut contact.next_parcel, SOURCE_TIMEOUT / 2) {
        contact.parcel = Some(Outgoing::new(Kind::Snapshot, ledger.pack_snapshot()));
        contact.feed = Some((ledger.epoch.id, ledger.tick()));
    }
}

/// Sends each follower what is new in the log, as far as its allowance goes. No follower can hold this peer up.
pub(crate) fn feed(ledger: &Ledger, contacts: &mut Contacts, local: &Local) {
    for key in contacts.keys() {
        while let Some(message) = next_for(key, ledger, contacts, local) {
            contacts.send_bulk(key, &message);
        }
    }
}

fn next_for(key: PeerKey, ledger: &Ledger, contacts: &mut Contacts, local: &Local) -> Option<Message> {
    let contact = contacts.all.get_mut(&key).filter(|contact| contact.parcel.is_none())?;
    let ((epoch, tick), allowance) = (contact.feed?, contact.allowance()?);
    let progress = contact.progress(ledger.opening.number, local)?;
    if !matches!(progress.role, Role::Following { you: true, .. })
        || tick.saturating_sub(progress.settled) > TICKS_IN_FLIGHT
    {
        return None;
    }
    let (rows, count) = ledger.rows(epoch, tick, allowance)?;
    if count > 0 {
        contact.feed = Some((epoch, tick + count));
        return Some(Message::Ticks(epoch, rows));
    }
    let change = ledger.change_after(epoch)?;
    contact.feed = Some((ledger.successor(epoch), tick));
    Some(Message::Changed(change.clone()))
}
