//! A network of packets on a virtual clock.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use rewheel_core::math::Random;

use crate::transport::{Quic, Socket};
use crate::{Identity, MatchKey};

/// Packets that wait for one node, as in a socket's buffer. More are lost.
const BUFFERED_PACKETS: usize = 1024;
/// Node 0's address, in the block reserved for benchmarks. No real packet is ever sent to it.
const FIRST_ADDRESS: u32 = Ipv4Addr::new(198, 18, 0, 1).to_bits();
/// The port of every node.
const PORT: u16 = 4000;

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
    /// The chance that a bit of a packet is flipped.
    pub corruption: f64,
}

impl Conditions {
    /// A link with delay and loss only.
    pub fn new(latency: Duration, jitter: Duration, loss: f64) -> Self {
        Self { latency, jitter, loss, ..Self::default() }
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
    /// The nodes that have taken over another's address, each with that other.
    heirs: BTreeMap<usize, usize>,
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
    from: usize,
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
    /// A network with no nodes yet, at time zero.
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        Self(Arc::new(Mutex::new(NetworkState {
            seed,
            now: Duration::ZERO,
            conditions,
            links: BTreeMap::new(),
            cuts: BTreeSet::new(),
            arriving: Vec::new(),
            heirs: BTreeMap::new(),
            sent: 0,
        })))
    }

    /// The address of a node. Nodes count from 0, in the order in which they were added.
    pub fn address(node: usize) -> SocketAddr {
        (Ipv4Addr::from_bits(FIRST_ADDRESS + node as u32), PORT).into()
    }

    /// Adds a node that sends raw packets.
    pub fn socket(&self) -> SimSocket {
        let mut state = self.state();
        state.arriving.push(BTreeMap::new());
        SimSocket { network: self.clone(), node: state.arriving.len() - 1 }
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
        self.state().heirs.insert(node, of);
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.state().now
    }

    /// Lets time pass.
    pub fn advance(&self, by: Duration) {
        self.state().now += by;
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

    fn send(&mut self, from: usize, to: usize, packet: &[u8]) {
        const MOST_REORDERING: Duration = Duration::from_millis(50);
        let to = self.heirs.iter().find(|(_, of)| **of == to).map_or(to, |(&heir, _)| heir);
        if to >= self.arriving.len() || self.cuts.contains(&Direction { from, to }) {
            return;
        }
        let now = self.now;
        let shared = self.conditions;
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
            let queue = &mut self.arriving[to];
            let buffer_is_full = queue.len() >= BUFFERED_PACKETS
                && queue.keys().nth(BUFFERED_PACKETS - 1).is_some_and(|arrival| arrival.time <= now);
            if !buffer_is_full {
                queue.insert(Arrival { time: now + delay, serial: self.sent }, Packet { from, bytes });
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
        if let SocketAddr::V4(to) = to {
            self.network.state().send(self.node, to.ip().to_bits().wrapping_sub(FIRST_ADDRESS) as usize, packet);
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)> {
        let mut state = self.network.state();
        let now = state.now;
        let packet = state.arriving[self.node].first_entry().filter(|entry| entry.key().time <= now)?.remove();
        let length = packet.bytes.len().min(buffer.len());
        buffer[..length].copy_from_slice(&packet.bytes[..length]);
        Some((Network::address(state.heirs.get(&packet.from).copied().unwrap_or(packet.from)), length))
    }
}
