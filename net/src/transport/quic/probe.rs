//! The packets with which the two ends of a connection try out the paths between them. They go outside QUIC, so that
//! each takes just the path that it is to try, and are authenticated with a secret of the TLS session.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use crate::relay::packet::{MemberId, start_of};
use crate::wire;

/// The first byte. The connection's name, a [`Probe`] and a MAC follow.
pub(super) const PROBE: u8 = 0x22;
const NAME_BYTES: usize = 4;
const MAC_BYTES: usize = 12;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Probe {
    Ping {
        id: PingId,
        /// The sender has not heard the receiver for a while, so the receiver's path may have failed.
        is_deaf: bool,
        own: OwnAddresses,
    },
    /// It goes back by the path that the ping came on.
    Pong {
        id: PingId,
        /// Where the ping came from, if it came directly.
        seen_at: Option<SocketAddr>,
    },
}

/// Names a ping for the peer that sent it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct PingId {
    pub(super) candidate: u32,
    pub(super) sent_at_micros: u64,
}

/// Where a peer believes that it can be reached.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OwnAddresses {
    pub(super) relay_id: Option<MemberId>,
    /// As the relay sees it, as a peer sees it, and in its own network.
    pub(super) addresses: [Option<SocketAddr>; 3],
}

/// The secrets of one connection's probes, at one of its ends.
pub(super) struct ProbeKeys {
    name: [u8; NAME_BYTES],
    sending: [u8; 32],
    receiving: [u8; 32],
}

impl ProbeKeys {
    pub(super) fn new(binding: &[u8; 32], is_client: bool) -> Self {
        let of_client = blake3::derive_key("rewheel-net probe from the client", binding);
        let of_server = blake3::derive_key("rewheel-net probe from the server", binding);
        let (sending, receiving) = if is_client { (of_client, of_server) } else { (of_server, of_client) };
        Self { name: start_of(&blake3::derive_key("rewheel-net probe name", binding)), sending, receiving }
    }

    pub(super) fn seal(&self, probe: &Probe) -> Vec<u8> {
        let mut packet = wire::encode(&(PROBE, self.name, probe));
        packet.extend(mac(&self.sending, &packet));
        packet
    }

    /// The probe in a packet, if the other end of this connection sent it.
    pub(super) fn open(&self, packet: &[u8]) -> Option<Probe> {
        let (sealed, claimed) = packet.split_last_chunk::<MAC_BYTES>()?;
        let probe = sealed.strip_prefix(&[PROBE])?.strip_prefix(&self.name)?;
        // Hashes compare in constant time.
        (blake3::hash(&mac(&self.receiving, sealed)) == blake3::hash(claimed)).then(|| wire::decode(probe))?
    }
}

fn mac(key: &[u8; 32], bytes: &[u8]) -> [u8; MAC_BYTES] {
    start_of(blake3::keyed_hash(key, bytes).as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probe_opens_only_whole_and_at_the_other_end_of_its_connection() {
        let client = ProbeKeys::new(&[1; 32], true);
        let server = ProbeKeys::new(&[1; 32], false);
        let packet = client.seal(&Probe::Pong { id: PingId { candidate: 3, sent_at_micros: 9 }, seen_at: None });
        assert!(matches!(server.open(&packet), Some(Probe::Pong { id: PingId { candidate: 3, .. }, .. })));
        assert!(client.open(&packet).is_none());
        assert!(ProbeKeys::new(&[2; 32], false).open(&packet).is_none());
        for index in 0..packet.len() {
            let mut changed = packet.clone();
            changed[index] ^= 1;
            assert!(server.open(&changed).is_none() && server.open(&packet[..index]).is_none());
        }
    }
}
