//! One QUIC connection: the proof of the match key, then messages and datagrams.
//!
//! Each end opens one stream. It begins with the 32 bytes of that end's proof, which the server sends only after it has
//! checked the client's. Messages follow, each after its length as four bytes, little-endian.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use quinn_proto::{Connection, ConnectionError, Dir, Event, StreamId, VarInt};
use rewheel_core::replay::PeerKey;
use tracing::debug;
use web_time::Instant;

use super::carrier::{Carrier, Path};
use super::paths::Paths;
use super::probe::{OwnAddresses, Probe, ProbeKeys};
use super::tls;
use crate::MatchKey;
use crate::transport::{Incoming, MAX_MESSAGE, Socket};

/// A peer that lets this many bytes pile up is not reading, and is dropped.
const MAX_BACKLOG: usize = 1 << 20;
const PROOF_BYTES: usize = blake3::OUT_LEN;

/// Why a connection is closed, as QUIC's application error code.
#[derive(Clone, Copy, Debug)]
pub(super) enum CloseCode {
    Done = 0,
    WrongKey = 1,
    OverLimit = 2,
}

pub(super) struct Link {
    pub(super) connection: Connection,
    pub(super) opened: Instant,
    pub(super) paths: Paths,
    /// This peer's address, as the other end last saw it.
    pub(super) seen_at: Option<SocketAddr>,
    /// Set once the other end has proved the match key.
    pub(super) peer: Option<PeerKey>,
    /// Set once the TLS handshake is done.
    secured: Option<tls::Secured>,
    probe_keys: Option<ProbeKeys>,
    /// How many frames had arrived when that was last looked at.
    frames_received: u64,
    sending: Option<StreamId>,
    receiving: Option<StreamId>,
    unsent: VecDeque<u8>,
    unparsed: Vec<u8>,
}

impl Link {
    pub(super) fn new(connection: Connection, opened: Instant, paths: Paths) -> Self {
        Self {
            connection,
            opened,
            paths,
            seen_at: None,
            peer: None,
            secured: None,
            probe_keys: None,
            frames_received: 0,
            sending: None,
            receiving: None,
            unsent: VecDeque::new(),
            unparsed: Vec::new(),
        }
    }

    pub(super) fn is_pending(&self) -> bool {
        self.peer.is_none() && !self.connection.is_closed()
    }

    /// The peer at the other end, while the connection lasts.
    pub(super) fn live_peer(&self) -> Option<PeerKey> {
        self.peer.filter(|_| !self.connection.is_closed())
    }

    /// The address that QUIC has for the other end, whichever path is active.
    pub(super) fn nominal_address(&self) -> SocketAddr {
        self.connection.remote_address()
    }

    /// Where others might reach the other end; empty if this peer does not reach it directly.
    pub(super) fn address(&self) -> String {
        self.paths.active().and_then(Path::address).map(|address| address.to_string()).unwrap_or_default()
    }

    pub(super) fn backlog(&self) -> usize {
        self.unsent.len()
    }

    pub(super) fn close(&mut self, now: Instant, why: CloseCode) {
        debug!(address = %self.nominal_address(), ?why, "closing a connection");
        self.connection.close(now, VarInt::from_u32(why as u32), Bytes::new());
    }

    pub(super) fn send_message(&mut self, now: Instant, bytes: &[u8]) {
        if bytes.len() > MAX_MESSAGE || self.unsent.len() > MAX_BACKLOG {
            return self.close(now, CloseCode::OverLimit);
        }
        self.unsent.extend((bytes.len() as u32).to_le_bytes());
        self.unsent.extend(bytes);
    }

    /// Takes a probe if it belongs to this connection, and gives the bytes sent in answer.
    pub(super) fn receive_probe(
        &mut self,
        clock: Duration,
        path: Path,
        packet: &[u8],
        carrier: &mut Carrier<impl Socket>,
    ) -> Option<u64> {
        let keys = self.probe_keys.as_ref().filter(|_| !self.connection.is_closed())?;
        let probe = keys.open(packet)?;
        self.paths.note_heard(clock);
        match probe {
            Probe::Ping { id, is_deaf, own } => {
                let relayed = own.relay_id.filter(|_| carrier.relay.is_some()).map(Path::Relay);
                let direct = own.addresses.into_iter().flatten().filter(|_| carrier.allows_direct_paths());
                for path in direct.map(Path::Direct).chain(relayed).chain([path]) {
                    self.paths.add(path, clock);
                }
                if is_deaf {
                    self.paths.doubt(clock);
                }
                Some(carrier.send(path, &keys.seal(&Probe::Pong { id, seen_at: path.address() })))
            }
            Probe::Pong { id, seen_at } => {
                self.paths.note_answer(id, clock);
                self.seen_at = seen_at.or(self.seen_at);
                Some(0)
            }
        }
    }

