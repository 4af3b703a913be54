//! Peers that leave, crash, freeze or are cut off.

use rewheel_core::replay::{Verdict, verify};
use rewheel_core::vehicle::Input;
use rewheel_core::world::Command;
use rewheel_net::{Notice, Phase};

use crate::scene::*;

#[test]
fn when_the_host_crashes_the_rest_resume_within_a_second_of_declaring_it_gone() {
    let mut simulation = racing(link(150, 0.05), setup(4, 5), 4);
    run_to_tick(&mut simulation, 0, 150);
    simulation.kill(0);
    let is_gone = |notice: &Notice| matches!(notice, Notice::Gone(_));
    assert!(simulation.run_until(seconds(2.2), |it| time_of(&it.peers()[1], is_gone).is_some()));
    let stalled_at = simulation.peers()[1].shown_tick;
    assert!(
        simulation.run_until(seconds(1.0), |it| it.peers()[1..].iter().all(|peer| peer.shown_tick > stalled_at + 5))
    );

    let outcome = finish(&mut simulation, 1..4);
    assert_eq!((outcome.ticks, cars_of(&outcome.roster), outcome.roster.alone), (300, vec![1, 2, 3], false));
    let partial = verify(&simulation.peers()[0].recordings[0]);
    assert_eq!((partial.verdict, partial.ticks), (Verdict::Incomplete, 120));
}

#[test]
fn the_car_of_a_player_who_is_gone_stops_in_neutral_and_then_retires() {
    let mut setup = setup(3, 5);
    setup.retire_after = seconds(2.0);
    let mut simulation = racing(link(50, 0.0), setup, 3);
    simulation.kill(2);
    finish(&mut simulation, 0..2);
    let (left_at, _) = rosters(&simulation.peers()[0]).last().unwrap();
    let ticks = ticks_of(&simulation.peers()[0].recordings[0]);
    assert!(ticks.iter().all(|tick| (tick.input(2) == Input::STOPPING) == (tick.number > left_at)));
    let commands: Vec<_> =
        ticks.iter().flat_map(|tick| tick.commands.iter().map(|command| (tick.number, command))).collect();
    assert!(
        matches!(commands[..], [(tick, Command::Retire(car))] if tick == left_at + 121 && car.slot == 2),
        "{commands:?}"
    );
}

#[test]
fn a_player_who_says_goodbye_costs_no_wait_and_leaves_a_majority_even_of_two() {
    let mut simulation = racing(link(60, 0.05), setup(2, 4), 2);
    simulation.peer_mut(0).session.leave();
    assert!(!finish(&mut simulation, [1]).roster.alone);
    assert!(simulation.peers()[1].session.stats().stalled_ticks < 10);
    assert_eq!(verify(&simulation.peers()[0].recordings[0]).verdict, Verdict::Verified);
}

#[test]
fn a_peer_frozen_for_five_seconds_catches_up_and_drives_its_car_again() {
    let mut simulation = racing(link(100, 0.05), setup(3, 10), 3);
    simulation.freeze(1, seconds(5.0));
    let outcome = finish(&mut simulation, 0..3);
    let history: Vec<_> = rosters(&simulation.peers()[1]).map(|(_, roster)| cars_of(roster)).collect();
    assert_eq!(history, [vec![0, 1, 2], vec![0, 2], vec![0, 1, 2]]);
    assert_eq!((outcome.signers.len(), outcome.roster.alone), (3, false));
    assert!(simulation.peers()[0].recordings == simulation.peers()[1].recordings);
}

#[test]
fn a_shorter_freeze_than_the_silence_only_pauses_the_race() {
    let mut simulation = racing(link(100, 0.05), setup(3, 3), 3);
    simulation.freeze(1, seconds(1.5));
    assert_eq!(finish(&mut simulation, 0..3).checksum, offline(&setup(3, 3)));
}

