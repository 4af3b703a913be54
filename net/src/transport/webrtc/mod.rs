//! WebRTC through matchbox, for players behind NAT.

mod signalling;

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchbox_socket::{Packet, PeerId, PeerState, RtcIceServerConfig, WebRtcSocket};
use rewheel_core::replay::PeerKey;

use self::signalling::Signalling;
use super::{Incoming, LinkStats, Quic, Socket, Transport};
use crate::{Identity, MatchKey};

/// How long the signalling server has to let this peer in.
const ENTRY_TIMEOUT: Duration = Duration::from_secs(10);
/// How often a peer of the room is dialled until it has proved the match key, or refused it.
const DIAL_INTERVAL: Duration = Duration::from_secs(2);
/// Packets that are kept of what matchbox received since the last frame.
const BUFFERED_PACKETS: usize = 2048;
/// The group that WebRTC joins for each connection, to look up browsers' names.
const MDNS_GROUP: Ipv4Addr = Ipv4Addr::new(224, 0, 0, 251);

/// The servers through which peers find a way to each other.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WebRtcServers {
    /// A matchbox signalling server, such as `wss://signal.example`.
    pub signalling: String,
    /// STUN and TURN servers, as `stun:host:port` or `turn:host:port`. None by default, so no third party is contacted,
    /// and only peers that can reach each other's own addresses connect. Across NAT, name at least a STUN server.
    pub ice: Vec<String>,
    /// The user name and the password for the TURN servers.
    pub credentials: Option<(String, String)>,
}

impl WebRtcServers {
    /// A signalling server alone.
    pub fn new(signalling: impl Into<String>) -> Self {
        Self { signalling: signalling.into(), ice: Vec::new(), credentials: None }
    }

    /// matchbox looks at ICE servers only when a peer calls, and then panics on a bad one.
    fn validate(&self) -> Result<(), String> {
        if !matches!(self.signalling.split_once("://"), Some(("ws" | "wss", _))) {
            return Err(format!("the signalling server {:?} must start with wss:// or ws://", self.signalling));
        }
        let has_credentials = self.credentials.as_ref().is_some_and(|it| !it.0.is_empty() && !it.1.is_empty());
        self.ice.iter().try_for_each(|url| match url.split_once(':') {
            Some(("turn" | "turns", _)) if !has_credentials => Err(format!("{url:?} needs a user name and a password")),
            Some(("stun" | "stuns" | "turn" | "turns", host)) if !host.is_empty() && !host.contains('/') => Ok(()),
            _ => Err(format!("the ICE server {url:?} must be written stun:host:port or turn:host:port")),
        })
    }
}

