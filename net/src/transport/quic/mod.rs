//! The default transport: QUIC on one socket, with no threads and no clock of its own.

mod carrier;
mod dialling;
mod link;
mod paths;
mod probe;
mod tls;
mod tuning;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use quinn_proto::{ClientConfig, ConnectionHandle, DatagramEvent, Endpoint, EndpointConfig, ServerConfig, Transmit};
use rewheel_core::replay::PeerKey;
use tracing::trace;
use web_time::Instant;

use self::carrier::{Carrier, Neighbour, Path, tag_of};
use self::dialling::Dialling;
use self::link::{CloseCode, Link};
use self::paths::Paths;
use self::probe::{OwnAddresses, PROBE};
use super::{Incoming, LinkStats, Socket, Transport, Udp};
use crate::identity::random_bytes;
use crate::relay::packet::start_of;
use crate::relay::{RelayAccess, RelayClient};
use crate::{Identity, MatchKey};

/// Incoming connections that have yet to prove the key. One more replaces the oldest.
const MAX_PENDING: usize = 64;
/// With this many pending, a caller must first show that it can receive at its address.
const PENDING_BEFORE_RETRY: usize = 32;
/// A handshake costs about 0.3 ms, so this keeps a flood of them from eating the frame.
const HANDSHAKES_PER_FRAME: usize = 4;
/// The rest of a flood is left to overflow the socket's buffer.
const PACKETS_PER_FRAME: usize = 2048;
/// Connections of every kind.
const MAX_LINKS: usize = 256;
/// Two peers that dial each other at once may finish their handshakes in opposite orders, so neither closes the spare.
const LINKS_PER_PEER: usize = 2;
/// The size of the receive buffer, in bytes. Peers send no packet as long as this.
const ETHERNET_MTU: usize = 1500;

/// QUIC over a [`Socket`]. Each connection proves the peer's [`Identity`] and, bound to that TLS session, the
/// [`MatchKey`]. Addresses are written `192.0.2.1:4000` or `[2001:db8::1]:4000`.
///
/// A connection takes the best path that works: direct, through [a relay](Self::with_relay), or through a third peer
/// that reaches both ends directly. It changes path without a break, also when an end's address changes.
pub struct Quic<S: Socket = Udp> {
    carrier: Carrier<S>,
    key: MatchKey,
    endpoint: Endpoint,
    client: ClientConfig,
    /// quinn counts time in `Instant`s; only differences from this one matter.
    origin: Instant,
    now: Instant,
    seed: Option<[u8; 32]>,
    dialling: Dialling,
    /// The problem that the session was last told of.
    problem: Option<String>,
    links: BTreeMap<ConnectionHandle, Link>,
    routes: BTreeMap<PeerKey, Route>,
    packet: Vec<u8>,
}

/// The proved connections to one peer, oldest first. All receive, and the newest sends.
struct Route {
    since: Instant,
    links: Vec<ConnectionHandle>,
    sent_bytes: u64,
}

impl<S: Socket> Quic<S> {
    /// Listens on `socket`, and dials from it.
    pub fn new(socket: S, identity: &Identity, key: &MatchKey) -> Self {
        Self::seeded(socket, identity, key, None)
    }

    /// With a seed, the sizes and times of packets repeat from run to run. TLS draws its secrets afresh all the same.
    pub(crate) fn seeded(socket: S, identity: &Identity, key: &MatchKey, seed: Option<[u8; 32]>) -> Self {
        let (client, server) = tls::configure(identity);
        let mut client = ClientConfig::new(client);
        let mut server = ServerConfig::with_crypto(server);
        client.transport_config(tuning::transport_config());
        server.transport_config(tuning::transport_config());
        let mut endpoint = EndpointConfig::default();
        // QUIC's fixed bit, 0x40, must stay set: it tells QUIC packets from probes and forwarded ones.
        endpoint.grease_quic_bit(false);
        let endpoint = Endpoint::new(Arc::new(endpoint), Some(Arc::new(server)), false, seed);
        let origin = Instant::now();
        Self {
            carrier: Carrier::new(socket),
            key: key.clone(),
            endpoint,
            client,
            origin,
            now: origin,
            seed,
            dialling: Dialling::default(),
            problem: None,
            links: BTreeMap::new(),
            routes: BTreeMap::new(),
            packet: Vec::new(),
        }
    }

