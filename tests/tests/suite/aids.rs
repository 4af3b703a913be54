//! Each aid against the same run without it.

use rewheel_core::vehicle::{CarDef, Components, Gear, Input};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;

/// The same drive without and with an aid.
fn compare<T>(scene: Scene, aid: Components, drive: impl Fn(&Scene) -> T) -> [T; 2] {
    [drive(&scene), drive(&scene.enable(aid))]
}

#[test]
fn abs_stops_near_the_tyres_peak_on_any_grip() {
    for (speed, grip) in [(15.0, 1.2), (45.0, 0.8), (20.0, 0.2)] {
        let stop = |scene: &Scene| scene.drive().hold(16.0, controls().neutral().brake(1.0)).now();
        let [locked, aided] = compare(on_plain(plain_car(), speed).grip(grip), Components::ABS, stop);
        let shortest = speed * speed / (2.0 * PLAIN.peak_grip * grip * G);
        assert!((shortest..1.08 * shortest).contains(&aided.position[2]), "{aided:?} against {shortest} m");
        assert!(aided.pace < 1e-4 && locked.position[2] > 1.3 * shortest);
    }
}

#[test]
fn abs_lets_a_braking_car_steer_without_a_spin() {
    let turn = |scene: &Scene| {
        scene.drive().hold(0.3, controls().brake(1.0)).hold(1.7, controls().brake(1.0).steer(-0.25)).clone()
    };
    let [locked, aided] = compare(on_plain(plain_car(), 30.0), Components::ABS, turn);
    assert!(locked.now().position[0].abs() < 0.2 && aided.now().position[0] > 2.0, "{:?}", aided.now());
    assert!(aided.worst_slide() < 15.0, "{}", aided.worst_slide());
}

#[test]
fn tcs_holds_the_slip_at_the_surfaces_threshold_forward_and_in_reverse() {
    for (gear, grip) in [(Gear::Drive, 0.15), (Gear::Drive, 0.4), (Gear::Reverse, 0.2)] {
        let launch = |scene: &Scene| scene.drive().hold(4.0, controls().gear(gear).throttle(1.0)).clone();
        let [spun, aided] = compare(on_plain(plain_car(), 0.0).grip(grip), Components::TCS, launch);
        assert_near(aided.spins()[2] * PLAIN.wheel_radius / aided.now().speed - 1.0, 0.15, 0.05);
        assert_near(aided.now().speed / spun.now().speed, PLAIN.peak_grip / PLAIN.sliding_grip, 0.1);
    }
}

/// Rear tyres no better than the front ones and the roll stiffness behind: it spins in a swerve.
fn tail_happy() -> CarDef {
    plain_with(|car| (car.axle[0].anti_roll, car.axle[1].anti_roll) = (fx(10000.0), fx(15000.0)))
}

#[test]
fn esp_keeps_a_swerve_from_becoming_a_spin() {
    for (speed, grip, steer) in [(24.0, 1.0, 0.3), (40.0, 1.0, 0.15), (22.0, 0.5, 0.2), (20.0, 0.25, 0.12)] {
        let [bare, aided] =
            compare(on_plain(tail_happy(), speed).grip(grip), Components::ESP, |scene| swerve(scene, steer));
        let slides = [bare.worst_slide(), aided.worst_slide()];
        assert!(slides[0] > 25.0 && slides[1] < 11.0, "{slides:?} at {speed} m/s on {grip}");
        assert!(aided.at(1.1).position[0] < -1.8 * grip && aided.now().yaw_rate.abs() < 0.02, "{:?}", aided.at(1.1));
    }
}

#[test]
fn esp_cuts_the_torque_that_would_spin_a_car_out_of_a_bend() {
    let power = |scene: &Scene| scene.drive().hold(5.0, controls().steer(0.3).throttle(1.0)).worst_slide();
    let [bare, aided] = compare(on_plain(built_in("coupe"), 10.0), Components::ESP, power);
    assert!(bare > 45.0 && aided < 15.0, "{bare}°, {aided}°");
}

