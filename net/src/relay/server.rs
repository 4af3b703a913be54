//! A relay on a real socket.

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Relay, RelayCounts, RelaySettings};
use crate::transport::udp::{self, UdpReceiver, UdpSender};

/// How long a read waits before the time is looked at again.
const READ_TIMEOUT: Duration = Duration::from_millis(50);
/// Asked of the system for each direction, to ride out a pause of the process. It may grant less.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;

/// A [`Relay`] on a UDP socket. It starts no thread: [`serve_for`](Self::serve_for) does the work.
pub struct RelayServer {
    receiver: UdpReceiver,
    pub(super) hub: SharedHub,
}

/// Sends a packet to a peer that is not reached by UDP.
pub(super) type Outlet = Box<dyn Fn(&[u8]) + Send>;

/// The relay and all its ways out.
pub(super) struct Hub {
    relay: Relay,
    clock: Instant,
    sender: UdpSender,
    pub(super) outlets: BTreeMap<SocketAddr, Outlet>,
}

#[derive(Clone)]
pub(super) struct SharedHub(Arc<Mutex<Hub>>);

impl SharedHub {
    pub(super) fn lock(&self) -> MutexGuard<'_, Hub> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Hub {
    pub(super) fn handle(&mut self, from: SocketAddr, packet: &mut [u8]) {
        if let Some((to, packet)) = self.relay.handle(self.clock.elapsed(), from, packet) {
            match self.outlets.get(&to) {
                Some(outlet) => outlet(packet),
                None => self.sender.send(to, packet),
            }
        }
    }
}

#[cfg(feature = "webtransport")]
impl Hub {
    pub(super) fn settings(&self) -> &RelaySettings {
        &self.relay.settings
    }

    /// Keeps a place for a connection, unless its address has as many as it may.
    pub(super) fn reserve_outlet(&mut self, from: SocketAddr) -> bool {
        let source = super::source_of(from);
        let neighbours = self.outlets.range(SocketAddr::new(source, 0)..);
        let taken = neighbours.take_while(|(address, _)| super::source_of(**address) == source).count();
        let has_room = taken < self.relay.settings.peers_per_address && !self.outlets.contains_key(&from);
        has_room && self.outlets.insert(from, Box::new(|_| {})).is_none()
    }
}

impl RelayServer {
    /// Listens at a local address; port 0 picks a free port. Bound to `[::]`, it lets IPv4 and IPv6 peers meet.
    ///
    /// # Errors
    /// The address is in use, or is not one of this machine's.
    pub fn bind(address: SocketAddr, settings: RelaySettings) -> io::Result<Self> {
        let (receiver, sender) = udp::bind(address)?;
        receiver.set_blocking(READ_TIMEOUT, SOCKET_BUFFER_BYTES)?;
        let hub = Hub { relay: Relay::new(settings), clock: Instant::now(), sender, outlets: BTreeMap::new() };
        Ok(Self { receiver, hub: SharedHub(Arc::new(Mutex::new(hub))) })
    }

    /// The address that it is bound to.
    pub fn address(&self) -> SocketAddr {
        self.receiver.address()
    }

    /// Serves for about this long, on the calling thread. Packets wait in the socket between calls.
    pub fn serve_for(&mut self, time: Duration) {
        let began = Instant::now();
        while began.elapsed() < time {
            let arrival = self.receiver.receive();
            let hub = &mut *self.hub.lock();
            match arrival {
                Some(arrival) => {
                    hub.sender.note_arrival(&arrival);
                    hub.handle(arrival.from, arrival.packet);
                }
                None => hub.relay.forget_idle_peers(hub.clock.elapsed()),
            }
        }
    }

    /// What it holds, and what it has done.
    pub fn counts(&self) -> RelayCounts {
        self.hub.lock().relay.counts()
    }
}