    /// Meets the peers that have the same key at a relay, and plays through it with those that it cannot reach
    /// directly. A guest then [joins](crate::Session::join) at the relay's address.
    #[must_use]
    pub fn with_relay(mut self, access: RelayAccess) -> Self {
        let secret = self.seed.map_or_else(random_bytes, |seed| start_of(blake3::hash(&seed).as_bytes()));
        self.carrier.relay = Some(RelayClient::new(access, &self.key, secret));
        self
    }

    #[cfg(feature = "webrtc")]
    pub(crate) fn socket(&mut self) -> &mut S {
        &mut self.carrier.socket
    }

    /// The time since the transport was made.
    fn clock(&self) -> Duration {
        self.now - self.origin
    }

    fn read_socket(&mut self) {
        let mut buffer = [0; ETHERNET_MTU];
        let mut handshakes = 0;
        let clock = self.clock();
        for _ in 0..PACKETS_PER_FRAME {
            let Some((from, length)) = self.carrier.socket.receive(&mut buffer) else { break };
            match self.carrier.receive(clock, from, &mut buffer[..length]) {
                Some((path, packet @ [PROBE, ..])) => self.receive_probe(path, packet),
                Some((path, packet)) => self.receive_packet(path, packet, &mut handshakes),
                None => {}
            }
        }
    }

    fn receive_probe(&mut self, path: Path, packet: &[u8]) {
        let clock = self.clock();
        for link in self.links.values_mut() {
            if let Some(bytes) = link.receive_probe(clock, path, packet, &mut self.carrier) {
                return count_sent(&mut self.routes, link.peer, bytes);
            }
        }
    }

    fn receive_packet(&mut self, path: Path, packet: &[u8], handshakes: &mut usize) {
        let clock = self.clock();
        let mut route_from = |address| {
            self.packet.clear();
            self.endpoint.handle(self.now, address, None, None, BytesMut::from(packet), &mut self.packet)
        };
        let mut event = route_from(path.nominal_address());
        // QUIC would take another address for a migration, which only a client may make.
        if let Some(DatagramEvent::ConnectionEvent(handle, _)) = &event
            && let Some(address) = self.links.get(handle).map(Link::nominal_address)
            && address != path.nominal_address()
        {
            event = route_from(address);
        }
        let reply = match event {
            Some(DatagramEvent::ConnectionEvent(handle, event)) => {
                if let Some(link) = self.links.get_mut(&handle) {
                    link.connection.handle_event(event);
                    if link.is_pending() {
                        link.paths.note_handshake(path, clock);
                    }
                }
                None
            }
            Some(DatagramEvent::NewConnection(caller)) => self.answer(caller, path, handshakes),
            Some(DatagramEvent::Response(reply)) => Some(reply),
            None => None,
        };
        if let Some(reply) = reply {
            self.carrier.send(path, &self.packet[..reply.size]);
        }
    }

    fn answer(&mut self, caller: quinn_proto::Incoming, path: Path, handshakes: &mut usize) -> Option<Transmit> {
        let is_caller = |link: &Link| link.is_pending() && link.connection.side().is_server();
        let pending = self.links.values().filter(|link| is_caller(link)).count();
        if pending >= PENDING_BEFORE_RETRY && !caller.remote_address_validated() && caller.may_retry() {
            trace!(address = %caller.remote_address(), pending, "asking a caller to prove its address first");
            return self.endpoint.retry(caller, &mut self.packet).ok();
        }
        if *handshakes >= HANDSHAKES_PER_FRAME || self.links.len() >= MAX_LINKS {
            trace!(address = %caller.remote_address(), "ignoring a caller: too many handshakes or connections");
            self.endpoint.ignore(caller);
            return None;
        }
        *handshakes += 1;
        let oldest = self.links.values_mut().filter(|link| is_caller(link)).min_by_key(|link| link.opened);
        if let Some(oldest) = oldest.filter(|_| pending >= MAX_PENDING) {
            oldest.close(self.now, CloseCode::OverLimit);
        }
        match self.endpoint.accept(caller, self.now, &mut self.packet, None) {
            Ok((handle, connection)) => {
                let mut paths = Paths::new([], self.clock());
                paths.note_handshake(path, self.clock());
                self.links.insert(handle, Link::new(connection, self.now, paths));
                None
            }
            Err(error) => error.response,
        }
    }