#[test]
fn esp_keeps_a_tall_car_on_its_wheels() {
    let van = plain_with(|car| car.chassis.mass_height = fx(0.75));
    let turn =
        |scene: &Scene| scene.drive().run(5.0, |now| controls().throttle(0.5).steer(0.1 * now.time)).worst_roll();
    let [bare, aided] = compare(on_plain(van, 20.0).grip(1.2), Components::ESP, turn);
    assert!(bare > 45.0 && aided < 12.0, "{bare}°, {aided}°");
}

#[test]
fn esp_lets_downforce_corner_a_car_harder_than_its_weight_alone_could() {
    let mut winged = built_in("coupe");
    winged.aero.downforce_area = fx(8.0);
    let turn = |scene: &Scene| scene.drive().run(2.0, |now| controls().steer(-0.035 * now.time)).now();
    let [bare, aided] = compare(on_plain(winged, 65.0).grip(1.2), Components::ESP, turn);
    assert!(bare.yaw_rate * bare.speed > 1.5 * G, "{bare:?}");
    assert!(aided.yaw_rate > 0.9 * bare.yaw_rate && aided.speed > 0.97 * bare.speed, "{aided:?} {bare:?}");
}

#[test]
fn abs_tcs_and_esp_leave_gentle_driving_alone() {
    let all = Components::ABS | Components::TCS | Components::ESP;
    for name in POWERED {
        let [bare, aided] = compare(on_asphalt(name, "simulation", 15.0), all, |scene| {
            let mut drive = scene.drive();
            drive
                .run(6.0, |now| controls().steer(0.04 * now.time.sin()).throttle(0.3))
                .hold(1.0, controls().brake(0.2));
            drive.now().position
        });
        assert!(distance(bare, aided) < 0.01, "{name}");
    }
}

#[test]
fn the_steering_helper_turns_an_understeering_car_as_it_is_steered() {
    let turn = |scene: &Scene| scene.drive().hold(0.3, controls().neutral().steer(-0.05)).now();
    let [bare, aided] = compare(on_plain(built_in("hatchback"), 25.0), Components::STEERING_HELPER, turn);
    let steered = 25.0 * (0.05 * 35.0_f64).to_radians() / 2.5;
    assert!(bare.yaw_rate * 1.05 < aided.yaw_rate && aided.yaw_rate < steered, "{bare:?} {aided:?}");
}

#[test]
fn the_traction_helper_and_the_angular_drag_each_shrink_a_slide() {
    for aid in [Components::TRACTION_HELPER, Components::ANGULAR_DRAG] {
        let [bare, aided] = compare(on_plain(tail_happy(), 24.0), aid, |scene| swerve(scene, 0.2).worst_slide());
        assert!(aided < 0.6 * bare, "{aid:?}: {aided}° against {bare}°");
    }
}

#[test]
fn the_angular_drag_damps_a_tumble_in_the_air_at_its_rate() {
    let mut drive = Scene::empty().car(plain_car(), at([0.0; 3]), 0.0).enable(Components::ANGULAR_DRAG).drive();
    let (body, velocity, angular_velocity) = (drive.car(0).body(), vec3([0.0; 3]), vec3([2.0, 0.0, 0.0]));
    drive.order(rewheel_core::world::Command::SetMotion { body, velocity, angular_velocity }).hold(1.0, controls());
    assert_near(drive.car(0).angular_velocity().x.to_f64(), 2.0 * (-2.0 * drive.now().time).exp(), 0.05);
}

#[test]
fn each_aid_reports_when_it_acts_and_only_then() {
    let skid = controls().steer(0.5);
    let cases: [(Components, Input); 6] = [
        (Components::ABS, controls().brake(1.0)),
        (Components::TCS, controls().throttle(1.0)),
        (Components::ESP, skid),
        (Components::STEERING_HELPER, skid),
        (Components::TRACTION_HELPER, skid),
        (Components::ANGULAR_DRAG, skid.handbrake(1.0)),
    ];
    for (aid, provocation) in cases {
        let mut drive = on_plain(plain_car(), 15.0).grip(0.25).enable(aid).drive();
        let mut reports = |input| (0..90).filter(|_| drive.step(&[input], &[]).car(0).acting().contains(aid)).count();
        assert!(reports(controls().throttle(0.2)) == 0 && reports(provocation) > 0, "{aid:?}");
    }
}