/// A transport to the peers that have the same key, found through a matchbox signalling server.
///
/// matchbox supplies one raw, unreliable channel to each, and [`Quic`] runs inside it. So identities and the match key
/// are proved from end to end, and the server can neither read nor forge anything. Peers need no addresses:
/// [`Session::join`](crate::Session::join) uses the one that it is given only in messages.
pub struct WebRtc {
    quic: Quic<Room>,
    /// The peers that are in the room now.
    callees: BTreeMap<SocketAddr, Callee>,
    signalling: Signalling,
    /// The signalling server, until its end has been reported.
    server: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Callee {
    DialAt(Duration),
    Proved(PeerKey),
    Refused,
}

struct Room {
    socket: WebRtcSocket,
    arrived: VecDeque<(PeerId, Packet)>,
    /// Every peer that ever had a channel. matchbox calls one that loses the signalling server disconnected, though its
    /// channel still works, so it is for QUIC to say who is gone.
    peers: BTreeMap<SocketAddr, PeerId>,
}

/// QUIC wants socket addresses, and a peer's id has just the 128 bits of one. No packet is ever sent to it.
fn address_of(peer: PeerId) -> SocketAddr {
    SocketAddr::new(IpAddr::V6(Ipv6Addr::from_bits(peer.0.as_u128())), 1)
}

impl Socket for Room {
    fn send(&mut self, to: SocketAddr, packet: &[u8]) {
        if let (Some(&peer), Ok(channel)) = (self.peers.get(&to), self.socket.get_channel_mut(0)) {
            // On a closed channel this is packet loss.
            let _ = channel.try_send(Packet::copy_from_slice(packet), peer);
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)> {
        let (peer, packet) = self.arrived.pop_front()?;
        let length = packet.len().min(buffer.len());
        buffer[..length].copy_from_slice(&packet[..length]);
        Some((address_of(peer), length))
    }
}

impl WebRtc {
    /// Enters the server's room for this key, and waits up to ten seconds until it is in. matchbox then runs on a thread
    /// of its own until this is dropped, and binds every interface.
    ///
    /// The room's name is a hash of the key, so that strangers cannot find it: one bad offer would stop matchbox.
    ///
    /// # Errors
    /// A server's address is malformed, the signalling server does not answer, or the machine has no route for multicast.
    pub fn open(servers: &WebRtcServers, identity: &Identity, key: &MatchKey) -> io::Result<Self> {
        servers.validate().map_err(|problem| io::Error::new(io::ErrorKind::InvalidInput, problem))?;
        // matchbox would panic at the first peer.
        UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?.join_multicast_v4(&MDNS_GROUP, &Ipv4Addr::UNSPECIFIED).map_err(
            |error| {
                io::Error::new(
                    error.kind(),
                    format!("WebRTC needs a route for multicast ({error}); connect to a network, or use a relay"),
                )
            },
        )?;
        let signalling = Signalling::default();
        let (username, credential) = servers.credentials.clone().unzip();
        let (mut socket, messages) =
            WebRtcSocket::builder(format!("{}/{}", servers.signalling.trim_end_matches('/'), key.room()))
                .ice_server(RtcIceServerConfig { urls: servers.ice.clone(), username, credential })
                .signaller_builder(Arc::new(signalling.clone()))
                .add_unreliable_channel()
                .build();
        let thread = std::thread::Builder::new().name("matchbox".into());
        let thread = thread.spawn(move || futures_executor::block_on(messages))?;
        let clock = Instant::now();
        while socket.id().is_none() {
            if signalling.failure().is_some() || thread.is_finished() || clock.elapsed() > ENTRY_TIMEOUT {
                let cause = signalling.failure().unwrap_or("it does not answer");
                return Err(io::Error::other(format!("cannot reach {}: {cause}", servers.signalling)));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        let room = Room { socket, arrived: VecDeque::new(), peers: BTreeMap::new() };
        Ok(Self {
            quic: Quic::new(room, identity, key),
            callees: BTreeMap::new(),
            signalling,
            server: Some(servers.signalling.clone()),
        })
    }

    fn read_room(&mut self, now: Duration) {
        let room = self.quic.socket();
        for (peer, state) in room.socket.try_update_peers().unwrap_or_default() {
            let address = address_of(peer);
            if state == PeerState::Connected {
                room.peers.insert(address, peer);
                self.callees.entry(address).or_insert(Callee::DialAt(now));
            } else {
                self.callees.remove(&address);
            }
        }
        if let Ok(channel) = room.socket.get_channel_mut(0) {
            room.arrived.extend(channel.receive());
            room.arrived.truncate(BUFFERED_PACKETS);
        }
    }

    fn mark(&mut self, address: &str, state: Callee) {
        if let Some(callee) = address.parse().ok().and_then(|address| self.callees.get_mut(&address)) {
            *callee = state;
        }
    }

    /// Keeps track of who has answered, and says whether the session should hear of this.
    fn note(&mut self, incoming: &mut Incoming, now: Duration) -> bool {
        match incoming {
            Incoming::Connected { peer, address } => self.mark(&std::mem::take(address), Callee::Proved(*peer)),
            Incoming::Disconnected(peer) => {
                let lost = self.callees.values_mut().filter(|callee| **callee == Callee::Proved(*peer));
                lost.for_each(|callee| *callee = Callee::DialAt(now));
            }
            // Some servers have one room for all, where others' keys say nothing about this one.
            Incoming::WrongKey(address) => {
                self.mark(address, Callee::Refused);
                return false;
            }
            _ => {}
        }
        true
    }
}

impl Transport for WebRtc {
    fn connect(&mut self, _: &str) -> Result<(), String> {
        Ok(())
    }

    fn receive(&mut self, now: Duration, incoming: &mut Vec<Incoming>) {
        self.read_room(now);
        if let Some(cause) = self.signalling.failure()
            && let Some(server) = self.server.take()
        {
            let problem = format!("the signalling server {server} is gone ({cause}), so no more peers can be met");
            incoming.push(Incoming::Problem(Some(problem)));
        }
        let mut arrived = Vec::new();
        self.quic.receive(now, &mut arrived);
        arrived.retain_mut(|incoming| self.note(incoming, now));
        incoming.append(&mut arrived);
        for (address, callee) in &mut self.callees {
            if matches!(*callee, Callee::DialAt(due) if due <= now) {
                let is_dialled = self.quic.connect(&address.to_string()).is_ok();
                *callee = if is_dialled { Callee::DialAt(now + DIAL_INTERVAL) } else { Callee::Refused };
            }
        }
    }

    fn send_datagram(&mut self, to: PeerKey, bytes: &[u8]) {
        self.quic.send_datagram(to, bytes);
    }

    fn send_message(&mut self, to: PeerKey, bytes: &[u8]) {
        self.quic.send_message(to, bytes);
    }

    fn flush(&mut self) {
        self.quic.flush();
    }

    fn link(&self, to: PeerKey) -> LinkStats {
        self.quic.link(to)
    }

    fn close(&mut self) {
        self.quic.close();
    }
}
