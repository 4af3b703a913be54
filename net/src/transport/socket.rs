//! Plain packets, on which [`Quic`](super::Quic) builds its two lanes.

use std::io;
use std::net::{IpAddr, SocketAddr, UdpSocket};

/// Sends and receives packets of up to 1,200 bytes, with no promise that they arrive or who sent them.
pub trait Socket: Send {
    /// Sends a packet, or loses it.
    fn send(&mut self, to: SocketAddr, packet: &[u8]);

    /// Copies the next waiting packet into `buffer`, and gives its sender and length. Never blocks.
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)>;
}

/// A UDP socket. Bound to `[::]`, it serves IPv4 and IPv6 alike.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    address: SocketAddr,
}

impl Udp {
    /// Binds to a local address; port 0 picks a free port.
    ///
    /// # Errors
    /// The address is in use, or is not one of this machine's.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = socket2::Socket::new(socket2::Domain::for_address(address), socket2::Type::DGRAM, None)?;
        if address.is_ipv6() {
            // Systems differ in their default. One that cannot serve both still serves IPv6.
            let _ = socket.set_only_v6(false);
        }
        socket.set_nonblocking(true)?;
        socket.bind(&address.into())?;
        let socket = UdpSocket::from(socket);
        Ok(Self { address: socket.local_addr()?, socket })
    }

    /// The address that it is bound to.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Socket for Udp {
    fn send(&mut self, mut to: SocketAddr, packet: &[u8]) {
        if let (true, IpAddr::V4(ip)) = (self.address.is_ipv6(), to.ip()) {
            to.set_ip(ip.to_ipv6_mapped().into());
        }
        // A full buffer or a missing route is packet loss.
        let _ = self.socket.send_to(packet, to);
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)> {
        // Windows reports an earlier packet's bounce, and an oversized packet, as errors of `recv_from`.
        const ERRORS_TO_SKIP: usize = 16;
        for _ in 0..ERRORS_TO_SKIP {
            match self.socket.recv_from(buffer) {
                Ok((length, mut from)) => {
                    from.set_ip(from.ip().to_canonical());
                    return Some((from, length));
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(_) => {}
            }
        }
        None
    }
}
