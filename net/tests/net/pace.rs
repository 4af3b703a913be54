//! Machines that cannot keep up, and input delays.

use rewheel_net::sim::{Peer, Simulation};
use rewheel_net::{Notice, Phase, Settings};

use crate::scene::{finish, gather, link, player, racing, rosters, run_to_tick, seconds, setup, time_of};

fn ticks_run_in(simulation: &mut Simulation, time: f64) -> u32 {
    let before = simulation.peers()[0].shown_tick;
    simulation.run_for(seconds(time));
    simulation.peers()[0].shown_tick - before
}

#[test]
fn a_peer_at_a_frame_a_second_watches_until_it_keeps_up() {
    for (peers, slow) in [(3, 2), (2, 1)] {
        let mut simulation = racing(link(60, 0.02), setup(peers, 18), peers);
        let usual = std::mem::replace(&mut simulation.peer_mut(slow).frame, seconds(1.0));
        simulation.run_for(seconds(8.0));
        assert!(ticks_run_in(&mut simulation, 4.0) >= 238, "of {peers}");
        let watcher = &simulation.peers()[slow];
        assert_eq!(watcher.session.phase(), Phase::Watching);
        assert!(watcher.confirmed_tick + 200 > simulation.peers()[0].confirmed_tick);

        simulation.peer_mut(slow).frame = usual;
        let outcome = finish(&mut simulation, 0..peers);
        assert_eq!((outcome.signers.len(), outcome.roster.alone), (peers, false));
        assert_eq!(rosters(&simulation.peers()[0]).count(), 3);
        let told =
            |is_slow| time_of(&simulation.peers()[slow], |it| matches!(it, Notice::Slow(now) if *now == is_slow));
        assert!(told(true).is_some() && told(true) < told(false));
    }
}

#[test]
fn one_hitch_or_ten_frames_a_second_cost_nobody_a_seat_and_nor_does_a_match_of_slow_peers() {
    let mut simulation = racing(link(60, 0.0), setup(3, 8), 3);
    simulation.freeze(1, seconds(1.5));
    simulation.peer_mut(2).frame = seconds(0.1);
    simulation.run_for(seconds(5.0));
    (0..3).for_each(|peer| simulation.peer_mut(peer).frame = seconds(1.0));
    assert_eq!(finish(&mut simulation, 0..3).signers.len(), 3);
    assert_eq!(rosters(&simulation.peers()[0]).count(), 1);
}

fn racing_with(round_trip: u64, change: impl Fn(usize, &mut Settings)) -> Simulation {
    let mut players = [player(0), player(1)];
    players.iter_mut().enumerate().for_each(|(peer, settings)| change(peer, settings));
    let mut simulation = gather(link(round_trip, 0.0), setup(2, 30), &players);
    run_to_tick(&mut simulation, 0, 240);
    simulation
}

/// The mean depth of each peer's rollbacks, when only the first has this delay.
fn depths(delay: u32) -> [f64; 2] {
    let mut simulation = racing_with(240, |peer, settings| settings.input_delay = [delay, 0][peer]);
    let counts = |peer: &Peer| (peer.session.stats().resimulated_ticks, peer.session.stats().rollbacks);
    let before = [0, 1].map(|peer| counts(&simulation.peers()[peer]));
    simulation.run_for(seconds(12.0));
    [0, 1].map(|peer| {
        let (ticks, rollbacks) = counts(&simulation.peers()[peer]);
        (ticks - before[peer].0) as f64 / (rollbacks - before[peer].1) as f64
    })
}

#[test]
fn one_players_delay_spares_both_sides_the_same_rollback() {
    let (without, with) = (depths(0), depths(8));
    // Peers count as in step while they are within a tick, each way.
    assert!((with[0] - with[1]).abs() < 2.0, "{with:?}");
    assert!((0..2).all(|peer| (without[peer] - with[peer] - 4.0).abs() < 1.5), "{without:?} {with:?}");
}

#[test]
fn an_automatic_delay_follows_the_round_trip_until_one_is_set() {
    let delay = |simulation: &Simulation| simulation.peers()[0].session.stats().input_delay;
    for (round_trip, expected) in [(10, 1..=1), (200, 3..=4), (450, 6..=6)] {
        let simulation = racing_with(round_trip, |_, settings| settings.automatic_delay = true);
        assert!(expected.contains(&delay(&simulation)), "{} at {round_trip} ms", delay(&simulation));
    }
    let mut simulation = racing_with(10, |_, settings| settings.automatic_delay = true);
    [(0, 1), (1, 0)].into_iter().for_each(|(from, to)| simulation.network().set_conditions(from, to, link(400, 0.0)));
    simulation.run_for(seconds(7.0));
    assert_eq!(delay(&simulation), 6);
    simulation.peer_mut(0).session.set_input_delay(2).unwrap();
    simulation.run_for(seconds(3.0));
    assert_eq!(delay(&simulation), 2);
}
