//! Bumps shorter than a tick's travel, against a finely stepped car.

use super::reference::ride;
use super::sprung_car;
use rewheel_tests::*;
use std::f64::consts::TAU;

fn most(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::MIN, f64::max)
}

fn swing(values: impl Iterator<Item = f64> + Clone) -> f64 {
    most(values.clone()) + most(values.map(|value| -value))
}

fn coast(scene: Scene, start: f64, speed: f64, seconds: f64) -> Drive {
    let mut drive = scene.car(sprung_car(), at([0.0, 0.0, start]), speed).drive();
    drive.hold(seconds, controls().neutral());
    drive
}

#[test]
fn a_washboard_hardly_moves_the_body_at_any_tick_rate() {
    let height = |_: f64, z: f64| if z > 3.0 { 0.012 * (TAU * (z - 3.0) / 0.6).sin() } else { 0.0 };
    let road = Scene::empty()
        .sheet([2, 4200], |column, row| [column * 6.0 - 3.0, height(0.0, row * 0.03 - 3.0), row * 0.03 - 3.0]);
    // At 18 and 36 m/s, each tick of 60 meets the waves at the same two places, or at one.
    for (speed, tick_rate) in [(18.0, 60), (36.0, 60), (27.0, 60), (36.0, 30), (27.0, 144)] {
        let drive = coast(road.clone().tick_rate(tick_rate), 0.0, speed, 3.0);
        let heave = swing(drive.since(2.0).iter().map(|now| now.position[1]));
        let expected = swing(ride(height, 0.0, speed, 3.0)[120..].iter().map(|now| now.rise));
        println!("washboard at {speed} m/s, {tick_rate} Hz: {:.2} mm against {:.2}", heave * 1e3, expected * 1e3);
        assert!((heave - expected).abs() < 0.002, "{heave} m against {expected} m, at {speed} m/s and {tick_rate} Hz");
    }
}

#[test]
fn a_rumble_strip_under_one_side_rolls_the_body_as_the_reference_does() {
    let ribs = |z: f64| if (6.0..27.0).contains(&z) { 0.01 * (1.0 - (TAU * (z - 6.0) / 0.7).cos()) } else { 0.0 };
    let strip = Scene::flat().sheet([2, 601], |column, row| [0.3 + column, ribs(6.0 + row * 0.035), 6.0 + row * 0.035]);
    for speed in [14.0, 21.0, 42.0] {
        let seconds = 28.0 / speed + 0.5;
        let roll = coast(strip.clone(), 0.0, speed, seconds).most(|now| now.roll_deg.abs());
        let reference = ride(|x, z| if x > 0.0 { ribs(z) } else { 0.0 }, 0.0, speed, seconds);
        let expected = most(reference.iter().map(|now| now.roll_deg.abs()));
        println!("rumble strip at {speed} m/s: {roll:.3}° against {expected:.3}°");
        assert_near(roll, expected, 0.15);
    }
}

#[test]
fn a_plank_lifts_and_pitches_the_body_alike_wherever_in_a_tick_it_is_met() {
    let road = Scene::flat().block([8.0, 0.04, 0.15], [0.0, 0.02, 5.0]);
    for speed in [12.0, 25.0] {
        let reference = ride(|_, z| if (z - 5.0).abs() <= 0.075 { 0.04 } else { 0.0 }, 0.0, speed, 1.5);
        let expected = [most(reference.iter().map(|now| now.rise)), most(reference.iter().map(|now| now.pitch_deg))];
        for phase in 0..6 {
            let drive = coast(road.clone(), speed / 60.0 * f64::from(phase) / 6.0, speed, 1.5);
            let rise = drive.most(|now| now.position[1]) - PLAIN.mass_height;
            let pitch = drive.most(|now| now.pitch_deg);
            println!(
                "plank at {speed} m/s, phase {phase}: {:.3} and {:.3} of the reference",
                rise / expected[0],
                pitch / expected[1]
            );
            assert_near(rise, expected[0], 0.2);
            assert_near(pitch, expected[1], 0.25);
        }
    }
}

#[test]
fn a_ridge_in_a_mesh_is_felt_at_every_phase_of_a_long_tick() {
    let profile = [[-20.0, 0.0], [9.7, 0.0], [9.85, 0.05], [10.0, 0.0], [200.0, 0.0]];
    let road = Scene::empty().tick_rate(30).sheet([2, 5], |x, row| {
        let [z, height] = profile[row as usize];
        [x * 40.0 - 20.0, height, z]
    });
    let rise = |phase: u32| {
        coast(road.clone(), 0.25 * f64::from(phase), 75.0, 0.6).most(|now| now.position[1]) - PLAIN.mass_height
    };
    let rises: Vec<f64> = (0..10).map(rise).collect();
    let highest = most(rises.iter().copied());
    assert!(highest > 0.001 && rises.iter().all(|&rise| rise > highest / 2.0), "{rises:?}");
}

#[test]
fn a_slow_wheel_climbs_the_edge_of_a_mesh_as_it_climbs_a_solid_step() {
    let mesh = Scene::flat().sheet([2, 2], |x, z| [x * 40.0 - 20.0, 0.12, 3.0 + z * 17.0]);
    let solid = Scene::flat().block([40.0, 0.12, 17.0], [0.0, 0.06, 11.5]);
    let [on_mesh, on_solid] = [mesh, solid].map(|road| coast(road, 0.0, 2.5, 1.2));
    assert!(on_solid.now().pitch_deg > 1.0, "the front wheels are up");
    for (first, second) in on_mesh.since(0.0).iter().zip(on_solid.since(0.0)) {
        assert!((first.pitch_deg - second.pitch_deg).abs() < 0.05, "{first:?} against {second:?}");
    }
}

#[test]
fn bumps_take_speed_and_never_give_it() {
    let road = (0..20)
        .fold(Scene::flat(), |road, plank| road.block([8.0, 0.04, 0.15], [0.0, 0.02, 5.0 + 1.7 * f64::from(plank)]));
    for speed in [8.0, 20.0, 45.0] {
        let end = coast(road.clone(), 0.0, speed, 45.0 / speed + 2.0).now();
        assert!(end.position[2] > 40.0 && end.speed < speed - 0.01, "{end:?}");
    }
}
