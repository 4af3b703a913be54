//! Drives a relay with packets made from any bytes, and checks what it promises the open internet.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use super::packet::{Answer, Cookie, DATA, Join, Reply, RoomId, id_of, leave};
use super::{Relay, RelayAccess, RelayClient, RelaySettings};
use crate::MatchKey;

const ADDRESSES: u8 = 8;
/// An address that has lost its last member is remembered for at most this long: its debt, and then one sweep.
const LONGEST_MEMORY: Duration = Duration::from_millis(1300);

fn address(index: u8) -> SocketAddr {
    let index = index % ADDRESSES;
    ([192, 0, 2, index / 3], 1000 + u16::from(index)).into()
}

/// Reads the bytes as steps of four bytes: who sends, what, and two more for that packet. A raw packet takes as many
/// further bytes as it says. Gives the number of packets that were forwarded.
///
/// # Panics
/// The relay broke a promise.
pub fn run(mut tape: &[u8]) -> u64 {
    let settings = RelaySettings { peers: 6, peers_per_address: 2, ..RelaySettings::default() };
    let mut relay = Relay::with_cookie_key(settings, [7; 32]);
    let mut client = RelayClient::new(RelayAccess::new(address(0)), &MatchKey::new("key"), [0; 16]);
    let mut cookies: BTreeMap<SocketAddr, Cookie> = BTreeMap::new();
    let mut rooms: BTreeMap<SocketAddr, RoomId> = BTreeMap::new();
    let mut last_member: BTreeMap<IpAddr, Duration> = BTreeMap::new();
    let mut now = Duration::ZERO;
    while let Some((&[who, what, first, second], rest)) = tape.split_first_chunk() {
        let from = address(who);
        now += Duration::from_millis(u64::from(who / ADDRESSES).pow(2));
        let cookie_of = |address| cookies.get(&address).copied().unwrap_or_default();
        let join = |cookie| Join { room: [first % 2; 16], secret: [second % 4; 16], cookie, ticket: [0; 16] };
        let raw;
        (raw, tape) = rest.split_at(if what % 8 == 7 { usize::from(first).min(rest.len()) } else { 0 });
        let mut packet = match what % 8 {
            0..=1 => join(cookie_of(from)).encode(),
            2 => join(cookie_of(address(second))).encode(),
            3..=5 => [&[DATA], &id_of(&[second % 4; 16])[..], &vec![0; usize::from(first) * 5]].concat(),
            6 => leave(&[second % 4; 16]),
            _ => raw.to_vec(),
        };
        client.receive(now, &packet);
        last_member.extend(relay.members.keys().map(|address| (address.ip(), now)));
        let length = packet.len();
        if let Some((to, sent)) = relay.handle(now, from, &mut packet) {
            assert!(sent.len() <= length, "a packet was amplified");
            client.receive(now, sent);
            match Reply::parse(sent) {
                Some(reply) => {
                    assert_eq!(to, from, "an answer went to somebody else");
                    let had_a_cookie = cookies.insert(from, reply.cookie).is_some();
                    if let Answer::Welcome { .. } = reply.answer {
                        assert!(had_a_cookie, "an address was let in unproven");
                        rooms.insert(from, [first % 2; 16]);
                    }
                }
                None if sent[0] == DATA => {
                    assert!(
                        to != from && rooms.contains_key(&to) && rooms.get(&to) == rooms.get(&from),
                        "a packet strayed"
                    );
                }
                None => assert_eq!(to, from, "an answer went to somebody else"),
            }
        }
        let in_rooms: usize = relay.rooms.values().map(Vec::len).sum();
        let at_sources: usize = relay.sources.values().map(|source| source.members).sum();
        assert!(relay.members.len() <= 6 && in_rooms == relay.members.len() && at_sources == in_rooms);
        assert!(relay.rooms.values().all(|room| !room.is_empty()));
        assert!(relay.sources.values().all(|source| source.members <= 2));
        assert!(relay.sources.iter().all(|(ip, source)| source.members > 0 || now - last_member[ip] < LONGEST_MEMORY));
    }
    relay.counts().forwarded_packets
}
