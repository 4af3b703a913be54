//! One peer's simulation goes astray.

use rewheel_core::world::Command;
use rewheel_net::sim::Simulation;
use rewheel_net::{Desync, Failure, Notice, Phase};

use crate::scene::*;

fn report_about(simulation: &Simulation, peer: usize, other: usize) -> &Desync {
    let key = simulation.peers()[other].session.key();
    let mut reports = simulation.peers()[peer].notices.iter().filter_map(|(_, notice)| match notice {
        Notice::Desync(desync) if desync.peer == key => Some(desync),
        _ => None,
    });
    reports.next().expect("the desync is reported")
}

#[test]
fn a_desync_is_found_within_a_second_and_both_peers_name_its_tick_and_fields() {
    let mut simulation = racing(link(250, 0.2), setup(2, 10), 2);
    let tick = simulation.peers()[1].confirmed_tick + 1;
    simulation.desync(1, Command::SetWorldPreset(3));
    simulation.run_for(seconds(1.0));
    for peer in simulation.peers() {
        assert!(time_of(peer, |it| matches!(it, Notice::DesyncDetected(key) if *key != peer.session.key())).is_some());
    }
    assert!(simulation.run_to_end(seconds(10.0)));

    let (first, second) = (report_about(&simulation, 0, 1), report_about(&simulation, 1, 0));
    assert_eq!((first.tick, second.tick), (tick, tick));
    assert!(first.ours.is_some() && first.ours == second.theirs && first.theirs == second.ours);
    assert!(first.fields.iter().any(|field| field.path.contains("preset")), "{:?}", first.fields);
    assert!(simulation.peers().iter().all(|peer| peer.session.phase() == Phase::Failed(Failure::Desynced)));
}

#[test]
fn the_majority_finishes_without_the_peer_that_went_astray() {
    let mut simulation = racing(link(100, 0.05), setup(3, 4), 3);
    simulation.desync(0, Command::SetWorldPreset(3));
    assert_eq!(cars_of(&finish(&mut simulation, 1..3).roster), [1, 2]);
    assert_eq!(simulation.peers()[0].session.phase(), Phase::Failed(Failure::Desynced));
}

#[test]
fn a_peer_notices_by_itself_when_rolling_back_and_running_on_disagree() {
    let mut simulation = racing(link(0, 0.0), setup(1, 3), 1);
    simulation.desync(0, Command::SetWorldPreset(3));
    simulation.run_for(seconds(0.2));
    assert!(!report_about(&simulation, 0, 0).fields.is_empty());
}