    /// Drops closed connections from the routes, and says which peers are gone or now use another connection.
    fn prune_routes(&mut self, incoming: &mut Vec<Incoming>) {
        self.routes.retain(|&peer, route| {
            let spare = route.links.len().saturating_sub(LINKS_PER_PEER);
            for handle in &route.links[..spare] {
                if let Some(link) = self.links.get_mut(handle) {
                    link.close(self.now, CloseCode::Done);
                }
            }
            let before = route.links.len();
            route.links.retain(|handle| self.links.get(handle).is_some_and(|link| !link.connection.is_closed()));
            match route.links.last() {
                None => incoming.push(Incoming::Disconnected(peer)),
                Some(newest) if route.links.len() < before => {
                    incoming.push(Incoming::Connected { peer, address: self.links[newest].address() });
                }
                Some(_) => {}
            }
            !route.links.is_empty()
        });
    }

    /// Makes a connection that has just been proved the one that sends to its peer.
    fn add_to_route(&mut self, handle: ConnectionHandle, peer: PeerKey) {
        let clock = self.clock();
        let known = self.known_paths(peer);
        if let Some(link) = self.links.get_mut(&handle) {
            for path in known {
                link.paths.add(path, clock);
            }
            // The path that brought the handshake may work in that direction only.
            link.paths.doubt(clock);
        }
        let new_route = || Route { since: self.now, links: Vec::new(), sent_bytes: 0 };
        self.routes.entry(peer).or_insert_with(new_route).links.push(handle);
    }

    /// Lists the peers that are reached directly, and lets every connection go through them.
    fn find_neighbours(&mut self) {
        for neighbour in self.carrier.neighbours.drain(..) {
            count_sent(&mut self.routes, Some(neighbour.peer), neighbour.forwarded_bytes);
        }
        let mut routes: Vec<_> = self.routes.iter().collect();
        routes.sort_by_key(|(_, route)| route.since);
        for (&peer, route) in routes {
            for (age, link) in route.links.iter().rev().filter_map(|handle| self.links.get(handle)).enumerate() {
                let active = link.paths.active().and_then(Path::address);
                let spare = link.paths.proven_addresses().filter(|&address| Some(address) != active);
                self.carrier.neighbours.extend(active.into_iter().chain(spare).map(|address| Neighbour {
                    peer,
                    address,
                    is_in_use: age == 0 && Some(address) == active,
                    forwarded_bytes: 0,
                }));
            }
        }
        let clock = self.clock();
        for link in self.links.values_mut() {
            if let Some(peer) = link.live_peer() {
                link.paths.set_forwarders(tag_of(peer), self.carrier.forwarders(), clock);
            }
        }
    }

    fn own_addresses(&self) -> OwnAddresses {
        let relay = self.carrier.relay.as_ref();
        let mut own = OwnAddresses { relay_id: relay.map(|relay| relay.id), ..OwnAddresses::default() };
        if self.carrier.allows_direct_paths() {
            // Behind some routers each peer sees another address, so always the same one is asked.
            let witness = self.carrier.neighbours.iter().find(|neighbour| neighbour.is_in_use);
            let seen_by_a_peer = witness.and_then(|witness| self.newest_link(witness.peer)?.seen_at);
            let seen_by_the_relay = relay.and_then(|relay| relay.seen_at);
            let seen_by_a_peer = seen_by_a_peer.filter(|&address| Some(address) != seen_by_the_relay);
            own.addresses = [seen_by_the_relay, seen_by_a_peer, self.carrier.socket.local_address()];
        }
        own
    }

