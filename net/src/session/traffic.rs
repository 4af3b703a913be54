//! Dispatching what arrives, and sending heartbeats.

use std::time::Duration;

use rewheel_core::replay::PeerKey;
use tracing::debug;

use super::{Session, greeting};
use crate::Failure;
use crate::identity::ShortKey;
use crate::peers::ReceivedHeartbeat;
use crate::transport::{Incoming, MAX_DATAGRAM};
use crate::wire::bulk::Kind;
use crate::wire::{self, Heartbeat, Message, Role};

/// The interval of heartbeats between members, whatever the frame rate and the tick rate.
const HEARTBEAT_PLAYING: Duration = Duration::from_micros(16_667);
/// The interval between all other peers.
const HEARTBEAT_IDLE: Duration = Duration::from_millis(50);
/// A heartbeat that is due this soon goes now, rather than a whole frame late.
const HEARTBEAT_SLACK: Duration = Duration::from_millis(5);
/// A heartbeat whose serial number is behind the latest by less than this was overtaken, and is dropped.
const REORDER_SERIALS: u8 = 16;
/// After a silence this long any serial number is accepted, since the count may have wrapped or begun again.
const REORDER_TIME: Duration = Duration::from_millis(200);

impl Session {
    pub(super) fn receive(&mut self, incoming: Incoming) -> Result<(), Failure> {
        match incoming {
            Incoming::Connected { peer, address } => self.greet(peer, address),
            Incoming::Disconnected(peer) => {
                if let Some(remote) = self.peers.all.get_mut(&peer) {
                    debug!(from = %ShortKey(peer), "disconnected");
                    remote.is_connected = false;
                    remote.lost_at = self.local.now;
                    remote.transfer = None;
                }
            }
            Incoming::WrongKey(address) if self.arrival.is_none() => return Err(Failure::WrongKey(address)),
            Incoming::WrongKey(_) => {}
            Incoming::Datagram(from, bytes) => self.receive_heartbeat(from, &bytes),
            Incoming::Message(from, bytes) => return self.receive_message(from, &bytes),
        }
        Ok(())
    }

    fn receive_message(&mut self, from: PeerKey, bytes: &[u8]) -> Result<(), Failure> {
        let Some(remote) = self.peers.all.get(&from).filter(|_| from != self.local.key) else { return Ok(()) };
        let is_greeted = remote.hello.is_some();
        if let Some(Err(mismatch)) = wire::greeting_revision(bytes).map(greeting::check_protocol) {
            return self.turn_away(from, mismatch);
        }
        match wire::decode(bytes) {
            Some(Message::Hello(hello)) => return self.receive_hello(from, hello),
            None => debug!(from = %ShortKey(from), bytes = bytes.len(), "ignoring a message that cannot be decoded"),
            Some(_) if !is_greeted => {}
            Some(Message::Profile(profile)) => self.receive_profile(from, profile),
            Some(Message::Introduce(introductions)) => self.receive_introductions(introductions),
            Some(Message::WantSetup) => self.send_setup(from),
            Some(Message::Piece(piece)) if piece.kind == Kind::Setup => return self.receive_setup(from, &piece),
            Some(Message::Begin(race_start)) => return self.receive_race_start(from, race_start),
            Some(message) => {
                if let Some(race) = &mut self.race {
                    return race.receive(from, message, &mut self.peers, &mut self.local);
                }
            }
        }
        Ok(())
    }

    fn receive_heartbeat(&mut self, from: PeerKey, bytes: &[u8]) {
        let remote = self.peers.all.get(&from).filter(|remote| remote.hello.is_some());
        let (Some(remote), Some(heartbeat)) = (remote, wire::decode::<Heartbeat>(bytes)) else { return };
        let is_newer = |latest: &ReceivedHeartbeat| {
            latest.heartbeat.serial.wrapping_sub(heartbeat.serial) >= REORDER_SERIALS
                || self.local.since(latest.at) > REORDER_TIME
        };
        if !remote.heartbeat.as_ref().is_none_or(is_newer) {
            return;
        }
        if let (Some(race), Some(progress)) = (&mut self.race, &heartbeat.race) {
            race.receive_progress(from, progress, &mut self.peers, &mut self.local);
        }
        self.last_heard_at = self.local.now;
        self.peers
            .all
            .entry(from)
            .and_modify(|remote| remote.heartbeat = Some(ReceivedHeartbeat { heartbeat, at: self.local.now }));
    }

    pub(super) fn send_heartbeats(&mut self) {
        let lobby_hash = self.lobby_hash();
        let has_setup = self.setup.is_some();
        let now = self.local.now;
        for key in self.peers.keys() {
            let remote = self.peers.all.get_mut(&key).filter(|remote| now + HEARTBEAT_SLACK >= remote.next_heartbeat);
            let Some(remote) = remote else { continue };
            let race = self.race.as_ref().map(|race| race.progress_for(key, &self.local));
            let is_playing =
                race.as_ref().is_some_and(|it| matches!(it.role, Role::Playing(Some(_))) && lobby_hash.is_none());
            let interval = if is_playing { HEARTBEAT_PLAYING } else { HEARTBEAT_IDLE };
            remote.next_heartbeat = remote.next_heartbeat.max(now.saturating_sub(interval / 2)) + interval;
            remote.serial = remote.serial.wrapping_add(1);
            let hears_you = remote.fresh_heartbeat(&self.local).is_some();
            let heartbeat = Heartbeat { serial: remote.serial, hears_you, has_setup, lobby_hash, race };
            let bytes = wire::encode(&heartbeat);
            debug_assert!(bytes.len() <= MAX_DATAGRAM);
            self.peers.transport.send_datagram(key, &bytes);
        }
    }
}