    /// Sends the pings that are due, and gives their bytes.
    pub(super) fn send_pings(
        &mut self,
        clock: Duration,
        own: &OwnAddresses,
        carrier: &mut Carrier<impl Socket>,
    ) -> u64 {
        let Some(keys) = self.probe_keys.as_ref().filter(|_| !self.connection.is_closed()) else { return 0 };
        let frames = self.connection.stats().frame_rx;
        let frames_received = frames.acks + frames.datagram + frames.stream;
        if std::mem::replace(&mut self.frames_received, frames_received) != frames_received {
            self.paths.note_heard(clock);
        }
        let is_deaf = self.paths.is_deaf(clock);
        if is_deaf {
            self.paths.doubt(clock);
        }
        let pings = std::iter::from_fn(|| self.paths.next_ping(clock));
        pings.map(|(path, id)| carrier.send(path, &keys.seal(&Probe::Ping { id, is_deaf, own: own.clone() }))).sum()
    }

    /// Sends the packets that QUIC has ready, and gives their bytes. A handshake tries every path at once.
    pub(super) fn send_packets(
        &mut self,
        now: Instant,
        clock: Duration,
        packet: &mut Vec<u8>,
        carrier: &mut Carrier<impl Socket>,
    ) -> u64 {
        self.write();
        let paths = match self.peer {
            Some(_) => self.paths.in_use(clock),
            None if self.connection.is_closed() && self.paths.active().is_none() => Vec::new(),
            None => self.paths.all().collect(),
        };
        let mut bytes = 0;
        packet.clear();
        while let Some(transmit) = self.connection.poll_transmit(now, 1, packet) {
            bytes += paths.iter().map(|&path| carrier.send(path, &packet[..transmit.size])).sum::<u64>();
            packet.clear();
        }
        bytes
    }

    /// Hands waiting bytes to QUIC, as far as its window allows.
    fn write(&mut self) {
        if self.unsent.is_empty() || self.connection.is_closed() {
            return;
        }
        self.sending = self.sending.or_else(|| self.connection.streams().open(Dir::Uni));
        let Some(stream) = self.sending else { return };
        if let Ok(written) = self.connection.send_stream(stream).write(self.unsent.make_contiguous()) {
            self.unsent.drain(..written);
        }
    }

    pub(super) fn read(&mut self, now: Instant, key: &MatchKey, incoming: &mut Vec<Incoming>) {
        let is_client = self.connection.side().is_client();
        while let Some(event) = self.connection.poll() {
            match event {
                Event::Connected => {
                    self.secured = tls::secured(&self.connection);
                    if let (true, Some(tls::Secured { binding, .. })) = (is_client, &self.secured) {
                        self.unsent.extend(key.proof(binding, false).as_bytes());
                    }
                }
                Event::ConnectionLost { reason: ConnectionError::ApplicationClosed(close) }
                    if is_client && close.error_code == VarInt::from_u32(CloseCode::WrongKey as u32) =>
                {
                    incoming.push(Incoming::WrongKey(self.nominal_address().to_string()));
                }
                _ => {}
            }
        }
        self.read_stream();
        if self.is_pending() {
            self.check_proof(now, key, incoming);
        }
        if let Some(peer) = self.peer {
            self.split_messages(now, peer, incoming);
        }
        while let Some(datagram) = self.connection.datagrams().recv() {
            incoming.extend(self.peer.map(|peer| Incoming::Datagram(peer, datagram.into())));
        }
    }

    fn read_stream(&mut self) {
        self.receiving = self.receiving.or_else(|| self.connection.streams().accept(Dir::Uni));
        let Some(stream) = self.receiving.filter(|_| self.secured.is_some()) else { return };
        let mut stream = self.connection.recv_stream(stream);
        let Ok(mut chunks) = stream.read(true) else { return };
        while let Ok(Some(chunk)) = chunks.next(usize::MAX) {
            self.unparsed.extend_from_slice(&chunk.bytes);
        }
        // Whether there is flow-control credit to send does not matter: every frame ends by polling for packets.
        let _ = chunks.finalize();
    }

    fn check_proof(&mut self, now: Instant, key: &MatchKey, incoming: &mut Vec<Incoming>) {
        let (Some(tls::Secured { peer, binding }), Some(proof)) =
            (self.secured, self.unparsed.first_chunk::<PROOF_BYTES>())
        else {
            return;
        };
        let is_client = self.connection.side().is_client();
        if key.proof(&binding, is_client) != *proof {
            return self.close(now, CloseCode::WrongKey);
        }
        if !is_client {
            self.unsent.extend(key.proof(&binding, true).as_bytes());
        }
        self.unparsed.drain(..PROOF_BYTES);
        self.peer = Some(peer);
        self.probe_keys = Some(ProbeKeys::new(&binding, is_client));
        incoming.push(Incoming::Connected { peer, address: self.address() });
    }

    fn split_messages(&mut self, now: Instant, peer: PeerKey, incoming: &mut Vec<Incoming>) {
        let mut rest = &self.unparsed[..];
        while let Some((length, body)) = rest.split_first_chunk::<4>() {
            let length = u32::from_le_bytes(*length) as usize;
            if length > MAX_MESSAGE {
                self.unparsed.clear();
                return self.close(now, CloseCode::OverLimit);
            }
            let Some((message, after)) = body.split_at_checked(length) else { break };
            incoming.push(Incoming::Message(peer, message.to_vec()));
            rest = after;
        }
        let used = self.unparsed.len() - rest.len();
        self.unparsed.drain(..used);
    }
}
