//! What one relay on one thread forwards over loopback, beside a bare UDP echo, and its memory for each peer:
//! `cargo bench -p rewheel-bench --bench relay`.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use peak_alloc::PeakAlloc;
use rewheel_net::relay::{Relay, RelayAccess, RelayServer, RelaySettings};
use rewheel_net::transport::{Quic, Socket, Transport};
use rewheel_net::{Identity, MatchKey};

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

const LOOPBACK: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 0);
const RUN: Duration = Duration::from_secs(1);
const RUNS: usize = 5;
const IN_FLIGHT: usize = 64;
/// That of a heartbeat in a race, with the relay's header.
const PACKET_BYTES: usize = 110;
/// Four peers, each of which sends each other 60 heartbeats a second.
const PACKETS_IN_A_MATCH: f64 = 4.0 * 3.0 * 60.0;
const CROWD: usize = 4000;

/// Gives a peer's packets to the benchmark, and takes the relay's from it.
struct Tap {
    sent: Sender<Vec<u8>>,
    arrived: std::sync::mpsc::Receiver<Vec<u8>>,
    relay: SocketAddr,
}

impl Socket for Tap {
    fn send(&mut self, _: SocketAddr, packet: &[u8]) {
        self.sent.send(packet.to_vec()).expect("the benchmark listens");
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)> {
        let packet = self.arrived.try_recv().ok()?;
        buffer[..packet.len()].copy_from_slice(&packet);
        Some((self.relay, packet.len()))
    }
}

/// Has a real peer enter a room, with `exchange` as its way to the relay. If somebody is there already, gives the first
/// packet that it sends to them.
fn enter(key: &MatchKey, mut exchange: impl FnMut(Vec<u8>) -> Vec<u8>) -> Option<Vec<u8>> {
    let relay = SocketAddr::from((Ipv4Addr::LOCALHOST, 1));
    let (sent, leaving) = channel();
    let (arriving, arrived) = channel();
    let mut peer =
        Quic::new(Tap { sent, arrived, relay }, &Identity::generate(), key).with_relay(RelayAccess::new(relay));
    // The first request is challenged, and the second is let in.
    for frame in 0..3 {
        peer.receive(Duration::from_millis(20) * frame, &mut Vec::new());
        peer.flush();
        if frame < 2 {
            arriving.send(exchange(leaving.recv().expect("a request is due"))).expect("the peer listens");
        }
    }
    leaving.try_recv().ok()
}

fn client(server: SocketAddr) -> UdpSocket {
    let socket = UdpSocket::bind(LOOPBACK).expect("loopback works");
    socket.connect(server).expect("loopback works");
    socket.set_read_timeout(Some(Duration::from_millis(200))).expect("the time is not zero");
    socket
}

/// Keeps packets going from one socket through a server to the other, and gives how many arrive in a second.
fn pump(from: &UdpSocket, to: &UdpSocket, packet: &[u8]) -> f64 {
    let mut buffer = [0; 1500];
    (0..IN_FLIGHT).for_each(|_| drop(from.send(packet)));
    let began = Instant::now();
    let mut arrived = 0;
    while began.elapsed() < RUN {
        arrived += u32::from(to.recv(&mut buffer).is_ok());
        drop(from.send(packet));
    }
    let rate = f64::from(arrived) / began.elapsed().as_secs_f64();
    while to.recv(&mut buffer).is_ok() {}
    rate
}

fn unlimited() -> RelaySettings {
    let mut settings = RelaySettings::default();
    settings.bytes_per_second = u64::MAX;
    settings.bytes_per_second_per_address = u64::MAX;
    settings.idle = Duration::from_secs(3600);
    settings
}

/// The medians of alternating runs: the echo's, and the relay's.
fn rates() -> [f64; 2] {
    let is_over = AtomicBool::new(false);
    let echo = UdpSocket::bind(LOOPBACK).expect("loopback works");
    echo.set_read_timeout(Some(RUN)).expect("the time is not zero");
    let mut relay = RelayServer::bind(LOOPBACK.into(), unlimited()).expect("loopback works");
    let echoed = client(echo.local_addr().expect("it is bound"));
    let ends = [client(relay.address()), client(relay.address())];
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut buffer = [0; 1500];
            while !is_over.load(Ordering::Relaxed) {
                drop(echo.recv_from(&mut buffer).and_then(|(length, from)| echo.send_to(&buffer[..length], from)));
            }
        });
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                relay.serve_for(RUN);
            }
        });
        let key = MatchKey::generate();
        let [_, packet] = ends.each_ref().map(|socket| {
            enter(&key, |mut packet| {
                let length = socket.send(&packet).and_then(|_| socket.recv(&mut packet)).expect("the relay answers");
                packet[..length].to_vec()
            })
        });
        let packet = &packet.expect("the second peer dials the first")[..PACKET_BYTES];
        let runs = [(); RUNS].map(|()| [pump(&echoed, &echoed, packet), pump(&ends[1], &ends[0], packet)]);
        is_over.store(true, Ordering::Relaxed);
        [0, 1].map(|server| {
            let mut rates = runs.map(|run| run[server]);
            rates.sort_by(f64::total_cmp);
            rates[RUNS / 2]
        })
    })
}

/// With each peer at an address and in a room of its own, which costs the most.
fn bytes_for_a_peer() -> usize {
    let before = MEMORY.current_usage();
    let mut relay = Relay::new(unlimited());
    for index in 0..CROWD as u32 {
        let address = (Ipv4Addr::from_bits(0x0a00_0000 + index), 1).into();
        let exchange =
            |mut packet: Vec<u8>| relay.handle(Duration::ZERO, address, &mut packet).expect("it answers").1.to_vec();
        enter(&MatchKey::generate(), exchange);
    }
    assert_eq!(relay.counts().peers, CROWD);
    (MEMORY.current_usage() - before) / CROWD
}

fn main() -> ExitCode {
    let [echo, relay] = rates();
    let bytes = bytes_for_a_peer();
    println!("packets a second: {relay:.0} relayed, {echo:.0} echoed, a ratio of {:.2}", relay / echo);
    println!("that is {:.0} matches of four peers who are all relayed", relay / PACKETS_IN_A_MATCH);
    println!("memory for each of {CROWD} peers: {bytes} bytes");
    let is_met = (relay >= 100e3 || relay >= echo / 2.0) && bytes < 16_000;
    println!("the target of 100,000 or half of the echo, and 16 kB, is {}", if is_met { "met" } else { "missed" });
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
