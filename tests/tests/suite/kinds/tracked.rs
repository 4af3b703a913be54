use rewheel_core::vehicle::{Buttons, Gear};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;

const LENGTH: f64 = 6.9;

fn tread_speeds(drive: &Drive, side: usize) -> Vec<f64> {
    drive.spins().into_iter().skip(side).step_by(2).map(|spin| spin * 0.38).collect()
}

#[test]
fn it_turns_on_the_spot_with_its_tracks_running_opposite_ways_and_only_while_its_engine_runs() {
    let mut drive = on_asphalt("tank", "sport", 0.0).drive();
    drive.hold(10.0, controls().steer(1.0));
    assert_near(-drive.now().yaw_rate, 0.7, 0.15);
    assert!(drive.most(|now| now.position[0].hypot(now.position[2])) < 0.1);
    assert_near(tread_speeds(&drive, 0)[0], -tread_speeds(&drive, 1)[0], 0.01);
    drive.hold(0.1, controls().press(Buttons::IGNITION)).hold(2.0, controls().steer(1.0));
    assert!(drive.now().yaw_rate.abs() < 0.001);
}

#[test]
fn the_wheels_of_a_side_run_as_one_even_when_some_are_in_the_air() {
    let mut drive = on_asphalt("tank", "sport", 3.0).block([20.0, 0.6, 40.0], [0.0, 0.3, 26.0]).drive();
    let mut has_lifted = false;
    for _ in 0..200 {
        drive.step(&[controls().throttle(0.6).steer(0.1)], &[]);
        has_lifted |= drive.car(0).wheels().any(|wheel| wheel.surface.is_none());
        for speeds in [0, 1].map(|side| tread_speeds(&drive, side)) {
            // A wheel's rolling radius changes a little with its load.
            speeds.iter().for_each(|&speed| assert_near(speed, speeds[0], 0.05));
        }
    }
    assert!(has_lifted && drive.now().position[1] > 1.6);
}

#[test]
fn at_speed_it_steers_by_the_difference_of_its_tracks_and_in_reverse_as_a_car_does() {
    let mut drive = on_asphalt("tank", "sport", 12.0).drive();
    drive.run(6.0, |now| controls().steer(-0.5).cruise(12.0, now.speed));
    assert_near(drive.now().yaw_rate * drive.now().speed, 0.5 * 5.0, 0.2);
    assert!(tread_speeds(&drive, 1)[0] > tread_speeds(&drive, 0)[0] + 1.0);
    let mut drive = on_asphalt("tank", "sport", 0.0).drive();
    drive.hold(4.0, controls().gear(Gear::Reverse).throttle(0.7).steer(-0.5));
    assert!(drive.now().speed < -1.0 && drive.now().yaw_rate < -0.1, "{:?}", drive.now());
}

#[test]
fn any_throttle_drives_it_out_of_a_turn_on_the_spot() {
    for (throttle, steer) in [(0.3, 0.3), (0.5, 1.0), (0.7, 0.5), (1.0, 1.0)] {
        let mut drive = on_asphalt("tank", "sport", 0.0).drive();
        let now = drive.hold(5.0, controls().throttle(throttle).steer(steer)).now();
        assert!(now.speed > 0.5 && now.yaw_rate < -0.1, "at {throttle} and {steer}: {now:?}");
    }
}

#[test]
fn it_stands_on_twenty_five_degrees_and_climbs_them() {
    let hill = pose([0.0; 3], [0.0, 25.0, 0.0]);
    let mut drive = Scene::empty().plane(hill, 0).preset("sport").car(built_in("tank"), hill, 0.0).drive();
    drive.hold(6.0, controls().brake(1.0));
    assert!(distance(drive.at(4.0).position, drive.now().position) < 0.002);
    assert!(drive.hold(10.0, controls().throttle(1.0)).now().position[2] > 15.0);
}

#[test]
fn it_crosses_a_trench_of_a_third_of_its_length_and_falls_into_one_of_three_quarters() {
    let is_across = |width: f64, speed: f64| {
        let banks = Scene::empty()
            .block([20.0, 4.0, 40.0], [0.0, -2.0, -14.0])
            .block([20.0, 4.0, 60.0], [0.0, -2.0, 36.0 + width]);
        let scene = banks.plane(at([0.0, -4.0, 0.0]), 0).preset("sport").car(built_in("tank"), at([0.0; 3]), speed);
        let mut drive = scene.drive();
        let end = drive.run(22.0 / speed, |now| controls().cruise(speed, now.speed)).now();
        end.position[2] > 10.0 + width && end.position[1] > 1.0
    };
    assert!(is_across(LENGTH / 3.0, 1.0) && is_across(LENGTH / 3.0, 6.0) && !is_across(LENGTH * 0.75, 1.0));
}

#[test]
fn it_coasts_as_its_rolling_resistance_says() {
    let mut drive = on_asphalt("tank", "sport", 8.0).drive();
    let slowing = -drive.hold(3.0, controls().neutral()).acceleration_since(1.0);
    let force = 0.035 * 40000.0 * G + 0.5 * 1.225 * 7.0 * drive.at(2.0).speed.powi(2);
    assert_near(slowing, force / (40000.0 + 12.0 * 45.0 / 0.38_f64.powi(2)), 0.02);
}
