//! What revision 2 of the AI adds: it is quick and calm, and it sees the level.

use crate::circuit::{DEMO, Entries, Race, ai, model, track_through};
use rewheel_core::drivers::{Ai, Driver};
use rewheel_core::import::Scenario;
use rewheel_core::runner::Runner;
use rewheel_core::vehicle::{CarDef, Input, NitrousDef};
use rewheel_core::world::{Command, EventKind};
use rewheel_tests::{Drive, at, fx};
use std::f64::consts::TAU;

fn solo(def: CarDef, driver: Driver, mut look: impl FnMut(&Race)) -> f64 {
    let mut race = Entries::on(&DEMO).car(def, DEMO.grid[0], driver).start();
    race.watch(240, &mut look);
    assert!(race.finished_cleanly(0) && race.collisions() == 0);
    race.car(0).laps().next().unwrap().time().to_f64()
}

/// A stage on a plane: 400 m along +Z, and then a right angle to the left.
fn stage(level: &str) -> Drive {
    let text = format!(
        "physics = 2\nseconds = 90\n[[plane]]\n{level}\n[[car]]\nmodel = 'coupe'\n[course]\nclosed = false\n\
         checkpoint = [{{ position = [0, 0] }}, {{ position = [0, 360] }}, {{ position = [40, 400] }}, {{ position = [200, 400] }}]\n\
         waypoint = [{{ position = [0, -20], width = 14 }}, {{ position = [0, 400], width = 14 }}, {{ position = [260, 400], width = 14 }}]"
    );
    Drive::to_the_end(Runner::new(&Scenario::from_toml(&text, "").unwrap()).unwrap())
}

#[test]
fn it_uses_nearly_all_of_its_grip() {
    let ring = (0..60).map(|step| f64::from(step) / 60.0 * TAU).map(|at| [80.0 * at.cos(), 80.0 * at.sin(), 0.0]);
    let track = track_through(ring, 3);
    let mut race = Entries::on(&track).car(model("coupe"), track.grid[0], ai()).start();
    race.run(40);
    let car = race.car(0);
    let turning = (car.speed() * car.yaw_rate()).abs().to_f64() / 9.81;
    let peak = 1.2 * model("coupe").tyre.sideways.peak()[1].to_f64();
    assert!(turning > 0.8 * peak, "{turning} g of {peak}");
}

#[test]
fn steering_and_pedals_reverse_less_than_one_and_a_half_times_a_second() {
    /// A move back of less than this share of the full travel is no reversal.
    const DEAD_BAND: f64 = 0.02;
    fn reversals(trace: impl Iterator<Item = f64>) -> f64 {
        let (mut count, mut furthest, mut way) = (0.0, 0.0, 1.0);
        for value in trace {
            if (value - furthest) * way < -DEAD_BAND {
                count += 1.0;
                way = -way;
            }
            if (value - furthest) * way > 0.0 {
                furthest = value;
            }
        }
        count
    }
    for names in [&["hatchback"][..], &["coupe"], &["truck"], &["coupe"; 16]] {
        let enter = |entries: Entries, (name, pose): (&&str, &_)| entries.car(model(name), *pose, ai());
        let mut race = names.iter().zip(&DEMO.grid).fold(Entries::on(&DEMO), enter).start();
        let mut ticks = Vec::<Vec<Input>>::new();
        race.watch(240, &mut |race: &Race| ticks.push(race.inputs.to_vec()));
        let seconds = ticks.len() as f64 / 60.0;
        for (car, name) in names.iter().enumerate() {
            let inputs = || ticks.iter().map(|inputs| inputs[car]);
            let steering = reversals(inputs().map(|input| f64::from(input.steer) / 32767.0));
            let pedals = reversals(inputs().map(|input| (f64::from(input.throttle) - f64::from(input.brake)) / 255.0));
            assert!(race.finished_cleanly(car), "{name} {car}");
            assert!(steering.max(pedals) < 1.5 * seconds, "{name} {car}: {steering} and {pedals} in {seconds} s");
        }
    }
}

#[test]
fn cars_on_a_grid_that_stands_before_the_route_see_each_other() {
    let text = format!(
        "physics = 2\nseconds = 40\nplane = [{{}}]\n\
         [course]\nclosed = false\ncheckpoint = [{{ position = [0, 0] }}, {{ position = [0, 150] }}]\n\
         waypoint = [{{ position = [0, 0] }}, {{ position = [0, 300] }}]\n{}",
        "[[car]]\nmodel = 'hatchback'\n".repeat(8)
    );
    let drive = Drive::to_the_end(Runner::new(&Scenario::from_toml(&text, "").unwrap()).unwrap());
    assert!(drive.world.cars().all(|car| car.finished()));
    assert_eq!(drive.count(|kind| matches!(kind, EventKind::Collision { .. })), 0);
}

#[test]
fn a_lower_pace_is_slower_and_still_clean() {
    let laps = [1.0, 0.8, 0.5].map(|pace| {
        let mut driver = Ai::default();
        driver.pace = fx(pace);
        solo(model("sedan"), Driver::Ai(driver), |_| ())
    });
    assert!(laps[0] * 1.03 < laps[1] && laps[1] * 1.1 < laps[2], "{laps:?}");
}

#[test]
fn nitrous_makes_its_lap_quicker() {
    let mut boosted = model("sedan");
    boosted.nitrous = Some(NitrousDef::default());
    let mut was_used = false;
    let quick = solo(boosted, ai(), |race| was_used |= race.inputs[0].nitrous > 0);
    assert!(was_used && quick < solo(model("sedan"), ai(), |_| ()));
}

#[test]
fn it_drives_round_pillars_and_crates() {
    for extra in ["", "mass = 40"] {
        let thing = |(x, z)| format!("[[box]]\nsize = [2, 2, 2]\nposition = [{x}, 1, {z}]\n{extra}\n");
        let drive = stage(&[(-4, 120), (0, 190), (4, 260)].map(thing).concat());
        let hits = drive.count(|kind| matches!(kind, EventKind::Collision { .. }));
        assert!(drive.world.car(0).unwrap().finished() && hits == 0, "{extra}: {hits}");
    }
}

#[test]
fn it_slows_before_an_icy_bend() {
    let drive = stage("[[box]]\nsize = [120, 1, 120]\nposition = [20, -0.495, 380]\nsurface = 'ice'");
    let mishaps = drive.count(|kind| matches!(kind, EventKind::Respawned { .. }));
    assert!(drive.world.car(0).unwrap().finished() && mishaps == 0);
}

#[test]
fn it_respawns_after_falling_off_the_level() {
    let mut race = Entries::on(&DEMO).car(model("coupe"), DEMO.grid[0], ai()).start();
    race.run(10);
    race.step(&[Command::Teleport { car: race.car(0).id(), pose: at([3000.0, 0.0, 0.0]), speed: fx(0.0) }]);
    race.run(5);
    assert!(race.car(0).wheels().all(|wheel| wheel.surface.is_some()));
    race.run(120);
    assert!(race.car(0).finished());
}

#[test]
fn it_respawns_at_the_end_of_a_stage_if_it_has_missed_a_checkpoint() {
    let drive =
        stage("[[command]]\nat = 14\ncar = 0\nteleport = { position = [30, 0, 420], heading_deg = 90, speed = 25 }");
    let respawns = drive.count(|kind| matches!(kind, EventKind::Respawned { .. }));
    assert!(drive.world.car(0).unwrap().finished() && respawns == 1);
}
