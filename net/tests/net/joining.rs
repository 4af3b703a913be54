//! Entering a match, at its start or later.

use std::time::Duration;

use rewheel_core::replay::verify;
use rewheel_core::world::ContentHash;
use rewheel_core::world::game::{Game, RawComponent};
use rewheel_net::sim::Simulation;
use rewheel_net::{Failure, MatchKey, Notice, Phase, Settings};

use crate::scene::*;

#[test]
fn a_late_player_takes_a_computer_car_and_records_the_whole_race() {
    let mut simulation = racing(link(100, 0.05), setup(3, 6), 2);
    simulation.join(Settings::player("late"), 1).unwrap();
    assert_eq!(cars_of(&finish(&mut simulation, 0..3).roster), [0, 1, 2]);
    assert!(simulation.peers()[0].recordings == simulation.peers()[2].recordings);
}

#[test]
fn a_late_player_gets_the_car_that_they_picked_and_one_who_returns_keeps_theirs() {
    let picking = |slot, model| {
        let mut settings = player(slot);
        settings.players[0].model = Some(model);
        settings
    };
    let mut simulation = racing(link(100, 0.05), setup(5, 10), 3);
    let late = [picking(3, 0), picking(4, 99)].map(|settings| simulation.join(settings, 0).unwrap());
    simulation.kill(1);
    let again = simulation.restart(1, picking(1, 0), 2).unwrap();
    assert_eq!(cars_of(&finish(&mut simulation, [0, 2, late[0], late[1], again]).roster), [0, 1, 2, 3, 4]);
    let world = simulation.peers()[0].session.confirmed_world().unwrap();
    assert_eq!(world.cars().map(|car| car.model()).collect::<Vec<_>>(), [0, 1, 0, 0, 0]);
}

#[test]
fn past_the_replay_limit_a_newcomer_starts_from_a_snapshot_and_signs_the_same_result() {
    let mut simulation = racing(link(100, 0.05), setup(4, 6), 2);
    let mut settings = Settings::player("late");
    settings.replay_limit = Duration::ZERO;
    simulation.join(settings, 0).unwrap();
    assert_eq!(finish(&mut simulation, 0..3).signers.len(), 3);
    assert!(verify(&simulation.peers()[2].recordings[0]).from_state.is_some_and(|tick| tick > 60));
}

#[test]
fn a_player_who_crashed_and_starts_again_gets_the_same_car() {
    let mut simulation = racing(link(100, 0.05), setup(4, 8), 3);
    simulation.kill(1);
    let again = simulation.restart(1, Settings::player("again"), 2).unwrap();
    let outcome = finish(&mut simulation, [0, 2, again]);
    assert_eq!((cars_of(&outcome.roster), outcome.signers.len()), (vec![0, 1, 2], 3));
}

#[test]
fn a_player_for_whom_no_car_is_free_is_told_so_and_watches() {
    let mut simulation = racing(link(50, 0.0), setup(2, 6), 2);
    simulation.join(Settings::player("third"), 0).unwrap();
    assert_eq!(finish(&mut simulation, 0..3).signers.len(), 2);
    assert!(time_of(&simulation.peers()[2], |notice| matches!(notice, Notice::NoFreeCar)).is_some());
}

#[test]
fn a_spectator_survives_an_outage_and_the_loss_of_its_source_and_holds_nobody_up() {
    let mut simulation = racing(link(80, 0.02), setup(3, 12), 3);
    let spectator = simulation.join(Settings::spectator(), 0).unwrap();
    simulation.run_for(seconds(2.0));
    partition(&simulation, &[spectator], true);
    simulation.run_for(seconds(3.0));
    partition(&simulation, &[spectator], false);
    for from in [0, 1] {
        simulation.network().cut(from, spectator);
    }
    simulation.run_for(seconds(4.0));
    assert!(simulation.peers()[spectator].shown_tick + 60 > simulation.peers()[0].shown_tick);
    assert_eq!(finish(&mut simulation, 0..4).checksum, offline(&setup(3, 12)));
    assert!(simulation.peers().iter().all(|peer| peer.session.stats().stalled_ticks == 0));
}

#[test]
fn a_spectator_sees_the_race_run_evenly_despite_loss() {
    let mut simulation = gather(link(80, 0.05), setup(2, 8), &[player(0), player(1), Settings::spectator()]);
    run_to_tick(&mut simulation, 2, 180);
    let mut uneven = 0;
    for _ in 0..240 {
        let before = simulation.peers()[2].shown_tick;
        simulation.run_for(simulation.peers()[2].frame);
        uneven += usize::from(simulation.peers()[2].shown_tick != before + 1);
    }
    assert!(uneven < 24, "{uneven} of 240 frames did not run one tick");
}

fn failure_of(simulation: &mut Simulation, settings: Settings, via: usize) -> Failure {
    let peer = simulation.join(settings, via).unwrap();
    simulation.run_until(seconds(15.0), |it| !it.peers()[peer].is_running());
    assert!(simulation.peers()[peer].session.setup().is_none(), "it must learn nothing of the match");
    match simulation.peers()[peer].session.phase() {
        Phase::Failed(failure) => failure,
        phase => panic!("it is {phase:?}"),
    }
}

#[test]
fn joining_says_what_differs_and_the_match_goes_on() {
    let mut simulation = racing(link(50, 0.0), setup(3, 4), 2);
    let mut settings = Settings::spectator();
    settings.game = Game::default().with_raw(RawComponent::new("boost", 2, 0, 0, |_, _, _| {}));
    let failure = failure_of(&mut simulation, settings, 0).to_string();
    assert!(failure.contains("components: [\"boost\" 2] here, [] there"), "{failure}");

    let mut settings = Settings::spectator();
    settings.content = Some(ContentHash([7; 32]));
    assert!(matches!(failure_of(&mut simulation, settings, 0), Failure::Mismatch(it) if it.what == "content"));

    simulation.set_key(MatchKey::new("a guess"));
    assert!(matches!(failure_of(&mut simulation, Settings::spectator(), 0), Failure::WrongKey(_)));
    assert_eq!(finish(&mut simulation, 0..2).checksum, offline(&setup(3, 4)));
}

#[test]
fn joining_keeps_trying_for_ten_seconds() {
    let mut simulation = Simulation::new(0, link(50, 0.0));
    assert!(matches!(failure_of(&mut simulation, player(1), 9), Failure::Unreachable(_)));
    assert_eq!(simulation.now().as_secs(), 10);

    let mut simulation = Simulation::new(0, link(50, 0.0));
    simulation.join(player(1), 1).unwrap();
    simulation.run_for(seconds(8.0));
    simulation.host(player(0), setup(2, 1)).unwrap();
    finish(&mut simulation, 0..2);
}
