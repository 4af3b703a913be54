use super::table;
use rewheel_core::vehicle::{Buttons, CarDef, Components, Gear};
use rewheel_core::world::{CarId, Command};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;
use serde_json::json;

const TORQUE: f64 = 200.0;
const POWER: f64 = 60_000.0;
const INERTIA: f64 = 0.05;
const EFFICIENCY: f64 = 0.9;
const KWH: f64 = 0.4;
const RATIO: f64 = 2.5;
/// Turns of the motor for each metre.
const GEARING: f64 = RATIO * PLAIN.final_drive / PLAIN.wheel_radius;
const MOVING_MASS: f64 = PLAIN.rolling_mass() + INERTIA * GEARING * GEARING;

/// The plain car with a motor, and gears that lose nothing.
fn electric(regen: f64) -> CarDef {
    plain_with(|car| {
        car.engine = Default::default();
        car.motor = Some(table(json!({
            "torque": TORQUE, "power": POWER, "inertia": INERTIA, "regen": regen, "efficiency": EFFICIENCY,
        })));
        car.battery = Some(table(json!({ "capacity_kwh": KWH })));
        (car.gearbox.ratios, car.gearbox.efficiency) = (vec![fx(RATIO)], fx(1.0));
    })
}

fn joules_left(drive: &Drive) -> f64 {
    drive.car(0).charge().unwrap().to_f64() * KWH * 3.6e6
}

fn kinetic_energy(speed: f64) -> f64 {
    0.5 * MOVING_MASS * speed * speed
}

/// At a speed, with room in its battery.
fn half_charged(car: CarDef, speed: f64, grip: f64) -> Drive {
    let drain = Command::Recharge { car: CarId::at_start(0), kwh: fx(-KWH / 2.0) };
    on_plain(car, speed).grip(grip).command(drain).drive()
}

#[test]
fn it_pulls_with_its_torque_from_rest_and_with_its_power_at_speed_on_one_motor_or_two() {
    let mut two = electric(0.0);
    two.differential.push(table(json!({ "axle": 0, "final_drive": PLAIN.final_drive, "share": 0.5 })));
    two.motor.as_mut().unwrap().per_axle = true;
    for car in [electric(0.0), two] {
        let mut drive = on_plain(car, 0.0).grip(3.0).drive();
        assert_near(
            drive.hold(1.5, controls().throttle(1.0)).acceleration_since(0.5),
            TORQUE * GEARING / MOVING_MASS,
            0.01,
        );
        drive.hold(5.5, controls().throttle(1.0));
        assert_near(kinetic_energy(drive.now().speed) - kinetic_energy(drive.at(6.0).speed), POWER, 0.02);
    }
}

#[test]
fn the_battery_pays_for_the_motion_and_gets_it_back_less_the_losses_of_each_way() {
    let mut drive = half_charged(electric(0.4), 0.0, 3.0);
    let first = joules_left(&drive);
    let motion = kinetic_energy(drive.hold(6.0, controls().throttle(1.0)).now().speed);
    let lowest = joules_left(&drive);
    // The tyres' slip takes a little too.
    assert_near(first - lowest, motion / EFFICIENCY, 0.03);
    drive.hold(25.0, controls());
    assert_near(joules_left(&drive) - lowest, motion * EFFICIENCY, 0.03);
    assert!(drive.now().speed < 0.01 && drive.most(|now| -now.speed) < 0.001, "it stops, and does not turn round");
}

#[test]
fn regeneration_takes_over_the_driven_wheels_braking_and_the_car_stops_as_before() {
    let stop = |share: f64| {
        let mut car = electric(0.0);
        car.motor.as_mut().unwrap().brake_regen = fx(share);
        let mut drive = half_charged(car, 15.0, 2.0);
        let first = joules_left(&drive);
        let slowing = drive.hold(2.0, controls().brake(0.08)).acceleration_since(0.5);
        (slowing, (joules_left(&drive) - first) / (kinetic_energy(15.0) - kinetic_energy(drive.now().speed)))
    };
    let [(by_friction, none), (blended, regained)] = [0.0, 1.0].map(stop);
    assert_near(blended, by_friction, 0.01);
    assert_eq!(none, 0.0);
    // The driven axle has half of the brakes.
    assert_near(regained, 0.5 * EFFICIENCY, 0.03);
}

#[test]
fn abs_eases_regeneration_on_ice() {
    let slip = |aids: Components| {
        let drain = Command::Recharge { car: CarId::at_start(0), kwh: fx(-KWH / 2.0) };
        let mut drive = on_plain(electric(1.0), 15.0).grip(0.15).enable(aids).command(drain).drive();
        drive.hold(1.5, controls());
        1.0 - drive.spins()[2] * PLAIN.wheel_radius / drive.now().speed
    };
    assert!(slip(Components::NONE) > 0.9 && slip(Components::ABS) < 0.15, "{}", slip(Components::ABS));
}

#[test]
fn a_full_battery_takes_nothing_and_a_flat_one_gives_nothing_until_it_is_charged() {
    let mut drive = on_plain(electric(0.5), 20.0).drive();
    assert!(drive.hold(1.0, controls()).acceleration_since(0.5).abs() < 0.01);
    let charge = |kwh| Command::Recharge { car: CarId::at_start(0), kwh: fx(kwh) };
    let mut drive = on_plain(electric(0.0), 0.0).command(charge(-KWH)).drive();
    assert_eq!(drive.hold(1.0, controls().throttle(1.0)).now().speed, 0.0);
    assert!(drive.order(charge(0.1)).hold(1.0, controls().throttle(1.0)).now().speed > 3.0);
}

#[test]
fn it_stops_at_its_top_speed_reverses_and_is_switched_by_the_key() {
    let mut car = electric(0.0);
    car.motor.as_mut().unwrap().max_rpm = fx(4000.0);
    let mut drive = on_plain(car.clone(), 0.0).drive();
    assert_near(drive.hold(10.0, controls().throttle(1.0)).most(|now| now.rpm), 4000.0, 0.001);
    let mut drive = on_plain(car, 0.0).drive();
    drive.hold(0.1, controls().press(Buttons::IGNITION)).hold(1.0, controls().throttle(1.0));
    assert!(!drive.car(0).is_engine_running() && drive.now().speed == 0.0);
    drive.hold(0.1, controls().press(Buttons::IGNITION)).hold(1.5, controls().gear(Gear::Reverse).throttle(0.5));
    assert!(drive.now().speed < -2.0);
}

#[test]
fn with_a_motor_for_each_axle_the_one_that_grips_keeps_its_torque() {
    let pull = |per_axle: bool| {
        let mut car = electric(0.0);
        car.differential.push(table(json!({ "axle": 0, "final_drive": PLAIN.final_drive })));
        car.axle[0].forward = Some(table(json!([[0, 0], [0.05, 0.01]])));
        car.motor.as_mut().unwrap().per_axle = per_axle;
        on_plain(car, 0.0)
            .grip(2.0)
            .enable(Components::TCS)
            .drive()
            .hold(1.5, controls().throttle(1.0))
            .acceleration_since(0.5)
    };
    assert_near(pull(true), 0.5 * TORQUE * GEARING / MOVING_MASS, 0.1);
    assert!(pull(false) < 0.2 * pull(true));
}
