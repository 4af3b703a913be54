//! The other peers: who they are, when they were last heard, and keeping them connected.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use rewheel_core::replay::PeerKey;
use sync_wrapper::SyncWrapper;
use tracing::debug;

use crate::local::Local;
use crate::roster::LogPosition;
use crate::session::Correspondence;
use crate::transport::Transport;
use crate::wire::bulk::Outgoing;
use crate::wire::{self, Heartbeat, Hello, Message, Profile, Progress};
use crate::{PeerStats, Player};

/// Other peers of every kind that one peer keeps track of.
pub(crate) const MAX_KNOWN_PEERS: usize = 40;
pub(crate) const MAX_ADDRESS_BYTES: usize = 256;
/// How often a peer is dialled anew. QUIC doubles its pause after each lost handshake packet, so under heavy loss a
/// new handshake finishes sooner than an old one.
pub(crate) const DIAL_INTERVAL: Duration = Duration::from_secs(1);
/// A peer that is not connected is dialled for this long.
const DIAL_TIME: Duration = Duration::from_secs(120);
/// The rate of bulk data (content, snapshots and the log) to one peer during a round, in bytes a second. It is low so
/// that inputs never queue behind it.
const BULK_RATE_PLAYING: f64 = 60e3;
/// The same in the lobby.
const BULK_RATE_IDLE: f64 = 1e6;
/// Bulk data waits until this many bytes may be sent, since a smaller message would be mostly headers.
const SMALLEST_PIECE: usize = 512;
const LARGEST_PIECE: usize = 16 * 1024;
/// The allowance can build up to this many bytes even if frames are very short.
const SMALLEST_BURST: usize = 2 * SMALLEST_PIECE;
/// The pause between dials grows by the time that a peer has been lost, divided by this.
const DIAL_BACKOFF_DIVISOR: u32 = 16;

pub(crate) struct PeerTable {
    /// Only ever used exclusively, which lets a session be `Sync` whatever its transport is.
    transport: SyncWrapper<Box<dyn Transport>>,
    pub(crate) all: BTreeMap<PeerKey, RemotePeer>,
    next_sample: Duration,
}

#[derive(Default)]
pub(crate) struct RemotePeer {
    pub(crate) address: String,
    pub(crate) is_connected: bool,
    /// Whether to dial it when it is lost. Not if it was turned away.
    pub(crate) is_wanted: bool,
    /// When it was introduced or its connection ended.
    pub(crate) lost_at: Duration,
    pub(crate) next_dial: Duration,
    /// Its greeting, if it has passed the checks. Until then nothing else from it counts.
    pub(crate) hello: Option<Hello>,
    pub(crate) profile: Option<Profile>,
    pub(crate) heartbeat: Option<ReceivedHeartbeat>,
    pub(crate) correspondence: Correspondence,
    /// The program that had this identity until another greeted with it.
    pub(crate) predecessor: Option<Predecessor>,
    /// When this peer learnt that the host has removed it.
    pub(crate) removed_at: Option<Duration>,
    /// Whether its address has answered with another match key since it was last connected.
    pub(crate) has_changed_key: bool,
    /// The serial number of the last heartbeat that it was sent.
    pub(crate) serial: u8,
    pub(crate) next_heartbeat: Duration,
    /// When a message that it seems to have missed may next be sent again.
    pub(crate) next_resend: Duration,
    /// When it may next be sent a snapshot.
    pub(crate) next_snapshot: Duration,
    /// When it may next be sent the list of peers.
    pub(crate) next_introduction: Duration,
    /// The bulk data that it is being sent, in turn.
    pub(crate) transfers: VecDeque<Outgoing>,
    /// If it follows this peer, the next part of the log to send it.
    pub(crate) feed: Option<LogPosition>,
    /// Bytes of bulk data that it may be sent now.
    allowance: f64,
    /// The link's count of bytes sent, at the last frame and at the last whole second.
    counted_bytes: u64,
    sampled_bytes: u64,
    bytes_per_second: u64,
}

/// What was known of a program that seems to have been restarted, in case it turns out to be running still.
pub(crate) struct Predecessor {
    pub(crate) hello: Hello,
    pub(crate) profile: Option<Profile>,
    pub(crate) correspondence: Correspondence,
    /// Since when its heartbeats have kept coming although it was replaced, and when the last did.
    pub(crate) heard_since: Duration,
    pub(crate) last_heard_at: Duration,
}

/// A peer's latest heartbeat.
pub(crate) struct ReceivedHeartbeat {
    pub(crate) heartbeat: Heartbeat,
    pub(crate) at: Duration,
}

impl RemotePeer {
    /// Its latest heartbeat, unless it has been silent for too long since.
    pub(crate) fn fresh_heartbeat(&self, local: &Local) -> Option<&Heartbeat> {
        self.heartbeat.as_ref().filter(|latest| local.is_recent(latest.at)).map(|latest| &latest.heartbeat)
    }

    /// The same, if it hears this peer too.
    pub(crate) fn mutual_heartbeat(&self, local: &Local) -> Option<&Heartbeat> {
        self.fresh_heartbeat(local).filter(|heartbeat| heartbeat.hears_you)
    }

    /// How far it is in the round with this number, if it is in touch both ways.
    pub(crate) fn progress(&self, round: u32, local: &Local) -> Option<&Progress> {
        self.mutual_heartbeat(local)?.round.as_ref().filter(|progress| progress.number == round)
    }

    /// Whether it was removed, and has had its time to leave the roster by itself.
    pub(crate) fn is_shut_out(&self, local: &Local) -> bool {
        self.removed_at.is_some_and(|at| !local.is_recent(at))
    }

    pub(crate) fn players(&self) -> &[Player] {
        self.profile.as_ref().map_or(&[], |profile| &profile.players)
    }

