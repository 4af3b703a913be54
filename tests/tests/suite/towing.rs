//! The hitch and the built-in trailer.

use rewheel_core::math::Pose;
use rewheel_core::vehicle::{Buttons, CarDef, Components, Gear, LightKind};
use rewheel_core::world::{CarId, Command, EventKind};
use rewheel_tests::*;

fn built_in(name: &str) -> CarDef {
    CarDef::built_in(name).unwrap()
}

fn rig(tower: &str, speed: f64) -> Scene {
    let scene = Scene::flat().car(built_in(tower), Pose::IDENTITY, speed).car(built_in("trailer"), Pose::IDENTITY, 0.0);
    scene.spawned(|spawn| spawn.towed_by = Some(0))
}

/// How far the trailer's coupling is from the ball.
fn slack(drive: &Drive) -> f64 {
    let origin = |slot: usize| drive.world.body(drive.car(slot).body()).unwrap().origin();
    let ball = origin(0).to_world(drive.car(0).def().hitch.as_ref().unwrap().position);
    distance(floats(ball), floats(origin(1).to_world(drive.car(1).def().coupling.as_ref().unwrap().position)))
}

#[test]
fn a_trailer_follows_through_a_weave_and_stays_on_the_ball() {
    for tower in ["sedan", "offroader", "truck"] {
        let mut drive = rig(tower, 14.0).drive();
        for _ in 0..40 {
            drive.run(0.5, |now| controls().cruise(14.0, now.speed).steer(0.08 * now.time.sin()));
            assert!(
                slack(&drive) < 0.003 && (drive.sample(1).heading_deg - drive.now().heading_deg).abs() < 10.0,
                "{tower}"
            );
        }
        assert_near(drive.sample(1).speed, 14.0, 0.05);
    }
}

#[test]
fn its_brakes_and_lights_follow_the_car() {
    let stop = |scene: Scene| scene.drive().hold(12.0, controls().neutral().brake(0.3)).now().position[2];
    assert!(stop(rig("sedan", 20.0)) < 0.85 * stop(rig("sedan", 20.0).disable(Components::BRAKES)));

    let mut drive = rig("sedan", 0.0).drive();
    drive.step(&[controls().brake(1.0).press(Buttons::LEFT)], &[]);
    let lit = [LightKind::Brake, LightKind::Left, LightKind::Right].map(|kind| drive.car(1).is_light_on(kind));
    assert_eq!(lit, [true, true, false]);
}

#[test]
fn reversing_on_full_lock_jack_knifes_without_blowing_up() {
    for tower in ["sedan", "truck"] {
        let (mut drive, mut widest) = (rig(tower, 0.0).drive(), 0.0_f64);
        for _ in 0..120 {
            drive.run(0.1, |now| controls().gear(Gear::Reverse).cruise(3.0, -now.speed).steer(1.0));
            widest =
                widest.max(((drive.sample(1).heading_deg - drive.now().heading_deg + 540.0) % 360.0 - 180.0).abs());
            assert!(slack(&drive) < 0.03 && drive.sample(1).pace < 7.0 && drive.sample(1).position[1] < 1.5, "{tower}");
        }
        assert!((45.0..103.0).contains(&widest), "{tower}: {widest}°");
    }
}

#[test]
fn the_hitch_lets_go_on_command_and_takes_a_trailer_that_it_is_backed_onto() {
    let mut drive = rig("sedan", 0.0).drive();
    drive.hold(0.2, controls().press(Buttons::HITCH)).hold(2.0, controls());
    assert_eq!(drive.car(0).trailer(), None, "it does not take it straight back");
    let left = drive.sample(1).position;
    drive.hold(1.5, controls().throttle(0.5)).hold(2.0, controls().brake(1.0));
    assert!(slack(&drive) > 1.0 && distance(drive.sample(1).position, left) < 0.05, "alone, its brakes hold it");
    while drive.car(0).trailer().is_none() && drive.now().time < 30.0 {
        drive.run(0.05, |now| controls().gear(Gear::Reverse).cruise(0.5, -now.speed));
    }
    drive.hold(1.0, controls().brake(1.0)).hold(4.0, controls().gear(Gear::Drive).throttle(0.5));
    assert!(drive.sample(1).speed > 3.0 && slack(&drive) < 0.003);
    assert_eq!(drive.count(|kind| matches!(kind, EventKind::Hitched { .. } | EventKind::Unhitched { .. })), 3);
}

#[test]
fn a_trailer_is_moved_with_its_car_and_freed_when_that_goes() {
    let (mut drive, car) = (rig("truck", 10.0).drive(), CarId::at_start(0));
    drive
        .order(Command::Teleport { car, pose: pose([500.0, 0.0, 80.0], [90.0, 0.0, 0.0]), speed: fx(5.0) })
        .hold(0.5, controls());
    assert!(slack(&drive) < 0.003 && drive.sample(1).position[0] > 490.0 && !drive.car(1).is_ghost());
    assert_eq!(drive.order(Command::DespawnCar(car)).car(1).towed_by(), None);
}

#[test]
fn a_trailer_on_a_drawbar_strikes_its_car_in_a_jack_knife() {
    let mut car = built_in("sedan");
    let tail = (car.axle[0].offset + car.axle[1].offset - car.chassis.size.z).half();
    car.hitch.as_mut().unwrap().position.z = tail;
    let mut trailer = built_in("trailer");
    trailer.coupling.as_mut().unwrap().swing_deg = fx(150.0);
    let scene = Scene::flat().car(car, Pose::IDENTITY, 0.0).car(trailer, Pose::IDENTITY, 0.0);
    let mut drive = scene.spawned(|spawn| spawn.towed_by = Some(0)).drive();
    drive.run(12.0, |now| controls().gear(Gear::Reverse).cruise(3.0, -now.speed).steer(1.0));
    assert!(drive.count(|kind| matches!(kind, EventKind::Collision { other_car: Some(_), .. })) > 0);
}
