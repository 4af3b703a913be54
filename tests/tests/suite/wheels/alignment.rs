//! Camber, toe, caster and relaxation.

use super::*;
use rewheel_core::math::Vec3;
use rewheel_core::world::{BodyId, Command};

/// Each wheel's force to the left, in N, after rolling straight for a while.
fn side_forces(car: CarDef) -> Vec<f64> {
    on_the_flat(car, 20.0)
        .hold(1.0, controls().neutral())
        .car(0)
        .wheels()
        .map(|wheel| wheel.force[1].to_f64())
        .collect()
}

#[test]
fn a_leaning_tyre_pushes_toward_its_lean() {
    let mut car = with_axles(|axle| axle.camber_deg = fx(-3.0));
    assert!(side_forces(car.clone()).iter().all(|force| force.abs() < 0.5));
    car.tyre.camber_stiffness = fx(0.9);
    for (wheel, force) in side_forces(car).into_iter().enumerate() {
        let inward = [-1.0, 1.0][wheel % 2];
        assert_near(force, inward * rest_load(wheel / 2) * 0.9 * 3.0_f64.to_radians(), 0.02);
    }
}

#[test]
fn toe_in_scrubs_both_tyres_inward_and_slows_the_car() {
    let toe = 0.5_f64.to_radians();
    let car = with_axles(|axle| axle.toe_deg = fx(0.5));
    for (wheel, force) in side_forces(car.clone()).into_iter().enumerate() {
        assert_near(force, [-1.0, 1.0][wheel % 2] * rest_load(wheel / 2) * PLAIN.stiffness * toe, 0.02);
    }
    let mut drive = on_the_flat(car, 20.0);
    let lost = 20.0 - drive.hold(10.0, controls().neutral()).now().speed;
    assert_near(lost, 10.0 * G * PLAIN.stiffness * toe * toe * PLAIN.mass / PLAIN.rolling_mass(), 0.03);
    assert_near(drive.car(0).wheels().next().unwrap().steer_angle.to_f64(), -toe, 1e-6);
}

#[test]
fn camber_follows_the_travel_by_its_gain() {
    let mut drive =
        on_the_flat(with_axles(|axle| (axle.camber_deg, axle.camber_gain_deg) = (fx(-1.0), fx(-25.0))), 15.0);
    for (index, wheel) in drive.hold(2.0, controls().steer(0.15)).car(0).wheels().enumerate() {
        let outward = (-1.0 - 25.0 * wheel.travel.to_f64()).to_radians();
        assert!(wheel.travel.abs() > fx(0.005));
        assert_near(wheel.camber.to_f64(), [1.0, -1.0][index % 2] * outward, 1e-4);
    }
}

#[test]
fn caster_jacks_the_inner_corner_up_and_leans_both_wheels_into_the_turn() {
    let (caster, scrub) = (12.0_f64.to_radians(), 0.1);
    let mut car = plain_car();
    (car.axle[0].caster_deg, car.axle[0].scrub_radius, car.steering.ackermann) = (fx(12.0), fx(scrub), fx(0.0));
    let mut drive = on_the_flat(car, 0.0);
    let car = drive.hold(4.0, controls().neutral().steer(-1.0)).car(0);
    let wheels: Vec<_> = car.wheels().collect();
    let sine = PLAIN.lock_deg.to_radians().sin();
    assert_near(wheels[0].camber.to_f64(), caster.sin() * sine, 0.001);
    assert_near(wheels[1].camber.to_f64(), caster.sin() * sine, 0.001);

    // The front axle is twisted against the rear, through both their roll rates in series.
    let twist = 2.0 * scrub * caster.sin() * sine / PLAIN.track;
    let rate = |axle: usize| PLAIN.springs[axle] * PLAIN.track.powi(2) / 2.0 + PLAIN.anti_roll[axle];
    let moved = twist / (1.0 / rate(0) + 1.0 / rate(1)) / PLAIN.track;
    assert_near((wheels[0].load - wheels[1].load).to_f64() / 2.0, moved, 0.1);
    assert!(wheels[3].load > wheels[2].load);
}

