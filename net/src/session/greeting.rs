//! Meeting peers: checking that they can simulate alike, introducing them to each other, and fetching the setup.

use std::sync::Arc;
use std::time::Duration;

use rewheel_core::replay::PeerKey;
use rewheel_core::world::game::ComponentVersion;
use rewheel_core::world::{ContentHash, PHYSICS_REVISION};
use rewheel_core::{Invalid, drivers};

use super::Session;
use crate::contacts::{DIAL_INTERVAL, MAX_ADDRESS_BYTES, MAX_CONTACTS};
use crate::wire::parcel::{Assembly, Kind, Outgoing, Piece};
use crate::wire::{Hello, Message, PROTOCOL_REVISION};
use crate::{Failure, Mismatch, Notice, Phase, Setup};

/// A peer that sends no piece of the setup for this long is asked again, or another is.
const PIECE_TIMEOUT: Duration = Duration::from_secs(3);

/// A peer on its way into a match.
pub(super) struct Joining {
    address: String,
    next_dial: Duration,
    source: Option<PeerKey>,
    assembly: Assembly,
    next_request: Duration,
}

impl Joining {
    /// The address has just been dialled for the first time.
    pub(super) fn new(address: &str) -> Self {
        let (address, assembly) = (address.to_owned(), Assembly::default());
        Self { address, next_dial: DIAL_INTERVAL, source: None, assembly, next_request: Duration::ZERO }
    }

    pub(super) fn phase(&self) -> Phase {
        let (received, total) = self.assembly.progress();
        if self.source.is_some() { Phase::Loading { received, total } } else { Phase::Connecting }
    }
}

fn compare<T: PartialEq>(what: &'static str, here: T, there: T, show: impl Fn(T) -> String) -> Result<(), Mismatch> {
    if here == there { Ok(()) } else { Err(Mismatch { what, here: show(here), there: show(there) }) }
}

pub(super) fn check_protocol(theirs: u32) -> Result<(), Mismatch> {
    compare("protocol revision", PROTOCOL_REVISION, theirs, |revision| revision.to_string())
}

fn check(ours: &Hello, theirs: &Hello) -> Result<(), Mismatch> {
    const LONGEST_LIST: usize = 400;
    let list = |components: &Vec<ComponentVersion>| {
        let names: Vec<_> = components.iter().map(|it| format!("{:?} {}", it.name, it.version)).collect();
        format!("[{}]", names.join(", ").chars().take(LONGEST_LIST).collect::<String>())
    };
    compare("physics revision", ours.physics, theirs.physics, |revision| revision.to_string())?;
    compare("driver revision", ours.drivers, theirs.drivers, |revision| revision.to_string())?;
    compare("components", &ours.components, &theirs.components, list)?;
    match (ours.content, theirs.content) {
        (Some(here), Some(there)) => compare("content", here, there, |hash| ContentHash(hash).to_string()),
        _ => Ok(()),
    }
}

impl Session {
    fn hello(&self) -> Hello {
        let content = self.setup.as_ref().map(|(setup, _)| setup.definitions.hash()).or(self.local.settings.content);
        let game = self.local.settings.game.clone();
        let game = self.setup.iter().fold(game, |game, (setup, _)| game.with_those_of(&setup.definitions));
        Hello {
            protocol: PROTOCOL_REVISION,
            physics: PHYSICS_REVISION,
            drivers: drivers::REVISION,
            components: game.components().cloned().collect(),
            content: content.map(|hash| hash.0),
            visit: self.local.visit,
            ticket: self.last_ticket,
        }
    }

    pub(super) fn greet(&mut self, peer: PeerKey, address: String) {
        let contact = if peer == self.local.key { None } else { self.contacts.admit(peer, true) };
        let Some(contact) = contact else { return };
        (contact.address, contact.is_connected) = (address, true);
        self.last_ticket = self.last_ticket.saturating_add(1);
        let hello = self.hello();
        self.contacts.send(peer, &Message::Hello(hello));
        if self.arrival.is_some() {
            self.contacts.send(peer, &Message::Profile(self.profile()));
        }
    }

    /// A newcomer that knows nobody else gives up; a peer that is in the match only turns the other away.
    pub(super) fn turn_away(&mut self, peer: PeerKey, mismatch: Mismatch) -> Result<(), Failure> {
        if let Some(contact) = self.contacts.all.get_mut(&peer) {
            (contact.hello, contact.beat) = (None, None);
            contact.address.clear();
        }
        if self.arrival.is_none() {
            return Err(Failure::Mismatch(mismatch));
        }
        self.local.notify(Notice::TurnedAway(mismatch));
        Ok(())
    }

