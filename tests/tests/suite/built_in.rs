//! The built-in cars on the proving ground.

use rewheel_core::math::Pose;
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;
use std::sync::LazyLock;

/// 100 km/h.
const HUNDRED: f64 = 100.0 / 3.6;

/// Seconds to 100 km/h, the top speed in km/h, metres to stop from 100 km/h, and the best steady cornering in g.
fn figures(name: &str) -> [f64; 4] {
    let mut sprint = on_asphalt(name, "sport", 0.0).drive();
    sprint.hold(150.0, controls().throttle(1.0));
    let time = sprint.trace.iter().find(|now| now.speed >= HUNDRED).expect("it reaches 100 km/h").time;
    let stop = on_asphalt(name, "sport", HUNDRED).drive().hold(7.0, controls().brake(1.0)).now().position[2];
    let mut bend = on_asphalt(name, "sport", 20.0).drive();
    bend.run(20.0, |now| controls().steer(now.time / 20.0).cruise(20.0, now.speed));
    // Over half a second, so that a twitch does not count.
    let turning = bend.trace.windows(31).map(|half| distance(half[0].velocity, half[30].velocity) * 2.0 / G);
    [time, sprint.most(|now| now.speed) * 3.6, stop, turning.fold(0.0, f64::max)]
}

static MEASURED: LazyLock<[(&str, [f64; 4]); 5]> = LazyLock::new(|| POWERED.map(|name| (name, figures(name))));

#[test]
fn the_manual_lists_the_figures_that_the_cars_reach() {
    let manual = crate::car_files::manual("Built-in cars");
    let measured = &*MEASURED;
    for (name, [time, top, stop, cornering]) in measured {
        println!("| `{name}` | {time:.1} | {top:.0} | {stop:.1} | {cornering:.2} |");
    }
    for &(name, figures) in measured {
        let row = manual.lines().rfind(|line| line.starts_with(&format!("| `{name}` |"))).expect("a row for each car");
        let listed: Vec<f64> = row.split('|').filter_map(|cell| cell.trim().parse().ok()).collect();
        assert_eq!(listed.len(), 4, "{row}");
        figures.into_iter().zip(listed).for_each(|(got, listed)| assert_near(got, listed, 0.03));
    }
}

#[test]
fn each_car_performs_like_its_kind() {
    let usual = [
        ("hatchback", [8.0..12.0, 170.0..210.0, 37.0..44.0]),
        ("sedan", [6.5..9.5, 210.0..250.0, 35.0..42.0]),
        ("coupe", [4.0..5.8, 260.0..310.0, 32.0..38.0]),
        ("offroader", [7.5..12.0, 160.0..200.0, 40.0..50.0]),
        ("truck", [18.0..45.0, 90.0..125.0, 48.0..70.0]),
    ];
    for (name, ranges) in usual {
        let got = MEASURED.iter().find(|car| car.0 == name).unwrap().1;
        assert!(ranges.iter().zip(&got).all(|(range, got)| range.contains(got)), "the {name}: {got:?}");
    }
}

#[test]
fn each_car_coasts_as_its_drag_and_its_tyres_say() {
    for name in POWERED {
        let car = built_in(name);
        let mut drive = on_asphalt(name, "sport", HUNDRED).drive();
        let slowing = -drive.hold(2.0, controls().neutral()).acceleration_since(1.0);
        let (mass, speed) = (car.chassis.mass.to_f64(), drive.at(1.5).speed);
        let force =
            0.5 * 1.225 * car.aero.drag_area.to_f64() * speed * speed + car.tyre.rolling_resistance.to_f64() * mass * G;
        let wheels: f64 =
            car.axle.iter().map(|axle| 2.0 * (axle.wheel_inertia / axle.wheel_radius.squared()).to_f64()).sum();
        assert_near(slowing, force / (mass + wheels), 0.02);
        assert!((0.2..0.45).contains(&slowing), "the {name} slows at {slowing} m/s²");
    }
}

#[test]
fn no_car_rolls_over_in_a_swerve_under_any_preset() {
    for preset in ["simulation", "comfort", "sport", "drift", "arcade"] {
        for (name, (speed, steer)) in POWERED.into_iter().flat_map(|name| [(name, (15.0, 1.0)), (name, (30.0, 0.3))]) {
            let roll = swerve(&on_asphalt(name, preset, speed), steer).worst_roll();
            assert!(roll < 12.0, "the {name} rolled {roll}° under {preset} at {speed} m/s");
        }
    }
}

#[test]
fn without_aids_each_car_brakes_straight_and_settles_after_a_lane_change() {
    for name in POWERED {
        let scene = on_asphalt(name, "simulation", 28.0);
        let lane_change = swerve(&scene, 0.06);
        assert!(lane_change.worst_slide() < 5.0 && lane_change.now().yaw_rate.abs() < 0.002, "{name}");
        for pedal in [0.5, 0.75, 1.0] {
            let slide =
                scene.drive().hold(0.5, controls().steer(0.01)).hold(5.0, controls().brake(pedal)).worst_slide();
            assert!(slide < 10.0, "the {name} slid {slide}° at {pedal} of the brake");
        }
    }
}

#[test]
fn each_car_pulls_away_up_a_steep_hill() {
    for name in POWERED {
        let hill = pose([0.0; 3], [0.0, 15.0, 0.0]);
        let mut drive = Scene::empty().plane(hill, 0).preset("sport").car(built_in(name), hill, 0.0).drive();
        drive.hold(1.0, controls().brake(1.0)).hold(6.0, controls().throttle(1.0));
        assert!(drive.now().speed > 3.0 && drive.most(|now| -now.position[2]) < 0.5, "the {name}: {:?}", drive.now());
    }
}

#[test]
fn the_trailer_stops_swaying_after_a_lane_change_and_stays_in_line_under_braking() {
    for (name, speed) in [("sedan", 25.0), ("sedan", 33.0), ("offroader", 33.0), ("truck", 30.0)] {
        let scene = on_asphalt(name, "simulation", speed).car(built_in("trailer"), Pose::IDENTITY, 0.0);
        let mut drive = swerve(&scene.spawned(|spawn| spawn.towed_by = Some(0)), 0.04);
        let swing = |drive: &Drive| (drive.sample(1).heading_deg - drive.now().heading_deg).abs();
        for input in [controls().neutral(), controls().brake(0.6)] {
            let worst = (0..120).map(|_| swing(drive.step(&[input], &[]))).fold(0.0, f64::max);
            assert!(worst < 0.5 && drive.sample(1).roll_deg.abs() < 1.0, "{worst}° behind the {name} at {speed} m/s");
        }
    }
}
