//! An honest match verifies against the scenario that it raced.

use std::time::Duration;

use rewheel_core::replay::{Exclusion, Leaderboard, MatchReport, RankBy, Rulebook, Verdict};
use rewheel_net::sim::Simulation;
use rewheel_net::{Phase, Settings, Setup};

use crate::scene::*;

/// A scripted hatchback, and three of the AI's cars that chase it: coupe, hatchback, coupe.
fn event() -> Setup {
    setup_with("", 4, 6, |car| (car > 0).then_some("chase = 0"))
}

fn picking(slot: usize, model: u16) -> Settings {
    let mut settings = player(slot);
    settings.players[0].model = Some(model);
    settings.input_delay = 2;
    settings
}

#[track_caller]
fn verified(simulation: &Simulation, peer: usize) -> MatchReport {
    let report = verifier_of(&event()).verify(&simulation.peers()[peer].recordings[0]);
    assert_eq!(report.verdict, Verdict::Verified, "{:?}", report.reason);
    report.peers.unwrap()
}

#[test]
fn peers_may_drive_the_computers_cars_and_pick_in_the_lobby_or_on_joining_late() {
    let mut simulation = gather(link(60, 0.02), event(), &[picking(0, 1), picking(1, 1)]);
    run_to_tick(&mut simulation, 0, 60);
    simulation.join(picking(3, 0), 0).unwrap();
    finish(&mut simulation, 0..3);
    for peer in 0..3 {
        let report = verified(&simulation, peer);
        assert_eq!((report.taken_over, report.picked), (vec![1, 3], vec![0, 3]));
    }
}

#[test]
fn the_car_of_a_peer_that_is_gone_brakes_and_retires_even_if_it_never_drove() {
    for last_tick in [0, 60] {
        let mut setup = event();
        setup.retire_after = seconds(1.0);
        let mut simulation = gather(link(60, 0.0), setup, &[player(0), player(1), picking(2, 1)]);
        assert!(simulation.run_until(seconds(10.0), |it| it.peers()[0].session.phase() == Phase::Playing));
        if last_tick > 0 {
            run_to_tick(&mut simulation, 2, last_tick);
        }
        simulation.kill(2);
        finish(&mut simulation, 0..2);
        let report = verified(&simulation, 0);
        assert_eq!((report.taken_over, report.picked, report.left.len()), (vec![1, 2], vec![2], 1));
    }
}

#[test]
fn a_recording_that_begins_at_a_snapshot_needs_its_signers_keys() {
    let mut simulation = racing(link(60, 0.0), event(), 2);
    let mut newcomer = picking(2, 1);
    newcomer.replay_limit = Duration::ZERO;
    simulation.join(newcomer, 0).unwrap();
    let outcome = finish(&mut simulation, 0..3);
    let recording = &simulation.peers()[2].recordings[0];
    let trusting = |count: usize| verifier_of(&event()).trusting(outcome.signers.iter().copied().take(count));
    assert_eq!(trusting(0).verify(recording).verdict, Verdict::Unsupported);
    assert_eq!(trusting(2).verify(recording).verdict, Verdict::Unsupported);
    let report = trusting(3).verify(recording);
    assert_eq!(report.checksum, Some(outcome.checksum), "{:?}", report.reason);
    assert!(report.from_state.is_some_and(|tick| tick > 0));

    let Setup { definitions, start, drivers, .. } = event();
    let mut board =
        Leaderboard::new(trusting(3), Rulebook::new(definitions, start, &drivers)).trusting(outcome.signers.clone());
    board.add("late", recording);
    assert_eq!(board.ranking(RankBy::TotalTime).left_out[0].why, Exclusion::NotVerified);
}
