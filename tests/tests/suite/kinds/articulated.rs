use rewheel_core::math::Pose;
use rewheel_core::vehicle::{CarDef, Components, Gear, HitchKind};
use rewheel_core::world::EventKind;
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;

fn towing(scene: Scene, trailers: impl IntoIterator<Item = CarDef>) -> Scene {
    let hitched = |scene: Scene, (ahead, trailer)| {
        scene.car(trailer, Pose::IDENTITY, 0.0).spawned(|it| it.towed_by = Some(ahead))
    };
    (0..).zip(trailers).fold(scene, hitched)
}

fn load_on(drive: &Drive, slot: usize) -> f64 {
    drive.car(slot).wheels().map(|wheel| wheel.load.to_f64()).sum()
}

#[test]
fn the_fifth_wheel_carries_the_share_of_the_trailer_that_its_lever_gives() {
    let mut drive = towing(on_asphalt("tractor", "sport", 0.0), [built_in("semi_trailer")]).drive();
    drive.hold(6.0, controls());
    // The middle axle is 2.9 m behind the trailer's weight, and the kingpin 5.2 m ahead of it.
    assert_near(load_on(&drive, 0) / G - 8500.0, 24000.0 * 2.9 / 8.1, 0.05);
    assert_near((load_on(&drive, 0) + load_on(&drive, 1)) / G, 8500.0 + 24000.0, 0.001);
}

#[test]
fn a_fifth_wheel_holds_the_trailers_roll_and_a_ball_does_not() {
    let twist = |kind: HitchKind| {
        let (mut tractor, mut trailer) = (built_in("tractor"), built_in("semi_trailer"));
        tractor.hitch.as_mut().unwrap().kind = kind;
        trailer.chassis.mass_height = fx(2.3);
        let mut drive = towing(on_plain(tractor, 14.0).grip(1.2), [trailer]).drive();
        let (mut twist, mut lean) = (0.0_f64, 0.0_f64);
        while lean < 25.0 && drive.now().time < 40.0 {
            drive.run(0.1, |now| controls().steer(now.time / 100.0).cruise(14.0, now.speed));
            lean = drive.sample(1).roll_deg.abs();
            twist = twist.max(lean - drive.now().roll_deg.abs());
        }
        assert!(lean >= 25.0, "it must be driven until it tips");
        twist
    };
    assert!(twist(HitchKind::FifthWheel) < 2.0 && twist(HitchKind::Ball) > 15.0);
}

#[test]
fn a_tractor_backs_under_a_standing_trailer_and_takes_it_away() {
    let mut drive =
        on_asphalt("tractor", "sport", 0.0).car(built_in("semi_trailer"), at([0.0, 0.0, -12.0]), 0.0).drive();
    while drive.car(0).trailer().is_none() && drive.now().time < 20.0 {
        drive.run(0.1, |now| controls().gear(Gear::Reverse).cruise(0.8, -now.speed));
    }
    drive.hold(8.0, controls().gear(Gear::Drive).throttle(1.0));
    assert!(drive.sample(1).speed > 5.0 && drive.car(0).damage() + drive.car(1).damage() == fx(0.0));
    assert_eq!(drive.count(|kind| matches!(kind, EventKind::Collision { other_car: Some(_), .. })), 0);
}

#[test]
fn a_road_train_of_trailers_with_four_axles_follows_its_tractor_and_brakes_as_one() {
    let mut trailer = built_in("semi_trailer");
    trailer.axle.push(trailer.axle[2].clone());
    trailer.axle[3].offset = fx(-5.5);
    trailer.hitch = built_in("tractor").hitch;
    trailer.hitch.as_mut().unwrap().position = vec3([0.0, 1.2, -6.0]);
    let mut drive = towing(on_asphalt("tractor", "sport", 15.0), [trailer, built_in("semi_trailer")]).drive();
    drive.run(15.0, |now| controls().steer(0.1 * (now.time * 0.5).sin()).cruise(15.0, now.speed));
    drive.run(5.0, |now| controls().cruise(15.0, now.speed)).hold(1.0, controls().brake(0.5));
    for slot in 1..3 {
        assert!(
            (drive.sample(slot).heading_deg - drive.now().heading_deg).abs() < 3.0
                && drive.sample(slot).roll_deg.abs() < 1.0
        );
        assert!(drive.car(slot).wheels().all(|wheel| wheel.force[0].to_f64() < -3000.0), "trailer {slot} brakes");
    }
}

fn descent(car: CarDef, percent: f64, speed: f64) -> Scene {
    let hill = pose([0.0; 3], [0.0, -(percent / 100.0).atan().to_degrees(), 0.0]);
    Scene::empty().plane(hill, 0).preset("comfort").car(car, hill, speed)
}

#[test]
fn lorries_hold_their_speed_down_seven_percent_and_run_away_without_the_retarder() {
    let semi = towing(descent(built_in("tractor"), 7.0, 18.0), [built_in("semi_trailer")]);
    for scene in [descent(built_in("truck"), 7.0, 18.0), semi] {
        let mut drive = scene.drive();
        drive.hold(40.0, controls());
        assert!(drive.since(0.0).iter().all(|now| (17.0..19.5).contains(&now.speed)), "{:?}", drive.now());
        assert!(drive.car(0).acting().contains(Components::RETARDER));
    }
    assert!(
        descent(built_in("truck"), 7.0, 18.0).disable(Components::RETARDER).drive().hold(40.0, controls()).now().speed
            > 24.0
    );
}

#[test]
fn the_retarder_takes_no_more_than_its_power() {
    const POWER: f64 = 30_000.0;
    let car = plain_with(|car| car.retarder = Some(super::table(serde_json::json!({ "power": POWER }))));
    let mut drive = descent(car, 20.0, 20.0).drive();
    let gain = drive.hold(4.0, controls().neutral()).acceleration_since(3.0);
    let pull = PLAIN.mass * G * 0.2_f64.atan().sin() - POWER / drive.at(3.5).speed;
    assert_near(gain, pull / PLAIN.rolling_mass(), 0.03);
}

#[test]
fn a_gearbox_that_holds_downhill_stays_in_a_lower_gear() {
    let gear = |holds: bool| {
        let car = plain_with(|car| car.gearbox.holds_downhill = holds);
        descent(car, 6.0, 15.0).drive().hold(10.0, controls()).now()
    };
    let [free, held] = [false, true].map(gear);
    assert!(held.gear < free.gear && held.rpm > free.rpm && held.speed < free.speed, "{held:?} {free:?}");
}
