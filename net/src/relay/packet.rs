//! What peers and a relay say to each other. A packet's first byte gives its kind, and is never that of a QUIC packet.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use crate::wire;

/// Names a match at a relay. It is a hash of the match key.
pub(crate) type RoomId = [u8; 16];
/// Names a peer in a room. It is a hash of that peer's [`Secret`].
pub(crate) type MemberId = [u8; 8];
/// What a member shows to keep its name when its address changes or the relay restarts.
pub(crate) type Secret = [u8; 16];
/// Shows that a peer receives at its address.
pub(crate) type Cookie = [u8; 16];
/// Allows one room to be opened. It is a MAC of the room under the operator's token, which itself is never sent.
pub(crate) type Ticket = [u8; 16];

/// A member's id and a payload follow. On the way to the relay the id is the receiver's, and from it the sender's.
pub(crate) const DATA: u8 = 0x10;
/// The relay's answer to data from an address that it does not know. Nothing follows.
pub(crate) const UNKNOWN: u8 = 0x11;
/// A [`Join`] follows, padded to [`JOIN_BYTES`].
const JOIN: u8 = 0x12;
/// A [`Reply`] follows.
const REPLY: u8 = 0x13;
/// The member's secret follows.
const LEAVE: u8 = 0x14;

/// The bytes before the payload. A browser has room for 11 above QUIC's 1,200.
pub(crate) const DATA_HEADER_BYTES: usize = 1 + size_of::<MemberId>();
/// The longest packet that is forwarded. With IPv6's and UDP's headers it fits the 1,280 bytes that every path carries.
pub(crate) const MAX_PACKET_BYTES: usize = 1232;
/// Room for the longest [`Reply`], apart from the ids of the other members.
const REPLY_HEAD_BYTES: usize = 80;
/// A request is as long as the longest reply, so that a relay amplifies nothing.
pub(crate) const JOIN_BYTES: usize = REPLY_HEAD_BYTES + MAX_ROOM_MEMBERS * size_of::<MemberId>();
/// All the peers that a match keeps track of, and a few that have gone without a word.
pub(crate) const MAX_ROOM_MEMBERS: usize = 48;

/// Asks for a place in a room, or keeps it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Join {
    pub(crate) room: RoomId,
    pub(crate) secret: Secret,
    pub(crate) cookie: Cookie,
    pub(crate) ticket: Ticket,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Reply {
    /// The start of the secret, which a stranger who forges the relay's address does not know.
    pub(crate) echo: [u8; 8],
    /// For the next request.
    pub(crate) cookie: Cookie,
    pub(crate) answer: Answer,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Answer {
    /// Ask again, with the cookie.
    Challenge,
    Welcome {
        /// Where the request came from.
        seen_at: SocketAddr,
        /// Lets this member open the room again after a restart.
        ticket: Ticket,
        others: Vec<MemberId>,
    },
    Refused(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Refusal {
    NeedsToken,
    RelayIsFull,
    RoomIsFull,
    AddressIsFull,
}

/// A packet as a relay reads it.
pub(crate) enum Request {
    Data { to: MemberId },
    Join(Join),
    Leave(Secret),
}

impl Request {
    pub(crate) fn parse(packet: &[u8]) -> Option<Self> {
        match packet.split_first()? {
            (&DATA, rest) if packet.len() <= MAX_PACKET_BYTES => Some(Self::Data { to: *rest.first_chunk()? }),
            (&JOIN, rest) if packet.len() == JOIN_BYTES => Some(Self::Join(postcard::from_bytes(rest).ok()?)),
            (&LEAVE, rest) => Some(Self::Leave(rest.try_into().ok()?)),
            _ => None,
        }
    }
}

impl Join {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut packet = wire::encode(&(JOIN, self));
        packet.resize(JOIN_BYTES, 0);
        packet
    }
}

impl Reply {
    pub(crate) fn encode(&self) -> Vec<u8> {
        wire::encode(&(REPLY, self))
    }

    pub(crate) fn parse(packet: &[u8]) -> Option<Self> {
        wire::decode(packet.strip_prefix(&[REPLY])?)
    }
}

pub(crate) fn leave(secret: &Secret) -> Vec<u8> {
    wire::encode(&(LEAVE, secret))
}

/// The first `N` bytes of a hash or a key.
pub(crate) fn start_of<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| bytes[index])
}

pub(crate) fn id_of(secret: &Secret) -> MemberId {
    start_of(&blake3::derive_key("rewheel-net relay member", secret))
}

pub(crate) fn ticket_for(room: &RoomId, token: &str) -> Ticket {
    start_of(blake3::keyed_hash(&blake3::derive_key("rewheel-net relay token", token.as_bytes()), room).as_bytes())
}