    pub(super) fn receive_hello(&mut self, from: PeerKey, hello: Hello) -> Result<(), Failure> {
        if let Err(mismatch) = check(&self.hello(), &hello) {
            return self.turn_away(from, mismatch);
        }
        let Some(contact) = self.contacts.all.get_mut(&from) else { return Ok(()) };
        let is_new = contact.hello.as_ref().is_none_or(|old| old.visit != hello.visit);
        let (ticket, address) = (hello.ticket.max(1), contact.address.clone());
        contact.hello = Some(hello);
        if is_new {
            (contact.beat, contact.profile, contact.parcel, contact.feed) = Default::default();
        }
        // Both ends of each new pair are told, so that both dial, which gets through more routers.
        if self.local.is_due(&mut contact.next_introduction, DIAL_INTERVAL) {
            let others = self.contacts.greeted().filter(|&(key, _)| key != from);
            let others: Vec<_> = others.map(|(key, contact)| (key, contact.address.clone())).collect();
            self.contacts.send_to_all(others.iter().map(|other| other.0), &Message::Introduce(vec![(from, address)]));
            self.contacts.send(from, &Message::Introduce(others));
        }
        if self.arrival.is_none() {
            self.company_at = self.local.now;
            (self.arrival, self.last_ticket) = (Some(ticket), self.last_ticket.max(ticket));
            self.is_profile_stale = true;
        }
        Ok(())
    }

    pub(super) fn receive_introductions(&mut self, peers: Vec<(PeerKey, String)>) {
        for (key, address) in peers.into_iter().take(MAX_CONTACTS) {
            if key != self.local.key
                && address.len() <= MAX_ADDRESS_BYTES
                && let Some(contact) = self.contacts.admit(key, false)
                && !contact.is_connected
                && contact.address != address
            {
                // Usually the first to dial gets through, and the pair is spared a second connection.
                let wait = if self.local.key < key { Duration::ZERO } else { DIAL_INTERVAL };
                (contact.address, contact.lost_at, contact.next_dial) =
                    (address, self.local.now, self.local.now + wait);
            }
        }
    }

    pub(super) fn send_setup(&mut self, to: PeerKey) {
        if let (Some((_, packed)), Some(contact)) = (&self.setup, self.contacts.all.get_mut(&to)) {
            contact.parcel = Some(Outgoing::new(Kind::Setup, Arc::clone(packed)));
        }
    }

    pub(super) fn receive_setup(&mut self, from: PeerKey, piece: &Piece) -> Result<(), Failure> {
        let Some(joining) = self.joining.as_mut().filter(|joining| joining.source == Some(from)) else { return Ok(()) };
        if joining.assembly.add(piece) {
            joining.next_request = self.local.now + PIECE_TIMEOUT;
        }
        let Some(packed) = joining.assembly.take_whole() else { return Ok(()) };
        let setup = Setup::unpack(&packed, &self.local.settings.game).map_err(Failure::Refused)?;
        let announced = self.contacts.all.get(&from).and_then(|contact| contact.hello.as_ref()?.content);
        let expected = [announced.map(ContentHash), self.local.settings.content];
        if expected.iter().flatten().any(|hash| *hash != setup.definitions.hash()) {
            return Err(Failure::Refused(Invalid::new("content", "is not the one that was announced")));
        }
        (self.setup, self.joining) = (Some((Arc::new(setup), packed.into())), None);
        Ok(())
    }

    /// Dials the match until it answers, then asks for the setup until it has come.
    pub(super) fn keep_joining(&mut self) -> Result<(), Failure> {
        let Some(joining) = &mut self.joining else { return Ok(()) };
        if self.arrival.is_none() {
            if self.local.now >= self.local.settings.connect_timeout {
                return Err(Failure::Unreachable(joining.address.clone()));
            }
            let is_connected = self.contacts.all.values().any(|contact| contact.is_connected);
            if !is_connected && self.local.is_due(&mut joining.next_dial, DIAL_INTERVAL) {
                self.contacts
                    .transport
                    .connect(&joining.address)
                    .map_err(|_| Failure::Unreachable(joining.address.clone()))?;
            }
        }
        let has_setup = |(key, contact): (PeerKey, &crate::contacts::Contact)| {
            contact.fresh_beat(&self.local).is_some_and(|beat| beat.has_setup).then_some(key)
        };
        let sources: Vec<PeerKey> = self.contacts.greeted().filter_map(has_setup).collect();
        if let Some(&source) = sources.iter().find(|&&key| Some(key) > joining.source).or(sources.first())
            && self.local.is_due(&mut joining.next_request, PIECE_TIMEOUT)
        {
            joining.source = Some(source);
            self.contacts.send(source, &Message::WantSetup);
        }
        Ok(())
    }
}
