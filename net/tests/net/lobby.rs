//! Picking cars, getting ready, and racing again.

use rewheel_core::replay::verify;
use rewheel_net::{Failure, Phase, Player, Settings};

use crate::scene::*;

#[test]
fn the_race_waits_until_all_are_ready_and_starts_with_the_cars_that_they_picked() {
    let mut simulation = gather(link(80, 0.1), setup(2, 1), &[Settings::player("red"), Settings::player("blue")]);
    simulation.peer_mut(1).races = None;
    simulation.run_for(seconds(5.0));
    let lobby = simulation.peers()[1].session.lobby();
    let shown: Vec<_> =
        lobby.iter().map(|entry| (entry.players[0].name.as_str(), entry.ready, entry.in_touch)).collect();
    assert_eq!(shown, [("red", true, true), ("blue", false, true)]);
    assert_eq!(simulation.peers()[0].session.phase(), Phase::Lobby);

    let (guest, mut pick) = (simulation.peer_mut(1), Player::new("green"));
    pick.model = Some(99);
    assert_eq!(guest.session.set_players(vec![pick.clone()]).unwrap_err().path, "model");
    pick.model = Some(0);
    guest.session.set_players(vec![pick]).unwrap();
    guest.races = Some(1);
    assert_eq!(finish(&mut simulation, 0..2).roster.members[1].name, "green");
    let world = simulation.peers()[0].session.confirmed_world().unwrap();
    assert_eq!(world.cars().map(|car| car.model()).collect::<Vec<_>>(), [0, 0]);
}

#[test]
fn a_next_race_runs_on_the_same_connections_even_without_the_host() {
    let mut simulation = gather(link(80, 0.1), setup(3, 2), &[player(0), player(1), player(2), Settings::spectator()]);
    (1..4).for_each(|peer| simulation.peer_mut(peer).races = Some(2));
    assert_eq!(cars_of(&finish(&mut simulation, 1..4).roster), [1, 2]);
    let id = |recording: &Vec<u8>| verify(recording).peers.unwrap().id;
    let ids: Vec<_> = simulation.peers()[3].recordings.iter().map(id).collect();
    assert!(ids.len() == 2 && ids[0] != ids[1] && ids[0] == id(&simulation.peers()[0].recordings[0]));
}

#[test]
fn players_who_cannot_reach_each_other_are_shown_so_and_no_race_starts() {
    let mut simulation = crate::scene::in_the_lobby(link(50, 0.0), setup(3, 1), 2);
    let blinkers = crate::blinkers::join(&mut simulation, player(2), true);
    blinkers.hide(Some(simulation.peers()[1].session.key()));
    simulation.run_for(seconds(1.0));
    (0..2).for_each(|peer| simulation.peer_mut(peer).races = Some(1));
    simulation.run_for(seconds(5.0));
    let in_touch: Vec<_> = simulation.peers()[0].session.lobby().iter().map(|entry| entry.in_touch).collect();
    assert_eq!(in_touch, [true, false, false]);
    for peer in simulation.peers() {
        let Some(rewheel_net::Wait::Links(pairs)) = peer.session.waiting_for() else { panic!("no link is missed") };
        let [(one, other)] = &pairs[..] else { panic!("{pairs:?}") };
        assert_eq!([one.min(other), one.max(other)], ["player 1", "player 2"]);
    }
    blinkers.hide(None);
    finish(&mut simulation, 0..3);
}

#[test]
fn a_guest_whose_host_vanishes_from_the_lobby_gives_up() {
    let mut simulation = gather(link(50, 0.0), setup(2, 1), &[player(0), player(1)]);
    simulation.peer_mut(0).races = None;
    simulation.run_for(seconds(2.0));
    simulation.kill(0);
    assert!(simulation.run_to_end(seconds(15.0)));
    assert_eq!(simulation.peers()[1].session.phase(), Phase::Failed(Failure::Abandoned));
}

#[test]
fn guests_who_hear_only_each_other_and_lack_the_setup_give_up() {
    let walls: String =
        (0..4000).map(|n| format!("{{ size = [1, 1, {}], position = [{n}, 0, 90] }},", n + 1)).collect();
    let setup = setup_with(&format!("box = [{walls}]"), 3, 1, |_| None);
    let mut simulation = gather(link(200, 0.0), setup, &[player(0), player(1), player(2)]);
    let is_loading = |peer: &rewheel_net::sim::Peer| matches!(peer.session.phase(), Phase::Loading { .. });
    assert!(simulation.run_until(seconds(5.0), |it| it.peers()[1..].iter().all(is_loading)));
    simulation.kill(0);
    simulation.run_for(seconds(2.0));
    assert!(simulation.peers()[1..].iter().all(|peer| is_loading(peer) && peer.session.lobby().len() > 1));
    assert!(simulation.run_to_end(seconds(30.0)), "{}", status(&simulation));
    assert!(simulation.peers()[1..].iter().all(|peer| peer.session.phase() == Phase::Failed(Failure::Abandoned)));
}
