//! A network of packets on a virtual clock.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use rewheel_core::math::Random;

use super::homes::{Homes, Router, first_address};
use crate::relay::{Relay, RelayCounts, RelaySettings};
use crate::transport::{Quic, Socket};
use crate::{Identity, MatchKey};

/// Packets that wait for one node, as in a socket's buffer. More are lost.
const BUFFERED_PACKETS: usize = 1024;

/// What happens to packets in one direction of a link. The default is a perfect link; chances are from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// The mean delay, one way.
    pub latency: Duration,
    /// Each delay is off by up to this much, either way.
    pub jitter: Duration,
    /// The chance that a packet is lost.
    pub loss: f64,
    /// The chance that a packet begins a burst, in which all are lost.
    pub bursts: f64,
    /// How long a burst lasts.
    pub burst_length: Duration,
    /// The chance that a packet arrives twice.
    pub duplication: f64,
    /// The chance that a packet is held back for up to 50 ms more, so that later ones overtake it.
    pub reordering: f64,
    /// The chance that a bit of a packet is flipped. With any, a seed may in rare cases not repeat: what QUIC makes of a
    /// handshake with a garbled header depends on its ciphertext, which is new in every run.
    pub corruption: f64,
}

impl Conditions {
    /// A link with delay and loss only.
    pub fn new(latency: Duration, jitter: Duration, loss: f64) -> Self {
        Self { latency, jitter, loss, ..Self::default() }
    }

    /// Those of each of two links that together are about as bad as this one.
    fn halved(self) -> Self {
        Self {
            latency: self.latency / 2,
            jitter: self.jitter / 2,
            loss: 1.0 - (1.0 - self.loss).sqrt(),
            bursts: self.bursts / 2.0,
            burst_length: self.burst_length,
            duplication: self.duplication / 2.0,
            reordering: self.reordering / 2.0,
            corruption: self.corruption / 2.0,
        }
    }
}

/// A simulated network. The same seed and the same calls give the same deliveries. Clones share one network.
#[derive(Clone)]
pub struct Network(Arc<Mutex<NetworkState>>);

struct NetworkState {
    seed: u64,
    now: Duration,
    conditions: Conditions,
    links: BTreeMap<Direction, LinkState>,
    cuts: BTreeSet<Direction>,
    /// For each node, the packets on their way to it.
    arriving: Vec<BTreeMap<Arrival, Packet>>,
    homes: Homes,
    relay: Option<Relay>,
    arriving_at_the_relay: BTreeMap<Arrival, Packet>,
    sent: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Direction {
    from: usize,
    to: usize,
}

/// Packets arrive in order of time, and then in the order in which they were sent.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    time: Duration,
    serial: u64,
}

struct Packet {
    from: SocketAddr,
    to: SocketAddr,
    bytes: Vec<u8>,
}

/// One direction of a link. Each has random numbers of its own, so that traffic on one leaves the others as they were.
struct LinkState {
    random: Random,
    conditions: Option<Conditions>,
    burst_ends: Duration,
}

fn chance(random: &mut Random, probability: f64) -> bool {
    (random.next_u64() >> 11) as f64 / ((1u64 << 53) as f64) < probability
}

fn up_to(random: &mut Random, most: Duration) -> Duration {
    Duration::from_micros(random.next_u64() % (most.as_micros() as u64).saturating_add(1))
}

/// Unrelated bytes for each seed and purpose.
pub(super) fn derive(seed: u64, purpose: &str, index: usize) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&seed.to_le_bytes()).update(&(index as u64).to_le_bytes()).update(purpose.as_bytes());
    hasher.finalize().into()
}

impl Network {
    /// The node at which a [relay](Self::start_relay) runs. Its links have half of the network's delay and loss, so
    /// that a relayed path is as good as a direct one.
    pub const RELAY: usize = 0xfff0;

