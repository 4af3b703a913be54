//! The computer's driver.

use crate::circuit::{DEMO, Entries, Race, ai, model, track_through};
use rewheel_core::drivers::{Ai, Driver, Drivers, Route, Waypoint};
use rewheel_core::math::{Fx, Pose, Quat, Random, Vec3};
use rewheel_core::vehicle::{Buttons, GearboxMode, Input};
use rewheel_core::world::Edition;
use rewheel_core::{fx, vec3};
use std::f64::consts::TAU;

fn turned(pose: Pose, degrees: i32) -> Pose {
    pose.then(&Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::Y, Fx::from_int(degrees).to_radians())))
}

fn lap_time(race: &Race, slot: usize) -> f64 {
    race.car(slot).laps().next().unwrap().time().to_f64()
}

#[test]
fn every_car_laps_on_the_road_under_every_preset() {
    for name in ["hatchback", "sedan", "coupe", "offroader", "truck"] {
        for preset in ["simulation", "comfort", "sport", "drift", "arcade"] {
            let mut entries = Entries::on(&DEMO).car(model(name), DEMO.grid[0], ai());
            entries.preset = preset;
            let mut race = entries.start();
            race.run(160);
            assert!(race.finished_cleanly(0) && race.collisions() == 0, "{name} under {preset}");
        }
    }
}

#[test]
fn the_tick_rate_and_the_kind_of_gearbox_hardly_change_a_lap() {
    let lap = |rate, mode| {
        let mut def = model("coupe");
        def.gearbox.mode = mode;
        let mut entries = Entries::on(&DEMO).car(def, DEMO.grid[0], ai());
        entries.content.tick_rate = rate;
        let mut race = entries.start();
        race.run(120);
        assert!(race.finished_cleanly(0), "{rate} Hz, {mode:?}");
        lap_time(&race, 0)
    };
    let usual = lap(60, GearboxMode::Dnrp);
    for (rate, mode) in [(30, GearboxMode::Automatic), (50, GearboxMode::Manual), (144, GearboxMode::Dnrp)] {
        assert!((lap(rate, mode) / usual - 1.0).abs() < 0.03, "{rate} Hz, {mode:?}");
    }
}

#[test]
fn its_speed_round_a_ring_follows_the_grip() {
    let ring = (0..60).map(|step| f64::from(step) / 60.0 * TAU).map(|at| [50.0 * at.cos(), 50.0 * at.sin(), 0.0]);
    let track = track_through(ring, 3);
    for grip in [0.3, 1.2] {
        let mut entries = Entries::on(&track).car(model("sedan"), track.grid[0], ai());
        let asphalt = &mut entries.content.surfaces[0];
        [asphalt.forward_grip, asphalt.sideways_grip] = [Fx::from_f64(grip).unwrap(); 2];
        let mut race = entries.start();
        race.run(150);
        assert!(race.finished_cleanly(0), "grip {grip}");
        let speed = 50.0 * TAU / race.car(0).laps().last().unwrap().time().to_f64();
        let used = speed * speed / 50.0 / (grip * model("sedan").tyre.sideways.peak()[1].to_f64() * 9.81);
        assert!((0.6..1.0).contains(&used), "{used} of grip {grip}");
    }
}

#[test]
fn it_slows_for_a_crest_and_stops_after_a_stage() {
    // The crest's radius is 100 m, so a car takes off above 31 m/s.
    let hump = |x: f64| 4.5 * (-((x - 600.0) / 30.0).powi(2)).exp();
    let track = track_through((0..200).map(|step| f64::from(step) * 5.0).map(|x| [x, 0.0, hump(x)]), 1);
    let mut race = Entries::on(&track).car(model("coupe"), track.grid[0], ai()).start();
    let mut fastest = Fx::ZERO;
    race.watch(60, |race| {
        fastest = fastest.max(race.car(0).speed());
        assert!(race.car(0).wheels().any(|wheel| wheel.surface.is_some()));
    });
    assert!(race.finished_cleanly(0) && fastest > fx!(38), "{fastest}");
    (0..60 * 40).for_each(|_| race.step(&[]));
    assert!(race.car(0).speed().abs() < fx!(0.01) && race.collisions() == 0);
}

