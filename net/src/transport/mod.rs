//! How bytes reach other peers.

mod quic;
mod socket;
#[cfg_attr(target_family = "wasm", path = "no_udp.rs")]
pub(crate) mod udp;
#[cfg(feature = "webrtc")]
mod webrtc;

use std::time::Duration;

use rewheel_core::replay::PeerKey;

pub use quic::Quic;
pub use socket::Socket;
pub use udp::Udp;
#[cfg(feature = "webrtc")]
pub use webrtc::{WebRtc, WebRtcServers};

/// The longest datagram that a session sends, in bytes.
pub const MAX_DATAGRAM: usize = 1100;
/// The longest reliable message that a session sends, in bytes.
pub const MAX_MESSAGE: usize = 128 * 1024;

/// Two lanes to authenticated peers: datagrams, and reliable ordered messages.
///
/// A transport vouches that bytes are unchanged and come from the peer that it names, and that this peer may be in the
/// match. No call blocks. Sending to a peer that is not connected does nothing.
pub trait Transport: Send {
    /// Starts to connect to an address: one that the player gave, or that [`Incoming::Connected`] gave on another
    /// peer. A session calls it again for as long as it needs a connection and has none.
    ///
    /// # Errors
    /// Says why this can never be an address to connect to.
    fn connect(&mut self, address: &str) -> Result<(), String>;

    /// The same for a peer whose key is known, which a transport may reach in other ways too. The address is empty if
    /// none is known.
    ///
    /// # Errors
    /// As [`connect`](Self::connect).
    fn connect_to(&mut self, peer: PeerKey, address: &str) -> Result<(), String> {
        let _ = peer;
        if address.is_empty() { Ok(()) } else { self.connect(address) }
    }

    /// Appends what has arrived. Called at the start of each frame, with a time that never runs backwards.
    fn receive(&mut self, now: Duration, incoming: &mut Vec<Incoming>);

    /// Queues bytes that may be lost, repeated or reordered. At most [`MAX_DATAGRAM`].
    fn send_datagram(&mut self, to: PeerKey, bytes: &[u8]);

    /// Queues bytes that arrive whole and in order while the connection lasts. At most [`MAX_MESSAGE`].
    fn send_message(&mut self, to: PeerKey, bytes: &[u8]);

    /// Sends what is queued. Called at the end of each frame.
    fn flush(&mut self);

    /// The state of the connection to a peer.
    fn link(&self, to: PeerKey) -> LinkStats;

    /// Tells every peer at once that this one is gone. Called last, when a session has ended.
    fn close(&mut self) {}
}

/// What a transport hands to a session.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Incoming {
    /// A peer is connected. If it already was, messages before this one may have been lost.
    Connected {
        /// Who it proved to be.
        peer: PeerKey,
        /// Where other peers can reach it; empty if that is not known, or the transport finds peers by itself.
        address: String,
    },
    /// The last connection to a peer has ended.
    Disconnected(PeerKey),
    /// The peer at this address has another match key.
    WrongKey(String),
    /// A datagram.
    Datagram(PeerKey, Vec<u8>),
    /// A reliable message.
    Message(PeerKey, Vec<u8>),
    /// What now keeps the transport from finding or reaching peers, in words for the player; `None` once that is over.
    Problem(Option<String>),
}

/// How packets reach a peer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathKind {
    /// Straight to its address.
    #[default]
    Direct,
    /// Through a [relay](crate::relay).
    Relayed,
    /// Through a third peer.
    Forwarded,
}

/// Measurements of one connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkStats {
    /// The smoothed round-trip time.
    pub ping: Duration,
    /// Bytes sent so far, with IP and UDP headers.
    pub sent_bytes: u64,
    /// Bytes of reliable messages that wait to be sent. A session adds bulk data only while this is 0.
    pub backlog: usize,
    /// How its packets go.
    pub path: PathKind,
}
