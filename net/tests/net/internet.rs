//! Routers, relays, forwarding peers and addresses that change.

use rewheel_net::relay::{RelayAccess, RelaySettings};
use rewheel_net::sim::{Conditions, Network, Peer, Router, Simulation};
use rewheel_net::transport::PathKind::{self, Direct, Forwarded, Relayed};
use rewheel_net::{Failure, MatchKey, Notice, Phase, Setup};

use crate::scene::{finish, gather, link, offline, player, racing, rosters, run_to_tick, seconds, setup, time_of};

fn relay() -> RelayAccess {
    RelayAccess::new(Network::address(Network::RELAY))
}

/// A match at a relay, in which peer `i` drives car `i` from behind `routers[i]`.
fn meeting(conditions: Conditions, mut setup: Setup, routers: &[Router], access: RelayAccess) -> Simulation {
    let mut simulation = Simulation::new(1, conditions);
    simulation.network().start_relay(RelaySettings::default());
    simulation.set_relay(Some(access));
    setup.players = routers.len();
    simulation.host(player(0), setup).unwrap();
    for (peer, &router) in routers.iter().enumerate() {
        if peer > 0 {
            simulation.join(player(peer), 0).unwrap();
        }
        simulation.network().set_router(peer, router);
    }
    simulation
}

fn racing_at_a_relay(conditions: Conditions, length: u32, routers: &[Router]) -> Simulation {
    let mut simulation = meeting(conditions, setup(routers.len(), length), routers, relay());
    run_to_tick(&mut simulation, 0, 120);
    simulation
}

fn path(simulation: &Simulation, from: usize, to: usize) -> PathKind {
    let key = simulation.peers()[to].session.key();
    simulation.peers()[from].session.stats().links.iter().find(|link| link.peer == key).unwrap().path
}

fn stalled_ticks(simulation: &Simulation) -> Vec<u64> {
    simulation.peers().iter().map(|peer| peer.session.stats().stalled_ticks).collect()
}

/// Checks that all peers drove from the start to the end, as an offline run does.
#[track_caller]
fn finish_undisturbed(simulation: &mut Simulation, length: u32) {
    let peers = simulation.peers().len();
    let outcome = finish(simulation, 0..peers);
    assert_eq!((outcome.checksum, outcome.signers.len()), (offline(&setup(peers, length)), peers));
    assert_eq!(rosters(&simulation.peers()[0]).count(), 1);
}

#[test]
fn peers_behind_routers_meet_at_a_relay_and_go_direct_where_a_punch_works() {
    let mut simulation =
        racing_at_a_relay(link(80, 0.05), 4, &[Router::Cone, Router::Cone, Router::Symmetric, Router::None]);
    let paths = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)].map(|(one, other)| {
        assert_eq!(path(&simulation, one, other), path(&simulation, other, one));
        path(&simulation, one, other)
    });
    assert_eq!(paths, [Direct, Relayed, Direct, Relayed, Direct, Direct]);
    finish_undisturbed(&mut simulation, 4);
}

#[test]
fn a_peer_that_uses_only_the_relay_never_goes_direct_and_says_goodbye_to_it() {
    let mut access = relay();
    access.is_only_path = true;
    let mut simulation = meeting(link(80, 0.0), setup(2, 3), &[Router::None; 2], access);
    run_to_tick(&mut simulation, 0, 150);
    assert_eq!([path(&simulation, 0, 1), path(&simulation, 1, 0)], [Relayed; 2]);
    finish_undisturbed(&mut simulation, 3);
    simulation.run_for(seconds(0.1));
    let counts = simulation.network().relay_counts().unwrap();
    assert_eq!((counts.joined, counts.peers, counts.expired), (2, 0, 0));
}

#[test]
fn a_direct_path_that_fails_either_way_or_both_and_returns_costs_no_tick() {
    for cuts in [&[(0, 1)][..], &[(1, 0)], &[(0, 1), (1, 0)]] {
        let mut simulation = racing_at_a_relay(link(150, 0.0), 9, &[Router::Cone; 2]);
        let stalled = stalled_ticks(&simulation);
        cuts.iter().for_each(|&(from, to)| simulation.network().cut(from, to));
        simulation.run_for(seconds(2.0));
        assert_eq!(path(&simulation, cuts[0].0, cuts[0].1), Relayed);
        cuts.iter().for_each(|&(from, to)| simulation.network().mend(from, to));
        simulation.run_for(seconds(2.0));
        assert_eq!([path(&simulation, 0, 1), path(&simulation, 1, 0)], [Direct; 2]);
        assert_eq!(stalled_ticks(&simulation), stalled, "{cuts:?}");
        finish_undisturbed(&mut simulation, 9);
    }
}