    fn report_problem(&mut self, incoming: &mut Vec<Incoming>) {
        let problem = self.carrier.relay.as_ref().and_then(|relay| relay.problem(self.dialling.is_looking));
        if problem != self.problem {
            incoming.push(Incoming::Problem(problem.clone()));
            self.problem = problem;
        }
    }

    fn newest_link(&self, to: PeerKey) -> Option<&Link> {
        self.links.get(self.routes.get(&to)?.links.last()?)
    }

    fn sending_link(&mut self, to: PeerKey) -> Option<&mut Link> {
        self.links.get_mut(self.routes.get(&to)?.links.last()?)
    }
}

fn count_sent(routes: &mut BTreeMap<PeerKey, Route>, to: Option<PeerKey>, bytes: u64) {
    if let Some(route) = to.and_then(|peer| routes.get_mut(&peer)) {
        route.sent_bytes += bytes;
    }
}

fn parse_address(address: &str) -> Result<SocketAddr, String> {
    address.parse().map_err(|_| "it must be an IP address and a port".to_owned())
}

impl<S: Socket> Transport for Quic<S> {
    fn connect(&mut self, address: &str) -> Result<(), String> {
        self.dial_address(parse_address(address)?)
    }

    fn connect_to(&mut self, peer: PeerKey, address: &str) -> Result<(), String> {
        self.dial_peer(peer, (!address.is_empty()).then(|| parse_address(address)).transpose()?)
    }

    fn receive(&mut self, now: Duration, incoming: &mut Vec<Incoming>) {
        self.now = self.now.max(self.origin + now);
        self.read_socket();
        let mut proved = Vec::new();
        for (&handle, link) in &mut self.links {
            link.connection.handle_timeout(self.now);
            let was_proved = link.peer.is_some();
            link.read(self.now, &self.key, incoming);
            proved.extend(link.peer.filter(|_| !was_proved).map(|peer| (handle, peer)));
            while let Some(event) = link.connection.poll_endpoint_events() {
                if let Some(event) = self.endpoint.handle_event(handle, event) {
                    link.connection.handle_event(event);
                }
            }
        }
        for &(handle, peer) in &proved {
            self.add_to_route(handle, peer);
        }
        self.close_stale_handshakes(proved.iter().map(|&(handle, _)| handle));
        self.prune_routes(incoming);
        self.links.retain(|_, link| !link.connection.is_drained());
        self.find_neighbours();
        self.dial_the_room();
        self.report_problem(incoming);
    }

    fn send_datagram(&mut self, to: PeerKey, bytes: &[u8]) {
        if let Some(link) = self.sending_link(to) {
            // One that cannot be sent is lost, as any may be.
            let _ = link.connection.datagrams().send(Bytes::copy_from_slice(bytes), true);
        }
    }

    fn send_message(&mut self, to: PeerKey, bytes: &[u8]) {
        let now = self.now;
        if let Some(link) = self.sending_link(to) {
            link.send_message(now, bytes);
        }
    }

    fn flush(&mut self) {
        let clock = self.clock();
        let own = self.own_addresses();
        self.carrier.stay_in_the_room(clock);
        for link in self.links.values_mut() {
            let pings = link.send_pings(clock, &own, &mut self.carrier);
            let packets = link.send_packets(self.now, clock, &mut self.packet, &mut self.carrier);
            count_sent(&mut self.routes, link.peer, pings + packets);
        }
    }

    fn link(&self, to: PeerKey) -> LinkStats {
        let stats = self.routes.get(&to).zip(self.newest_link(to)).map(|(route, link)| LinkStats {
            ping: link.connection.rtt(),
            sent_bytes: route.sent_bytes,
            backlog: link.backlog(),
            path: link.paths.active().map(Path::kind).unwrap_or_default(),
        });
        stats.unwrap_or_default()
    }

    fn close(&mut self) {
        for link in self.links.values_mut() {
            link.close(self.now, CloseCode::Done);
        }
        self.flush();
        self.carrier.leave_the_room();
    }
}
