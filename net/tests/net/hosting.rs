//! The host's powers, and who has them.

use rewheel_core::replay::PeerKey;
use rewheel_net::sim::Simulation;
use rewheel_net::{Failure, MatchKey, Notice, Phase, Settings, Wait};

use crate::scene::*;

fn hosts(simulation: &Simulation) -> Vec<usize> {
    let peers = simulation.peers();
    (0..peers.len()).filter(|&peer| peers[peer].is_running() && peers[peer].session.is_host()).collect()
}

#[test]
fn a_guest_has_none_of_the_powers() {
    let mut simulation = racing(link(50, 0.0), setup(2, 2), 2);
    let host = simulation.peers()[0].session.key();
    let guest = &mut simulation.peer_mut(1).session;
    let attempts = [
        guest.remove(host),
        guest.set_paused(true),
        guest.end_round(),
        guest.start_now(),
        guest.set_match_data(vec![1]),
        guest.set_setup(setup(2, 1)),
    ];
    assert!(attempts.iter().all(|attempt| attempt.as_ref().is_err_and(|it| it.problem == "is for the host to decide")));
}

#[test]
fn the_host_starts_without_an_idle_guest_who_watches_until_they_get_ready() {
    let mut simulation = in_the_lobby(link(60, 0.05), setup(3, 6), 3);
    (0..2).for_each(|peer| simulation.peer_mut(peer).races = Some(1));
    simulation.run_for(seconds(3.0));
    assert_eq!(simulation.peers()[1].session.waiting_for(), Some(Wait::Ready(vec!["player 2".into()])));

    simulation.peer_mut(0).session.start_now().unwrap();
    run_to_tick(&mut simulation, 0, 180);
    let idler = simulation.peer_mut(2);
    assert!(idler.session.is_sitting_out() && idler.session.phase() == Phase::Watching);
    idler.session.set_ready(true);
    idler.races = Some(1);
    assert_eq!(finish(&mut simulation, 0..3).signers.len(), 3);
    assert_eq!(
        rosters(&simulation.peers()[0]).map(|(_, it)| cars_of(it)).collect::<Vec<_>>(),
        [vec![0, 1], vec![0, 1, 2]]
    );
}

#[test]
fn with_an_idle_limit_the_round_starts_by_itself() {
    let mut event = setup(3, 1);
    event.idle_limit = Some(seconds(5.0));
    let mut simulation = in_the_lobby(link(60, 0.0), event, 3);
    (0..2).for_each(|peer| simulation.peer_mut(peer).races = Some(1));
    assert!(!simulation.run_until(seconds(4.9), |it| it.peers()[0].session.phase() == Phase::Playing));
    assert!(simulation.run_until(seconds(0.3), |it| it.peers()[0].session.phase() == Phase::Playing));
}

#[test]
fn a_pause_stops_every_peer_at_one_tick_for_as_long_as_it_lasts_and_changes_no_outcome() {
    let mut simulation =
        gather(link(100, 0.05), setup(3, 4), &[player(0), player(1), player(2), Settings::spectator()]);
    run_to_tick(&mut simulation, 0, 60);
    simulation.peer_mut(0).session.set_paused(true).unwrap();
    simulation.run_for(seconds(2.0));
    let ticks = |it: &Simulation| it.peers().iter().map(|peer| peer.shown_tick).collect::<Vec<_>>();
    let stopped_at = ticks(&simulation)[0];
    simulation.run_for(seconds(40.0));
    assert_eq!(ticks(&simulation), [stopped_at; 4]);
    assert!(simulation.peers().iter().all(|peer| peer.session.is_paused()));

    simulation.peer_mut(0).session.set_paused(false).unwrap();
    assert_eq!(finish(&mut simulation, 0..4).checksum, offline(&setup(3, 4)));
    for peer in simulation.peers() {
        let pause = |(_, notice): &(_, Notice)| if let Notice::Paused(on) = notice { Some(*on) } else { None };
        assert_eq!(Vec::from_iter(peer.notices.iter().filter_map(pause)), [true, false]);
    }
}

#[test]
fn a_pause_ends_when_its_host_is_lost_and_the_next_peer_has_the_powers() {
    let mut simulation = racing(link(80, 0.05), setup(4, 20), 4);
    simulation.peer_mut(0).session.set_paused(true).unwrap();
    simulation.run_for(seconds(1.0));
    simulation.kill(0);
    run_to_tick(&mut simulation, 1, 200);
    let [next] = hosts(&simulation)[..] else { panic!("the hosts are {:?}", hosts(&simulation)) };
    let key = simulation.peers()[next].session.key();
    for peer in &simulation.peers()[1..] {
        assert!(time_of(peer, |notice| matches!(notice, Notice::Host(host) if *host == key)).is_some());
    }

    simulation.peer_mut(next).session.end_round().unwrap();
    let outcome = finish(&mut simulation, 1..4);
    assert!(outcome.was_stopped && outcome.ticks < 260 && outcome.signers.len() == 3, "{outcome:?}");
}

