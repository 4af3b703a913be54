//! Meeting peers: reaching the match, checking that they can simulate alike, and introducing them to each other.

use std::time::Duration;

use rewheel_core::drivers;
use rewheel_core::replay::{Opponents, PeerKey};
use rewheel_core::world::game::ComponentVersion;
use rewheel_core::world::{ContentHash, PHYSICS_REVISION};
use tracing::{debug, warn};

use super::{Correspondence, Session};
use crate::identity::ShortKey;
use crate::peers::{DIAL_INTERVAL, MAX_ADDRESS_BYTES, MAX_KNOWN_PEERS, Predecessor, RemotePeer};
use crate::wire::{Hello, IncarnationTag, Introduction, Message, PROTOCOL_REVISION, Refusal, tag_of};
use crate::{Failure, Mismatch, Notice};

/// The last heartbeats of a program that has ended may arrive late, even seconds late from a peer that froze while it
/// forwarded them. But they do not keep coming for this long.
const LAST_WORDS: Duration = Duration::from_millis(400);

/// A peer on its way into a match, until anybody has answered.
pub(super) struct Joining {
    address: String,
    next_dial: Duration,
}

impl Joining {
    /// The address has just been dialled for the first time.
    pub(super) fn new(address: &str) -> Self {
        Self { address: address.to_owned(), next_dial: DIAL_INTERVAL }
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
    check_content(ours.insists_on, theirs.content)?;
    check_content(ours.content, theirs.insists_on)
}

pub(super) fn check_content(here: Option<ContentHash>, there: Option<ContentHash>) -> Result<(), Mismatch> {
    here.zip(there).map_or(Ok(()), |(here, there)| compare("content", here, there, |hash| hash.to_string()))
}

impl Session {
    fn hello(&self) -> Hello {
        let edition = self.setup().map(|setup| setup.definitions.edition()).unwrap_or_default();
        Hello {
            protocol: PROTOCOL_REVISION,
            physics: edition.physics(),
            drivers: drivers::Drivers::revision_in(edition),
            components: self.local.settings.game.components().cloned().collect(),
            content: self.setup().map(|setup| setup.definitions.hash()),
            insists_on: self.local.settings.content,
            incarnation: self.local.incarnation,
            arrival_number: self.arrival.map(|_| self.last_arrival_number),
        }
    }

    pub(super) fn greet(&mut self, peer: PeerKey, address: String) -> Result<(), Failure> {
        if peer == self.local.key {
            return if self.arrival.is_none() { Err(Failure::IdentityInUse) } else { Ok(()) };
        }
        let Some(remote) = self.peers.admit(peer, true) else {
            self.peers.send(peer, &Message::Refusal(Refusal::Full));
            return Ok(());
        };
        debug!(to = %ShortKey(peer), ?address, "connected");
        if !address.is_empty() {
            remote.address = address;
        }
        remote.is_wanted = true;
        remote.is_connected = true;
        remote.has_changed_key = false;
        self.last_arrival_number = self.last_arrival_number.saturating_add(1);
        let hello = self.hello();
        self.peers.send(peer, &Message::Hello(hello));
        if let Some(profile) = &self.sent_profile {
            self.peers.send(peer, &Message::Profile(Box::new(profile.clone())));
        }
        self.say_again(peer);
        Ok(())
    }

    pub(super) fn receive_refusal(&self, refusal: Refusal) -> Result<(), Failure> {
        // Only a peer that has not been there for long takes another's word for it.
        let is_new = self.arrival != Some(0) && self.local.now < self.local.settings.connect_timeout.saturating_mul(2);
        match refusal {
            Refusal::Full if self.arrival.is_none() => Err(Failure::Full),
            Refusal::IdentityInUse(of) if is_new && of == self.local.incarnation => Err(Failure::IdentityInUse),
            _ => Ok(()),
        }
    }

    /// Notes that a peer's address has answered with another match key.
    pub(super) fn receive_wrong_key(&mut self, address: String) -> Result<(), Failure> {
        if self.arrival.is_none() {
            return Err(Failure::WrongKey(address));
        }
        for remote in self.peers.all.values_mut().filter(|remote| remote.address == address) {
            remote.has_changed_key = true;
        }
        Ok(())
    }

    /// Handles a heartbeat that is not from the incarnation that last greeted. If the one before is still running, it
    /// keeps its place, and the other is sent away.
    pub(super) fn receive_stray_heartbeat(&mut self, from: PeerKey, tag: IncarnationTag) {
        let Some(remote) = self.peers.all.get_mut(&from) else { return };
        let is_running = |old: &mut Predecessor| {
            if tag_of(old.hello.incarnation) != tag {
                return false;
            }
            if self.local.since(std::mem::replace(&mut old.last_heard_at, self.local.now)) > LAST_WORDS {
                old.heard_since = self.local.now;
            }
            self.local.since(old.heard_since) > LAST_WORDS
        };
        let Some(Predecessor { hello, profile, correspondence, .. }) = remote.predecessor.take_if(is_running) else {
            return;
        };
        warn!(other = %ShortKey(from), "two programs use one identity, so the later is sent away");
        let twin = remote.hello.replace(hello);
        remote.profile = profile;
        remote.correspondence = correspondence;
        remote.heartbeat = None;
        if let Some(twin) = twin {
            self.peers.send(from, &Message::Refusal(Refusal::IdentityInUse(twin.incarnation)));
        }
    }

