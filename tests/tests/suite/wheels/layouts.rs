//! From two wheels to twenty-four.

use super::*;
use rewheel_core::math::Fx;
use rewheel_core::vehicle::Components;
use rewheel_core::world::{Command, Edition, EventKind, Snapshot, World};

/// A lorry on so many axles, which steer by their distance from its middle. The first four are driven.
pub fn centipede(axles: usize) -> CarDef {
    let mut car = scaled(plain_car(), 5.0 * axles as f64);
    let half = (axles - 1) as f64 / 2.0;
    let template = scaled(plain_car(), 10.0).axle[0].clone();
    let axle = |index: usize| {
        let mut axle = template.clone();
        (axle.offset, axle.steer) = (fx((half - index as f64) * 1.5), fx((half - index as f64) / half));
        (axle.track, axle.wheel_radius) = (fx(2.2), fx(0.5));
        axle
    };
    car.axle = (0..axles).map(axle).collect();
    (car.chassis.size, car.chassis.inertia) = (vec3([2.5, 1.5, 1.5 * axles as f64]), None);
    (car.chassis.mass_height, car.chassis.clearance) = (fx(0.9), fx(0.4));
    let driven = car.differential[0].clone();
    car.differential = (0..4)
        .map(|axle| {
            let mut each = driven.clone();
            each.axle = axle;
            each
        })
        .collect();
    car
}

/// The plain car with a single wheel on one axle.
pub fn tricycle(single: usize) -> CarDef {
    let mut car = plain_car();
    let axle = &mut car.axle[single];
    (axle.track, axle.anti_roll) = (Fx::ZERO, Fx::ZERO);
    for figure in [&mut axle.spring, &mut axle.damper, &mut axle.brake_torque, &mut axle.wheel_inertia] {
        *figure = *figure * 2;
    }
    car
}

#[test]
fn twenty_four_wheels_share_the_weight_and_roll_round_one_centre() {
    let mut drive = on_the_flat(centipede(12), 0.0);
    let car = drive.hold(1.0, controls()).car(0);
    assert_eq!(car.wheels().len(), 24);
    for (index, wheel) in car.wheels().enumerate() {
        assert_eq!(usize::from(wheel.axle), index / 2);
        assert_near(wheel.load.to_f64(), car.def().chassis.mass.to_f64() * G / 24.0, 0.005);
    }
    let end = drive.run(15.0, |now| controls().steer(-0.3).cruise(4.0, now.speed)).now();
    assert_near(end.speed / end.yaw_rate, 8.25 / (0.3 * PLAIN.lock_deg).to_radians().tan(), 0.03);
}

#[test]
fn a_single_wheel_carries_its_axles_load_and_drives_and_brakes_as_two_would() {
    for single in 0..2 {
        let mut drive = on_the_flat(tricycle(single), 0.0);
        let loads: Vec<f64> = drive.hold(1.0, controls()).car(0).wheels().map(|wheel| wheel.load.to_f64()).collect();
        assert_eq!(loads.len(), 3);
        assert_near(loads[2 * single], 2.0 * rest_load(single), 0.005);

        let mut four = on_the_flat(plain_car(), 0.0);
        four.hold(1.0, controls());
        for input in [controls().throttle(0.5), controls().brake(0.05)] {
            assert_near(drive.hold(2.0, input).now().speed, four.hold(2.0, input).now().speed, 0.03);
        }
        assert!(drive.now().heading_deg.abs() < 0.01);
    }
}

#[test]
fn two_wheels_in_line_roll_upright_and_fall_over_when_they_lean() {
    let mut bike = tricycle(0);
    (bike.axle[1].track, bike.axle[1].anti_roll, bike.chassis.size.x) = (Fx::ZERO, Fx::ZERO, fx(0.3));
    let mut upright = on_the_flat(bike.clone(), 10.0);
    assert_eq!(upright.hold(2.0, controls().neutral()).car(0).wheels().len(), 2);
    assert!(upright.now().roll_deg.abs() < 0.01 && (upright.now().speed - 10.0).abs() < 0.01);
    let mut leaning = Scene::flat().car(bike, pose([0.0; 3], [0.0, 0.0, 3.0]), 0.0).drive();
    assert!(leaning.hold(3.0, controls().neutral()).now().roll_deg > 30.0);
}

#[test]
fn more_than_twelve_axles_or_four_differentials_are_refused_and_physics_1_keeps_its_limits() {
    let refusal = |edition: Edition, car: &CarDef| edition.validate_car(car, 60).unwrap_err().to_string();
    assert!(refusal(Edition::NEWEST, &centipede(13)).contains("2 to 12"));
    let mut car = centipede(6);
    assert!(refusal(Edition::Physics1, &car).contains("2 to 4"));
    assert!(refusal(Edition::Physics1, &tricycle(0)).contains("track"));
    car.differential.push(car.differential[0].clone());
    car.differential[4].axle = 4;
    assert!(refusal(Edition::NEWEST, &car).starts_with("differential"));
}

#[test]
fn the_last_of_twenty_four_wheels_are_damaged_saved_and_repaired_like_the_first() {
    let mut lorry = centipede(12);
    lorry.enable |= Components::DAMAGE | Components::WHEEL_DAMAGE;
    lorry.damage.wheel_limit = fx(0.05);
    // It rolls into a wall nose first, or tail first.
    let crash = |speed: f64| {
        let scene = Scene::flat().car(lorry.clone(), pose([0.0; 3], [0.0; 3]), speed);
        let mut world = scene.block([20.0, 4.0, 1.0], [0.0, 2.0, 10.5 * speed.signum()]).world();
        let mut lost = Vec::new();
        for _ in 0..15 {
            world.step(&[controls().neutral()], &[]);
            lost.extend(world.events().iter().filter_map(|event| match event.kind {
                EventKind::WheelDetached { wheel, .. } => Some(wheel),
                _ => None,
            }));
        }
        lost.sort_unstable();
        (world, lost)
    };
    let (_, lost_ahead) = crash(15.0);
    let (mut world, lost_behind) = crash(-15.0);
    assert_eq!((&lost_ahead[..], &lost_behind[..]), (&[0, 1][..], &[22, 23][..]));

    let report = |world: &World| world.car(0).unwrap().damage_report();
    let damage = report(&world);
    assert_eq!(damage.wheels.len(), 24);
    assert!(damage.wheels[23].detached && damage.wheels[23].push.z > fx(0.04) && damage.wheels[8].push.z.is_zero());
    let saved = Snapshot::from_bytes(&world.save().to_bytes(), world.definitions()).unwrap();
    assert_eq!(report(&World::from_snapshot(world.definitions().clone(), &saved).unwrap()), damage);

    let car = world.car(0).unwrap().id();
    let away = Command::Teleport { car, pose: pose([0.0, 0.0, 50.0], [0.0; 3]), speed: Fx::ZERO };
    world.step(&[], &[away, Command::Repair(car)]);
    assert!(report(&world).wheels.iter().all(|wheel| !wheel.detached && wheel.push.z.is_zero()));
    world.step(&[], &[Command::SetDamage { car, damage: Box::new(damage.clone()) }]);
    assert_eq!(report(&world).wheels, damage.wheels);
}
