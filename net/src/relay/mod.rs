//! A relay: where peers meet by their key, and through which they play when no direct path works.
//!
//! A peer uses one with [`Quic::with_relay`](crate::transport::Quic::with_relay). [`RelayServer`] runs one on a UDP socket,
//! and [`Relay`] is its logic alone, with no socket and no clock.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use rewheel_net::relay::{RelayServer, RelaySettings};
//!
//! let mut server = RelayServer::bind("127.0.0.1:0".parse()?, RelaySettings::default())?;
//! # let is_stopping = AtomicBool::new(true);
//! while !is_stopping.load(std::sync::atomic::Ordering::Relaxed) {
//!     server.serve_for(std::time::Duration::from_millis(200));
//! }
//! assert_eq!(server.counts().forwarded_packets, 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod allowance;
mod client;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzz;
pub(crate) mod packet;
#[cfg(not(target_family = "wasm"))]
mod server;
#[cfg(test)]
mod tests;
#[cfg(all(feature = "webtransport", not(target_family = "wasm")))]
mod web;

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use serde::Serialize;
use tracing::{debug, info};

use self::allowance::Allowance;
pub use self::client::RelayAccess;
pub(crate) use self::client::RelayClient;
use self::packet::{
    Answer, Cookie, DATA_HEADER_BYTES, Join, MAX_ROOM_MEMBERS, MemberId, Refusal, Reply, Request, RoomId, Ticket,
    UNKNOWN, id_of, start_of, ticket_for,
};
#[cfg(not(target_family = "wasm"))]
pub use self::server::RelayServer;
#[cfg(all(feature = "webtransport", not(target_family = "wasm")))]
pub use self::web::{Certificate, WebListener};
use crate::identity::random_bytes;
use crate::wire;

/// The UDP port of a relay whose address names none.
pub const DEFAULT_PORT: u16 = 4748;

/// A cookie holds in the period in which it was given, and in the next.
const COOKIE_PERIOD: Duration = Duration::from_secs(60);
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
/// Answers to unproven addresses have a rate of their own, this part of the whole, so that a flood of forged requests
/// takes nothing from the matches.
const STRANGERS_DIVISOR: u64 = 10;

/// Whom a relay serves, and how much. An address is an IPv4 address, or an IPv6 network of 64 bits.
#[derive(Clone)]
#[non_exhaustive]
pub struct RelaySettings {
    /// If set, only a peer that has this text can open a room. Its guests need only the match key.
    pub token: Option<String>,
    /// Peers in all rooms together. Default 10,000.
    pub peers: usize,
    /// Peers at one address. Default 64.
    pub peers_per_address: usize,
    /// What is forwarded in all, where a packet counts 100 bytes more than it has. Default 100 MB/s.
    pub bytes_per_second: u64,
    /// The same from one address. Default 4 MB/s.
    pub bytes_per_second_per_address: u64,
    /// A peer that has not asked to stay for this long is forgotten. Peers ask once a second. Default 15 s.
    pub idle: Duration,
}

impl Default for RelaySettings {
    fn default() -> Self {
        Self {
            token: None,
            peers: 10_000,
            peers_per_address: 64,
            bytes_per_second: 100_000_000,
            bytes_per_second_per_address: 4_000_000,
            idle: Duration::from_secs(15),
        }
    }
}

/// What a relay holds now, and what it has done since it started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RelayCounts {
    /// Matches that have a peer here.
    pub rooms: usize,
    /// Peers in them.
    pub peers: usize,
    /// Peers that were let in.
    pub joined: u64,
    /// Peers that were forgotten because they fell silent.
    pub expired: u64,
    /// Requests that lacked the token, or for which there was no room.
    pub refused: u64,
    /// Packets that were passed on.
    pub forwarded_packets: u64,
    /// Their bytes.
    pub forwarded_bytes: u64,
    /// Packets that were dropped for passing a rate.
    pub over_rate: u64,
    /// Packets from an address that is in no room, or to a peer that is not in the sender's.
    pub misdirected: u64,
    /// Packets that were not understood.
    pub malformed: u64,
}

/// The logic of a relay. It forwards only between peers that have proved their addresses and named the same room, and
/// for each packet it sends at most one, which is no longer.
pub struct Relay {
    settings: RelaySettings,
    cookie_key: [u8; 32],
    members: BTreeMap<SocketAddr, Member>,
    rooms: BTreeMap<RoomId, Vec<(MemberId, SocketAddr)>>,
    sources: BTreeMap<IpAddr, Source>,
    allowance: Allowance,
    strangers_allowance: Allowance,
    next_sweep: Duration,
    counts: RelayCounts,
}

