//! A transport that cannot reach some peers by any path, as one with no forwarding might.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rewheel_core::replay::PeerKey;
use rewheel_net::Settings;
use rewheel_net::sim::{SimSocket, Simulation};
use rewheel_net::transport::{Incoming, LinkStats, Quic, Transport};

/// The peer whose datagrams are lost. Clones share it.
#[derive(Clone, Default)]
pub struct Blinkers(Arc<Mutex<Option<PeerKey>>>);

impl Blinkers {
    pub fn hide(&self, peer: Option<PeerKey>) {
        *self.0.lock().unwrap() = peer;
    }
}

struct Blinkered {
    quic: Quic<SimSocket>,
    blinkers: Blinkers,
    dials_others: bool,
}

/// Adds a peer by way of the host. Unless it `dials_others`, it ignores their introductions.
pub fn join(simulation: &mut Simulation, settings: Settings, dials_others: bool) -> Blinkers {
    let blinkers = Blinkers::default();
    simulation
        .join_wrapped(settings, 0, |quic, _| Blinkered { quic, blinkers: blinkers.clone(), dials_others })
        .unwrap();
    blinkers
}

impl Transport for Blinkered {
    fn connect(&mut self, address: &str) -> Result<(), String> {
        self.quic.connect(address)
    }

    fn connect_to(&mut self, peer: PeerKey, address: &str) -> Result<(), String> {
        if self.dials_others { self.quic.connect_to(peer, address) } else { Ok(()) }
    }

    fn receive(&mut self, now: Duration, incoming: &mut Vec<Incoming>) {
        self.quic.receive(now, incoming);
        let hidden = *self.blinkers.0.lock().unwrap();
        incoming.retain(|it| !matches!(it, Incoming::Datagram(from, _) if Some(*from) == hidden));
    }

    fn send_datagram(&mut self, to: PeerKey, bytes: &[u8]) {
        self.quic.send_datagram(to, bytes);
    }

    fn send_message(&mut self, to: PeerKey, bytes: &[u8]) {
        self.quic.send_message(to, bytes);
    }

    fn flush(&mut self) {
        self.quic.flush();
    }

    fn link(&self, to: PeerKey) -> LinkStats {
        self.quic.link(to)
    }
}