#[test]
fn a_guest_that_was_cut_off_does_not_come_back_as_the_host_but_the_host_does() {
    for absent in [2, 0] {
        let mut simulation = in_the_lobby(link(60, 0.0), setup(3, 1), 3);
        partition(&simulation, &[absent], true);
        simulation.run_for(seconds(4.0));
        assert_eq!(hosts(&simulation).len(), 2);
        partition(&simulation, &[absent], false);
        simulation.run_for(seconds(2.0));
        assert_eq!(hosts(&simulation), [0]);
    }
}

#[test]
fn a_removed_peer_leaves_the_round_at_once_and_cannot_return() {
    let mut simulation = racing(link(60, 0.05), setup(2, 8), 2);
    let guest = simulation.peers()[1].session.key();
    simulation.peer_mut(0).session.remove(guest).unwrap();
    simulation.run_for(seconds(2.0));
    let again = simulation.restart(1, player(1), 0).unwrap();
    let outcome = finish(&mut simulation, [0]);
    assert_eq!((cars_of(&outcome.roster), outcome.roster.alone), (vec![0], false));
    assert_eq!(
        [1, again].map(|peer| simulation.peers()[peer].session.phase()),
        [const { Phase::Failed(Failure::Removed) }; 2]
    );
}

#[test]
fn guests_whose_host_left_before_the_first_round_do_not_wait_for_ever() {
    let mut event = setup(4, 1);
    event.players = 4;
    let mut simulation = Simulation::new(1, link(60, 0.0));
    simulation.host(player(0), event).unwrap();
    (1..3).for_each(|slot| drop(simulation.join(player(slot), 0)));
    simulation.run_for(seconds(30.0));
    assert_eq!(simulation.peers()[1].session.waiting_for(), Some(Wait::Players { present: 3, needed: 4 }));
    simulation.peer_mut(0).session.leave();
    simulation.run_for(Settings::spectator().patience / 2);
    assert_eq!(simulation.peers()[1].session.waiting_for(), Some(Wait::Players { present: 2, needed: 4 }));
    assert_eq!(cars_of(&finish(&mut simulation, 1..3).roster), [1, 2]);
}

#[test]
fn a_watcher_whose_round_has_lost_its_last_player_is_back_in_the_lobby() {
    let mut simulation = in_the_lobby(link(60, 0.0), setup(3, 4), 3);
    simulation.peer_mut(0).session.start_now().unwrap();
    run_to_tick(&mut simulation, 1, 30);
    simulation.kill(0);
    assert!(
        simulation
            .run_until(seconds(30.0), |it| it.peers()[1..].iter().all(|peer| peer.session.phase() == Phase::Lobby))
    );
    assert_eq!(cars_of(&play_a_round(&mut simulation, 1..3).roster), [1, 2]);
}

#[test]
fn guests_are_told_that_the_host_has_restarted() {
    let mut simulation = in_the_lobby(link(60, 0.0), setup(2, 1), 2);
    let again = simulation.restart_host(0, player(0), setup(2, 2)).unwrap();
    simulation.peer_mut(1).races = Some(1);
    assert_eq!(finish(&mut simulation, [1, again]).ticks, 120);
    assert!(time_of(&simulation.peers()[1], |notice| matches!(notice, Notice::HostRestarted)).is_some());

    let mut simulation = in_the_lobby(link(60, 0.0), setup(2, 1), 2);
    simulation.set_key(MatchKey::new("another key"));
    simulation.restart_host(0, player(0), setup(2, 2)).unwrap();
    simulation.run_for(seconds(5.0));
    assert!(matches!(simulation.peers()[1].session.phase(), Phase::Failed(Failure::HostRestarted(_))));
}

#[test]
fn a_round_that_a_host_ends_while_it_is_cut_off_is_marked_as_ended_alone() {
    let mut simulation = racing(link(50, 0.0), setup(3, 60), 3);
    run_to_tick(&mut simulation, 0, 60);
    partition(&simulation, &[0], true);
    simulation.peer_mut(0).session.end_round().unwrap();
    assert!(simulation.run_until(seconds(30.0), |it| it.peers()[0].outcomes().next().is_some()));
    let host = &simulation.peers()[0];
    let outcome = host.outcomes().next().unwrap();
    assert!(outcome.was_stopped && outcome.roster.alone, "{outcome:?}");
    check_recording(&host.recordings[0], outcome).unwrap();
}

