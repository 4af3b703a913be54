//! Race rules in a whole world.

use crate::circuit::{DEMO, Entries, ai, model, track_through};
use rewheel_core::drivers::Driver;
use rewheel_core::fx;
use rewheel_core::math::Fx;
use rewheel_core::vehicle::{Buttons, Input};
use rewheel_core::world::race::Status;
use rewheel_core::world::{Command, Snapshot, World};
use std::f64::consts::TAU;

#[test]
fn a_circuit_that_crosses_itself_counts_each_lap_once() {
    for rise in [0.0, 6.0] {
        let point = |at: f64| [150.0 * at.cos(), 60.0 * (2.0 * at).sin(), rise * (1.0 - at.sin()) / 2.0];
        let track = track_through((0..100).map(|step| point(f64::from(step) / 100.0 * TAU)), 2);
        let mut race = Entries::on(&track).car(model("sedan"), track.grid[0], ai()).start();
        let mut driven = 0.0;
        race.watch(200, |race| driven += race.car(0).speed().to_f64() / 60.0);
        assert!(race.finished_cleanly(0) && race.collisions() == 0, "rise {rise}");
        let lap = |step: i32| {
            let [a, b] = [step, step + 1].map(|step| point(f64::from(step) / 100.0 * TAU));
            (a[0] - b[0]).hypot(a[1] - b[1])
        };
        assert!((driven / (0..100).map(lap).sum::<f64>() - 2.0).abs() < 0.1, "{driven} m");
    }
}

#[test]
fn the_countdown_holds_a_car_at_full_throttle_and_is_not_timed() {
    let mut entries = Entries::on(&DEMO).car(model("coupe"), DEMO.grid[0], Driver::Player);
    entries.content.rules.countdown = fx!(3);
    let mut race = entries.start();
    race.inputs[0].throttle = 255;
    race.run(3);
    assert!(race.car(0).speed().abs() < fx!(0.01) && race.world.race_clock().is_zero());
    race.drivers.assign(0, ai());
    race.run(120);
    let early = race.world.time() - fx!(3) - race.car(0).laps().next().unwrap().time();
    assert!(early >= Fx::ZERO && early <= Fx::ratio(1, 60), "{early}");
    let lines: Vec<_> = race.events.iter().map(|event| serde_json::to_string(event).unwrap()).collect();
    assert!(lines.contains(&r#"{"tick":180,"kind":"started"}"#.into()));
    assert_eq!(lines.iter().filter(|line| line.contains(r#""kind":"lap","car":0,"lap":1,"time":"#)).count(), 1);
}

#[test]
fn respawning_goes_back_to_the_last_checkpoint_unless_the_rules_forbid_it() {
    for allowed in [true, false] {
        let mut entries = Entries::on(&DEMO).car(model("coupe"), DEMO.grid[0], ai());
        entries.content.rules.respawn = allowed;
        let mut race = entries.start();
        race.run(12);
        let last = DEMO.course.checkpoints[race.car(0).racer().unwrap().next_checkpoint() - 1].pose.position;
        race.drivers.assign(0, Driver::Player);
        race.inputs[0] = Input { buttons: Buttons::RESPAWN, ..Input::default() };
        race.step(&[]);
        assert_eq!(race.car(0).pose().position.distance(last) < Fx::ONE && race.car(0).speed() < Fx::ONE, allowed);
        race.drivers.assign(0, ai());
        race.run(120);
        assert!(race.finished_cleanly(0));
    }
}

#[test]
fn a_race_ends_when_the_rest_retire_or_time_out_and_a_snapshot_holds_its_results() {
    let idle = |entries: Entries, slot: usize| entries.car(model("sedan"), DEMO.grid[slot], Driver::Player);
    let mut entries = [30, 31].into_iter().fold(Entries::on(&DEMO), idle).car(model("coupe"), DEMO.grid[0], ai());
    entries.content.rules.finish_timeout = fx!(2);
    let mut race = entries.start();
    race.inputs.fill(Input::STOPPING);
    race.step(&[Command::Retire(race.car(0).id())]);
    assert_eq!(race.car(0).racer().unwrap().status(), Status::Retired);
    race.run(120);
    let time = race.car(2).racer().unwrap().finish_time().unwrap();
    assert!(race.world.is_over() && (race.world.time() - time - fx!(2)).abs() < fx!(0.02));

    let definitions = race.world.definitions();
    let snapshot = Snapshot::from_bytes(&race.world.save().to_bytes(), definitions).unwrap();
    let joined = World::from_snapshot(definitions.clone(), &snapshot).unwrap();
    assert_eq!(joined.standings().iter().map(|car| car.id().slot).collect::<Vec<_>>(), [2, 0, 1]);
    assert_eq!(joined.car(2).unwrap().laps().map(|lap| lap.time()).collect::<Vec<_>>(), [time]);
}
