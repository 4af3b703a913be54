//! What stands for UDP in WebAssembly, which has none.

use std::io;
use std::net::SocketAddr;

use super::Socket;

/// A UDP socket, of which there can be none on this target. Give [`Quic`](super::Quic) another [`Socket`].
#[derive(Debug)]
pub enum Udp {}

impl Udp {
    /// Binds to a local address.
    ///
    /// # Errors
    /// Always, on this target.
    pub fn bind(_: SocketAddr) -> io::Result<Self> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "WebAssembly has no UDP; play through a relay instead"))
    }

    /// The address that it is bound to.
    pub fn address(&self) -> SocketAddr {
        match *self {}
    }
}

impl Socket for Udp {
    fn send(&mut self, _: SocketAddr, _: &[u8]) {
        match *self {}
    }

    fn receive(&mut self, _: &mut [u8]) -> Option<(SocketAddr, usize)> {
        match *self {}
    }
}
