//! Races over WebRTC, by way of a signalling server that each test starts.
//!
//! matchbox binds every interface, so those that connect are ignored but by `.ci/webrtc`, which gives them a network
//! namespace of their own.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use matchbox_signaling::SignalingServer;
use rewheel_core::drivers::Drivers;
use rewheel_core::geometry::Plane;
use rewheel_core::math::{Fx, Pose, Vec3};
use rewheel_core::replay::{Verdict, verify};
use rewheel_core::vehicle::{CarDef, Input};
use rewheel_core::world::{CarSpawn, Content, Definitions, Start};
use rewheel_net::transport::{WebRtc, WebRtcServers};
use rewheel_net::{Identity, MatchKey, Notice, Phase, Session, Settings, Setup};
use tokio::runtime::{Builder, Runtime};

const PLAYERS: usize = 3;
const TICKS: u32 = 240;

/// One room for all keys. It stops, and drops its connections, with the runtime.
fn signalling_server() -> (Runtime, WebRtcServers) {
    let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let (sender, address) = channel();
    runtime.spawn(async move {
        let mut server = SignalingServer::full_mesh_builder((Ipv4Addr::LOCALHOST, 0)).build();
        sender.send(server.bind().unwrap()).unwrap();
        server.serve().await.unwrap();
    });
    (runtime, WebRtcServers::new(format!("ws://{}", address.recv().unwrap())))
}

fn setup() -> Setup {
    let mut content = Content::default();
    content.level.planes.push(Plane::default());
    content.cars.extend(CarDef::built_in("sedan"));
    let cars = (0..PLAYERS as i32).map(|car| CarSpawn::new(0, Pose::at(Vec3::X * Fx::from_int(5 * car))).into());
    let mut setup = Setup::new(Definitions::new(content).unwrap(), Start::new(0, cars), TICKS, Drivers::default());
    setup.players = PLAYERS;
    setup
}

struct Peer {
    session: Session,
    recording: Vec<u8>,
    problems: Vec<String>,
}

impl Peer {
    fn open(servers: &WebRtcServers, key: &str, setup: Option<Setup>) -> Self {
        let (identity, mut settings) = (Identity::generate(), Settings::player("racer"));
        // Real time on a busy machine must not drop anybody.
        (settings.connect_timeout, settings.silence) = (Duration::from_secs(120), Duration::from_secs(30));
        let transport = WebRtc::open(servers, &identity, &MatchKey::new(key)).unwrap();
        let mut session = match setup {
            Some(setup) => Session::host(transport, &identity, settings, setup).unwrap(),
            None => Session::join(transport, &identity, settings, &servers.signalling).unwrap(),
        };
        session.set_ready(true);
        Self { session, recording: Vec::new(), problems: Vec::new() }
    }

    fn run_frame(&mut self, now: Duration) {
        let frame = self.session.update(now, |world, seat| Input {
            throttle: (world.tick() / 10 * 40 + seat.car as u32) as u8,
            ..Input::default()
        });
        for notice in frame.notices {
            match notice {
                Notice::Recorded(bytes) => self.recording.extend(bytes),
                Notice::Finished(_) => self.session.leave(),
                Notice::NetworkProblem(problem) => self.problems.extend(problem),
                _ => {}
            }
        }
    }
}

#[test]
#[ignore = "binds every interface; .ci/webrtc runs it in a namespace"]
fn three_peers_finish_alike_beside_a_stranger_though_the_signalling_server_stops() {
    let (server, servers) = signalling_server();
    let mut server = Some(server);
    let mut stranger = Peer::open(&servers, "wrong", None);
    let mut peers = [Some(setup()), None, None].map(|setup| Peer::open(&servers, "right", setup));
    let (clock, mut phases) = (Instant::now(), Vec::new());
    while phases != [const { Phase::Left }; PLAYERS] {
        assert!(clock.elapsed() < Duration::from_secs(120), "stuck in {phases:?}");
        peers.iter_mut().chain([&mut stranger]).for_each(|peer| peer.run_frame(clock.elapsed()));
        phases = peers.iter().map(|peer| peer.session.phase()).collect();
        server.take_if(|_| phases == [const { Phase::Playing }; PLAYERS]);
        std::thread::sleep(Duration::from_millis(15));
    }

    assert!(server.is_none());
    assert_eq!(stranger.session.phase(), Phase::Connecting);
    assert!(peers.iter().all(|peer| matches!(&peer.problems[..], [problem] if problem.contains("is gone"))));
    let reports = peers.map(|peer| verify(&peer.recording));
    for report in &reports {
        assert_eq!((report.verdict, report.ticks, report.checksum), (Verdict::Verified, TICKS, reports[0].checksum));
        assert_eq!(report.peers.as_ref().unwrap().signed.len(), PLAYERS);
    }
}

#[test]
#[ignore = "needs a machine with no network; .ci/webrtc runs it in a namespace"]
fn offline_the_lack_of_a_multicast_route_is_named() {
    let (_server, servers) = signalling_server();
    let error = WebRtc::open(&servers, &Identity::generate(), &MatchKey::generate()).err().unwrap();
    assert!(error.to_string().contains("route for multicast"), "{error}");
}

#[test]
#[ignore = "needs a route for multicast; .ci/webrtc runs it in a namespace"]
fn servers_that_cannot_work_are_refused_with_the_cause() {
    // It hangs up on whoever calls.
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().take(2).for_each(drop));
    for (scheme, ice, cause) in [
        ("http", None, "must start with wss://"),
        ("ws", Some(format!("{address}")), "must be written stun:"),
        ("ws", Some(format!("turn:{address}")), "needs a user name"),
        ("ws", None, "cannot reach ws://127.0.0.1"),
        ("wss", None, "cannot reach wss://127.0.0.1"),
    ] {
        let mut servers = WebRtcServers::new(format!("{scheme}://{address}"));
        servers.ice.extend(ice);
        let error = WebRtc::open(&servers, &Identity::generate(), &MatchKey::generate()).err().unwrap();
        // It would not answer if its thread had panicked.
        assert!(error.to_string().contains(cause) && !error.to_string().contains("not answer"), "{error}");
    }
}
