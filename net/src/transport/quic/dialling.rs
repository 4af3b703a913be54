//! Starting connections, and giving up those that lead nowhere.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use quinn_proto::ConnectionHandle;
use rewheel_core::replay::PeerKey;

use super::carrier::{Path, tag_of};
use super::link::{CloseCode, Link};
use super::paths::Paths;
use super::{MAX_LINKS, Quic};
use crate::peers::DIAL_INTERVAL;
use crate::relay::packet::MemberId;
use crate::transport::Socket;

/// Time for a connection to prove the match key.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(8);
/// Time for the first answer to a dial that has been repeated since.
const REPEATED_DIAL_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Dialling {
    /// Whether this peer was told to join at the relay, and has met nobody yet.
    pub(super) is_looking: bool,
    /// When each member of the relay's room may next be dialled.
    next_dials: BTreeMap<MemberId, Duration>,
    /// Counts the dials of known peers, so that each asks another peer to forward.
    turn: usize,
}

impl<S: Socket> Quic<S> {
    /// Starts one handshake, which tries all these paths.
    fn dial(&mut self, paths: Vec<Path>) -> Result<(), String> {
        if let Some(first) = paths.first().filter(|_| self.links.len() < MAX_LINKS) {
            let dialled = self.endpoint.connect(self.now, self.client.clone(), first.nominal_address(), "rewheel");
            let (handle, connection) = dialled.map_err(|error| error.to_string())?;
            self.links.insert(handle, Link::new(connection, self.now, Paths::new(paths, self.clock())));
        }
        Ok(())
    }

    pub(super) fn dial_address(&mut self, address: SocketAddr) -> Result<(), String> {
        if self.carrier.relay.as_ref().is_some_and(|relay| relay.access.address == address) {
            self.dialling.is_looking = self.routes.is_empty();
            return Ok(());
        }
        self.dial(vec![Path::Direct(address)])
    }

    /// Tries the address, the paths of earlier connections, and two forwarders: the peer that has been connected
    /// longest, which is most often the one that everybody reaches, and the others in turn.
    pub(super) fn dial_peer(&mut self, peer: PeerKey, address: Option<SocketAddr>) -> Result<(), String> {
        let other = tag_of(peer);
        let forwarders: Vec<_> = self.carrier.forwarders().filter(|&forwarder| forwarder != other).collect();
        self.dialling.turn += 1;
        let chosen = forwarders.first().into_iter().chain(forwarders.get(self.dialling.turn % forwarders.len().max(1)));
        let vias = chosen.map(|&forwarder| Path::Via { forwarder, other });
        let direct = address.filter(|_| self.carrier.allows_direct_paths()).map(Path::Direct);
        self.dial(direct.into_iter().chain(self.known_paths(peer)).chain(vias).collect())
    }

    /// The relay's path to a peer and the direct one that is in use, as its connections have them.
    pub(super) fn known_paths(&self, peer: PeerKey) -> Vec<Path> {
        let links = self.links.values().filter(|link| link.live_peer() == Some(peer));
        let of = |link: &Link| {
            let direct = link.paths.active().filter(|path| path.address().is_some());
            Vec::from_iter(direct.into_iter().chain(link.paths.all().filter(|path| matches!(path, Path::Relay(_)))))
        };
        links.flat_map(of).collect()
    }

    /// Dials the members of the relay's room to which no connection leads.
    pub(super) fn dial_the_room(&mut self) {
        let Some(relay) = &self.carrier.relay else { return };
        let clock = self.clock();
        self.dialling.is_looking &= self.routes.is_empty();
        self.dialling.next_dials.retain(|id, _| relay.others.contains(id));
        let mut due = Vec::new();
        for &id in &relay.others {
            let is_promising = |link: &Link| match link.live_peer() {
                Some(_) => true,
                None => link.is_pending() && self.now - link.opened < DIAL_INTERVAL,
            };
            let leads_there = |link: &&Link| link.paths.all().any(|path| path == Path::Relay(id));
            let next_dial = self.dialling.next_dials.entry(id).or_default();
            if clock >= *next_dial && !self.links.values().filter(leads_there).any(is_promising) {
                *next_dial = clock + DIAL_INTERVAL;
                due.push(id);
            }
        }
        for id in due {
            // Only an address can be unfit to dial.
            let _ = self.dial(vec![Path::Relay(id)]);
        }
    }

    /// Closes the handshakes that have taken too long, and earlier attempts at a peer that has just been `proved`, unless
    /// they are all but done.
    pub(super) fn close_stale_handshakes(&mut self, proved: impl Iterator<Item = ConnectionHandle>) {
        let reached: Vec<SocketAddr> =
            proved.filter_map(|handle| self.links.get(&handle)).map(Link::nominal_address).collect();
        let is_dialling = |link: &Link| link.connection.side().is_client() && link.connection.is_handshaking();
        let is_new = |link: &Link| self.now - link.opened <= REPEATED_DIAL_TIMEOUT;
        let repeated: Vec<SocketAddr> =
            self.links.values().filter(|link| is_dialling(link) && is_new(link)).map(Link::nominal_address).collect();
        for link in self.links.values_mut().filter(|link| link.is_pending()) {
            let is_superseded =
                !is_new(link) && link.paths.active().is_none() && repeated.contains(&link.nominal_address());
            let is_overtaken = is_dialling(link) && (is_superseded || reached.contains(&link.nominal_address()));
            if is_overtaken || self.now - link.opened > HANDSHAKE_TIMEOUT {
                link.close(self.now, CloseCode::Done);
            }
        }
    }
}
