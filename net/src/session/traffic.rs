//! Dispatching what arrives, and sending heartbeats.

use std::time::Duration;

use rewheel_core::replay::PeerKey;
use tracing::debug;

use super::{Session, greeting};
use crate::identity::ShortKey;
use crate::peers::ReceivedHeartbeat;
use crate::transport::{Incoming, MAX_DATAGRAM};
use crate::wire::bulk::{Kind, Piece};
use crate::wire::{self, Heartbeat, Message, Role, tag_of};
use crate::{Failure, Notice};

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
            Incoming::Connected { peer, address } => return self.greet(peer, address),
            Incoming::Disconnected(peer) => {
                if let Some(remote) = self.peers.all.get_mut(&peer) {
                    debug!(from = %ShortKey(peer), "disconnected");
                    remote.is_connected = false;
                    remote.lost_at = self.local.now;
                    remote.transfers.clear();
                }
            }
            Incoming::WrongKey(address) => return self.receive_wrong_key(address),
            Incoming::Problem(problem) => {
                self.local.notify(Notice::NetworkProblem(problem.clone()));
                self.local.problem = problem;
            }
            Incoming::Datagram(from, bytes) => self.receive_heartbeat(from, &bytes),
            Incoming::Message(from, bytes) => return self.receive_message(from, &bytes),
        }
        Ok(())
    }

    fn receive_message(&mut self, from: PeerKey, bytes: &[u8]) -> Result<(), Failure> {
        let Some(remote) = self.peers.all.get(&from).filter(|_| from != self.local.key) else { return Ok(()) };
        let is_heard = remote.hello.is_some() && !remote.is_shut_out(&self.local);
        if let Some(Err(mismatch)) = wire::greeting_revision(bytes).map(greeting::check_protocol) {
            return self.turn_away(from, mismatch);
        }
        match wire::decode(bytes) {
            Some(Message::Hello(hello)) => return self.receive_hello(from, hello),
            None => debug!(from = %ShortKey(from), bytes = bytes.len(), "ignoring a message that cannot be decoded"),
            Some(Message::Refusal(refusal)) => return self.receive_refusal(refusal),
            Some(_) if !is_heard => {}
            Some(Message::Profile(profile)) => return self.receive_profile(from, *profile),
            Some(Message::Introduce(introductions)) => self.receive_introductions(introductions),
            Some(Message::WantParts(parts)) => self.send_parts(from, &parts),
            Some(Message::Piece(ref piece @ Piece { kind: Kind::Part(id), .. })) => {
                return self.receive_part(from, id, piece);
            }
            Some(Message::Said(said)) => self.receive_said(from, said),
            Some(Message::Draw(commitments)) => self.receive_draw(from, &commitments),
            Some(Message::Secret(secret, draw)) => self.draws.receive_secret(secret, draw),
            Some(Message::Begin(round_start)) => return self.receive_round_start(from, *round_start),
            Some(message) => {
                if let Some(round) = &mut self.round {
                    return round.receive(from, message, &mut self.peers, &mut self.local);
                }
            }
        }
        Ok(())
    }

    fn receive_heartbeat(&mut self, from: PeerKey, bytes: &[u8]) {
        let remote = self.peers.all.get(&from).filter(|remote| !remote.is_shut_out(&self.local));
        let (Some(remote), Some(heartbeat)) = (remote, wire::decode::<Heartbeat>(bytes)) else { return };
        if remote.hello.as_ref().is_none_or(|hello| tag_of(hello.incarnation) != heartbeat.tag) {
            return self.receive_stray_heartbeat(from, heartbeat.tag);
        }
        let is_newer = |latest: &ReceivedHeartbeat| {
            latest.heartbeat.serial.wrapping_sub(heartbeat.serial) >= REORDER_SERIALS
                || self.local.since(latest.at) > REORDER_TIME
        };
        if !remote.heartbeat.as_ref().is_none_or(is_newer) {
            return;
        }
        // Newcomers who all lack the setup would otherwise wait for each other for ever.
        let may_get_the_setup = remote.profile.as_ref().is_some_and(|profile| profile.loaded.is_some())
            || remote.heartbeat.as_ref().is_none_or(|latest| latest.heartbeat.loading != heartbeat.loading);
        if self.loaded.is_some() || may_get_the_setup {
            self.last_heard_at = self.local.now;
        }
        if let (Some(round), Some(progress)) = (&mut self.round, &heartbeat.round) {
            round.receive_progress(from, progress, &mut self.peers, &mut self.local);
        }
        if let Some(remote) = self.peers.all.get_mut(&from) {
            remote.heartbeat = Some(ReceivedHeartbeat { heartbeat, at: self.local.now });
        }
    }

    pub(super) fn send_heartbeats(&mut self) {
        let lobby_hash = self.lobby_hash();
        let loading = self.percent_loaded();
        let tag = tag_of(self.local.incarnation);
        let now = self.local.now;
        for key in self.peers.keys() {
            let remote = self.peers.all.get_mut(&key).filter(|remote| now + HEARTBEAT_SLACK >= remote.next_heartbeat);
            let Some(remote) = remote else { continue };
            let round = self.round.as_ref().map(|round| round.progress_for(key, &self.local));
            let is_playing =
                round.as_ref().is_some_and(|it| matches!(it.role, Role::Playing(Some(_))) && lobby_hash.is_none());
            let interval = if is_playing { HEARTBEAT_PLAYING } else { HEARTBEAT_IDLE };
            remote.next_heartbeat = remote.next_heartbeat.max(now.saturating_sub(interval / 2)) + interval;
            remote.serial = remote.serial.wrapping_add(1);
            let hears_you = remote.fresh_heartbeat(&self.local).is_some();
            let heartbeat = Heartbeat { serial: remote.serial, tag, hears_you, loading, lobby_hash, round };
            let bytes = wire::encode(&heartbeat);
            debug_assert!(bytes.len() <= MAX_DATAGRAM);
            self.peers.transport().send_datagram(key, &bytes);
        }
    }
}