#[test]
fn a_relay_that_restarts_costs_a_pause_and_nobody_goes_on_alone() {
    for peers in [2, 3] {
        let mut simulation = racing_at_a_relay(link(80, 0.05), 5, &vec![Router::Symmetric; peers]);
        simulation.network().stop_relay();
        simulation.run_for(seconds(7.0));
        let is_down =
            |notice: &Notice| matches!(notice, Notice::NetworkProblem(Some(it)) if it.contains("does not answer"));
        assert!(simulation.peers().iter().all(|peer| time_of(peer, is_down).is_some()));
        simulation.network().start_relay(RelaySettings::default());
        let outcome = finish(&mut simulation, 0..peers);
        assert_eq!((outcome.roster.alone, outcome.signers.len()), (false, peers));
        assert!(time_of(&simulation.peers()[0], |notice| matches!(notice, Notice::NetworkProblem(None))).is_some());
    }
}

#[test]
fn a_guest_is_told_whether_the_relay_is_down_or_has_no_such_match() {
    for (is_running, expected) in [(false, "does not answer"), (true, "has no match with this key")] {
        let mut simulation = meeting(link(50, 0.0), setup(2, 1), &[Router::Cone], relay());
        simulation.peer_mut(0).races = None;
        if !is_running {
            simulation.network().stop_relay();
        }
        simulation.set_key(MatchKey::new("another"));
        simulation.join(player(1), 0).unwrap();
        simulation.run_for(seconds(11.0));
        let phase = simulation.peers()[1].session.phase();
        assert!(matches!(&phase, Phase::Failed(Failure::Network(problem)) if problem.contains(expected)), "{phase:?}");
    }
}

#[test]
fn guests_who_come_before_the_host_wait_for_it() {
    let mut simulation = meeting(link(50, 0.0), setup(3, 1), &[Router::Cone; 3], relay());
    simulation.freeze(0, seconds(3.0));
    simulation.run_for(seconds(2.5));
    assert!(simulation.peers()[1..].iter().all(|peer| peer.session.phase() == Phase::Connecting));
    finish_undisturbed(&mut simulation, 1);
}

#[test]
fn with_no_relay_the_one_reachable_peer_forwards_and_lets_the_others_punch() {
    let mut simulation = gather(link(60, 0.05), setup(4, 5), &[0, 1, 2, 3].map(player));
    for (peer, router) in [(1, Router::Cone), (2, Router::Cone), (3, Router::Symmetric)] {
        simulation.network().set_router(peer, router);
    }
    run_to_tick(&mut simulation, 0, 200);
    let paths = [(1, 2), (2, 1), (1, 3), (3, 2), (3, 0)].map(|(from, to)| path(&simulation, from, to));
    assert_eq!(paths, [Direct, Direct, Forwarded, Forwarded, Direct]);
    finish_undisturbed(&mut simulation, 5);
}

#[test]
fn a_cut_link_benches_nobody_while_a_third_peer_hears_both() {
    let mut simulation = racing(link(80, 0.05), setup(4, 6), 4);
    simulation.network().cut(1, 2);
    simulation.run_for(seconds(3.0));
    assert_eq!(path(&simulation, 1, 2), Forwarded);
    finish_undisturbed(&mut simulation, 6);
}

/// Moves a peer, and checks that every peer is confirming ticks again within two seconds.
#[track_caller]
fn move_house(simulation: &mut Simulation, peer: usize) {
    let shown = simulation.peers().iter().map(|peer| peer.shown_tick).max().unwrap();
    simulation.network().change_address(peer);
    let has_gone_on = |peer: &Peer| peer.confirmed_tick > shown + 30;
    assert!(simulation.run_until(seconds(2.0), |it| it.peers().iter().all(has_gone_on)), "peer {peer}");
}

#[test]
fn a_peer_whose_address_changes_plays_on_in_its_car_and_goes_direct_again() {
    let mut simulation = racing_at_a_relay(link(100, 0.05), 10, &[Router::Cone, Router::Cone, Router::Symmetric]);
    (0..3).for_each(|peer| move_house(&mut simulation, peer));
    simulation.run_for(seconds(2.0));
    assert_eq!([path(&simulation, 0, 1), path(&simulation, 1, 0)], [Direct; 2]);
    finish_undisturbed(&mut simulation, 10);
}

#[test]
fn so_it_does_with_no_relay_whether_it_dialled_or_was_dialled() {
    let mut simulation = racing(link(100, 0.05), setup(2, 6), 2);
    [0, 1].into_iter().for_each(|peer| move_house(&mut simulation, peer));
    finish_undisturbed(&mut simulation, 6);
}
