//! A race for the tests, and ways to look at how it went.

use std::path::Path;
use std::time::Duration;

use rewheel_core::import::Scenario;
use rewheel_core::replay::{Limits, Origin, Reader, Roster, Rulebook, Tick, Verdict, Verifier, verify};
use rewheel_core::runner::Runner;
use rewheel_core::world::Checksum;
use rewheel_net::sim::{Conditions, Network, Peer, Simulation};
use rewheel_net::{Notice, Outcome, Phase, Settings, Setup};

pub fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

/// A link with this round trip, a tenth of it as jitter, and this loss.
pub fn link(round_trip_ms: u64, loss: f64) -> Conditions {
    Conditions::new(Duration::from_millis(round_trip_ms / 2), Duration::from_millis(round_trip_ms / 10), loss)
}

/// Scripted cars side by side on a plane, which weave into each other. Each steers anew three times a second.
pub fn setup_at(tick_rate: u32, cars: usize, length: u32) -> Setup {
    setup_with(&format!("tick_rate = {tick_rate}"), cars, length, |_| None)
}

/// The same with further `keys`. Where `driver` gives keys for a car, they stand in place of its script.
pub fn setup_with(keys: &str, cars: usize, length: u32, driver: impl Fn(usize) -> Option<&'static str>) -> Setup {
    let car = |car: usize| {
        let swerve = |third: u32| {
            let steer = f64::from((third * 7 + car as u32 * 5) % 9) / 10.0 - 0.4;
            format!("{{ at = {:.2}, throttle = 0.5, steer = {steer:.1} }}", f64::from(third) / 3.0)
        };
        let script: Vec<_> = (0..3 * length).map(swerve).collect();
        let model = ["hatchback", "coupe"][car % 2];
        let driver = driver(car).map_or_else(|| format!("script = [{}]", script.join(", ")), String::from);
        format!("[[car]]\nmodel = '{model}'\nposition = [{}, 0, 0]\n{driver}\n", 3 * car)
    };
    let cars: String = (0..cars).map(car).collect();
    let text = format!("seconds = {length}\n{keys}\n[[plane]]\n{cars}");
    let scenario = Scenario::from_toml(&text, Path::new(".")).unwrap();
    Setup::new(scenario.definitions, scenario.start, scenario.ticks, scenario.drivers)
}

pub fn setup(cars: usize, length: u32) -> Setup {
    setup_at(60, cars, length)
}

/// A leaderboard's verifier for the event that a setup races.
pub fn verifier_of(setup: &Setup) -> Verifier {
    let rulebook = Rulebook::new(setup.definitions.clone(), setup.start.clone(), &setup.drivers);
    Verifier::default().against(rulebook.with_schedule(setup.schedule.clone()))
}

/// A player for one car, with no input delay.
pub fn player(slot: usize) -> Settings {
    let mut settings = Settings::player(format!("player {slot}"));
    (settings.players[0].slot, settings.input_delay) = (Some(slot as u16), 0);
    settings
}

/// A match in which peer `i` has the settings `players[i]`.
pub fn gather(conditions: Conditions, mut setup: Setup, players: &[Settings]) -> Simulation {
    let mut simulation = Simulation::new(1, conditions);
    setup.players = players.iter().map(|settings| settings.players.len()).sum();
    simulation.host(players[0].clone(), setup).unwrap();
    for settings in &players[1..] {
        simulation.join(settings.clone(), 0).unwrap();
    }
    simulation
}

/// A match in which peer `i` drives car `i`, a second into its race.
pub fn racing(conditions: Conditions, setup: Setup, peers: usize) -> Simulation {
    let mut simulation = gather(conditions, setup, &(0..peers).map(player).collect::<Vec<_>>());
    run_to_tick(&mut simulation, 0, 60);
    simulation
}

/// A match in which peer `i` would drive car `i`. All have met in the lobby, and none gets ready by itself.
pub fn in_the_lobby(conditions: Conditions, setup: Setup, peers: usize) -> Simulation {
    let mut simulation = gather(conditions, setup, &(0..peers).map(player).collect::<Vec<_>>());
    (0..peers).for_each(|peer| simulation.peer_mut(peer).races = None);
    let has_met_all = |peer: &Peer| peer.session.lobby().iter().filter(|entry| entry.in_touch).count() == peers;
    assert!(simulation.run_until(seconds(30.0), |it| it.peers().iter().all(has_met_all)), "{}", status(&simulation));
    simulation
}

