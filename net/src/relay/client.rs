//! A peer's side of a relay: keeping its place in the room, and learning who else is there.

use std::net::SocketAddr;
use std::time::Duration;

use tracing::debug;

use super::packet::{
    self, Answer, DATA, Join, MAX_ROOM_MEMBERS, MemberId, Refusal, Reply, Secret, UNKNOWN, id_of, start_of, ticket_for,
};
use crate::MatchKey;

/// How often a member asks to stay. That also keeps its router's mapping.
const KEEPALIVE: Duration = Duration::from_secs(1);
/// How soon a request without an answer is repeated.
const RETRY: Duration = Duration::from_millis(250);
/// The least time between two requests, whatever arrives.
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
/// With more requests than this unanswered, the relay counts as down.
const MOST_UNANSWERED: u32 = 8;

/// The relay that a peer uses.
#[derive(Clone)]
#[non_exhaustive]
pub struct RelayAccess {
    /// Where it listens.
    pub address: SocketAddr,
    /// The operator's token, which a relay may ask of the first peer of a match.
    pub token: Option<String>,
    /// Whether to use no other path, so that the other players never learn this one's address. Default `false`.
    pub is_only_path: bool,
}

impl RelayAccess {
    /// The relay at this address, with no token.
    pub fn new(address: SocketAddr) -> Self {
        Self { address, token: None, is_only_path: false }
    }
}

pub(crate) struct RelayClient {
    pub(crate) access: RelayAccess,
    join: Join,
    pub(crate) id: MemberId,
    /// The other members of the room.
    pub(crate) others: Vec<MemberId>,
    /// This peer's address, as the relay sees it.
    pub(crate) seen_at: Option<SocketAddr>,
    asked_at: Duration,
    next_request: Duration,
    unanswered: u32,
    refusal: Option<Refusal>,
}

impl RelayClient {
    pub(crate) fn new(access: RelayAccess, key: &MatchKey, secret: Secret) -> Self {
        let room = key.relay_room();
        let ticket = access.token.as_ref().map(|token| ticket_for(&room, token)).unwrap_or_default();
        Self {
            access,
            join: Join { room, secret, cookie: Default::default(), ticket },
            id: id_of(&secret),
            others: Vec::new(),
            seen_at: None,
            asked_at: Duration::ZERO,
            next_request: Duration::ZERO,
            unanswered: 0,
            refusal: None,
        }
    }

    /// The request to send, if one is due.
    pub(crate) fn request(&mut self, now: Duration) -> Option<Vec<u8>> {
        (now >= self.next_request).then(|| {
            self.asked_at = now;
            self.next_request = now + RETRY;
            self.unanswered = self.unanswered.saturating_add(1);
            self.join.encode()
        })
    }

    pub(crate) fn farewell(&self) -> Vec<u8> {
        packet::leave(&self.join.secret)
    }

    /// Takes a packet from the relay. If it carries data, gives the member that sent it.
    pub(crate) fn receive(&mut self, now: Duration, packet: &[u8]) -> Option<MemberId> {
        match packet.split_first()? {
            (&DATA, rest) => {
                self.unanswered = 0;
                return rest.first_chunk().copied();
            }
            // The relay has restarted, or this peer's address has changed.
            (&UNKNOWN, _) => self.next_request = self.next_request.min(self.asked_at + RETRY / 2),
            _ => self.receive_reply(now, Reply::parse(packet)?),
        }
        None
    }

    fn receive_reply(&mut self, now: Duration, reply: Reply) {
        if reply.echo != start_of(&self.join.secret) {
            return;
        }
        let has_new_cookie = std::mem::replace(&mut self.join.cookie, reply.cookie) != reply.cookie;
        match reply.answer {
            Answer::Challenge => {
                if has_new_cookie {
                    self.next_request = self.asked_at + SHORTEST_PAUSE;
                }
                return;
            }
            Answer::Welcome { seen_at, ticket, mut others } => {
                if self.seen_at.replace(seen_at) != Some(seen_at) {
                    debug!(%seen_at, others = others.len(), "in the relay's room");
                }
                if self.access.token.is_none() {
                    self.join.ticket = ticket;
                }
                others.truncate(MAX_ROOM_MEMBERS);
                self.others = others;
                self.refusal = None;
            }
            Answer::Refused(refusal) => self.refusal = Some(refusal),
        }
        self.unanswered = 0;
        self.next_request = now + KEEPALIVE;
    }

    /// What is wrong, in words for the player. An empty room is wrong only for a peer that `is_looking` for a match.
    pub(crate) fn problem(&self, is_looking: bool) -> Option<String> {
        let problem = match self.refusal {
            _ if self.unanswered > MOST_UNANSWERED => {
                "does not answer; check its address, and that UDP can reach its port"
            }
            Some(Refusal::NeedsToken) if !is_looking && self.access.token.is_some() => {
                "does not accept this token; ask its operator for the right one"
            }
            Some(Refusal::NeedsToken) if !is_looking => "opens a match only for a token; ask its operator for one",
            Some(Refusal::RelayIsFull) => "is full; try again later, or use another",
            Some(Refusal::RoomIsFull) => "has no room for another peer in this match",
            Some(Refusal::AddressIsFull) => "has as many peers from this address as it allows",
            _ if is_looking && (self.refusal.is_some() || self.seen_at.is_some() && self.others.is_empty()) => {
                "has no match with this key; check the code, and that the host is still there"
            }
            _ => return None,
        };
        Some(format!("the relay at {} {problem}", self.access.address))
    }
}
