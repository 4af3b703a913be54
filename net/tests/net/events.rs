//! What a game hears of a match.

use std::collections::BTreeMap;

use rewheel_core::drivers::{Ai, Driver};
use rewheel_core::events::{Announcement, Driven, Happening, Stage};
use rewheel_core::world::EventKind;
use rewheel_net::Setup;
use rewheel_net::sim::Peer;

use crate::scene::{finish, gather, link, player, racing, setup, setup_with};

/// Each event must have been predicted, and then either confirmed or cancelled.
pub fn check_stages(announcements: &[Announcement]) -> Result<(), String> {
    let mut stages = BTreeMap::<_, Vec<_>>::new();
    announcements.iter().for_each(|each| stages.entry(each.id).or_default().push(each.stage));
    let is_whole = |stages: &[Stage]| matches!(stages, [Stage::Predicted, Stage::Confirmed | Stage::Cancelled]);
    stages.iter().find(|event| !is_whole(event.1)).map_or(Ok(()), |event| Err(format!("announced {event:?}")))
}

/// Whether a peer has heard of an event before it was certain.
pub fn has_foreseen(peer: &Peer) -> bool {
    let is_early = |pair: &[Announcement]| pair[0].stage == Stage::Predicted && pair[0].id != pair[1].id;
    peer.announcements.windows(2).any(is_early)
}

#[test]
fn each_peer_hears_which_car_is_its_own_and_which_the_ais() {
    let mut setup = setup(3, 1);
    setup.drivers.assign(2, Driver::Ai(Ai::default()));
    check_drivers_of_two_players_and_an_ai(setup);
}

#[test]
fn in_a_game_with_seats_a_bots_car_is_the_ais() {
    let driver = |car| Some(if car < 2 { "driver = 'player'" } else { "chase = 0" });
    check_drivers_of_two_players_and_an_ai(setup_with("physics = 2\nrules = { seats = 3 }", 3, 1, driver));
}

#[track_caller]
fn check_drivers_of_two_players_and_an_ai(setup: Setup) {
    let mut simulation = gather(link(50, 0.0), setup, &[player(0), player(1)]);
    finish(&mut simulation, 0..2);
    for (slot, peer) in (0..).zip(simulation.peers()) {
        assert_eq!(peer.announcements[0].happening, Happening::PlayerCarChanged { player: 0, car: Some(slot) });
        let is_spawn = |each: &&Announcement| {
            each.at(Stage::Confirmed).is_some_and(|event| matches!(event.kind, EventKind::Spawned { .. }))
        };
        let drivers: Vec<_> = peer.announcements.iter().filter(is_spawn).map(|each| each.driver.unwrap()).collect();
        let mut expected = [Driven::Other, Driven::Other, Driven::Ai];
        expected[usize::from(slot)] = Driven::Local(0);
        assert_eq!(drivers, expected);
    }
}

#[test]
fn a_message_reaches_only_the_peer_that_said_it() {
    let mut simulation = racing(link(50, 0.0), setup(2, 2), 2);
    simulation.peer_mut(1).session.say("Final lap");
    finish(&mut simulation, 0..2);
    let stages = |peer: &Peer| {
        let said = peer.announcements.iter().filter(|each| each.happening == Happening::Message("Final lap".into()));
        said.map(|each| each.stage).collect::<Vec<_>>()
    };
    assert_eq!(stages(&simulation.peers()[0]), []);
    assert_eq!(stages(&simulation.peers()[1]), [Stage::Predicted, Stage::Confirmed]);
}