/// Gets these peers ready, and checks that they finish the next round alike.
#[track_caller]
pub fn play_a_round(simulation: &mut Simulation, peers: std::ops::Range<usize>) -> Outcome {
    let counts = |it: &Simulation| Vec::from_iter(it.peers()[peers.clone()].iter().map(|peer| peer.outcomes().count()));
    let expected: Vec<usize> = counts(simulation).into_iter().map(|count| count + 1).collect();
    peers.clone().for_each(|peer| simulation.peer_mut(peer).session.set_ready(true));
    assert!(simulation.run_until(seconds(60.0), |it| counts(it) == expected), "{}", status(simulation));
    let outcome = simulation.peers()[peers.start].outcomes().last().unwrap().clone();
    for peer in &simulation.peers()[peers] {
        check_recording(peer.recordings.last().unwrap(), &outcome).unwrap();
    }
    outcome
}

#[track_caller]
pub fn run_to_tick(simulation: &mut Simulation, peer: usize, tick: u32) {
    assert!(simulation.run_until(seconds(60.0), |it| it.peers()[peer].shown_tick >= tick), "{}", status(simulation));
}

pub fn status(simulation: &Simulation) -> String {
    let line = |(index, peer): (usize, &Peer)| {
        let fate = if peer.is_killed { "killed" } else { "" };
        let rosters: Vec<_> = rosters(peer).map(|(tick, roster)| (tick, cars_of(roster), roster.alone)).collect();
        format!(
            "\npeer {index}: {:?} {fate} at {}/{}, rosters {rosters:?}",
            peer.session.phase(),
            peer.confirmed_tick,
            peer.shown_tick
        )
    };
    format!("after {:.2?}:{}", simulation.now(), simulation.peers().iter().enumerate().map(line).collect::<String>())
}

/// Runs to the end, and checks that these peers finished alike and that their recordings say so.
#[track_caller]
pub fn finish(simulation: &mut Simulation, peers: impl IntoIterator<Item = usize>) -> Outcome {
    assert!(simulation.run_to_end(seconds(120.0)), "{}", status(simulation));
    let mut outcomes = Vec::new();
    for index in peers {
        let peer = &simulation.peers()[index];
        assert_eq!(peer.session.phase(), Phase::Left, "{}", status(simulation));
        let outcome =
            peer.outcomes().last().unwrap_or_else(|| panic!("peer {index} did not finish {}", status(simulation)));
        check_recording(peer.recordings.last().unwrap(), outcome).unwrap();
        outcomes.push(outcome.clone());
    }
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{outcomes:#?} {}", status(simulation));
    outcomes.remove(0)
}

pub fn check_recording(recording: &[u8], outcome: &Outcome) -> Result<(), String> {
    let report = verify(recording);
    let signers = report.peers.as_ref().map(|it| (it.alone, it.signed.iter().map(|member| member.key).collect()));
    let found = (report.verdict, report.ticks, report.checksum, signers);
    let expected = (
        Verdict::Verified,
        outcome.ticks,
        Some(outcome.checksum),
        Some((outcome.roster.alone, outcome.signers.clone())),
    );
    if found == expected {
        Ok(())
    } else {
        Err(format!("the recording gives {found:?} ({:?}), not {expected:?}", report.reason))
    }
}

/// The checksum at the end of the race when it runs without a network.
pub fn offline(setup: &Setup) -> Checksum {
    let origin = Origin::Start(setup.start.clone());
    let mut runner =
        Runner::from_origin(setup.definitions.clone(), origin, setup.drivers.clone(), setup.ticks).unwrap();
    while runner.world().tick() < setup.ticks {
        runner.step(&[]);
    }
    runner.world().checksum()
}

/// The ticks of a recording, as far as it goes.
pub fn ticks_of(recording: &[u8]) -> Vec<Tick> {
    let Ok(mut reader) = Reader::open(recording, &Limits::default()) else { return Vec::new() };
    std::iter::from_fn(|| reader.next_tick().ok().flatten().cloned()).collect()
}

pub fn rosters(peer: &Peer) -> impl Iterator<Item = (u32, &Roster)> {
    peer.notices
        .iter()
        .filter_map(|(_, notice)| if let Notice::Roster(tick, roster) = notice { Some((*tick, roster)) } else { None })
}

pub fn cars_of(roster: &Roster) -> Vec<u16> {
    let mut cars: Vec<u16> = roster.members.iter().flat_map(|member| member.cars.clone()).collect();
    cars.sort_unstable();
    cars
}

/// When a peer first gave such a notice.
pub fn time_of(peer: &Peer, is_it: impl Fn(&Notice) -> bool) -> Option<Duration> {
    peer.notices.iter().find(|(_, notice)| is_it(notice)).map(|(time, _)| *time)
}

/// Cuts or mends both directions of every link between `side` and the other peers, and the relay.
pub fn partition(simulation: &Simulation, side: &[usize], is_cut: bool) {
    let others = (0..simulation.peers().len()).chain([Network::RELAY]).filter(|peer| !side.contains(peer));
    for (from, to) in others.flat_map(|other| side.iter().flat_map(move |&own| [(own, other), (other, own)])) {
        if is_cut { simulation.network().cut(from, to) } else { simulation.network().mend(from, to) }
    }
}
