//! Reliable messages between the peers of a match, in the lobby and in a round. They are no part of the simulation.

use std::collections::VecDeque;
use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::replay::PeerKey;

use super::Session;
use crate::Notice;
use crate::local::Local;
use crate::settings::{is_printable, within};
use crate::wire::{Message, Payload, Said};

/// The longest message or line of chat, in bytes.
pub const MAX_MESSAGE_BYTES: usize = 1024;
/// A peer may send one message in this time, on average.
const INTERVAL: Duration = Duration::from_millis(200);
/// It may send this many at once.
const BURST: u32 = 10;
/// So many of the latest are kept, to be sent again on a new connection. A receiver lets as many through at once,
/// since an outage bunches them.
const KEPT: u32 = 64;

/// A token bucket, kept as the time at which it will be full again.
#[derive(Clone, Copy, Default)]
pub(crate) struct RateLimit(Duration);

impl RateLimit {
    fn admit(&mut self, burst: u32, local: &Local) -> bool {
        let full_at = self.0.max(local.now) + INTERVAL;
        let is_admitted = full_at <= local.now + INTERVAL * burst;
        if is_admitted {
            self.0 = full_at;
        }
        is_admitted
    }
}

/// What this peer has said.
#[derive(Default)]
pub(super) struct Outbox {
    latest: VecDeque<Said>,
    pub(super) count: u32,
    rate: RateLimit,
}

/// What this peer knows of the messages between it and another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Correspondence {
    /// How many this peer had sent when the two met. The other is not sent those.
    pub(crate) sent_before: u32,
    /// The number of the other's last one.
    pub(crate) received: u32,
    pub(crate) rate: RateLimit,
}

impl Payload {
    fn is_valid(&self) -> bool {
        match self {
            Self::Chat(text) => is_printable(text, MAX_MESSAGE_BYTES),
            Self::Bytes(bytes) => bytes.len() <= MAX_MESSAGE_BYTES,
        }
    }

    fn into_notice(self, from: PeerKey) -> Notice {
        match self {
            Self::Chat(text) => Notice::Chat { from, text },
            Self::Bytes(bytes) => Notice::Message { from, bytes },
        }
    }
}

impl Session {
    /// Sends a line of chat to every peer that is there, this one included. Each gets [`Notice::Chat`] once, and in the
    /// order in which this peer sent them.
    ///
    /// # Errors
    /// It is empty, longer than [`MAX_MESSAGE_BYTES`] or has control characters; or this peer has sent more than five a
    /// second, after a burst of ten.
    pub fn chat(&mut self, text: impl Into<String>) -> Result<(), Invalid> {
        let payload = Payload::Chat(text.into());
        if !payload.is_valid() {
            let problem = format!("must have 1 to {MAX_MESSAGE_BYTES} bytes and no control characters");
            return Err(Invalid::new("message", problem));
        }
        self.broadcast(payload)
    }

    /// The same for bytes of the game's own, which come as [`Notice::Message`]. They reach peers at different ticks, so
    /// whatever changes the simulation must be a [`command`](Self::command) or an input instead.
    ///
    /// # Errors
    /// There are more than [`MAX_MESSAGE_BYTES`], or this peer has sent too many, chat included.
    pub fn send_message(&mut self, bytes: Vec<u8>) -> Result<(), Invalid> {
        within("message", bytes.len(), 0, MAX_MESSAGE_BYTES, "bytes")?;
        self.broadcast(Payload::Bytes(bytes))
    }

    fn broadcast(&mut self, payload: Payload) -> Result<(), Invalid> {
        let outbox = &mut self.outbox;
        if !outbox.rate.admit(BURST, &self.local) {
            return Err(Invalid::new("message", "comes too soon after the last ones; send at most five a second"));
        }
        outbox.count += 1;
        let said = Said { number: outbox.count, payload: payload.clone() };
        outbox.latest.push_back(said.clone());
        outbox.latest.drain(..outbox.latest.len().saturating_sub(KEPT as usize));
        let listeners = self.peers.greeted().filter(|(_, remote)| remote.removed_at.is_none());
        let listeners: Vec<PeerKey> = listeners.map(|(key, _)| key).collect();
        self.peers.send_to_all(listeners, &Message::Said(said));
        self.local.notify(payload.into_notice(self.local.key));
        Ok(())
    }

    /// Sends a known peer what an old connection to it may have lost.
    pub(super) fn say_again(&mut self, to: PeerKey) {
        let remote = self.peers.all.get(&to).filter(|remote| remote.hello.is_some() && remote.removed_at.is_none());
        let Some(sent_before) = remote.map(|remote| remote.correspondence.sent_before) else { return };
        for said in self.outbox.latest.iter().filter(|said| said.number > sent_before) {
            self.peers.send(to, &Message::Said(said.clone()));
        }
    }

    pub(super) fn receive_said(&mut self, from: PeerKey, Said { number, payload }: Said) {
        let Some(remote) = self.peers.all.get_mut(&from).filter(|remote| remote.removed_at.is_none()) else { return };
        let correspondence = &mut remote.correspondence;
        if number > correspondence.received && payload.is_valid() && correspondence.rate.admit(KEPT, &self.local) {
            correspondence.received = number;
            self.local.notify(payload.into_notice(from));
        }
    }
}