    /// A network with no nodes yet, at time zero.
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        Self(Arc::new(Mutex::new(NetworkState {
            seed,
            now: Duration::ZERO,
            conditions,
            links: BTreeMap::new(),
            cuts: BTreeSet::new(),
            arriving: Vec::new(),
            homes: Homes::default(),
            relay: None,
            arriving_at_the_relay: BTreeMap::new(),
            sent: 0,
        })))
    }

    /// The first address of a node. Nodes count from 0, in the order in which they were added.
    pub fn address(node: usize) -> SocketAddr {
        first_address(node)
    }

    /// The address that a node has now.
    pub fn address_of(&self, node: usize) -> SocketAddr {
        self.state().homes.address_of(node)
    }

    /// Puts a node behind a router.
    pub fn set_router(&self, node: usize, router: Router) {
        self.state().homes.set_router(node, router);
    }

    /// What a node is behind.
    pub fn router_of(&self, node: usize) -> Router {
        self.state().homes.router_of(node)
    }

    /// Gives a node another address without telling it, as when a router dials in again.
    pub fn change_address(&self, node: usize) {
        self.state().homes.move_house(node);
    }

    /// Starts a relay at the address of node [`RELAY`](Self::RELAY), in place of any that runs.
    pub fn start_relay(&self, settings: RelaySettings) {
        let mut state = self.state();
        let cookie_key = derive(state.seed, "relay", state.sent as usize);
        state.relay = Some(Relay::with_cookie_key(settings, cookie_key));
        state.homes.settle(Self::RELAY, first_address(Self::RELAY).ip());
    }

    /// Ends the relay, which forgets everything.
    pub fn stop_relay(&self) {
        self.state().relay = None;
    }

    /// What the relay has done, while it runs.
    pub fn relay_counts(&self) -> Option<RelayCounts> {
        self.state().relay.as_ref().map(Relay::counts)
    }

    /// Adds a node that sends raw packets.
    pub fn socket(&self) -> SimSocket {
        let mut state = self.state();
        let node = state.arriving.len();
        state.arriving.push(BTreeMap::new());
        state.homes.settle(node, first_address(node).ip());
        SimSocket { network: self.clone(), node }
    }

    /// Adds a node that speaks the same QUIC as over UDP.
    pub fn transport(&self, identity: &Identity, key: &MatchKey) -> Quic<SimSocket> {
        let socket = self.socket();
        let seed = derive(self.state().seed, "quic", socket.node);
        Quic::seeded(socket, identity, key, Some(seed))
    }

    pub(super) fn remove_last_node(&self) {
        self.state().arriving.pop();
    }

    /// Lets a node send and receive at the address of an earlier one.
    pub(super) fn take_address(&self, node: usize, of: usize) {
        let homes = &mut self.state().homes;
        homes.settle(node, homes.address_of(of).ip());
        homes.set_router(node, homes.router_of(of));
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.state().now
    }

    /// Lets time pass.
    pub fn advance(&self, by: Duration) {
        let mut state = self.state();
        let end = state.now + by;
        while let Some(entry) = state.arriving_at_the_relay.first_entry().filter(|entry| entry.key().time <= end) {
            let (Arrival { time, .. }, Packet { from, mut bytes, .. }) = entry.remove_entry();
            state.now = time;
            if let Some((to, packet)) = state.relay.as_mut().and_then(|relay| relay.handle(time, from, &mut bytes)) {
                state.send(Self::RELAY, to, packet);
            }
        }
        state.now = end;
    }

    /// Gives one direction of one link conditions of its own.
    pub fn set_conditions(&self, from: usize, to: usize, conditions: Conditions) {
        self.state().link_state(from, to).conditions = Some(conditions);
    }

    /// Loses every packet from one node to another, until it is mended. The other direction still works.
    #[doc(alias = "partition")]
    pub fn cut(&self, from: usize, to: usize) {
        self.state().cuts.insert(Direction { from, to });
    }

    /// Undoes [`cut`](Self::cut).
    #[doc(alias = "heal")]
    pub fn mend(&self, from: usize, to: usize) {
        self.state().cuts.remove(&Direction { from, to });
    }

    fn state(&self) -> MutexGuard<'_, NetworkState> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl NetworkState {
    fn link_state(&mut self, from: usize, to: usize) -> &mut LinkState {
        self.links.entry(Direction { from, to }).or_insert_with(|| {
            let seed = bytemuck::pod_read_unaligned(&derive(self.seed, "wire", from << 16 | to)[..8]);
            LinkState { random: Random::new(seed), conditions: None, burst_ends: Duration::ZERO }
        })
    }

    fn send(&mut self, from: usize, destination: SocketAddr, packet: &[u8]) {
        const MOST_REORDERING: Duration = Duration::from_millis(50);
        let Some((source, to)) = self.homes.let_out(from, destination).zip(self.homes.node_at(destination)) else {
            return;
        };
        if self.cuts.contains(&Direction { from, to }) {
            return;
        }
        let now = self.now;
        let shared = if [from, to].contains(&Network::RELAY) { self.conditions.halved() } else { self.conditions };
        let link_state = self.link_state(from, to);
        let link = link_state.conditions.unwrap_or(shared);
        let random = &mut link_state.random;
        if chance(random, link.bursts) {
            link_state.burst_ends = now + link.burst_length;
        }
        if chance(random, link.loss) || now < link_state.burst_ends {
            return;
        }
        for _ in 0..1 + usize::from(chance(random, link.duplication)) {
            let random = &mut self.link_state(from, to).random;
            let mut delay = (link.latency + up_to(random, link.jitter * 2)).saturating_sub(link.jitter);
            if chance(random, link.reordering) {
                delay += up_to(random, MOST_REORDERING);
            }
            let mut bytes = packet.to_vec();
            if chance(random, link.corruption) && bytes.len() > 1 {
                // The first byte is spared. It says how to parse the rest, which is ciphertext and new in every run,
                // so what a receiver made of such a packet would not repeat.
                bytes[1 + random.below(packet.len() as u32 - 1) as usize] ^= 1 << random.below(8);
            }
            self.sent += 1;
            let queue =
                if to == Network::RELAY { Some(&mut self.arriving_at_the_relay) } else { self.arriving.get_mut(to) };
            let Some(queue) = queue else { return };
            let buffer_is_full = queue.len() >= BUFFERED_PACKETS
                && queue.keys().nth(BUFFERED_PACKETS - 1).is_some_and(|arrival| arrival.time <= now);
            if !buffer_is_full {
                queue.insert(
                    Arrival { time: now + delay, serial: self.sent },
                    Packet { from: source, to: destination, bytes },
                );
            }
        }
    }
}

/// A node of a [`Network`].
pub struct SimSocket {
    network: Network,
    node: usize,
}

impl Socket for SimSocket {
    fn send(&mut self, to: SocketAddr, packet: &[u8]) {
        self.network.state().send(self.node, to, packet);
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)> {
        let NetworkState { arriving, homes, now, .. } = &mut *self.network.state();
        let due = || Some(arriving[self.node].first_entry().filter(|entry| entry.key().time <= *now)?.remove());
        let packet = std::iter::from_fn(due).find(|packet| homes.lets_in(self.node, packet.from, packet.to))?;
        let length = packet.bytes.len().min(buffer.len());
        buffer[..length].copy_from_slice(&packet.bytes[..length]);
        Some((packet.from, length))
    }
}