#[test]
fn a_fast_car_passes_a_lorry_and_a_parked_car_without_touching() {
    let parked = DEMO.course.checkpoints[12].pose;
    let entries = Entries::on(&DEMO).car(model("truck"), DEMO.grid[0], ai()).car(model("coupe"), DEMO.grid[8], ai());
    let mut race = entries.car(model("sedan"), turned(parked, 60), Driver::Player).start();
    race.inputs[2] = Input::STOPPING;
    race.run(150);
    assert!(race.finished_cleanly(0) && race.finished_cleanly(1));
    assert_eq!((race.car(1).place(), race.collisions()), (Some(1), 0));
}

#[test]
fn a_mixed_pack_of_sixteen_all_finish_without_a_wreck() {
    let names = ["hatchback", "truck", "sedan", "offroader", "coupe"];
    let enter = |entries: Entries, slot: usize| entries.car(model(names[slot % 5]), DEMO.grid[slot], ai());
    let mut race = (0..16).fold(Entries::on(&DEMO), enter).start();
    race.watch(200, |race| assert!(race.inputs.iter().all(|input| input.buttons == Buttons::NONE)));
    assert!(race.world.cars().all(|car| car.finished() && car.damage() < fx!(0.1)));
}

#[test]
fn it_turns_round_and_backs_away_from_a_barrier_without_respawning() {
    let gate = DEMO.course.checkpoints[1].pose;
    let at_the_barrier = |reach| turned(gate, 90).then(&Pose::at(Vec3::Z * (fx!(12.3) - reach)));
    for name in ["coupe", "truck"] {
        for pose in [turned(gate, 180), at_the_barrier(model(name).chassis.size.z * fx!(0.62))] {
            let mut entries = Entries::on(&DEMO).car(model(name), pose, ai());
            entries.content.rules.respawn = false;
            let mut race = entries.start();
            race.run(35);
            let racer = race.car(0).racer().unwrap();
            assert!(!racer.is_off_road() && !racer.is_going_the_wrong_way(), "{name}");
            assert!(race.car(0).pose().position.distance(gate.position) > fx!(100), "{name}");
        }
    }
}

#[test]
fn it_respawns_from_its_roof() {
    let upside_down = DEMO.grid[0].then(&Pose::new(vec3!(0, 2, 0), Quat::from_axis_angle(Vec3::Z, Fx::PI)));
    let mut race = Entries::on(&DEMO).car(model("coupe"), upside_down, ai()).start();
    race.run(120);
    assert!(race.car(0).finished());
}

#[test]
fn it_visits_plain_waypoints_in_order_keeps_their_speed_and_stops_at_the_last() {
    let places = [vec3!(30, 0, 60), vec3!(30, 0, 200), vec3!(-100, 0, 200), vec3!(-20, 0, 90)];
    let mut waypoints = places.map(Waypoint::at);
    waypoints[1].speed = fx!(8);
    let route = Route::through(&waypoints, false).unwrap();
    let mut race = Entries::on_a_plane(Some(route)).car(model("sedan"), Pose::IDENTITY, ai()).start();
    let mut visited = 0;
    race.watch(90, |race| {
        let car = race.car(0);
        visited += usize::from(places.get(visited).is_some_and(|place| place.distance(car.pose().position) < fx!(7)));
        assert!(visited != 2 || car.pose().position.x > fx!(20) || car.speed() < fx!(8.5));
    });
    assert!(visited == 4 && race.car(0).speed().abs() < fx!(0.01));
    assert!(race.car(0).pose().position.distance(places[3]) < fx!(7));
}

