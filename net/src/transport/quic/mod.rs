//! The default transport: QUIC on one socket, with no threads and no clock of its own.

mod link;
mod tls;
mod tuning;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::{Bytes, BytesMut};
use quinn_proto::{ClientConfig, ConnectionHandle, DatagramEvent, Endpoint, EndpointConfig, ServerConfig, Transmit};
use rewheel_core::replay::PeerKey;
use tracing::trace;

use self::link::{CloseCode, Link};
use super::{Incoming, LinkStats, Socket, Transport, Udp};
use crate::{Identity, MatchKey};

/// Time for a connection to prove the match key.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(8);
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
/// What the system adds to each packet, for the statistics.
const UDP_IPV4_HEADER_BYTES: u64 = 28;
const UDP_IPV6_HEADER_BYTES: u64 = 48;

/// QUIC over a [`Socket`]. Each connection proves the peer's [`Identity`] and, bound to that TLS session, the
/// [`MatchKey`]. Addresses are written `192.0.2.1:4000` or `[2001:db8::1]:4000`.
pub struct Quic<S: Socket = Udp> {
    socket: S,
    key: MatchKey,
    endpoint: Endpoint,
    client: ClientConfig,
    /// quinn counts time in `Instant`s; only differences from this one matter.
    origin: Instant,
    now: Instant,
    links: BTreeMap<ConnectionHandle, Link>,
    routes: BTreeMap<PeerKey, Route>,
    packet: Vec<u8>,
}

/// The proved connections to one peer, oldest first. All receive, and the newest sends.
#[derive(Default)]
struct Route {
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
        let endpoint = Endpoint::new(Arc::new(EndpointConfig::default()), Some(Arc::new(server)), false, seed);
        let origin = Instant::now();
        Self {
            socket,
            key: key.clone(),
            endpoint,
            client,
            origin,
            now: origin,
            links: BTreeMap::new(),
            routes: BTreeMap::new(),
            packet: Vec::new(),
        }
    }

    #[cfg(feature = "webrtc")]
    pub(crate) fn socket(&mut self) -> &mut S {
        &mut self.socket
    }

    fn read_socket(&mut self) {
        let mut buffer = [0; ETHERNET_MTU];
        let mut handshakes = 0;
        for _ in 0..PACKETS_PER_FRAME {
            let Some((from, length)) = self.socket.receive(&mut buffer) else { break };
            let data = BytesMut::from(&buffer[..length]);
            self.packet.clear();
            let reply = match self.endpoint.handle(self.now, from, None, None, data, &mut self.packet) {
                Some(DatagramEvent::ConnectionEvent(handle, event)) => {
                    if let Some(link) = self.links.get_mut(&handle) {
                        link.connection.handle_event(event);
                    }
                    None
                }
                Some(DatagramEvent::NewConnection(caller)) => self.answer(caller, &mut handshakes),
                Some(DatagramEvent::Response(reply)) => Some(reply),
                None => None,
            };
            if let Some(reply) = reply {
                self.socket.send(reply.destination, &self.packet[..reply.size]);
            }
        }
    }

    fn answer(&mut self, caller: quinn_proto::Incoming, handshakes: &mut usize) -> Option<Transmit> {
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
                self.links.insert(handle, Link::new(connection, self.now));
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
                    let address = self.links[newest].connection.remote_address().to_string();
                    incoming.push(Incoming::Connected { peer, address });
                }
                Some(_) => {}
            }
            !route.links.is_empty()
        });
    }

    fn sending_link(&mut self, to: PeerKey) -> Option<&mut Link> {
        self.links.get_mut(self.routes.get(&to)?.links.last()?)
    }
}

impl<S: Socket> Transport for Quic<S> {
    fn connect(&mut self, address: &str) -> Result<(), String> {
        let remote: SocketAddr = address.parse().map_err(|_| "it must be an IP address and a port".to_owned())?;
        if self.links.len() < MAX_LINKS {
            let dialled = self.endpoint.connect(self.now, self.client.clone(), remote, "rewheel");
            let (handle, connection) = dialled.map_err(|error| error.to_string())?;
            self.links.insert(handle, Link::new(connection, self.now));
        }
        Ok(())
    }

    fn receive(&mut self, now: Duration, incoming: &mut Vec<Incoming>) {
        self.now = self.now.max(self.origin + now);
        self.read_socket();
        let mut reached = Vec::new();
        for (&handle, link) in &mut self.links {
            link.connection.handle_timeout(self.now);
            let was_proved = link.peer.is_some();
            link.read(self.now, &self.key, incoming);
            if let Some(peer) = link.peer.filter(|_| !was_proved) {
                self.routes.entry(peer).or_default().links.push(handle);
                reached.push(link.connection.remote_address());
            }
            while let Some(event) = link.connection.poll_endpoint_events() {
                if let Some(event) = self.endpoint.handle_event(handle, event) {
                    link.connection.handle_event(event);
                }
            }
        }
        for link in self.links.values_mut().filter(|link| link.is_pending()) {
            // Earlier attempts at an address that has answered are of no more use, unless they are all but done.
            let connection = &link.connection;
            let overtaken = connection.side().is_client()
                && connection.is_handshaking()
                && reached.contains(&connection.remote_address());
            if overtaken || self.now - link.opened > HANDSHAKE_TIMEOUT {
                link.close(self.now, CloseCode::Done);
            }
        }
        self.prune_routes(incoming);
        self.links.retain(|_, link| !link.connection.is_drained());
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
        for link in self.links.values_mut() {
            link.write();
            self.packet.clear();
            while let Some(transmit) = link.connection.poll_transmit(self.now, 1, &mut self.packet) {
                self.socket.send(transmit.destination, &self.packet[..transmit.size]);
                if let Some(route) = link.peer.and_then(|peer| self.routes.get_mut(&peer)) {
                    let ip_and_udp_headers =
                        if transmit.destination.is_ipv4() { UDP_IPV4_HEADER_BYTES } else { UDP_IPV6_HEADER_BYTES };
                    route.sent_bytes += transmit.size as u64 + ip_and_udp_headers;
                }
                self.packet.clear();
            }
        }
    }

    fn link(&self, to: PeerKey) -> LinkStats {
        let stats = self.routes.get(&to).and_then(|route| {
            let link = self.links.get(route.links.last()?)?;
            Some(LinkStats { ping: link.connection.rtt(), sent_bytes: route.sent_bytes, backlog: link.backlog() })
        });
        stats.unwrap_or_default()
    }

    fn close(&mut self) {
        for link in self.links.values_mut() {
            link.close(self.now, CloseCode::Done);
        }
        self.flush();
    }
}