#[test]
fn a_host_that_comes_back_cannot_have_been_removed_by_its_stand_in_and_can_have_removed_that() {
    let mut simulation = in_the_lobby(link(50, 0.0), setup(3, 2), 3);
    let keys: Vec<_> = simulation.peers().iter().map(|peer| peer.session.key()).collect();
    partition(&simulation, &[0], true);
    assert!(simulation.run_until(seconds(10.0), |it| hosts(it).len() == 2));
    let stand_in = hosts(&simulation)[1];
    assert!(simulation.peer_mut(stand_in).session.remove(keys[0]).is_err());
    simulation.peer_mut(0).session.remove(keys[stand_in]).unwrap();
    simulation.run_for(seconds(4.0));

    partition(&simulation, &[0], false);
    simulation.run_for(seconds(15.0));
    assert_eq!(simulation.peers()[stand_in].session.phase(), Phase::Failed(Failure::Removed));
    assert_eq!(hosts(&simulation), [0]);
    assert_eq!(simulation.peers()[0].session.lobby().len(), 2);
}

#[test]
fn a_peer_that_only_a_later_one_takes_for_removed_does_not_wait_for_its_rounds() {
    let mut simulation = in_the_lobby(link(40, 0.0), setup(4, 30), 4);
    simulation.kill(0);
    assert!(simulation.run_until(seconds(10.0), |it| it.peers()[1].session.is_host()));
    partition(&simulation, &[2], true);
    let unaware = simulation.peers()[2].session.key();
    simulation.peer_mut(1).session.remove(unaware).unwrap();
    simulation.run_for(seconds(1.0));
    simulation.kill(1);
    partition(&simulation, &[2], false);
    simulation.run_for(seconds(5.0));
    for peer in [3, 2] {
        simulation.peer_mut(peer).session.start_now().unwrap();
        simulation.run_for(seconds(2.0));
        assert_eq!(simulation.peers()[peer].session.phase(), Phase::Playing, "{}", status(&simulation));
    }
}

#[test]
fn a_peer_that_only_a_later_one_takes_for_removed_does_not_wait_for_it_to_send_a_level() {
    let mut simulation = in_the_lobby(link(200, 0.0), setup(3, 1), 3);
    play_a_round(&mut simulation, 0..3);
    simulation.run_for(seconds(2.0));
    // The earlier guest hears of the new level, and is cut off before it has any of it.
    let [earlier, later] = [1, 2];
    simulation.peer_mut(0).session.set_setup(setup(3, 2)).unwrap();
    let is_loading = |it: &Simulation| matches!(it.peers()[earlier].session.phase(), Phase::Loading { .. });
    assert!(simulation.run_until(seconds(2.0), is_loading));
    partition(&simulation, &[earlier], true);
    let unaware = simulation.peers()[earlier].session.key();
    simulation.peer_mut(0).session.remove(unaware).unwrap();
    simulation.run_for(seconds(1.5));
    assert_eq!(simulation.peers()[later].session.setup().unwrap().ticks, 120);
    simulation.kill(0);
    simulation.run_for(seconds(0.5));
    partition(&simulation, &[earlier], false);
    simulation.run_for(seconds(30.0));
    assert_eq!(simulation.peers()[earlier].session.phase(), Phase::Lobby, "{}", status(&simulation));
}

#[test]
fn a_lobby_says_when_no_peers_players_fit_in_the_level() {
    let mut crowd = player(0);
    crowd.players = ["a", "b", "c"].map(rewheel_net::Player::new).into();
    let mut simulation = Simulation::new(1, link(20, 0.0));
    simulation.host(crowd, setup(2, 1)).unwrap();
    simulation.run_for(seconds(2.0));
    assert_eq!(simulation.peers()[0].session.waiting_for(), Some(Wait::Seats(2)));
}

#[test]
fn a_lobby_does_not_wait_for_a_spectator_to_get_ready() {
    let mut simulation = gather(link(40, 0.0), setup(2, 1), &[player(0), player(1), Settings::spectator()]);
    (1..3).for_each(|peer| simulation.peer_mut(peer).races = None);
    simulation.run_for(seconds(3.0));
    assert_eq!(simulation.peers()[0].session.lobby().len(), 3);
    assert_eq!(simulation.peers()[0].session.waiting_for(), Some(Wait::Ready(vec!["player 1".into()])));
}

#[test]
fn a_host_that_has_removed_a_hundred_peers_can_still_remove_the_next() {
    let mut simulation = in_the_lobby(link(40, 0.0), setup(2, 1), 2);
    let guest = simulation.peers()[1].session.key();
    for key in (0..100).map(|byte| PeerKey([byte; 32])).chain([guest]) {
        simulation.peer_mut(0).session.remove(key).unwrap();
    }
    simulation.run_for(seconds(2.0));
    assert_eq!(simulation.peers()[1].session.phase(), Phase::Failed(Failure::Removed));
}