#[test]
fn a_chaser_rams_its_quarry_or_keeps_its_gap() {
    let chase = |gap| {
        let mut square = [vec3!(0, 0, 0), vec3!(0, 0, 200), vec3!(200, 0, 200), vec3!(200, 0, 0)].map(Waypoint::at);
        square.iter_mut().for_each(|waypoint| waypoint.speed = fx!(10));
        let (mut quarry, mut chaser) = (Ai::default(), Ai::default());
        quarry.route = Some(Route::through(&square, true).unwrap());
        (chaser.chase, chaser.gap) = (Some(0), gap);
        let entries = Entries::on_a_plane(None).car(model("sedan"), Pose::at(vec3!(0, 0, 30)), Driver::Ai(quarry));
        let mut race = entries.car(model("coupe"), Pose::at(vec3!(-80, 0, 150)), Driver::Ai(chaser)).start();
        race.run(50);
        (race.collisions(), race.car(0).pose().position.distance(race.car(1).pose().position).round())
    };
    assert!(chase(Fx::ZERO).0 > 0);
    assert!(matches!(chase(fx!(15)), (0, 17..=23)), "{:?}", chase(fx!(15)));
}

#[test]
fn drivers_rolled_back_or_sent_as_bytes_decide_the_same() {
    let enter = |entries: Entries, slot: usize| entries.car(model("coupe"), DEMO.grid[slot], ai());
    let mut race = (0..3).fold(Entries::on(&DEMO), enter).start();
    race.run(8);
    let mut joiner = race.clone();
    joiner.drivers = postcard::from_bytes::<Drivers>(&postcard::to_allocvec(&race.drivers).unwrap()).unwrap();
    let (snapshot, saved) = (race.world.save(), race.drivers.clone());
    race.run(5);
    assert_ne!(race.drivers.checksum(), saved.checksum());
    race.world.restore(&snapshot).unwrap();
    race.drivers.clone_from(&saved);
    race.run(10);
    joiner.run(10);
    assert_eq!((race.world.checksum(), race.drivers.checksum()), (joiner.world.checksum(), joiner.drivers.checksum()));
}

#[test]
fn no_memory_from_a_peer_panics_it() {
    [Edition::Physics1, Edition::Physics2].into_iter().for_each(drive_on_random_memory);
}

fn drive_on_random_memory(edition: Edition) {
    let [coupe, truck] = ["coupe", "truck"].map(|name| edition.car(name).unwrap());
    let mut race = Entries::under(edition, &DEMO).car(coupe, DEMO.grid[0], ai()).car(truck, DEMO.grid[1], ai()).start();
    let mut random = Random::new(7);
    for _ in 0..400 {
        let mut bytes = race.drivers.memory_bytes().to_vec();
        for _ in 0..12 {
            let at = random.below(bytes.len() as u32) as usize;
            bytes[at] = random.next_u64() as u8;
        }
        race.drivers.set_memory_bytes(&bytes).unwrap();
        (0..4).for_each(|_| race.step(&[]));
    }
    assert!(race.drivers.set_memory_bytes(&[0; 3]).is_err());
}

#[test]
fn it_takes_over_from_a_player_in_the_same_tick_and_hands_back() {
    let mut race = Entries::on(&DEMO).car(model("coupe"), DEMO.grid[0], Driver::Player).start();
    for (driver, drives) in [(Driver::Player, false), (ai(), true), (Driver::Player, false)] {
        race.drivers.assign(0, driver);
        race.inputs[0] = Input::STOPPING;
        race.step(&[]);
        assert_eq!(race.car(0).input().throttle > 0, drives);
    }
}

/// The goldens hold it to its exact inputs.
#[test]
fn the_first_revision_still_laps_under_physics_1() {
    let coupe = Edition::Physics1.car("coupe").unwrap();
    let mut race = Entries::under(Edition::Physics1, &DEMO).car(coupe, DEMO.grid[0], ai()).start();
    race.run(120);
    assert!(race.finished_cleanly(0) && race.collisions() == 0);
}
