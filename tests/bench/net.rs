//! Pace, traffic and recovery of matches on the simulated network: `cargo bench -p rewheel-bench --bench net`.
//!
//! The peers are real sessions that speak real QUIC, and the AI drives for every player on the demo circuit, so inputs
//! change at nearly every tick. Time is virtual, so the figures depend on the seeds and not on the machine.

use std::process::ExitCode;
use std::time::Duration;

use rewheel_core::import::Scenario;
use rewheel_net::sim::{Conditions, Peer, Simulation};
use rewheel_net::{Notice, Settings, Setup};

const PEERS: usize = 4;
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

fn measure(scenario: &Scenario, conditions: Conditions, seed: u64) -> Figures {
    const LIMIT: Duration = Duration::from_secs(120);
    let mut setup =
        Setup::new(scenario.definitions.clone(), scenario.start.clone(), scenario.ticks, scenario.drivers.clone());
    setup.players = PEERS;
    let mut settings = Settings::player("racer");
    settings.connect_timeout = LIMIT;
    let mut simulation = Simulation::new(seed, conditions);
    simulation.host(settings.clone(), setup).expect("the demo has four cars");
    for _ in 1..PEERS {
        simulation.join(settings.clone(), 0).expect("the settings are the defaults");
    }
    assert!(simulation.run_until(LIMIT, |it| it.peers().iter().all(|peer| peer.shown_tick > 240)));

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
    println!("round trip  loss  ticks/s  kB/s to one peer  s to resume");
    let [target, _] = [(150, 0.05), (250, 0.3)].map(|(round_trip, loss)| {
        let conditions = Conditions::new(Duration::from_millis(round_trip / 2), Duration::from_millis(10), loss);
        let worst = (0..SEEDS)
            .map(|seed| measure(&scenario, conditions, seed))
            .reduce(Figures::worse)
            .expect("there are seeds");
        let Figures { ticks_per_second, bytes_per_second_to_one_peer: bytes, seconds_to_resume } = worst;
        println!(
            "{round_trip:>7} ms {:>4}% {ticks_per_second:>8.2} {:>17.2} {seconds_to_resume:>12.2}",
            loss * 100.0,
            bytes / 1000.0
        );
        worst
    });
    let is_met = target.ticks_per_second >= 59.0
        && target.bytes_per_second_to_one_peer <= 12e3
        && target.seconds_to_resume <= 1.0;
    println!(
        "at 150 ms and 5%, the target of 59 ticks/s, 12 kB/s and 1 s is {}",
        if is_met { "met" } else { "missed" }
    );
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
