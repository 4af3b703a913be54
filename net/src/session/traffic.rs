//! Sorting what arrives, and the beats that go out.

use std::time::Duration;

use rewheel_core::replay::PeerKey;

use super::{Session, greeting};
use crate::Failure;
use crate::transport::Incoming;
use crate::wire::parcel::Kind;
use crate::wire::{self, Beat, Message, Role};

/// Beats between members, whatever the frame rate and the tick rate, and beats between all others.
const BEAT_PLAYING: Duration = Duration::from_micros(16_667);
const BEAT_IDLE: Duration = Duration::from_millis(50);
/// A beat that is due this soon goes now, rather than a whole frame late.
const BEAT_SLACK: Duration = Duration::from_millis(5);

impl Session {
    pub(super) fn receive(&mut self, incoming: Incoming) -> Result<(), Failure> {
        match incoming {
            Incoming::Connected { peer, address } => self.greet(peer, address),
            Incoming::Disconnected(peer) => {
                if let Some(contact) = self.contacts.all.get_mut(&peer) {
                    (contact.is_connected, contact.lost_at, contact.parcel) = (false, self.local.now, None);
                }
            }
            Incoming::WrongKey(address) if self.arrival.is_none() => return Err(Failure::WrongKey(address)),
            Incoming::WrongKey(_) => {}
            Incoming::Datagram(from, bytes) => self.receive_beat(from, &bytes),
            Incoming::Message(from, bytes) => return self.receive_message(from, &bytes),
        }
        Ok(())
    }

    fn receive_message(&mut self, from: PeerKey, bytes: &[u8]) -> Result<(), Failure> {
        let Some(contact) = self.contacts.all.get(&from).filter(|_| from != self.local.key) else { return Ok(()) };
        let is_greeted = contact.hello.is_some();
        if let Some(Err(mismatch)) = wire::greeting_revision(bytes).map(greeting::check_protocol) {
            return self.turn_away(from, mismatch);
        }
        match wire::decode(bytes) {
            Some(Message::Hello(hello)) => return self.receive_hello(from, hello),
            None => {}
            Some(_) if !is_greeted => {}
            Some(Message::Profile(profile)) => self.receive_profile(from, profile),
            Some(Message::Introduce(peers)) => self.receive_introductions(peers),
            Some(Message::WantSetup) => self.send_setup(from),
            Some(Message::Piece(piece)) if piece.kind == Kind::Setup => return self.receive_setup(from, &piece),
            Some(Message::Begin(opening)) => return self.receive_opening(from, opening),
            Some(message) => {
                if let Some(race) = &mut self.race {
                    return race.receive(from, message, &mut self.contacts, &mut self.local);
                }
            }
        }
        Ok(())
    }

    fn receive_beat(&mut self, from: PeerKey, bytes: &[u8]) {
        // Beats overtake each other by no more than this, in number and in time.
        const OVERTAKEN: (u8, Duration) = (16, Duration::from_millis(200));
        let contact = self.contacts.all.get(&from).filter(|contact| contact.hello.is_some());
        let (Some(contact), Some(beat)) = (contact, wire::decode::<Beat>(bytes)) else { return };
        let is_newer = |(last, at): &(Beat, Duration)| {
            last.serial.wrapping_sub(beat.serial) >= OVERTAKEN.0 || self.local.since(*at) > OVERTAKEN.1
        };
        if !contact.beat.as_ref().is_none_or(is_newer) {
            return;
        }
        if let (Some(race), Some(progress)) = (&mut self.race, &beat.race) {
            race.receive_progress(from, progress, &mut self.contacts, &mut self.local);
        }
        self.company_at = self.local.now;
        self.contacts.all.entry(from).and_modify(|contact| contact.beat = Some((beat, self.local.now)));
    }

    pub(super) fn send_beats(&mut self) {
        let (company, has_setup, now) = (self.company(), self.setup.is_some(), self.local.now);
        for key in self.contacts.keys() {
            let contact = self.contacts.all.get_mut(&key).filter(|contact| now + BEAT_SLACK >= contact.next_beat);
            let Some(contact) = contact else { continue };
            let race = self.race.as_ref().map(|race| race.progress_for(key, &self.local));
            let is_playing =
                race.as_ref().is_some_and(|it| matches!(it.role, Role::Playing(Some(_))) && company.is_none());
            let interval = if is_playing { BEAT_PLAYING } else { BEAT_IDLE };
            contact.next_beat = contact.next_beat.max(now.saturating_sub(interval / 2)) + interval;
            contact.serial = contact.serial.wrapping_add(1);
            let hears_you = contact.fresh_beat(&self.local).is_some();
            let beat = Beat { serial: contact.serial, hears_you, has_setup, company, race };
            self.contacts.transport.send_datagram(key, &wire::encode(&beat));
        }
    }
}
