//! Meeting peers: checking that they can simulate alike, introducing them to each other, and fetching the setup.

use std::sync::Arc;
use std::time::Duration;

use rewheel_core::replay::{Opponents, PeerKey};
use rewheel_core::world::game::ComponentVersion;
use rewheel_core::world::{ContentHash, PHYSICS_REVISION};
use rewheel_core::{Invalid, drivers};
use tracing::{debug, warn};

use super::{Session, SharedSetup};
use crate::identity::ShortKey;
use crate::peers::{DIAL_INTERVAL, MAX_ADDRESS_BYTES, MAX_KNOWN_PEERS, RemotePeer};
use crate::wire::bulk::{Kind, Outgoing, Piece, Reassembly};
use crate::wire::{Hello, Introduction, Message, PROTOCOL_REVISION};
use crate::{Failure, Mismatch, Notice, Phase, Setup};

/// A peer that sends no piece of the setup for this long is asked again, or another is.
const PIECE_TIMEOUT: Duration = Duration::from_secs(3);

/// A peer on its way into a match.
pub(super) struct Joining {
    address: String,
    next_dial: Duration,
    source: Option<PeerKey>,
    reassembly: Reassembly,
    next_request: Duration,
}

impl Joining {
    /// The address has just been dialled for the first time.
    pub(super) fn new(address: &str) -> Self {
        Self {
            address: address.to_owned(),
            next_dial: DIAL_INTERVAL,
            source: None,
            reassembly: Reassembly::default(),
            next_request: Duration::ZERO,
        }
    }

    pub(super) fn phase(&self) -> Phase {
        let (received, total) = self.reassembly.progress();
        if self.source.is_some() { Phase::Loading { received, total } } else { Phase::Connecting }
    }
}

fn compare<T: PartialEq>(what: &'static str, here: T, there: T, show: impl Fn(T) -> String) -> Result<(), Mismatch> {
    if here == there { Ok(()) } else { Err(Mismatch { what, here: show(here), there: show(there) }) }
}

pub(super) fn check_protocol(theirs: u32) -> Result<(), Mismatch> {
    compare("protocol revision", PROTOCOL_REVISION, theirs, |revision| revision.to_string())
}

/// A release has every revision up to its newest, so it can join any match whose content needs no more.
fn check_revision(what: &'static str, newest: u32, needed: u32) -> Result<(), Mismatch> {
    if needed <= newest { Ok(()) } else { Err(Mismatch { what, here: newest.to_string(), there: needed.to_string() }) }
}

fn check_compatible(ours: &Hello, theirs: &Hello) -> Result<(), Mismatch> {
    const LONGEST_LIST: usize = 400;
    let list = |components: &Vec<ComponentVersion>| {
        let names: Vec<_> = components.iter().map(|it| format!("{:?} {}", it.name, it.version)).collect();
        format!("[{}]", names.join(", ").chars().take(LONGEST_LIST).collect::<String>())
    };
    check_revision("physics revision", PHYSICS_REVISION, theirs.physics)?;
    check_revision("driver revision", drivers::REVISION, theirs.drivers)?;
    compare("components", &ours.components, &theirs.components, list)?;
    match (ours.content, theirs.content) {
        (Some(here), Some(there)) => compare("content", here, there, |hash| ContentHash(hash).to_string()),
        _ => Ok(()),
    }
}

impl Session {
    fn hello(&self) -> Hello {
        let content = self.setup().map(|setup| setup.definitions.hash()).or(self.local.settings.content);
        let game = self.local.settings.game.clone();
        let game = self.setup().into_iter().fold(game, |game, setup| game.with_those_of(&setup.definitions));
        let edition = self.setup().map(|setup| setup.definitions.edition()).unwrap_or_default();
        Hello {
            protocol: PROTOCOL_REVISION,
            physics: edition.physics(),
            drivers: drivers::Drivers::revision_in(edition),
            components: game.components().cloned().collect(),
            content: content.map(|hash| hash.0),
            incarnation: self.local.incarnation,
            arrival_number: self.last_arrival_number,
        }
    }

    pub(super) fn greet(&mut self, peer: PeerKey, address: String) {
        let remote = if peer == self.local.key { None } else { self.peers.admit(peer, true) };
        let Some(remote) = remote else { return };
        debug!(to = %ShortKey(peer), ?address, "connected");
        remote.address = address;
        remote.is_connected = true;
        self.last_arrival_number = self.last_arrival_number.saturating_add(1);
        let hello = self.hello();
        self.peers.send(peer, &Message::Hello(hello));
        if self.arrival.is_some() {
            self.peers.send(peer, &Message::Profile(self.profile()));
        }
    }

    /// A newcomer that knows nobody else gives up; a peer that is in the match only turns the other away.
    pub(super) fn turn_away(&mut self, peer: PeerKey, mismatch: Mismatch) -> Result<(), Failure> {
        warn!(other = %ShortKey(peer), ?mismatch, "a peer cannot simulate as this one does");
        if let Some(remote) = self.peers.all.get_mut(&peer) {
            remote.hello = None;
            remote.heartbeat = None;
            remote.address.clear();
        }
        if self.arrival.is_none() {
            return Err(Failure::Mismatch(mismatch));
        }
        self.local.notify(Notice::TurnedAway(mismatch));
        Ok(())
    }

