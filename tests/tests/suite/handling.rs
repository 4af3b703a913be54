//! Tyres, springs and brakes against the laws of motion.

use rewheel_core::math::Pose;
use rewheel_core::vehicle::{CarDef, Gear};
use rewheel_tests::*;

fn level(car: CarDef, speed: f64) -> Scene {
    Scene::flat().car(car, Pose::IDENTITY, speed)
}

fn loads(drive: &Drive) -> Vec<f64> {
    drive.car(0).wheels().map(|wheel| wheel.load.to_f64()).collect()
}

#[test]
fn a_car_at_rest_shares_its_weight_by_its_axles_and_stays_still() {
    let mut drive = level(plain_car(), 0.0).drive();
    drive.hold(30.0, controls());
    assert_near(drive.now().position[1], PLAIN.mass_height, 0.0001);
    assert_near(loads(&drive)[0], PLAIN.mass * G * -PLAIN.offsets[1] / PLAIN.wheelbase() / 2.0, 0.001);
    assert!(drive.most(|sample| distance(sample.position, drive.trace[0].position)) < 1e-5);
}

#[test]
fn every_built_in_car_starts_level_at_its_rest_height() {
    for name in &CarDef::BUILT_IN[..5] {
        let car = CarDef::built_in(name).unwrap();
        let mut drive = level(car.clone(), 0.0).drive();
        drive.hold(5.0, controls());
        assert_near(loads(&drive).iter().sum(), car.chassis.mass.to_f64() * G, 0.001);
        assert!(drive.most(|sample| sample.pace) < 1e-4 && drive.now().pitch_deg.abs() < 0.001, "{name}");
    }
}

#[test]
fn locked_wheels_stop_a_car_by_sliding_friction_on_any_heading() {
    for heading in [0.0, 37.0, 201.0] {
        let mut drive = Scene::flat().car(plain_car(), pose([0.0; 3], [heading, 0.0, 0.0]), 28.0).drive();
        drive.hold(8.0, controls().neutral().brake(1.0));
        assert_near(
            distance(drive.now().position, drive.trace[0].position),
            28.0 * 28.0 / (2.0 * PLAIN.sliding_grip * G),
            0.015,
        );
        assert!(drive.now().pace < 1e-4);
    }
}

#[test]
fn locked_wheels_do_not_steer() {
    let mut drive = level(plain_car(), 28.0).drive();
    drive.hold(0.3, controls().neutral().brake(1.0)).hold(2.0, controls().brake(1.0).steer(0.3));
    assert!(drive.now().position[0].abs() < 0.2, "{:?}", drive.now());
}

#[test]
fn a_braked_car_does_not_creep_on_a_slope_of_any_direction() {
    for (tilt, tick_rate) in [([0.0, 28.0, 0.0], 60), ([0.0, 0.0, -28.0], 30), ([50.0, -18.0, 18.0], 144)] {
        let slope = pose([0.0; 3], tilt);
        let mut drive =
            Scene::empty().tick_rate(tick_rate).plane(slope, PLAIN_GROUND).car(plain_car(), slope, 0.0).drive();
        drive.hold(120.0, controls().neutral().brake(1.0));
        assert!(distance(drive.trace[0].position, drive.at(5.0).position) < 0.1, "{tilt:?} slid");
        assert!(distance(drive.at(5.0).position, drive.now().position) < 2e-5, "{tilt:?} crept");
    }
}

#[test]
fn too_steep_a_slope_accelerates_it_by_gravity_less_friction() {
    let (slope, angle) = (pose([0.0; 3], [0.0, -25.0, 0.0]), 25_f64.to_radians());
    let mut drive = Scene::empty().grip(0.35).plane(slope, PLAIN_GROUND).car(plain_car(), slope, 0.0).drive();
    drive.hold(6.0, controls().neutral().brake(1.0));
    assert_near(
        (drive.now().pace - drive.at(4.0).pace) / 2.0,
        G * (angle.sin() - 0.35 * PLAIN.sliding_grip * angle.cos()),
        0.005,
    );
}

#[test]
fn a_slow_turn_follows_the_steering_geometry() {
    let mut drive = level(plain_car(), 3.0).drive();
    let end = drive.hold(3.0, controls().neutral().steer(0.5)).now();
    assert_near(end.yaw_rate, -end.speed * (PLAIN.lock_deg / 2.0).to_radians().tan() / PLAIN.wheelbase(), 0.02);
    assert!(end.position[0] < 0.0, "positive steer turns right, toward -x");
}

