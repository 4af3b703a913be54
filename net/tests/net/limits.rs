//! A host's content cannot cost a guest more than the guest's limits.

use std::path::Path;

use rewheel_core::import::Scenario;
use rewheel_core::replay::Limits;
use rewheel_net::sim::Simulation;
use rewheel_net::{Failure, Phase, Settings, Setup};

use crate::scene::{gather, link, player, seconds};

/// Two cars, and thirty crates that appear in one heap after half a second.
fn heap() -> Setup {
    let car = |x: u32| format!("[[car]]\nmodel = 'coupe'\nposition = [{x}, 0, 0]\n");
    let crates = "[[box]]\nsize = [1, 1, 1]\nmass = 5\nposition = [50, 0.5, 0]\nspawn_at = 0.5\n".repeat(30);
    let text = format!("seconds = 0.7\n[[plane]]\n{}{}{crates}", car(0), car(5));
    let scenario = Scenario::from_toml(&text, Path::new(".")).unwrap();
    let mut setup = Setup::new(scenario.definitions, scenario.start, scenario.ticks, scenario.drivers);
    setup.schedule = scenario.schedule.iter().map(|(tick, command)| (tick, command.clone())).collect();
    setup
}

fn within(mut settings: Settings, change: fn(&mut Limits)) -> Settings {
    change(&mut settings.limits);
    settings
}

fn refusal(simulation: &Simulation, peer: usize) -> String {
    match simulation.peers()[peer].session.phase() {
        Phase::Failed(Failure::Refused(why)) => why.to_string(),
        phase => panic!("it is {phase:?}"),
    }
}

#[test]
fn guests_leave_at_a_tick_that_takes_too_much_work_and_the_host_goes_on() {
    let peers = [player(0), player(1), Settings::spectator()];
    let peers = peers.map(|settings| within(settings, |limits| limits.tick_work = 500_000));
    let mut simulation = gather(link(50, 0.0), heap(), &peers);
    assert!(simulation.run_to_end(seconds(40.0)));
    assert_eq!(simulation.peers()[0].outcomes().count(), 1);
    for guest in [1, 2] {
        assert!(refusal(&simulation, guest).contains("tick 31 takes more work"), "{}", refusal(&simulation, guest));
    }
    // What the spectator recorded until then is true.
    let report = rewheel_core::replay::verify(&simulation.peers()[2].recordings[0]);
    assert_eq!((report.ticks, report.tick), (30, None));
}

#[test]
fn a_guest_refuses_content_that_is_slow_to_bake() {
    let guest = within(player(1), |limits| limits.load_work = 1000);
    let mut simulation = gather(link(50, 0.0), heap(), &[player(0), guest]);
    simulation.run_for(seconds(2.0));
    assert!(refusal(&simulation, 1).contains("`load_work`"));
}