    pub(super) fn receive_hello(&mut self, from: PeerKey, hello: Hello) -> Result<(), Failure> {
        if let Err(mismatch) = check_compatible(&self.hello(), &hello) {
            return self.turn_away(from, mismatch);
        }
        let Some(remote) = self.peers.all.get_mut(&from) else { return Ok(()) };
        let is_new = remote.hello.as_ref().is_none_or(|old| old.incarnation != hello.incarnation);
        // Only the host has place 0.
        let arrival_number = hello.arrival_number.max(1);
        let newcomer = Introduction { key: from, address: remote.address.clone() };
        remote.hello = Some(hello);
        if is_new {
            remote.heartbeat = None;
            remote.profile = None;
            remote.transfer = None;
            remote.feed = None;
        }
        // Both ends of each new pair are told, so that both dial, which gets through more routers.
        if self.local.is_due(&mut remote.next_introduction, DIAL_INTERVAL) {
            let others = self.peers.greeted().filter(|&(key, _)| key != from);
            let others: Vec<_> =
                others.map(|(key, remote)| Introduction { key, address: remote.address.clone() }).collect();
            self.peers.send_to_all(others.iter().map(|other| other.key), &Message::Introduce(vec![newcomer]));
            self.peers.send(from, &Message::Introduce(others));
        }
        if self.arrival.is_none() {
            self.last_heard_at = self.local.now;
            self.arrival = Some(arrival_number);
            self.last_arrival_number = self.last_arrival_number.max(arrival_number);
            self.is_profile_stale = true;
        }
        Ok(())
    }

    pub(super) fn receive_introductions(&mut self, introductions: Vec<Introduction>) {
        for Introduction { key, address } in introductions.into_iter().take(MAX_KNOWN_PEERS) {
            if key != self.local.key
                && address.len() <= MAX_ADDRESS_BYTES
                && let Some(remote) = self.peers.admit(key, false)
                && !remote.is_connected
                && remote.address != address
            {
                // Usually the first to dial gets through, and the pair is spared a second connection.
                let wait = if self.local.key < key { Duration::ZERO } else { DIAL_INTERVAL };
                debug!(other = %ShortKey(key), ?address, ?wait, "introduced to a peer, which will be dialled");
                remote.address = address;
                remote.lost_at = self.local.now;
                remote.next_dial = self.local.now + wait;
            }
        }
    }

    pub(super) fn send_setup(&mut self, to: PeerKey) {
        if let (Some(SharedSetup { packed, .. }), Some(remote)) = (&self.setup, self.peers.all.get_mut(&to)) {
            remote.transfer = Some(Outgoing::new(Kind::Setup, Arc::clone(packed)));
        }
    }

    pub(super) fn receive_setup(&mut self, from: PeerKey, piece: &Piece) -> Result<(), Failure> {
        let Some(joining) = self.joining.as_mut().filter(|joining| joining.source == Some(from)) else { return Ok(()) };
        if joining.reassembly.add(piece) {
            joining.next_request = self.local.now + PIECE_TIMEOUT;
        }
        let Some(packed) = joining.reassembly.take_whole() else { return Ok(()) };
        let setup =
            Setup::unpack(&packed, &self.local.settings.game, self.local.settings.limits).map_err(Failure::Refused)?;
        let announced = self.peers.all.get(&from).and_then(|remote| remote.hello.as_ref()?.content);
        let expected = [announced.map(ContentHash), self.local.settings.content];
        if expected.iter().flatten().any(|hash| *hash != setup.definitions.hash()) {
            return Err(Failure::Refused(Invalid::new("content", "is not the one that was announced")));
        }
        debug!(bytes = packed.len(), content = %setup.definitions.hash(), "the setup has arrived");
        self.setup = Some(SharedSetup { setup: Arc::new(setup), packed: packed.into() });
        self.joining = None;
        Ok(())
    }

    /// Dials the match until it answers, then asks for the setup until it has come.
    pub(super) fn keep_joining(&mut self) -> Result<(), Failure> {
        let Some(joining) = &mut self.joining else { return Ok(()) };
        if self.arrival.is_none() {
            if self.local.now >= self.local.settings.connect_timeout {
                return Err(Failure::Unreachable(joining.address.clone()));
            }
            let is_connected = self.peers.all.values().any(|remote| remote.is_connected);
            if !is_connected && self.local.is_due(&mut joining.next_dial, DIAL_INTERVAL) {
                self.peers
                    .transport
                    .connect(&joining.address)
                    .map_err(|_| Failure::Unreachable(joining.address.clone()))?;
            }
        }
        let has_setup = |(key, remote): (PeerKey, &RemotePeer)| {
            remote.fresh_heartbeat(&self.local).is_some_and(|heartbeat| heartbeat.has_setup).then_some(key)
        };
        let sources: Vec<PeerKey> = self.peers.greeted().filter_map(has_setup).collect();
        if let Some(&source) = sources.iter().find(|&&key| Some(key) > joining.source).or(sources.first())
            && self.local.is_due(&mut joining.next_request, PIECE_TIMEOUT)
        {
            debug!(source = %ShortKey(source), "asking for the setup");
            joining.source = Some(source);
            self.peers.send(source, &Message::WantSetup);
        }
        Ok(())
    }
}
