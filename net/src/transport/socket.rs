//! Plain packets, on which [`Quic`](super::Quic) builds its two lanes.

use std::net::SocketAddr;

/// Sends and receives packets, with no promise that they arrive or who sent them. They have up to 1,200 bytes, and 9
/// more if a relay or another peer is to forward them.
pub trait Socket: Send {
    /// Sends a packet, or loses it.
    fn send(&mut self, to: SocketAddr, packet: &[u8]);

    /// Copies the next waiting packet into `buffer`, and gives its sender and length. Never blocks.
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)>;

    /// Where peers in the same home or office can reach this socket, if it knows.
    fn local_address(&self) -> Option<SocketAddr> {
        None
    }
}
