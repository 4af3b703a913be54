//! The system's UDP sockets.

use std::collections::HashMap;
use std::io::{self, IoSliceMut};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};

use super::Socket;

/// Linux may hand over many packets of one sender at once, in up to this many bytes.
const BATCH_BYTES: usize = 1 << 16;
/// Windows reports an earlier packet's bounce, and an oversized packet, as errors of reading.
const ERRORS_TO_SKIP: usize = 16;
/// Senders for which it is known at which of this machine's addresses they last arrived. Twice as many are kept.
const REMEMBERED_SENDERS: usize = 1 << 14;

/// A UDP socket. Bound to `[::]`, it serves IPv4 and IPv6 alike. Bound to any address, it answers each peer from the
/// one that this peer used, since its router lets no other answer in.
#[derive(Debug)]
pub struct Udp {
    receiver: UdpReceiver,
    sender: UdpSender,
    /// The address at which the last packet from another machine arrived.
    local_ip: Option<IpAddr>,
}

impl Udp {
    /// Binds to a local address; port 0 picks a free port.
    ///
    /// # Errors
    /// The address is in use, or is not one of this machine's.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        bind(address).map(|(receiver, sender)| Self { receiver, sender, local_ip: None })
    }

    /// The address that it is bound to.
    pub fn address(&self) -> SocketAddr {
        self.receiver.address()
    }
}

impl Socket for Udp {
    fn send(&mut self, to: SocketAddr, packet: &[u8]) {
        self.sender.send(to, packet);
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)> {
        let arrival = self.receiver.receive()?;
        self.sender.note_arrival(&arrival);
        self.local_ip = arrival.at.map(|ip| ip.to_canonical()).filter(|ip| !ip.is_loopback()).or(self.local_ip);
        let length = arrival.packet.len().min(buffer.len());
        buffer[..length].copy_from_slice(&arrival.packet[..length]);
        Some((arrival.from, length))
    }

    fn local_address(&self) -> Option<SocketAddr> {
        Some((self.local_ip?, self.address().port()).into())
    }
}

#[derive(Debug)]
struct BoundSocket {
    socket: UdpSocket,
    /// Wine 8 refuses what this asks of an IPv4 socket. Without it, the system picks the address to answer from.
    state: Option<UdpSocketState>,
    address: SocketAddr,
}

impl BoundSocket {
    fn receive(&self, batch: &mut [u8]) -> io::Result<RecvMeta> {
        let mut meta = [RecvMeta::default()];
        if let Some(state) = &self.state {
            state.recv((&self.socket).into(), &mut [IoSliceMut::new(batch)], &mut meta)?;
        } else {
            (meta[0].len, meta[0].addr) = self.socket.recv_from(batch)?;
            meta[0].stride = meta[0].len;
        }
        Ok(meta[0])
    }

    fn send(&self, transmit: &Transmit<'_>) -> io::Result<()> {
        match &self.state {
            Some(state) => state.try_send((&self.socket).into(), transmit),
            None => self.socket.send_to(transmit.contents, transmit.destination).map(drop),
        }
    }
}

/// A socket's two halves, which different threads can use. It does not block.
pub(crate) fn bind(address: SocketAddr) -> io::Result<(UdpReceiver, UdpSender)> {
    let socket = socket2::Socket::new(socket2::Domain::for_address(address), socket2::Type::DGRAM, None)?;
    if address.is_ipv6() {
        // Systems differ in their default. One that cannot serve both still serves IPv6.
        let _ = socket.set_only_v6(false);
    }
    socket.bind(&address.into())?;
    let socket = UdpSocket::from(socket);
    socket.set_nonblocking(true)?;
    let bound = Arc::new(BoundSocket {
        state: UdpSocketState::new((&socket).into()).ok(),
        address: socket.local_addr()?,
        socket,
    });
    let batch = vec![0; BATCH_BYTES].into();
    let receiver = UdpReceiver { bound: Arc::clone(&bound), batch, meta: RecvMeta::default(), taken: 0 };
    Ok((receiver, UdpSender { bound, recent: HashMap::new(), older: HashMap::new() }))
}

pub(crate) struct Arrival<'a> {
    pub(crate) from: SocketAddr,
    /// The address of this machine to which it was sent.
    at: Option<IpAddr>,
    pub(crate) packet: &'a mut [u8],
}

pub(crate) struct UdpReceiver {
    bound: Arc<BoundSocket>,
    batch: Box<[u8]>,
    meta: RecvMeta,
    /// The bytes of the batch that have been handed out.
    taken: usize,
}

impl std::fmt::Debug for UdpReceiver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.bound.socket.fmt(f)
    }
}

impl UdpReceiver {
    pub(crate) fn address(&self) -> SocketAddr {
        self.bound.address
    }

    /// Makes both halves wait up to `timeout`, and asks for buffers of this size.
    pub(crate) fn set_blocking(&self, timeout: Duration, buffer_bytes: usize) -> io::Result<()> {
        let socket = socket2::SockRef::from(&self.bound.socket);
        // Some systems refuse a size above their limit, and the default then stands.
        let _ = socket.set_recv_buffer_size(buffer_bytes);
        let _ = socket.set_send_buffer_size(buffer_bytes);
        socket.set_nonblocking(false)?;
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))
    }

    pub(crate) fn receive(&mut self) -> Option<Arrival<'_>> {
        if self.taken >= self.meta.len {
            self.read_batch()?;
        }
        let start = self.taken;
        self.taken = (start + self.meta.stride.max(1)).min(self.meta.len);
        let mut from = self.meta.addr;
        from.set_ip(from.ip().to_canonical());
        Some(Arrival { from, at: self.meta.dst_ip, packet: &mut self.batch[start..self.taken] })
    }

    fn read_batch(&mut self) -> Option<()> {
        for _ in 0..ERRORS_TO_SKIP {
            match self.bound.receive(&mut self.batch) {
                Ok(meta) => {
                    self.meta = meta;
                    self.taken = 0;
                    return Some(());
                }
                Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) => break,
                Err(_) => {}
            }
        }
        None
    }
}

#[derive(Debug)]
pub(crate) struct UdpSender {
    bound: Arc<BoundSocket>,
    /// The address to answer each peer from. When `recent` is full it becomes `older`, so strangers cannot make it grow.
    recent: HashMap<SocketAddr, IpAddr>,
    older: HashMap<SocketAddr, IpAddr>,
}

impl UdpSender {
    /// Remembers at which of this machine's addresses a packet arrived, to answer its sender from there.
    pub(crate) fn note_arrival(&mut self, arrival: &Arrival<'_>) {
        if let Some(at) = arrival.at.filter(|_| self.bound.address.ip().is_unspecified()) {
            if self.recent.len() >= REMEMBERED_SENDERS {
                self.older = std::mem::take(&mut self.recent);
            }
            self.recent.insert(arrival.from, at);
        }
    }

    pub(crate) fn send(&mut self, to: SocketAddr, packet: &[u8]) {
        let mut destination = to;
        if let (true, IpAddr::V4(ip)) = (self.bound.address.is_ipv6(), to.ip()) {
            destination.set_ip(ip.to_ipv6_mapped().into());
        }
        let src_ip = self.recent.get(&to).or_else(|| self.older.get(&to)).copied();
        let transmit = Transmit { destination, ecn: None, contents: packet, segment_size: None, src_ip };
        // A full buffer or a missing route is packet loss. The machine may also have lost that address.
        if self.bound.send(&transmit).is_err_and(|error| error.kind() != io::ErrorKind::WouldBlock) {
            self.recent.remove(&to);
            self.older.remove(&to);
        }
    }
}
