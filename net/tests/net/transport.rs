//! QUIC by itself, and the simulated network under it.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use rewheel_core::math::Random;
use rewheel_net::sim::{Conditions, Network, SimSocket};
use rewheel_net::transport::{Incoming, MAX_MESSAGE, Quic, Socket, Transport, Udp};
use rewheel_net::{Identity, MatchKey};

use crate::scene::{link, seconds};

const FRAME: Duration = Duration::from_micros(16_667);

fn frame(transport: &mut dyn Transport, now: Duration) -> Vec<Incoming> {
    let mut incoming = Vec::new();
    transport.receive(now, &mut incoming);
    transport.flush();
    incoming
}

/// Two nodes, of which the second dials the first, and all that each has received.
struct Pair {
    network: Network,
    identities: [Identity; 2],
    ends: [Quic<SimSocket>; 2],
    received: [Vec<Incoming>; 2],
}

impl Pair {
    fn new(conditions: Conditions, keys: [&str; 2]) -> Self {
        let (network, identities) = (Network::new(0, conditions), [1, 2].map(|byte| Identity::from_secret([byte; 32])));
        let mut ends = [0, 1].map(|end| network.transport(&identities[end], &MatchKey::new(keys[end])));
        ends[1].connect(&Network::address(0).to_string()).unwrap();
        Self { network, identities, ends, received: Default::default() }
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.network.advance(FRAME);
            for (end, received) in self.ends.iter_mut().zip(&mut self.received) {
                received.extend(frame(end, self.network.now()));
            }
        }
    }
}