#[derive(Clone, Copy)]
struct Member {
    room: RoomId,
    id: MemberId,
    asked_at: Duration,
}

/// All the members at one address.
#[derive(Default)]
struct Source {
    members: usize,
    allowance: Allowance,
}

/// One household has a whole IPv6 network, so that counts as one address.
fn source_of(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip => ip,
    }
}

/// Enough of a room's name to follow it through a log, and too little to enter it.
fn room_label(room: &RoomId) -> String {
    format!("{:06x}", u32::from_be_bytes(start_of(room)) >> 8)
}

impl Relay {
    /// A relay with no rooms yet.
    pub fn new(settings: RelaySettings) -> Self {
        Self::with_cookie_key(settings, random_bytes())
    }

    pub(crate) fn with_cookie_key(settings: RelaySettings, cookie_key: [u8; 32]) -> Self {
        Self {
            settings,
            cookie_key,
            members: BTreeMap::new(),
            rooms: BTreeMap::new(),
            sources: BTreeMap::new(),
            allowance: Allowance::default(),
            strangers_allowance: Allowance::default(),
            next_sweep: Duration::ZERO,
            counts: RelayCounts::default(),
        }
    }

    /// Takes a packet, and gives the packet to send because of it and where to. That is written over the first.
    /// `now` is read from any clock that never runs backwards.
    pub fn handle<'a>(
        &mut self,
        now: Duration,
        from: SocketAddr,
        packet: &'a mut [u8],
    ) -> Option<(SocketAddr, &'a [u8])> {
        self.forget_idle_peers(now);
        let Some(request) = Request::parse(packet) else {
            self.counts.malformed += 1;
            return None;
        };
        match request {
            Request::Data { to } => self.forward(now, from, to, packet),
            Request::Join(join) => {
                let answer = self.answer(now, from, &join, packet.len())?;
                let cookie = self.cookie(from, period_of(now));
                let reply = Reply { echo: start_of(&join.secret), cookie, answer }.encode();
                let packet = packet.get_mut(..reply.len())?;
                packet.copy_from_slice(&reply);
                Some((from, packet))
            }
            Request::Leave(secret) => {
                if self.members.get(&from).is_some_and(|member| member.id == id_of(&secret)) {
                    self.remove(from, "has left");
                }
                None
            }
        }
    }

    /// Forgets the peers that have been [idle](RelaySettings::idle) for too long. [`handle`](Self::handle) does so too;
    /// call this when no packet has come for a while.
    pub fn forget_idle_peers(&mut self, now: Duration) {
        if now < self.next_sweep {
            return;
        }
        self.next_sweep = now + SWEEP_INTERVAL;
        let idle = self.members.iter().filter(|(_, member)| now.saturating_sub(member.asked_at) > self.settings.idle);
        for address in idle.map(|(&address, _)| address).collect::<Vec<_>>() {
            self.counts.expired += 1;
            self.remove(address, "fell silent");
        }
        // An address keeps its debt after its last member, or it could leave and join again for a new burst.
        self.sources.retain(|_, source| source.members > 0 || !source.allowance.is_full(now));
    }

    /// What it holds, and what it has done.
    pub fn counts(&self) -> RelayCounts {
        RelayCounts { rooms: self.rooms.len(), peers: self.members.len(), ..self.counts }
    }

    fn forward<'a>(
        &mut self,
        now: Duration,
        from: SocketAddr,
        to: MemberId,
        packet: &'a mut [u8],
    ) -> Option<(SocketAddr, &'a [u8])> {
        let Some(&sender) = self.members.get(&from) else {
            self.counts.misdirected += 1;
            packet[0] = UNKNOWN;
            return self.may_answer_a_stranger(now, 1).then_some((from, &packet[..1]));
        };
        let Some(address) = self.address_in(&sender.room, to).filter(|&address| address != from) else {
            self.counts.misdirected += 1;
            return None;
        };
        if !self.may_send_for(from, now, packet.len()) {
            return None;
        }
        packet[1..DATA_HEADER_BYTES].copy_from_slice(&sender.id);
        self.counts.forwarded_packets += 1;
        self.counts.forwarded_bytes += packet.len() as u64;
        Some((address, packet))
    }

    fn address_in(&self, room: &RoomId, id: MemberId) -> Option<SocketAddr> {
        self.rooms.get(room)?.iter().find(|(member, _)| *member == id).map(|&(_, address)| address)
    }

    fn may_answer_a_stranger(&mut self, now: Duration, bytes: usize) -> bool {
        let is_allowed = self.strangers_allowance.spend(now, bytes, self.settings.bytes_per_second / STRANGERS_DIVISOR);
        self.counts.over_rate += u64::from(!is_allowed);
        is_allowed
    }

    fn may_send_for(&mut self, from: SocketAddr, now: Duration, bytes: usize) -> bool {
        let Some(source) = self.sources.get_mut(&source_of(from)).filter(|source| source.members > 0) else {
            return self.may_answer_a_stranger(now, bytes);
        };
        let is_allowed = source.allowance.spend(now, bytes, self.settings.bytes_per_second_per_address)
            && self.allowance.spend(now, bytes, self.settings.bytes_per_second);
        self.counts.over_rate += u64::from(!is_allowed);
        is_allowed
    }

    fn cookie(&self, address: SocketAddr, period: u64) -> Cookie {
        start_of(blake3::keyed_hash(&self.cookie_key, &wire::encode(&(address, period))).as_bytes())
    }

    fn answer(&mut self, now: Duration, from: SocketAddr, join: &Join, bytes: usize) -> Option<Answer> {
        let periods = [period_of(now), period_of(now).saturating_sub(1)];
        if !periods.into_iter().any(|period| is_same_secret(&self.cookie(from, period), &join.cookie)) {
            return self.may_answer_a_stranger(now, bytes).then_some(Answer::Challenge);
        }
        let id = id_of(&join.secret);
        // A member stays even if its address is over its rate and it gets no answer.
        let member = self.members.get_mut(&from).filter(|member| (member.room, member.id) == (join.room, id));
        let is_member = member.map(|member| member.asked_at = now).is_some();
        if !self.may_send_for(from, now, bytes) {
            return None;
        }
        let ticket = self.settings.token.as_ref().map(|token| ticket_for(&join.room, token));
        if !is_member && let Err(refusal) = self.admit(now, from, join, ticket) {
            debug!(%from, room = room_label(&join.room), ?refusal, "refused");
            self.counts.refused += 1;
            return Some(Answer::Refused(refusal));
        }
        let others = self.rooms.get(&join.room)?.iter().map(|&(id, _)| id).filter(|&other| other != id).collect();
        Some(Answer::Welcome { seen_at: from, ticket: ticket.unwrap_or_default(), others })
    }

    fn admit(&mut self, now: Duration, from: SocketAddr, join: &Join, ticket: Option<Ticket>) -> Result<(), Refusal> {
        let id = id_of(&join.secret);
        if !self.rooms.contains_key(&join.room) && ticket.is_some_and(|ticket| !is_same_secret(&ticket, &join.ticket)) {
            return Err(Refusal::NeedsToken);
        }
        if let Some(before) = self.address_in(&join.room, id) {
            self.remove(before, "has moved");
        }
        self.remove(from, "was replaced");
        if self.members.len() >= self.settings.peers {
            return Err(Refusal::RelayIsFull);
        }
        if self.sources.get(&source_of(from)).map_or(0, |source| source.members) >= self.settings.peers_per_address {
            return Err(Refusal::AddressIsFull);
        }
        if self.rooms.get(&join.room).is_some_and(|room| room.len() >= MAX_ROOM_MEMBERS) {
            return Err(Refusal::RoomIsFull);
        }
        self.members.insert(from, Member { room: join.room, id, asked_at: now });
        self.sources.entry(source_of(from)).or_default().members += 1;
        let room = self.rooms.entry(join.room).or_default();
        room.push((id, from));
        self.counts.joined += 1;
        info!(%from, room = room_label(&join.room), peers = room.len(), "a peer has joined");
        Ok(())
    }

    fn remove(&mut self, address: SocketAddr, why: &str) {
        let Some(member) = self.members.remove(&address) else { return };
        info!(from = %address, room = room_label(&member.room), "a peer {why}");
        if let Some(room) = self.rooms.get_mut(&member.room) {
            room.retain(|&(id, _)| id != member.id);
            if room.is_empty() {
                self.rooms.remove(&member.room);
            }
        }
        if let Some(source) = self.sources.get_mut(&source_of(address)) {
            source.members -= 1;
        }
    }
}

fn period_of(now: Duration) -> u64 {
    now.as_secs() / COOKIE_PERIOD.as_secs()
}

/// Compares as whole numbers, so that the time taken does not tell how many bytes were right.
fn is_same_secret(a: &[u8; 16], b: &[u8; 16]) -> bool {
    u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b) == 0
}
