//! Getting a packet to a peer by any kind of path, and forwarding the packets of others.
//!
//! A direct packet is plain QUIC or a probe. The first byte of a QUIC packet is at least 0x40, which leaves the lower
//! values to the headers of forwarded packets.

use std::net::{Ipv6Addr, SocketAddr};
use std::time::Duration;

use rewheel_core::replay::PeerKey;

use crate::relay::RelayClient;
use crate::relay::packet::{self, DATA_HEADER_BYTES, MemberId, start_of};
use crate::transport::{PathKind, Socket};

/// Asks a peer to pass a packet on. The receiver's tag and the packet follow.
const FORWARD: u8 = 0x20;
/// A packet that a peer has passed on. The sender's tag and the packet follow.
const FORWARDED: u8 = 0x21;
const FORWARD_HEADER_BYTES: usize = 1 + size_of::<Tag>();
/// What the system adds to each packet, for the statistics.
const UDP_IPV4_HEADER_BYTES: u64 = 28;
const UDP_IPV6_HEADER_BYTES: u64 = 48;
/// The block that is reserved for addresses that lead nowhere (RFC 6666).
const DISCARD_PREFIX: u128 = 0x100 << 112;

/// The start of a peer's key, by which others ask for a packet to be passed to it.
pub(super) type Tag = [u8; 8];

pub(super) fn tag_of(peer: PeerKey) -> Tag {
    start_of(&peer.0)
}

/// One way to another peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Path {
    Direct(SocketAddr),
    Relay(MemberId),
    Via { forwarder: Tag, other: Tag },
}

impl Path {
    pub(super) fn kind(self) -> PathKind {
        match self {
            Self::Direct(_) => PathKind::Direct,
            Self::Relay(_) => PathKind::Relayed,
            Self::Via { .. } => PathKind::Forwarded,
        }
    }

    pub(super) fn address(self) -> Option<SocketAddr> {
        if let Self::Direct(address) = self { Some(address) } else { None }
    }

    /// The address that QUIC is told for a connection which begins on this path. It never learns of another.
    pub(super) fn nominal_address(self) -> SocketAddr {
        match self {
            Self::Direct(address) => address,
            Self::Relay(name) | Self::Via { other: name, .. } => {
                (Ipv6Addr::from_bits(DISCARD_PREFIX | u128::from(u64::from_be_bytes(name))), 1).into()
            }
        }
    }
}

/// An address at which a peer has proved the match key.
pub(super) struct Neighbour {
    pub(super) peer: PeerKey,
    pub(super) address: SocketAddr,
    /// Whether this peer sends to it there, or only accepts packets from there.
    pub(super) is_in_use: bool,
    /// What this peer has forwarded to it since the list was made.
    pub(super) forwarded_bytes: u64,
}

pub(super) struct Carrier<S> {
    pub(super) socket: S,
    pub(super) relay: Option<RelayClient>,
    /// Packets are forwarded only between these.
    pub(super) neighbours: Vec<Neighbour>,
    framed: Vec<u8>,
}

fn bytes_on_the_wire(to: SocketAddr, packet: &[u8]) -> u64 {
    packet.len() as u64 + if to.is_ipv4() { UDP_IPV4_HEADER_BYTES } else { UDP_IPV6_HEADER_BYTES }
}

impl<S: Socket> Carrier<S> {
    pub(super) fn new(socket: S) -> Self {
        Self { socket, relay: None, neighbours: Vec::new(), framed: Vec::new() }
    }

    pub(super) fn allows_direct_paths(&self) -> bool {
        self.relay.as_ref().is_none_or(|relay| !relay.access.is_only_path)
    }

    /// The peers that could forward, from the one that has been connected longest.
    pub(super) fn forwarders(&self) -> impl Iterator<Item = Tag> + Clone {
        self.neighbours.iter().filter(|neighbour| neighbour.is_in_use).map(|neighbour| tag_of(neighbour.peer))
    }

    fn neighbour(&mut self, tag: Tag) -> Option<&mut Neighbour> {
        self.neighbours.iter_mut().find(|neighbour| neighbour.is_in_use && tag_of(neighbour.peer) == tag)
    }

    /// Sends a packet, or loses it if the path no longer exists. Gives the bytes that it took.
    pub(super) fn send(&mut self, path: Path, packet: &[u8]) -> u64 {
        let (first_hop, header) = match path {
            Path::Direct(address) => (self.allows_direct_paths().then_some(address), None),
            Path::Relay(id) => (self.relay.as_ref().map(|relay| relay.access.address), Some((packet::DATA, id))),
            Path::Via { forwarder, other } => (self.neighbour(forwarder).map(|it| it.address), Some((FORWARD, other))),
        };
        let Some(to) = first_hop else { return 0 };
        self.framed.clear();
        if let Some((kind, name)) = header {
            self.framed.push(kind);
            self.framed.extend(name);
        }
        self.framed.extend(packet);
        self.socket.send(to, &self.framed);
        bytes_on_the_wire(to, &self.framed)
    }

    /// Takes a packet from the socket. If it is for this peer's connections, gives its path and what it carries.
    pub(super) fn receive<'a>(
        &mut self,
        now: Duration,
        from: SocketAddr,
        packet: &'a mut [u8],
    ) -> Option<(Path, &'a [u8])> {
        if let Some(relay) = self.relay.as_mut().filter(|relay| relay.access.address == from) {
            return Some((Path::Relay(relay.receive(now, packet)?), &packet[DATA_HEADER_BYTES..]));
        }
        let kind = *packet.first().filter(|_| self.allows_direct_paths())?;
        if kind != FORWARD && kind != FORWARDED {
            return Some((Path::Direct(from), packet));
        }
        let sender = tag_of(self.neighbours.iter().find(|neighbour| neighbour.address == from)?.peer);
        let named = *packet[1..].first_chunk()?;
        if kind == FORWARDED {
            return Some((Path::Via { forwarder: sender, other: named }, &packet[FORWARD_HEADER_BYTES..]));
        }
        packet[0] = FORWARDED;
        packet[1..FORWARD_HEADER_BYTES].copy_from_slice(&sender);
        let receiver = self.neighbour(named)?;
        let to = receiver.address;
        receiver.forwarded_bytes += bytes_on_the_wire(to, packet);
        self.socket.send(to, packet);
        None
    }

    /// Asks the relay for a place, or to keep it, if that is due.
    pub(super) fn stay_in_the_room(&mut self, now: Duration) {
        if let Some(relay) = &mut self.relay
            && let Some(request) = relay.request(now)
        {
            self.socket.send(relay.access.address, &request);
        }
    }

    pub(super) fn leave_the_room(&mut self) {
        if let Some(relay) = self.relay.take() {
            self.socket.send(relay.access.address, &relay.farewell());
        }
    }
}