#[test]
fn when_no_path_joins_two_players_one_watches_and_is_told_why_until_one_does() {
    let mut simulation = racing(link(80, 0.05), setup(4, 16), 3);
    let blinkers = crate::blinkers::join(&mut simulation, crate::scene::player(3), true);
    assert!(simulation.run_until(seconds(5.0), |it| it.peers()[3].session.phase() == Phase::Playing));
    blinkers.hide(Some(simulation.peers()[1].session.key()));
    simulation.run_for(seconds(6.0));
    let watching = simulation.peers().iter().filter(|peer| peer.session.phase() == Phase::Watching);
    let [watcher] = watching.collect::<Vec<_>>()[..] else { panic!("not just one peer watches") };
    let wait = watcher.session.waiting_for().unwrap().to_string();
    assert!(watcher.confirmed_tick > 200 && wait.contains("player 1") && wait.contains("player 3"), "{wait}");
    blinkers.hide(None);
    assert_eq!(finish(&mut simulation, 0..4).signers.len(), 4);
    assert_eq!(rosters(&simulation.peers()[0]).count(), 4);
}

#[test]
fn a_minority_that_is_cut_off_for_eight_seconds_waits_and_rejoins() {
    let mut simulation = racing(link(80, 0.05), setup(5, 12), 5);
    partition(&simulation, &[0, 1], true);
    simulation.run_for(seconds(8.0));
    assert!(simulation.peers()[0].confirmed_tick < 70 && simulation.peers()[2].confirmed_tick > 300);
    partition(&simulation, &[0, 1], false);
    let outcome = finish(&mut simulation, 0..5);
    assert_eq!((outcome.signers.len(), outcome.roster.alone), (5, false));
}

#[test]
fn a_minority_that_stays_cut_off_goes_on_alone_and_only_its_recordings_say_so() {
    let mut simulation = racing(link(80, 0.05), setup(5, 4), 5);
    partition(&simulation, &[0, 3], true);
    let (majority, minority) = (finish(&mut simulation, [1, 2, 4]), finish(&mut simulation, [0, 3]));
    assert_eq!((cars_of(&majority.roster), majority.roster.alone), (vec![1, 2, 4], false));
    assert_eq!((cars_of(&minority.roster), minority.roster.alone), (vec![0, 3], true));
}

#[test]
fn either_of_two_players_goes_on_alone_when_the_other_crashes() {
    for victim in 0..2 {
        let mut simulation = racing(link(80, 0.05), setup(2, 3), 2);
        simulation.kill(victim);
        assert!(finish(&mut simulation, [1 - victim]).roster.alone);
    }
}

#[test]
fn two_players_come_together_again_after_an_outage_of_eight_seconds() {
    let mut simulation = racing(link(80, 0.05), setup(2, 12), 2);
    partition(&simulation, &[0], true);
    simulation.run_for(seconds(8.0));
    partition(&simulation, &[0], false);
    assert_eq!(finish(&mut simulation, 0..2).signers.len(), 2);
}

#[test]
fn the_proposer_may_crash_at_any_moment_of_a_roster_change() {
    for frames in (0..20).step_by(2) {
        let mut simulation = racing(link(100, 0.0), setup_at(30, 5, 3), 5);
        simulation.kill(4);
        simulation.run_until(seconds(3.0), |it| {
            time_of(&it.peers()[0], |notice| matches!(notice, Notice::Gone(_))).is_some()
        });
        simulation.run_for(seconds(f64::from(frames) / 60.0));
        simulation.kill(0);
        let outcome = finish(&mut simulation, 1..4);
        assert_eq!((outcome.ticks, outcome.roster.alone), (90, false), "after {frames} frames");
    }
}

#[test]
fn nobody_leaves_before_a_peer_that_missed_the_last_inputs_has_them() {
    let mut simulation = racing(link(80, 0.0), setup(3, 2), 3);
    run_to_tick(&mut simulation, 0, 112);
    [0, 1].into_iter().for_each(|from| simulation.network().cut(from, 2));
    simulation.run_for(seconds(1.5));
    [0, 1].into_iter().for_each(|from| simulation.network().mend(from, 2));
    let outcome = finish(&mut simulation, 0..3);
    assert_eq!((outcome.checksum, outcome.signers.len()), (offline(&setup(3, 2)), 3));
}
