//! The other peers: who they are, when they were last heard, and keeping them connected.

use std::collections::BTreeMap;
use std::time::Duration;

use rewheel_core::replay::PeerKey;

use crate::local::Local;
use crate::roster::EpochId;
use crate::transport::Transport;
use crate::wire::parcel::Outgoing;
use crate::wire::{self, Beat, Hello, Message, Profile, Progress};
use crate::{PeerStats, Player};

/// Other peers of every kind that one peer keeps track of.
pub(crate) const MAX_CONTACTS: usize = 40;
pub(crate) const MAX_ADDRESS_BYTES: usize = 256;
/// A fresh handshake this often outruns the growing pauses of an unlucky one.
pub(crate) const DIAL_INTERVAL: Duration = Duration::from_secs(1);
/// A peer that is not connected is dialled for this long.
const DIAL_TIME: Duration = Duration::from_secs(120);
/// Bytes a second of content, snapshots and log to one peer: during a race, where inputs must not queue behind them,
/// and in the lobby.
const BULK_RATE_RACING: f64 = 60e3;
const BULK_RATE_IDLE: f64 = 1e6;
const LARGEST_PIECE: usize = 16 * 1024;

pub(crate) struct Contacts {
    pub(crate) transport: Box<dyn Transport>,
    pub(crate) all: BTreeMap<PeerKey, Contact>,
    next_sample: Duration,
}

#[derive(Default)]
pub(crate) struct Contact {
    pub(crate) address: String,
    pub(crate) is_connected: bool,
    /// When it was introduced or its connection ended.
    pub(crate) lost_at: Duration,
    pub(crate) next_dial: Duration,
    /// Its greeting, if it has passed the checks. Until then nothing else from it counts.
    pub(crate) hello: Option<Hello>,
    pub(crate) profile: Option<Profile>,
    /// Its latest beat, and when that came.
    pub(crate) beat: Option<(Beat, Duration)>,
    pub(crate) serial: u8,
    pub(crate) next_beat: Duration,
    /// When it may next be sent something that it seems to have missed, a snapshot, or the list of peers.
    pub(crate) next_reminder: Duration,
    pub(crate) next_parcel: Duration,
    pub(crate) next_introduction: Duration,
    pub(crate) parcel: Option<Outgoing>,
    /// Where in the log it is being fed.
    pub(crate) feed: Option<(EpochId, u32)>,
    /// Bytes of bulk data that it may be sent now.
    allowance: f64,
    counted_bytes: u64,
    sampled_bytes: u64,
    bytes_per_second: u64,
}

impl Contact {
    /// Its latest beat, unless it has been silent for too long since.
    pub(crate) fn fresh_beat(&self, local: &Local) -> Option<&Beat> {
        self.beat.as_ref().filter(|(_, at)| local.is_recent(*at)).map(|(beat, _)| beat)
    }

    /// The same, if it hears this peer too.
    pub(crate) fn mutual_beat(&self, local: &Local) -> Option<&Beat> {
        self.fresh_beat(local).filter(|beat| beat.hears_you)
    }

    /// How far it is in the race with this number, if it is in touch both ways.
    pub(crate) fn progress(&self, race: u32, local: &Local) -> Option<&Progress> {
        self.mutual_beat(local)?.race.as_ref().filter(|progress| progress.number == race)
    }

    pub(crate) fn players(&self) -> &[Player] {
        self.profile.as_ref().map_or(&[], |profile| &profile.players)
    }

    /// The bytes of bulk data that may be sent now, if they are enough to be worth a message.
    pub(crate) fn allowance(&self) -> Option<usize> {
        const SMALLEST_PIECE: usize = 512;
        Some(self.allowance as usize).filter(|&bytes| bytes >= SMALLEST_PIECE)
    }
}

impl Contacts {
    pub(crate) fn new(transport: Box<dyn Transport>) -> Self {
        Self { transport, all: BTreeMap::new(), next_sample: Duration::ZERO }
    }