    /// A newcomer that knows nobody else gives up; a peer that is in the match only turns the other away.
    pub(super) fn turn_away(&mut self, peer: PeerKey, mismatch: Mismatch) -> Result<(), Failure> {
        warn!(other = %ShortKey(peer), ?mismatch, "a peer cannot simulate as this one does");
        if let Some(remote) = self.peers.all.get_mut(&peer) {
            remote.hello = None;
            remote.heartbeat = None;
            remote.address.clear();
            remote.is_wanted = false;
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
        let arrival_number = hello.arrival_number.map(|number| number.max(1));
        let newcomer = Introduction { key: from, address: remote.address.clone() };
        let before = remote.hello.replace(hello);
        if is_new {
            let profile = remote.profile.take();
            if profile.as_ref().is_some_and(|profile| profile.arrival == 0) {
                self.local.notify(Notice::HostRestarted);
            }
            let fresh = Correspondence { sent_before: self.outbox.count, ..Correspondence::default() };
            let correspondence = std::mem::replace(&mut remote.correspondence, fresh);
            let now = self.local.now;
            remote.predecessor = before.map(|hello| Predecessor {
                hello,
                profile,
                correspondence,
                heard_since: now,
                last_heard_at: now,
            });
            remote.heartbeat = None;
            remote.transfers.clear();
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
        if let Some(arrival_number) = arrival_number.filter(|_| self.arrival.is_none()) {
            self.last_heard_at = self.local.now;
            self.arrival = Some(arrival_number);
            self.last_arrival_number = self.last_arrival_number.max(arrival_number);
            self.joining = None;
            // At a relay this peer may have met other newcomers first, who have yet to be given a place.
            let hello = Message::Hello(self.hello());
            self.peers.send_to_all(self.peers.keys().into_iter().filter(|&key| key != from), &hello);
        }
        Ok(())
    }

    pub(super) fn receive_introductions(&mut self, introductions: Vec<Introduction>) {
        for Introduction { key, address } in introductions.into_iter().take(MAX_KNOWN_PEERS) {
            if key != self.local.key
                && address.len() <= MAX_ADDRESS_BYTES
                && let Some(remote) = self.peers.admit(key, false)
                && !remote.is_connected
                && (!remote.is_wanted || !address.is_empty() && remote.address != address)
            {
                // Usually the first to dial gets through, and the pair is spared a second connection.
                let wait = if self.local.key < key { Duration::ZERO } else { DIAL_INTERVAL };
                debug!(other = %ShortKey(key), ?address, ?wait, "introduced to a peer, which will be dialled");
                remote.address = address;
                remote.is_wanted = true;
                remote.lost_at = self.local.now;
                remote.next_dial = self.local.now + wait;
            }
        }
    }

    /// Dials the match until it answers.
    pub(super) fn keep_joining(&mut self) -> Result<(), Failure> {
        let Some(Joining { address, next_dial }) = &mut self.joining else { return Ok(()) };
        if self.local.now >= self.local.settings.connect_timeout {
            return Err(self
                .local
                .problem
                .clone()
                .map_or_else(|| Failure::Unreachable(address.clone()), Failure::Network));
        }
        let is_connected = self.peers.all.values().any(|remote| remote.is_connected);
        if !is_connected && self.local.is_due(next_dial, DIAL_INTERVAL) {
            self.peers.transport().connect(address).map_err(|_| Failure::Unreachable(address.clone()))?;
        }
        Ok(())
    }

    /// A guest gives up if it hears nobody before its first round, or if its host is all that it had and has restarted.
    pub(super) fn check_company(&self) -> Result<(), Failure> {
        let is_guest = self.arrival.is_some_and(|arrival| arrival > 0);
        if !is_guest || self.is_in_a_round() || self.local.is_recent(self.last_heard_at) {
            return Ok(());
        }
        let opened_the_match = |remote: &&RemotePeer| remote.profile.as_ref().is_some_and(|it| it.arrival == 0);
        if let Some(host) = self.peers.all.values().filter(opened_the_match).find(|remote| remote.has_changed_key) {
            return Err(Failure::HostRestarted(host.address.clone()));
        }
        let wait = self.local.settings.silence + self.local.settings.patience;
        let is_abandoned = self.round.is_none() && self.local.since(self.last_heard_at) > wait;
        if is_abandoned { Err(Failure::Abandoned) } else { Ok(()) }
    }
}