/// The linear single-track model under a step of steering: yaw rate and sideslip, every millisecond.
fn single_track(speed: f64, angle: f64, rear_stiffness: f64) -> impl Iterator<Item = [f64; 2]> {
    let [a, b] = [PLAIN.offsets[0], -PLAIN.offsets[1]];
    let [front, rear] = [PLAIN.stiffness * b, rear_stiffness * a].map(|each| each * PLAIN.mass * G / PLAIN.wheelbase());
    std::iter::successors(Some([0.0, 0.0]), move |&[yaw, slip]| {
        let forces = [front * (angle - slip - a * yaw / speed), rear * (b * yaw / speed - slip)];
        let turning = (a * forces[0] - b * forces[1]) / PLAIN.inertia[1];
        Some([yaw + turning * 0.001, slip + ((forces[0] + forces[1]) / (PLAIN.mass * speed) - yaw) * 0.001])
    })
}

#[test]
fn a_step_of_steering_matches_the_single_track_model() {
    for (speed, rear_stiffness) in [(15.0, 16.0), (25.0, 16.0), (25.0, 24.0)] {
        let mut car = plain_car();
        car.axle[1].sideways =
            Some([[0.0, 0.0], [1.0 / rear_stiffness, 1.0]].map(|point| point.map(fx)).to_vec().into());
        let mut drive = level(car, speed).drive();
        drive.hold(3.0, controls().neutral().steer(-0.008_f64.to_degrees() / PLAIN.lock_deg));
        let model: Vec<_> = single_track(speed, 0.008, rear_stiffness).take(3001).collect();
        assert_near(drive.now().yaw_rate, model[3000][0], 0.02);
        assert!((drive.now().sideslip_deg - model[3000][1].to_degrees()).abs() < 0.015, "{:?}", drive.now());
        assert_near(drive.at(0.2).yaw_rate, model[200][0], 0.08);
    }
}

#[test]
fn the_body_rolls_as_far_as_its_springs_and_bars_allow() {
    let mut drive = level(plain_car(), 20.0).drive();
    let end = drive.hold(4.0, controls().neutral().steer(-0.04)).now();
    let stiffness: f64 =
        (0..2).map(|axle| PLAIN.springs[axle] * PLAIN.track.powi(2) / 2.0 + PLAIN.anti_roll[axle]).sum();
    let moment = PLAIN.mass * PLAIN.mass_height;
    assert_near(end.roll_deg.to_radians(), moment * end.speed * end.yaw_rate / (stiffness - moment * G), 0.02);
}

#[test]
fn cornering_peaks_at_the_grip_of_the_tyres() {
    for grip in [0.4, 1.0] {
        let mut drive = level(plain_car(), 18.0).grip(grip).drive();
        drive.run(14.0, |now| controls().cruise(18.0, now.speed).steer(now.time / 40.0));
        let turning = drive.trace.windows(16).map(|span| distance(span[0].velocity, span[15].velocity) * 4.0 / G);
        let peak = turning.fold(0.0, f64::max) / (grip * PLAIN.peak_grip);
        assert!((0.85..1.02).contains(&peak), "{peak}");
    }
}

/// Where a gentle ten-second manoeuvre ends, from where it began.
fn weave(scene: Scene, side: f64) -> [f64; 3] {
    let mut drive = scene.drive();
    let half_tick = 0.5 / f64::from(scene.content.tick_rate);
    drive
        .run(8.0, |now| controls().neutral().steer(side * 0.07 * (now.time + half_tick).sin()))
        .hold(2.0, controls().brake(0.1));
    [0, 1, 2].map(|axis| drive.now().position[axis] - drive.trace[0].position[axis])
}

#[test]
fn the_path_does_not_depend_on_tick_rate_place_side_or_mass() {
    let usual = weave(level(plain_car(), 20.0), 1.0);
    for tick_rate in [30, 50, 100, 240] {
        assert!(distance(weave(level(plain_car(), 20.0).tick_rate(tick_rate), 1.0), usual) < 0.2, "{tick_rate} Hz");
    }
    assert!(distance(weave(Scene::flat().car(plain_car(), at([-150e3, 0.0, 150e3]), 20.0), 1.0), usual) < 1e-6);
    let [x, y, z] = weave(level(plain_car(), 20.0), -1.0);
    assert!(distance([-x, y, z], usual) < 0.001);
    for factor in [0.08, 35.0] {
        assert!(
            distance(weave(level(scaled(plain_car(), factor), 20.0), 1.0), usual) < 0.002,
            "{factor} times the mass"
        );
    }
}

