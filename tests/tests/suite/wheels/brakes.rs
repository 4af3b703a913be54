//! Rolling resistance, the wheels' reaction torque, and ABS with one side on ice.

use super::*;
use rewheel_core::geometry::Shape;
use rewheel_core::vehicle::Components;

#[test]
fn rolling_resistance_slows_light_and_heavy_cars_alike() {
    // Asphalt, grass and sand.
    for (surface, resistance) in [(0, 0.0), (1, 0.05), (2, 0.15)] {
        for scale in [0.08, 1.0, 60.0] {
            let mut car = scaled(plain_car(), scale);
            car.tyre.rolling_resistance = fx(0.01);
            let mut drive = Scene::empty().plane(Pose::IDENTITY, surface).car(car, Pose::IDENTITY, 20.0).drive();
            drive.hold(3.0, controls().neutral());
            let slowing = drive.at(2.0).speed - drive.now().speed;
            assert_near(slowing, (0.01 + resistance) * G * PLAIN.mass / PLAIN.rolling_mass(), 0.01);
        }
    }
}

#[test]
fn in_the_air_the_body_takes_the_angular_momentum_that_the_wheels_lose_or_gain() {
    let pitch_rate = |drive: &Drive| drive.car(0).angular_velocity().x.to_f64();
    let spinning =
        |drive: &Drive| drive.car(0).wheels().map(|wheel| wheel.spin.to_f64() * PLAIN.wheel_inertia).sum::<f64>();
    for (speed, input) in [(30.0, controls().neutral().brake(1.0)), (3.0, controls().throttle(1.0))] {
        let mut drive = Scene::empty().car(plain_car(), Pose::IDENTITY, speed).drive();
        let before = spinning(&drive);
        drive.hold(1.0, input);
        assert!((before - spinning(&drive)).abs() > 50.0);
        assert_near(pitch_rate(&drive) * PLAIN.inertia[0], before - spinning(&drive), 0.01);
        assert_eq!(drive.now().pitch_deg < 0.0, input.brake > 0, "braking dips the nose");
    }
}

/// A full stop from 25 m/s with ABS and the left wheels on ice: the greatest heading, and the distance.
fn split_stop(allowance: Option<f64>, scale: f64) -> (f64, f64) {
    const ICE: u8 = 5;
    let mut car = scaled(plain_car(), scale);
    car.abs.split_allowance = allowance.map_or(car.abs.split_allowance, fx);
    let road = Scene::flat().solid(Shape::Box { size: vec3([80.0, 1.0, 300.0]) }, at([40.0, -0.4995, 100.0]), ICE);
    let mut drive = road.car(car, Pose::IDENTITY, 25.0).enable(Components::ABS).drive();
    drive.hold(11.0, controls().neutral().brake(1.0));
    assert!(drive.now().pace < 0.01);
    (drive.most(|now| now.heading_deg.abs()), drive.now().position[2])
}

#[test]
fn abs_keeps_a_car_straight_with_one_side_on_ice() {
    let on_ice = 25.0 * 25.0 / (2.0 * 0.3 * G);
    for scale in [0.1, 1.0, 20.0] {
        let (heading, distance) = split_stop(None, scale);
        assert!(heading < 12.0 && distance < 0.97 * on_ice, "{heading}° and {distance} m");
    }
    let (timid, usual, bold) = (split_stop(Some(0.0), 1.0), split_stop(None, 1.0), split_stop(Some(0.2), 1.0));
    assert!(
        timid.0 < usual.0 && usual.0 < bold.0 && timid.1 > usual.1 && usual.1 > bold.1,
        "{timid:?} {usual:?} {bold:?}"
    );
}

#[test]
fn on_even_grip_abs_brakes_as_hard_as_if_no_wheel_minded_its_twin() {
    for steer in [0.0, 0.08] {
        let slowed = |allowance: f64| {
            let mut car = plain_car();
            car.abs.split_allowance = fx(allowance);
            let mut drive = Scene::flat().car(car, Pose::IDENTITY, 25.0).enable(Components::ABS).drive();
            let before = drive.hold(1.0, controls().neutral().steer(steer)).now().pace;
            before - drive.hold(1.5, controls().neutral().steer(steer).brake(1.0)).now().pace
        };
        assert!(slowed(0.085) > 0.85 * 1.5 * G, "{}", slowed(0.085));
        assert_near(slowed(0.085), slowed(2.0), 0.02);
    }
}
