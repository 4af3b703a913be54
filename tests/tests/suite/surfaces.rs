//! What the ground under each wheel does to it.

use rewheel_core::geometry::Shape;
use rewheel_core::math::Pose;
use rewheel_core::vehicle::{Buttons, CarDef, CarId, Components};
use rewheel_core::world::{Command, EventKind};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;

const GRASS: u8 = 1;
const SPIKES: u8 = 4;

fn on(surface: u8, speed: f64) -> Scene {
    Scene::empty().plane(Pose::IDENTITY, surface).car(plain_car(), Pose::IDENTITY, speed)
}

/// A patch that stands a millimetre proud of plain ground, and a car that rolls toward it.
fn patch(surface: u8, [width, length]: [f64; 2], [x, z]: [f64; 2], car: CarDef, speed: f64) -> Scene {
    on_plain(car, speed).solid(Shape::Box { size: vec3([width, 0.1, length]) }, at([x, -0.049, z]), surface)
}

fn flats(drive: &Drive) -> Vec<bool> {
    drive.car(0).wheels().map(|wheel| wheel.flat).collect()
}

#[test]
fn each_built_in_surface_has_its_grip_and_its_rolling_resistance() {
    for (surface, [grip, resistance]) in
        (0..).zip([[1.2, 0.0], [1.0, 0.05], [0.8, 0.15], [1.2, 0.0], [1.0, 0.15], [0.3, 0.0]])
    {
        let scene = on(surface, 20.0).disable(Components::PUNCTURES);
        let braking = scene.drive().hold(1.5, controls().neutral().brake(1.0)).acceleration_since(0.5);
        assert_near(-braking, PLAIN.sliding_grip * grip * G, 0.01);
        let slowing = -scene.drive().hold(1.5, controls().neutral()).acceleration_since(0.5);
        assert!((slowing - resistance * G * PLAIN.mass / PLAIN.rolling_mass()).abs() < 0.01, "{slowing}");
    }
}

/// Plain ground with a damping.
fn damped(damping: f64, speed: f64) -> Scene {
    on(PLAIN_GROUND, speed).with(|scene| scene.content.surfaces[usize::from(PLAIN_GROUND)].damping = fx(damping))
}

#[test]
fn damping_is_a_torque_against_each_wheels_spin() {
    for damping in [0.75, 3.0, 10.0] {
        let mut coast = damped(damping, 20.0).drive();
        let decay = -coast.hold(1.5, controls().neutral()).acceleration_since(0.5) / coast.at(1.0).speed;
        // Heavy damping makes the wheels slip, and so turn a little slower than the formula has them.
        assert_near(decay, 4.0 * damping / PLAIN.wheel_radius.powi(2) / PLAIN.rolling_mass(), 0.06);
    }
}

#[test]
fn damping_fades_out_at_full_throttle() {
    let pull = |damping| damped(damping, 25.0).drive().hold(3.0, controls().throttle(1.0)).acceleration_since(2.0);
    assert_near(pull(10.0), pull(0.0), 0.02);
}

#[test]
fn forward_and_sideways_grip_are_separate_and_the_slip_threshold_changes_neither() {
    let ground = |forward: f64, sideways: f64, threshold: f64| {
        let scene = on(PLAIN_GROUND, 20.0).with(|scene| {
            let plain = &mut scene.content.surfaces[usize::from(PLAIN_GROUND)];
            (plain.forward_grip, plain.sideways_grip, plain.slip_threshold) =
                (fx(forward), fx(sideways), fx(threshold));
        });
        let braking = scene.drive().hold(1.0, controls().neutral().brake(1.0)).acceleration_since(0.5);
        [braking, scene.drive().hold(1.0, controls().neutral().steer(0.3)).now().velocity[0]]
    };
    let [usual, greasy, smooth] = [ground(1.0, 1.0, 0.15), ground(1.0, 0.5, 0.15), ground(0.5, 1.0, 0.15)];
    assert_eq!(ground(1.0, 1.0, 0.01), usual);
    for (got, expected) in [(greasy, [1.0, 0.5]), (smooth, [0.5, 1.0])] {
        (0..2).for_each(|way| assert_near(got[way] / usual[way], expected[way], 0.1));
    }
}

#[test]
fn each_wheel_picks_its_own_surface_every_tick() {
    let mut drive = patch(GRASS, [1.0, 1.5], [0.75, 10.0], plain_car(), 5.0).drive();
    let mut seen: Vec<Vec<Option<u8>>> =
        (0..200).map(|_| drive.step(&[controls()], &[]).car(0).wheels().map(|wheel| wheel.surface).collect()).collect();
    seen.dedup();
    let grass_under =
        |wheel| (0..4).map(|each| Some(if each == wheel { GRASS } else { PLAIN_GROUND })).collect::<Vec<_>>();
    assert_eq!(seen, [9, 0, 9, 2, 9].map(grass_under));
}

#[test]
fn spikes_flatten_the_tyres_that_cross_them_at_any_speed() {
    for speed in [3.0, 37.0, 90.0] {
        let mut drive = patch(SPIKES, [1.0, 0.05], [0.75, 10.0], plain_car(), speed).drive();
        drive.hold(15.0 / speed, controls().neutral());
        assert_eq!(flats(&drive), [true, false, true, false], "at {speed} m/s");
        assert_eq!(drive.count(|kind| matches!(kind, EventKind::TyreDeflated { .. })), 2);
    }
}

#[test]
fn flat_tyres_lower_the_car_and_cost_grip_as_set_until_they_are_repaired() {
    for (radius, grip) in [(0.8, 0.5), (0.9, 0.75)] {
        let car = plain_with(|car| {
            car.axle.iter_mut().for_each(|axle| (axle.flat_radius, axle.flat_grip) = ([fx(radius); 2], [fx(grip); 2]));
        });
        let mut drive = patch(SPIKES, [4.0, 0.3], [0.0, 5.0], car, 15.0).drive();
        drive.hold(2.0, controls().neutral()).hold(1.5, controls().neutral().brake(1.0));
        assert_near(-drive.acceleration_since(2.5), grip * PLAIN.sliding_grip * G, 0.01);
        let height = drive.hold(6.0, controls().brake(1.0)).now().position[1];
        assert_near(height, PLAIN.mass_height - (1.0 - radius) * PLAIN.wheel_radius, 0.005);
        assert_near(drive.hold(5.0, controls().press(Buttons::REPAIR)).now().position[1], PLAIN.mass_height, 0.005);
    }
}

#[test]
fn a_tyre_that_still_stands_on_spikes_cannot_be_inflated() {
    let mut drive = patch(SPIKES, [4.0, 1.0], [0.0, PLAIN.offsets[0]], plain_car(), 0.0).drive();
    let inflate = || Command::Inflate(CarId::at_start(0));
    assert_eq!(flats(drive.hold(2.0, controls()).order(inflate())), [true, true, false, false]);
    assert_eq!(flats(drive.hold(3.0, controls().throttle(0.6)).order(inflate())), [false; 4]);
}
