//! Whole matches in one process, on a simulated network and a virtual clock. The peers are real [`Session`]s and speak
//! real QUIC. The same seed and the same calls give the same match, to the byte, unless
//! [`Conditions::corruption`] garbles a handshake.

mod homes;
mod network;
mod peer;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod tape;

use std::time::Duration;

use rewheel_core::Invalid;
use rewheel_core::world::Command;

pub use self::homes::Router;
pub use self::network::{Conditions, Network, SimSocket};
pub use self::peer::Peer;
use crate::relay::RelayAccess;
use crate::transport::{Quic, Transport};
use crate::{Identity, MatchKey, Session, Settings, Setup};

/// Peers on a [`Network`]. Peer `i` is the network's node `i`, so add no nodes but through here.
#[doc(alias = "network simulator", alias = "netsim")]
pub struct Simulation {
    seed: u64,
    key: MatchKey,
    relay: Option<RelayAccess>,
    network: Network,
    peers: Vec<Peer>,
}

impl Simulation {
    /// A network with no peers yet.
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        Self {
            seed,
            key: MatchKey::new("simulation"),
            relay: None,
            network: Network::new(seed, conditions),
            peers: Vec::new(),
        }
    }

    /// Adds a peer that opens a match, and gives its index.
    ///
    /// # Errors
    /// As [`Session::host`].
    pub fn host(&mut self, settings: Settings, setup: Setup) -> Result<usize, Invalid> {
        self.add(self.identity(), settings, |transport, identity, settings| {
            Session::host(transport, identity, settings, setup)
        })
    }

    /// Adds a peer that joins by way of the peer `via`, and gives its index.
    ///
    /// # Errors
    /// As [`Session::join`].
    pub fn join(&mut self, settings: Settings, via: usize) -> Result<usize, Invalid> {
        self.join_as(self.identity(), settings, via)
    }

    /// The same, with the peer's transport wrapped in another: to watch its traffic, or to make it misbehave.
    ///
    /// # Errors
    /// As [`Session::join`].
    pub fn join_wrapped<T: Transport + 'static>(
        &mut self,
        settings: Settings,
        via: usize,
        wrap: impl FnOnce(Quic<SimSocket>, &Identity) -> T,
    ) -> Result<usize, Invalid> {
        let address = self.address_to_join(via);
        self.add(self.identity(), settings, |quic, identity, settings| {
            Session::join(wrap(quic, identity), identity, settings, &address)
        })
    }

    /// Adds a peer with the identity of `peer`, as when a program that crashed is started again, and gives its index.
    ///
    /// # Errors
    /// As [`Session::join`].
    pub fn restart(&mut self, peer: usize, settings: Settings, via: usize) -> Result<usize, Invalid> {
        self.join_as(self.peers[peer].identity.clone(), settings, via)
    }

    /// Kills a peer, and adds one with its identity that opens a match at its address, as when a host is started again.
    /// It gives the new peer's index.
    ///
    /// # Errors
    /// As [`Session::host`].
    pub fn restart_host(&mut self, peer: usize, settings: Settings, setup: Setup) -> Result<usize, Invalid> {
        let again = self.add(self.peers[peer].identity.clone(), settings, |transport, identity, settings| {
            Session::host(transport, identity, settings, setup)
        })?;
        self.kill(peer);
        self.network.take_address(again, peer);
        Ok(again)
    }

    fn identity(&self) -> Identity {
        Identity::from_secret(network::derive(self.seed, "identity", self.peers.len()))
    }

    fn address_to_join(&self, via: usize) -> String {
        self.relay.as_ref().map_or_else(|| self.network.address_of(via), |relay| relay.address).to_string()
    }

    fn join_as(&mut self, identity: Identity, settings: Settings, via: usize) -> Result<usize, Invalid> {
        let address = self.address_to_join(via);
        self.add(identity, settings, |transport, identity, settings| {
            Session::join(transport, identity, settings, &address)
        })
    }

    fn add(
        &mut self,
        identity: Identity,
        mut settings: Settings,
        open: impl FnOnce(Quic<SimSocket>, &Identity, Settings) -> Result<Session, Invalid>,
    ) -> Result<usize, Invalid> {
        let index = self.peers.len();
        let noise = network::derive(self.seed, "visit", index);
        settings.nonce = noise.first_chunk().copied();
        let mut transport = self.network.transport(&identity, &self.key);
        if let Some(relay) = &self.relay {
            transport = transport.with_relay(relay.clone());
        }
        let opened = open(transport, &identity, settings);
        let session = opened.inspect_err(|_| self.network.remove_last_node())?;
        // No two screens refresh at the same instant.
        let first_frame = self.now() + Peer::FRAME * u32::from(noise[8]) / 256;
        self.peers.push(Peer::new(session, identity, first_frame));
        Ok(index)
    }

    /// The match key of the peers that are added from now on.
    pub fn set_key(&mut self, key: MatchKey) {
        self.key = key;
    }

    /// The relay of the peers that are added from now on. They join there, whatever their `via`. The address of the one
    /// that [`Network::start_relay`] starts is that of node [`Network::RELAY`].
    pub fn set_relay(&mut self, relay: Option<RelayAccess>) {
        self.relay = relay;
    }

    /// The network, for cutting links and changing their conditions.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.network.now()
    }

    /// Every peer that was added, in order.
    pub fn peers(&self) -> &[Peer] {
        &self.peers
    }

    /// One peer, to change.
    pub fn peer_mut(&mut self, peer: usize) -> &mut Peer {
        &mut self.peers[peer]
    }

    /// Stops a peer for good, with no farewell.
    pub fn kill(&mut self, peer: usize) {
        self.peers[peer].is_killed = true;
    }

    /// Stops a peer for a while.
    pub fn freeze(&mut self, peer: usize, time: Duration) {
        self.peers[peer].next_frame = self.peers[peer].next_frame.max(self.now() + time);
    }

    /// Makes one peer alone carry out a command in its next confirmed tick, as a bug in a game would.
    pub fn desync(&mut self, peer: usize, command: Command) {
        // Queued behind the session's back, it reaches neither the other peers nor the recording.
        if let Some(runner) = self.peers[peer].session.confirmed_runner() {
            runner.command(command);
        }
    }

    /// Runs frames until `is_done` says so, which it is asked before each, or until `limit` has passed. Says whether
    /// it is done.
    pub fn run_until(&mut self, limit: Duration, mut is_done: impl FnMut(&Self) -> bool) -> bool {
        let end = self.now() + limit;
        while !is_done(self) {
            let running = self.peers.iter_mut().filter(|peer| peer.is_running() && peer.next_frame <= end);
            let Some(peer) = running.min_by_key(|peer| peer.next_frame) else {
                self.network.advance(end - self.now());
                return is_done(self);
            };
            self.network.advance(peer.next_frame.saturating_sub(self.network.now()));
            peer.run_frame(self.network.now());
        }
        true
    }

    /// Lets this much time pass.
    pub fn run_for(&mut self, time: Duration) {
        self.run_until(time, |_| false);
    }

    /// Runs until every peer has left, failed or been killed. `false` if that takes longer than `limit`.
    pub fn run_to_end(&mut self, limit: Duration) -> bool {
        self.run_until(limit, |simulation| !simulation.peers.iter().any(Peer::is_running))
    }
}