#[test]
fn it_pulls_to_neither_side_under_power() {
    let end = level(plain_car(), 0.0).drive().hold(20.0, controls().throttle(0.7)).now();
    assert!(end.position[2] > 200.0 && end.position[0].abs() < 0.005, "{end:?}");
}

#[test]
fn drag_rolling_resistance_and_downforce_follow_their_formulas() {
    let mut car = plain_car();
    (car.aero.drag_area, car.aero.downforce_area, car.tyre.rolling_resistance) = (fx(0.8), fx(1.5), fx(0.015));
    car.aero.balance = Some(fx(0.25));
    let mut drive = level(car, 45.0).drive();
    let pressure = 1.225 / 2.0 * drive.hold(2.0, controls().neutral()).now().speed.powi(2);
    let (loads, weight) = (loads(&drive), PLAIN.mass * G);
    assert_near(loads.iter().sum(), weight + pressure * 1.5, 0.005);
    assert_near(2.0 * loads[0], weight * -PLAIN.offsets[1] / PLAIN.wheelbase() + pressure * 1.5 * 0.25, 0.01);
    let slowing = (drive.at(1.5).speed - drive.hold(0.5, controls()).now().speed) * PLAIN.rolling_mass();
    assert_near(slowing, pressure * 0.8 + 0.015 * (weight + pressure * 1.5), 0.01);
}

#[test]
fn load_sensitivity_costs_grip_when_weight_moves() {
    // After four seconds the wheels are locked, and the body has stopped pitching.
    let skid = |sensitivity: f64| {
        let mut car = plain_car();
        car.tyre.load_sensitivity = fx(sensitivity);
        let mut drive = level(car, 60.0).drive();
        drive.hold(4.0, controls().neutral().brake(1.0));
        drive
    };
    let grips = |drive: &Drive| -> Vec<f64> {
        drive.car(0).wheels().map(|wheel| -wheel.force[0].to_f64() / wheel.load.to_f64()).collect()
    };
    let slowing = |drive: &Drive| drive.at(3.0).pace - drive.now().pace;
    let front = -PLAIN.offsets[1] / PLAIN.wheelbase();
    let loads_at_rest = [front, front, 1.0 - front, 1.0 - front].map(|share| PLAIN.mass * G * share / 2.0);
    let insensitive = skid(0.0);

    for sensitivity in [0.2, 0.5] {
        let drive = skid(sensitivity);
        for (wheel, load) in loads(&drive).into_iter().enumerate() {
            let overload = load / loads_at_rest[wheel] - 1.0;
            assert!(overload.abs() > 0.2, "braking moves weight");
            assert_near(1.0 - grips(&drive)[wheel] / grips(&insensitive)[wheel], sensitivity * overload, 0.01);
        }
        // If a share t of the weight moves forward, the mean grip falls by sensitivity · t² / (front share · rear share).
        let moved = 2.0 * loads(&drive)[0] / (PLAIN.mass * G) - front;
        let loss = 1.0 - slowing(&drive) / slowing(&insensitive);
        assert_near(loss, sensitivity * moved * moved / (front * (1.0 - front)), 0.01);
    }
}

#[test]
fn the_handbrake_locks_only_the_rear_wheels_and_park_holds_on_a_hill() {
    let mut drive = level(plain_car(), 20.0).drive();
    drive.hold(0.5, controls().handbrake(1.0));
    let spins: Vec<f64> = drive.car(0).wheels().map(|wheel| wheel.spin.to_f64()).collect();
    assert!(spins[0] > 50.0 && spins[2] == 0.0, "{spins:?}");

    let slope = pose([0.0; 3], [0.0, 12.0, 0.0]);
    let mut drive = Scene::empty().plane(slope, PLAIN_GROUND).car(plain_car(), slope, 0.0).drive();
    drive.hold(20.0, controls().gear(Gear::Park));
    assert!(distance(drive.at(4.0).position, drive.now().position) < 1e-4);
    assert!(drive.hold(1.0, controls().neutral()).now().speed < -1.5, "in neutral it rolls back");
}
