//! One QUIC connection: the proof of the match key, then messages and datagrams.
//!
//! Each end opens one stream. It begins with the 32 bytes of that end's proof, which the server sends only after it has
//! checked the client's. Messages follow, each after its length as four bytes, little-endian.

use std::collections::VecDeque;
use std::time::Instant;

use bytes::Bytes;
use quinn_proto::{Connection, ConnectionError, Dir, Event, StreamId, VarInt};
use rewheel_core::replay::PeerKey;
use tracing::debug;

use super::tls;
use crate::MatchKey;
use crate::transport::{Incoming, MAX_MESSAGE};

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
    /// Set once the other end has proved the match key.
    pub(super) peer: Option<PeerKey>,
    /// Set once the TLS handshake is done.
    secured: Option<tls::Secured>,
    sending: Option<StreamId>,
    receiving: Option<StreamId>,
    unsent: VecDeque<u8>,
    unparsed: Vec<u8>,
}

impl Link {
    pub(super) fn new(connection: Connection, opened: Instant) -> Self {
        Self {
            connection,
            opened,
            peer: None,
            secured: None,
            sending: None,
            receiving: None,
            unsent: VecDeque::new(),
            unparsed: Vec::new(),
        }
    }

    pub(super) fn is_pending(&self) -> bool {
        self.peer.is_none() && !self.connection.is_closed()
    }

    pub(super) fn backlog(&self) -> usize {
        self.unsent.len()
    }

    pub(super) fn close(&mut self, now: Instant, why: CloseCode) {
        debug!(address = %self.connection.remote_address(), ?why, "closing a connection");
        self.connection.close(now, VarInt::from_u32(why as u32), Bytes::new());
    }

    pub(super) fn send_message(&mut self, now: Instant, bytes: &[u8]) {
        if bytes.len() > MAX_MESSAGE || self.unsent.len() > MAX_BACKLOG {
            return self.close(now, CloseCode::OverLimit);
        }
        self.unsent.extend((bytes.len() as u32).to_le_bytes());
        self.unsent.extend(bytes);
    }

    /// Hands waiting bytes to QUIC, as far as its window allows.
    pub(super) fn write(&mut self) {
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
                    incoming.push(Incoming::WrongKey(self.connection.remote_address().to_string()));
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
        incoming.push(Incoming::Connected { peer, address: self.connection.remote_address().to_string() });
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