#[test]
fn caster_adds_its_trail_to_the_steering_torque() {
    let torque = |caster: f64| {
        let mut car = plain_car();
        (car.axle[0].caster_deg, car.axle[0].scrub_radius) = (fx(caster), fx(0.0));
        let mut drive = on_the_flat(car, 15.0);
        let car = drive.hold(2.0, controls().neutral().steer(-0.05)).car(0);
        car.steering_torque().to_f64() / car.wheels().take(2).map(|wheel| wheel.force[1].to_f64()).sum::<f64>()
    };
    assert_near(torque(6.0) - torque(0.0), PLAIN.wheel_radius * 6.0_f64.to_radians().tan(), 0.02);
}

#[test]
fn side_force_builds_up_over_the_relaxation_length() {
    let speed = 10.0;
    // The share of the steady force, after rolling a distance with a sudden small slip. The body is too heavy to answer.
    let share = |length: f64, distance: f64| {
        let mut car = plain_car();
        car.tyre.relaxation_length = fx(length);
        let mut drive = Scene::flat().grip(0.02).tick_rate(240).car(car, Pose::IDENTITY, speed).drive();
        let velocity = vec3([-0.1, 0.0, speed]);
        drive.order(Command::SetMotion { body: BodyId::at_start(0), velocity, angular_velocity: Vec3::ZERO });
        drive.hold(distance / speed - 1.0 / 240.0, controls().neutral());
        let force: f64 = drive.car(0).wheels().map(|wheel| wheel.force[1].to_f64()).sum();
        force / (PLAIN.mass * G * 0.02 * PLAIN.stiffness * -drive.now().velocity[0] / speed)
    };
    assert_near(share(0.0, 0.125), 1.0, 0.01);
    assert_near(share(0.75, 0.75), 1.0 - (-1.0_f64).exp(), 0.04);
    assert_near(share(0.75, 2.25), 1.0 - (-3.0_f64).exp(), 0.04);
}

#[test]
fn a_carcass_remembers_no_more_of_a_slide_than_its_best_slip() {
    let (speed, length, slip) = (10.0, 1.5, 1.0);
    let mut car = plain_car();
    car.tyre.relaxation_length = fx(length);
    let best_slip = car.tyre.sideways.peak()[0].to_f64();
    let mut drive = Scene::flat().grip(0.02).tick_rate(240).car(car, Pose::IDENTITY, speed).drive();
    let slide = |drive: &mut Drive, to_the_left: f64| {
        let velocity = vec3([to_the_left * slip * speed, 0.0, speed]);
        drive.order(Command::SetMotion { body: BodyId::at_start(0), velocity, angular_velocity: Vec3::ZERO });
    };
    let pushes_left = |drive: &Drive| drive.car(0).wheels().map(|wheel| wheel.force[1].to_f64()).sum::<f64>() > 0.0;
    slide(&mut drive, -1.0);
    assert!(pushes_left(drive.hold(0.6, controls().neutral())));
    slide(&mut drive, 1.0);
    // From its best slip the felt one decays toward the new one, and passes zero after this distance. From the whole slip
    // it would take length · ln 2, and push the car along all that way.
    let distance = length * (1.0 + best_slip / slip).ln();
    assert!(pushes_left(drive.hold(0.5 * distance / speed - 1.0 / 240.0, controls().neutral())));
    assert!(!pushes_left(drive.hold(distance / speed, controls().neutral())));
}

#[test]
fn a_tyres_stiffness_and_grip_each_follow_its_load() {
    let mut curves = rewheel_core::vehicle::LoadCurves::default();
    let falling = |to: f64| rewheel_core::math::Curve::new([[0.0, 1.0], [6000.0, to]].map(|point| point.map(fx)));
    (curves.sideways_stiffness, curves.forward_grip) = (falling(0.4), falling(0.7));
    let mut car = with_axles(|axle| axle.toe_deg = fx(0.3));
    car.tyre.by_load = Some(curves);
    for (wheel, force) in side_forces(car.clone()).into_iter().enumerate() {
        let load = rest_load(wheel / 2);
        assert_near(force.abs(), load * PLAIN.stiffness * (1.0 - 0.6 * load / 6000.0) * 0.3_f64.to_radians(), 0.02);
    }
    for wheel in on_the_flat(car, 25.0).hold(1.5, controls().neutral().brake(1.0)).car(0).wheels() {
        let load = wheel.load.to_f64();
        assert_near(-wheel.force[0].to_f64(), load * PLAIN.sliding_grip * (1.0 - 0.3 * load / 6000.0), 0.02);
    }
}