    /// The bytes of bulk data that may be sent now, if they are enough to be worth a message.
    pub(crate) fn allowance(&self) -> Option<usize> {
        Some(self.allowance as usize).filter(|&bytes| bytes >= SMALLEST_PIECE)
    }
}

impl PeerTable {
    pub(crate) fn new(transport: Box<dyn Transport>) -> Self {
        Self { transport: SyncWrapper::new(transport), all: BTreeMap::new(), next_sample: Duration::ZERO }
    }

    pub(crate) fn transport(&mut self) -> &mut dyn Transport {
        self.transport.get_mut().as_mut()
    }

    /// The entry for a peer, made if there is room. In a full table, a connected peer replaces the one that has been
    /// disconnected longest.
    pub(crate) fn admit(&mut self, key: PeerKey, is_connected: bool) -> Option<&mut RemotePeer> {
        if self.all.len() >= MAX_KNOWN_PEERS && !self.all.contains_key(&key) {
            let idle = self.all.iter().filter(|(_, remote)| is_connected && !remote.is_connected);
            let (&stalest, _) = idle.min_by_key(|(_, remote)| remote.lost_at)?;
            self.all.remove(&stalest);
        }
        Some(self.all.entry(key).or_default())
    }

    pub(crate) fn keys(&self) -> Vec<PeerKey> {
        self.greeted().map(|(key, _)| key).collect()
    }

    pub(crate) fn greeted(&self) -> impl Iterator<Item = (PeerKey, &RemotePeer)> {
        self.all.iter().filter(|(_, it)| it.is_connected && it.hello.is_some()).map(|(&key, remote)| (key, remote))
    }

    /// The greeted peers that do not take this one for removed. The others would never answer it, so it must not wait
    /// for them.
    pub(crate) fn answering(&self, local: &Local) -> impl Iterator<Item = (PeerKey, &RemotePeer)> {
        self.greeted().filter(|(_, remote)| !remote.profile.as_ref().is_some_and(|it| it.has_removed(local.key)))
    }

    pub(crate) fn send(&mut self, to: PeerKey, message: &Message) {
        self.transport.get_mut().send_message(to, &wire::encode(message));
    }

    pub(crate) fn send_to_all(&mut self, keys: impl IntoIterator<Item = PeerKey>, message: &Message) {
        let bytes = wire::encode(message);
        for to in keys {
            self.transport.get_mut().send_message(to, &bytes);
        }
    }

    /// Sends a message that counts against the peer's allowance.
    pub(crate) fn send_bulk(&mut self, to: PeerKey, message: &Message) {
        let bytes = wire::encode(message);
        self.transport.get_mut().send_message(to, &bytes);
        if let Some(remote) = self.all.get_mut(&to) {
            remote.allowance -= bytes.len() as f64;
        }
    }

    /// Tops up the allowances, and spends them on bulk transfers before the log can.
    pub(crate) fn send_transfers(&mut self, is_playing: bool, local: &Local) {
        let earned = local.elapsed.as_secs_f64() * if is_playing { BULK_RATE_PLAYING } else { BULK_RATE_IDLE };
        let most = earned.clamp(SMALLEST_BURST as f64, LARGEST_PIECE as f64);
        for key in self.keys() {
            let is_clear = self.transport.get_mut().link(key).backlog == 0;
            let Some(remote) = self.all.get_mut(&key) else { continue };
            remote.allowance = if is_clear { (remote.allowance + earned).min(most) } else { 0.0 };
            if let (Some(bytes), Some(transfer)) = (remote.allowance(), remote.transfers.front_mut()) {
                let piece = transfer.next_piece(bytes);
                remote.transfers.retain(|transfer| !transfer.is_sent());
                self.send_bulk(key, &Message::Piece(piece));
            }
        }
    }

    /// Dials the peers that are not connected or have fallen silent, and forgets those that never answer. A peer that was
    /// restarted or has moved leaves a connection that only seems to stand.
    pub(crate) fn redial(&mut self, local: &Local) {
        self.all.retain(|_, remote| remote.is_connected || local.since(remote.lost_at) < DIAL_TIME);
        for (&key, remote) in self.all.iter_mut().filter(|(_, remote)| remote.is_wanted && remote.removed_at.is_none())
        {
            let lost_for = match &remote.heartbeat {
                _ if !remote.is_connected => local.since(remote.lost_at),
                Some(latest) if !local.is_recent(latest.at) => local.since(latest.at),
                _ => continue,
            };
            let interval = DIAL_INTERVAL + lost_for / DIAL_BACKOFF_DIVISOR;
            if local.is_due(&mut remote.next_dial, interval)
                && self.transport.get_mut().connect_to(key, &remote.address).is_err()
            {
                debug!(address = ?remote.address, "forgetting an address that cannot be dialled");
                remote.address.clear();
            }
        }
    }

    pub(crate) fn measure(&mut self, local: &mut Local) {
        let is_sampling = local.is_due(&mut self.next_sample, Duration::from_secs(1));
        local.stats.links.clear();
        for (&peer, remote) in self.all.iter_mut().filter(|(_, remote)| remote.is_connected) {
            let link = self.transport.get_mut().link(peer);
            local.stats.sent_bytes += link.sent_bytes.saturating_sub(remote.counted_bytes);
            remote.counted_bytes = link.sent_bytes;
            if is_sampling {
                remote.bytes_per_second = link.sent_bytes.saturating_sub(remote.sampled_bytes);
                remote.sampled_bytes = link.sent_bytes;
            }
            local.stats.links.push(PeerStats {
                peer,
                ping: link.ping,
                path: link.path,
                sent_bytes: link.sent_bytes,
                sent_bytes_per_second: remote.bytes_per_second,
            });
        }
    }
}