    /// The contact for a peer, made if there is room. Those that are not connected give way.
    pub(crate) fn admit(&mut self, key: PeerKey, is_connected: bool) -> Option<&mut Contact> {
        if self.all.len() >= MAX_CONTACTS && !self.all.contains_key(&key) {
            let idle = self.all.iter().filter(|(_, contact)| is_connected && !contact.is_connected);
            let (&stalest, _) = idle.min_by_key(|(_, contact)| contact.lost_at)?;
            self.all.remove(&stalest);
        }
        Some(self.all.entry(key).or_default())
    }

    pub(crate) fn keys(&self) -> Vec<PeerKey> {
        self.greeted().map(|(key, _)| key).collect()
    }

    pub(crate) fn greeted(&self) -> impl Iterator<Item = (PeerKey, &Contact)> {
        self.all.iter().filter(|(_, it)| it.is_connected && it.hello.is_some()).map(|(&key, contact)| (key, contact))
    }

    pub(crate) fn send(&mut self, to: PeerKey, message: &Message) {
        self.transport.send_message(to, &wire::encode(message));
    }

    pub(crate) fn send_to_all(&mut self, keys: impl IntoIterator<Item = PeerKey>, message: &Message) {
        let bytes = wire::encode(message);
        keys.into_iter().for_each(|to| self.transport.send_message(to, &bytes));
    }

    /// Sends a message that counts against the peer's allowance.
    pub(crate) fn send_bulk(&mut self, to: PeerKey, message: &Message) {
        let bytes = wire::encode(message);
        self.transport.send_message(to, &bytes);
        if let Some(contact) = self.all.get_mut(&to) {
            contact.allowance -= bytes.len() as f64;
        }
    }

    /// Tops up the allowances, and spends them on parcels first.
    pub(crate) fn send_parcels(&mut self, is_racing: bool, local: &Local) {
        let earned = local.elapsed.as_secs_f64() * if is_racing { BULK_RATE_RACING } else { BULK_RATE_IDLE };
        let most = earned.clamp(1024.0, LARGEST_PIECE as f64);
        for key in self.keys() {
            let is_clear = self.transport.link(key).backlog == 0;
            let Some(contact) = self.all.get_mut(&key) else { continue };
            contact.allowance = if is_clear { (contact.allowance + earned).min(most) } else { 0.0 };
            if let (Some(bytes), Some(parcel)) = (contact.allowance(), &mut contact.parcel) {
                let piece = parcel.next_piece(bytes);
                contact.parcel.take_if(|parcel| parcel.is_sent());
                self.send_bulk(key, &Message::Piece(piece));
            }
        }
    }

    /// Dials the peers that are not connected, and forgets those that never answer.
    pub(crate) fn redial(&mut self, local: &Local) {
        self.all.retain(|_, contact| contact.is_connected || local.since(contact.lost_at) < DIAL_TIME);
        for contact in self.all.values_mut().filter(|contact| !contact.is_connected && !contact.address.is_empty()) {
            let interval = DIAL_INTERVAL + local.since(contact.lost_at) / 16;
            if local.is_due(&mut contact.next_dial, interval) && self.transport.connect(&contact.address).is_err() {
                contact.address.clear();
            }
        }
    }

    pub(crate) fn measure(&mut self, local: &mut Local) {
        let is_sampling = local.is_due(&mut self.next_sample, Duration::from_secs(1));
        local.stats.links.clear();
        for (&peer, contact) in self.all.iter_mut().filter(|(_, contact)| contact.is_connected) {
            let link = self.transport.link(peer);
            local.stats.sent_bytes += link.sent_bytes.saturating_sub(contact.counted_bytes);
            contact.counted_bytes = link.sent_bytes;
            if is_sampling {
                contact.bytes_per_second = link.sent_bytes.saturating_sub(contact.sampled_bytes);
                contact.sampled_bytes = link.sent_bytes;
            }
            let (ping, sent_bytes, sent_bytes_per_second) = (link.ping, link.sent_bytes, contact.bytes_per_second);
            local.stats.links.push(PeerStats { peer, ping, sent_bytes, sent_bytes_per_second });
        }
    }
}