#[test]
fn peers_connect_over_ipv4_ipv6_and_from_one_to_a_socket_for_both() {
    for (server, client) in
        [("127.0.0.1:0", "127.0.0.1:0"), ("[::1]:0", "[::1]:0"), ("[::ffff:127.0.0.1]:0", "127.0.0.1:0")]
    {
        let Ok(listening) = Udp::bind(server.parse().unwrap()) else {
            assert!(server.starts_with('['), "IPv4 loopback must work");
            eprintln!("skipped {server}: this machine has no IPv6");
            continue;
        };
        let address = SocketAddr::new(listening.address().ip().to_canonical(), listening.address().port());
        let (key, host, guest) = (MatchKey::generate(), Identity::generate(), Identity::generate());
        let (mut server, mut client) =
            (Quic::new(listening, &host, &key), Quic::new(Udp::bind(client.parse().unwrap()).unwrap(), &guest, &key));
        client.connect(&address.to_string()).unwrap();
        let (clock, greeting) = (Instant::now(), Incoming::Datagram(guest.key(), b"hello".to_vec()));
        while !frame(&mut server, clock.elapsed()).contains(&greeting) {
            assert!(clock.elapsed() < seconds(20.0), "nothing reached {address}");
            client.send_datagram(host.key(), b"hello");
            frame(&mut client, clock.elapsed());
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

#[test]
fn a_wrong_key_is_refused_and_neither_end_is_ever_connected() {
    let mut pair = Pair::new(link(50, 0.0), ["right", "wrong"]);
    pair.run(60);
    assert_eq!(pair.received, [vec![], vec![Incoming::WrongKey(Network::address(0).to_string())]]);
}

#[test]
fn messages_arrive_whole_and_in_order_over_a_link_that_does_its_worst() {
    let mut conditions = link(100, 0.2);
    (conditions.duplication, conditions.reordering, conditions.corruption) = (0.1, 0.2, 0.05);
    let mut pair = Pair::new(conditions, ["key"; 2]);
    pair.run(420);
    let messages = [0, 1, MAX_MESSAGE, 3000, 7].map(|length| vec![length as u8; length]);
    messages.iter().for_each(|message| pair.ends[1].send_message(pair.identities[0].key(), message));
    pair.run(1200);
    assert!(pair.received[0][1..] == messages.map(|message| Incoming::Message(pair.identities[1].key(), message)));
}

#[test]
fn datagrams_neither_queue_behind_bulk_data_nor_after_an_outage() {
    let mut pair = Pair::new(link(100, 0.0), ["key"; 2]);
    pair.run(30);
    let to = pair.identities[0].key();
    pair.network.cut(1, 0);
    for _ in 0..360 {
        pair.ends[1].send_message(to, &[0; 1000]);
        pair.ends[1].send_datagram(to, b"lost");
        pair.run(1);
    }
    pair.network.mend(1, 0);
    pair.ends[1].send_datagram(to, b"next");
    pair.run(6);
    assert!(pair.received[0].contains(&Incoming::Datagram(pair.identities[1].key(), b"next".to_vec())));
}

#[test]
fn a_peer_that_does_not_read_is_dropped_rather_than_queued_for() {
    let mut pair = Pair::new(link(20, 0.0), ["key"; 2]);
    pair.run(30);
    pair.network.cut(1, 0);
    let to = pair.identities[0].key();
    (0..20).for_each(|_| pair.ends[1].send_message(to, &vec![0; MAX_MESSAGE]));
    pair.run(1);
    assert_eq!(pair.received[1].last(), Some(&Incoming::Disconnected(to)));
}

#[test]
fn noise_and_a_crowd_without_the_key_do_not_disturb_a_connection() {
    let mut pair = Pair::new(link(40, 0.0), ["key"; 2]);
    pair.run(30);
    let (mut noise, mut random) = (pair.network.socket(), Random::new(1));
    let mut crowd = pair.network.transport(&Identity::generate(), &MatchKey::new("guess"));
    for _ in 0..100 {
        for _ in 0..20 {
            let packet: Vec<u8> = (0..random.below(1300)).map(|_| random.next_u64() as u8).collect();
            noise.send(Network::address(0), &packet);
        }
        (0..2).for_each(|_| crowd.connect(&Network::address(0).to_string()).unwrap());
        frame(&mut crowd, pair.network.now());
        pair.ends[1].send_datagram(pair.identities[0].key(), b"input");
        pair.run(1);
    }
    pair.run(5);
    assert_eq!(pair.received[0][1..], vec![Incoming::Datagram(pair.identities[1].key(), b"input".to_vec()); 100]);
}

/// The numbers of 10,000 packets sent a millisecond apart, as they arrive, with the time that each took.
fn arrivals(seed: u64, conditions: Conditions) -> Vec<(u32, u32)> {
    let network = Network::new(seed, conditions);
    let (mut from, mut to, mut arrived) = (network.socket(), network.socket(), Vec::new());
    for now in 0..10_500u32 {
        if now < 10_000 {
            from.send(Network::address(1), &now.to_be_bytes());
        }
        let mut buffer = [0; 4];
        while to.receive(&mut buffer).is_some() {
            arrived.push((u32::from_be_bytes(buffer), now.wrapping_sub(u32::from_be_bytes(buffer))));
        }
        network.advance(Duration::from_millis(1));
    }
    arrived
}

#[test]
fn the_simulated_network_does_what_its_conditions_say() {
    let with = |change: fn(&mut Conditions)| {
        let mut conditions = Conditions::new(seconds(0.05), Duration::ZERO, 0.0);
        change(&mut conditions);
        arrivals(1, conditions)
    };
    let is_about = |count: usize, expected: usize| count.abs_diff(expected) < 150;
    assert!(with(|_| {}).into_iter().eq((0..10_000).map(|number| (number, 50))));
    assert!(is_about(with(|it| it.loss = 0.3).len(), 7000));
    assert!(is_about(with(|it| it.duplication = 0.1).len(), 11_000));
    assert!(is_about(with(|it| it.reordering = 0.1).iter().filter(|packet| packet.1 > 50).count(), 1000));
    assert!(is_about(with(|it| it.corruption = 0.1).iter().filter(|packet| packet.1 != 50).count(), 1000));
    let delays = with(|it| it.jitter = seconds(0.01)).into_iter().map(|packet| packet.1);
    assert!(delays.clone().min() <= Some(41) && delays.max() == Some(60));
    let bursty = with(|it| (it.bursts, it.burst_length) = (0.001, seconds(0.1)));
    let gaps: Vec<u32> = bursty.windows(2).map(|pair| pair[1].0 - pair[0].0).filter(|&gap| gap > 1).collect();
    assert!(gaps.len() > 3 && gaps.iter().all(|&gap| gap > 100), "{gaps:?}");

    assert!(
        arrivals(5, link(100, 0.2)) == arrivals(5, link(100, 0.2))
            && arrivals(5, link(100, 0.2)) != arrivals(6, link(100, 0.2))
    );
}
