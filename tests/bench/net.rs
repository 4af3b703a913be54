//! Pace, traffic and recovery of matches on the simulated network: `cargo bench -p rewheel-bench --bench net`.
//!
//! The peers are real sessions that speak real QUIC, and the AI drives for every player on the demo circuit, so inputs
//! change at nearly every tick. Time is virtual, so the figures depend on the seeds and not on the machine.

use std::process::ExitCode;
use std::time::Duration;

use rewheel_core::import::Scenario;
use rewheel_net::relay::{RelayAccess, RelaySettings};
use rewheel_net::sim::{Conditions, Network, Peer, Router, Simulation};
use rewheel_net::transport::PathKind;
use rewheel_net::{Notice, Settings, Setup};

const PEERS: usize = 4;
const LIMIT: Duration = Duration::from_secs(120);
const SEEDS: u64 = 4;
const MEASURED: Duration = Duration::from_secs(10);

/// The worst that any peer saw.
#[derive(Clone, Copy)]
struct Figures {
    ticks_per_second: f64,
    bytes_per_second_to_one_peer: f64,
    /// From the first survivor declaring a killed peer gone until every survivor runs again.
    seconds_to_resume: f64,
}

impl Figures {
    fn worse(self, other: Self) -> Self {
        Self {
            ticks_per_second: self.ticks_per_second.min(other.ticks_per_second),
            bytes_per_second_to_one_peer: self.bytes_per_second_to_one_peer.max(other.bytes_per_second_to_one_peer),
            seconds_to_resume: self.seconds_to_resume.max(other.seconds_to_resume),
        }
    }
}

/// A race that is four seconds old. Peers that have a router meet at a relay.
fn racing(scenario: &Scenario, conditions: Conditions, router: Router, seed: u64) -> Simulation {
    let mut setup =
        Setup::new(scenario.definitions.clone(), scenario.start.clone(), scenario.ticks, scenario.drivers.clone());
    setup.players = PEERS;
    let mut settings = Settings::player("racer");
    settings.connect_timeout = LIMIT;
    let mut simulation = Simulation::new(seed, conditions);
    if router != Router::None {
        simulation.network().start_relay(RelaySettings::default());
        simulation.set_relay(Some(RelayAccess::new(Network::address(Network::RELAY))));
    }
    simulation.host(settings.clone(), setup).expect("the demo has four cars");
    for _ in 1..PEERS {
        simulation.join(settings.clone(), 0).expect("the settings are the defaults");
    }
    (0..PEERS).for_each(|peer| simulation.network().set_router(peer, router));
    assert!(simulation.run_until(LIMIT, |it| it.peers().iter().all(|peer| peer.shown_tick > 240)));
    simulation
}

/// The ticks that stall on all peers together while every direct path fails at once, and later returns.
fn stalls_when_paths_change(mut simulation: Simulation) -> u64 {
    let stalls = |it: &Simulation| it.peers().iter().map(|peer| peer.session.stats().stalled_ticks).sum::<u64>();
    let before = stalls(&simulation);
    for (change, path) in
        [(Network::cut as fn(&Network, usize, usize), PathKind::Relayed), (Network::mend, PathKind::Direct)]
    {
        (0..PEERS * PEERS).for_each(|link| change(simulation.network(), link / PEERS, link % PEERS));
        let has_changed = |peer: &Peer| peer.session.stats().links.iter().all(|link| link.path == path);
        assert!(simulation.run_until(LIMIT, |it| it.peers().iter().all(has_changed)));
        simulation.run_for(Duration::from_secs(2));
    }
    stalls(&simulation) - before
}

fn measure(mut simulation: Simulation, seed: u64) -> Figures {
    let ticks = |it: &Simulation| it.peers().iter().map(|peer| f64::from(peer.shown_tick)).collect::<Vec<_>>();
    let bytes = |it: &Simulation| {
        it.peers()
            .iter()
            .flat_map(|peer| &peer.session.stats().links)
            .map(|link| link.sent_bytes as f64)
            .collect::<Vec<_>>()
    };
    let rates = |before: Vec<f64>, after: Vec<f64>| {
        before.into_iter().zip(after).map(|(old, new)| (new - old) / MEASURED.as_secs_f64())
    };
    let before = (ticks(&simulation), bytes(&simulation));
    simulation.run_for(MEASURED);
    let ticks_per_second = rates(before.0, ticks(&simulation)).fold(f64::MAX, f64::min);
    let bytes_per_second_to_one_peer = rates(before.1, bytes(&simulation)).fold(0.0, f64::max);

    simulation.kill(seed as usize % PEERS);
    let has_declared = |peer: &Peer| peer.notices.iter().any(|(_, notice)| matches!(notice, Notice::Gone(_)));
    assert!(simulation.run_until(LIMIT, |it| it.peers().iter().any(has_declared)));
    let (declared_at, stalled_at) = (simulation.now(), ticks(&simulation));
    let runs_again = |(peer, &tick): (&Peer, &f64)| peer.is_killed || f64::from(peer.shown_tick) > tick;
    assert!(simulation.run_until(LIMIT, |it| it.peers().iter().zip(&stalled_at).all(runs_again)));
    Figures {
        ticks_per_second,
        bytes_per_second_to_one_peer,
        seconds_to_resume: (simulation.now() - declared_at).as_secs_f64(),
    }
}

fn main() -> ExitCode {
    let scenario = Scenario::demo_in(rewheel_core::world::Edition::NEWEST);
    println!("{PEERS} peers; the worst peer of {SEEDS} seeds, {MEASURED:?} each");
    println!("path     round trip  loss  ticks/s  kB/s to one peer  s to resume");
    let link =
        |round_trip: u64, loss| Conditions::new(Duration::from_millis(round_trip / 2), Duration::from_millis(10), loss);
    let cases = [(Router::None, 150, 0.05), (Router::Symmetric, 150, 0.05), (Router::None, 250, 0.3)];
    let [direct, relayed, _] = cases.map(|(router, round_trip, loss)| {
        let worst = (0..SEEDS)
            .map(|seed| measure(racing(&scenario, link(round_trip, loss), router, seed), seed))
            .reduce(Figures::worse)
            .expect("there are seeds");
        let Figures { ticks_per_second, bytes_per_second_to_one_peer: bytes, seconds_to_resume } = worst;
        println!(
            "{:<8} {round_trip:>7} ms {:>4}% {ticks_per_second:>8.2} {:>17.2} {seconds_to_resume:>12.2}",
            if router == Router::None { "direct" } else { "relayed" },
            loss * 100.0,
            bytes / 1000.0
        );
        worst
    });
    let change = |seed| stalls_when_paths_change(racing(&scenario, link(150, 0.05), Router::Cone, seed));
    let stalls: u64 = (0..SEEDS).map(change).sum();
    println!("from direct to relayed and back, at 150 ms and 5%: {stalls} stalled ticks in all");
    let worst = direct.worse(relayed);
    let is_met = worst.ticks_per_second >= 59.0
        && worst.bytes_per_second_to_one_peer <= 10e3
        && direct.seconds_to_resume <= 1.0
        && stalls == 0;
    println!("the target of 59 ticks/s, 10 kB/s, 1 s and no stall is {}", if is_met { "met" } else { "missed" });
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
