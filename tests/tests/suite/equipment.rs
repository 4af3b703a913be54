//! Lamps, upgrades, wings, extra steered axles and what the driver feels.

use rewheel_core::vehicle::*;
use rewheel_core::world::{Command, EventKind};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;

fn lit(drive: &Drive) -> Vec<LightKind> {
    use LightKind::*;
    [LowBeam, HighBeam, Brake, Reverse, Left, Right]
        .into_iter()
        .filter(|&kind| drive.car(0).is_light_on(kind))
        .collect()
}

#[test]
fn lamps_follow_their_switches_the_brake_and_the_gear() {
    use LightKind::*;
    let mut drive = on_asphalt("sedan", "sport", 0.0).drive();
    let presses: [(Buttons, &[LightKind]); 7] = [
        (Buttons::HIGH_BEAM, &[LowBeam, HighBeam]),
        (Buttons::HIGH_BEAM, &[]),
        (Buttons::LEFT, &[Left]),
        (Buttons::RIGHT, &[Right]),
        (Buttons::HAZARD, &[Left, Right]),
        (Buttons::HAZARD | Buttons::RIGHT, &[]),
        (Buttons::LOW_BEAM, &[LowBeam]),
    ];
    for (buttons, expected) in presses {
        assert_eq!(lit(drive.hold(0.2, controls().press(buttons)).hold(0.1, controls())), expected);
    }
    assert_eq!(lit(drive.hold(0.1, controls().brake(0.1).gear(Gear::Reverse))), [LowBeam, Brake, Reverse]);
    let lamp = drive.car(0).def().light.iter().position(|light| light.kind == Left).unwrap();
    let left = [controls().press(Buttons::LEFT)];
    assert_eq!(
        (0..120).filter(|_| drive.step(&left, &[]).car(0).lights().nth(lamp).unwrap()).count().div_ceil(6) / 2,
        5
    );
}

fn upgraded(car: CarDef, speed: f64, change: impl FnOnce(&mut Upgrades)) -> Drive {
    on_plain(car, speed).spawned(|spawn| change(&mut spawn.upgrades)).drive()
}

#[test]
fn levels_of_engine_brakes_and_handling_multiply_what_they_name() {
    let gain = |input: Input, change: fn(&mut Upgrades)| {
        let [stock, better] = [|_: &mut Upgrades| (), change]
            .map(|change| upgraded(plain_car(), 25.0, change).hold(2.0, input).acceleration_since(1.0));
        better / stock
    };
    assert_near(gain(controls().gear(Gear::Number(4)).throttle(1.0), |set| set.engine = 3), 1.3, 0.01);
    assert_near(gain(controls().neutral().brake(0.1), |set| set.brakes = 2), 1.3, 0.01);
    assert_near(gain(controls().neutral().brake(1.0), |set| set.handling = 1), 1.05, 0.01);
}

#[test]
fn a_level_of_top_speed_raises_it_whether_drag_gearing_or_a_limiter_sets_it() {
    let limited = plain_with(|car| car.limiter.insert(LimiterDef::default()).top_speed = fx(45.0));
    for car in [plain_with(|car| car.aero.drag_area = fx(1.4)), plain_car(), limited] {
        let top = |level| {
            upgraded(car.clone(), 45.0, |set| set.top_speed = level).hold(90.0, controls().throttle(1.0)).now().speed
        };
        assert_near(top(3) / top(0), 1.12, 0.015);
    }
}

#[test]
fn wheels_and_ride_height_lift_the_car_and_a_level_that_it_lacks_is_refused() {
    let mut larger = WheelSet::default();
    larger.radius = fx(1.2);
    let mut drive = upgraded(plain_with(|car| car.upgrades.wheels = vec![larger]), 10.0, |_| ());
    let fit = |upgrades| Command::SetUpgrades { car: CarId::at_start(0), upgrades };
    drive.order(fit(Upgrades { wheels: 1, ride_height_mm: -20, ..Upgrades::default() }));
    drive.order(fit(Upgrades { wheels: 2, ..Upgrades::default() })).hold(4.0, controls().neutral());
    assert_eq!(drive.count(|kind| matches!(kind, EventKind::CommandRefused { .. })), 1);
    assert_near(drive.now().position[1], PLAIN.mass_height + 0.2 * PLAIN.wheel_radius - 0.02, 0.002);
    assert_near(drive.spins()[0], drive.now().speed / (1.2 * PLAIN.wheel_radius), 0.002);
}

#[test]
fn downforce_lands_on_the_axles_by_its_balance_and_a_spoilers_on_the_last() {
    let winged = plain_with(|car| (car.aero.downforce_area, car.aero.balance) = (fx(1.0), Some(fx(0.25))));
    for (car, spoiler, areas) in [(winged, 0, [0.25, 0.75]), (plain_car(), 1, [0.0, 0.4])] {
        let mut drive = upgraded(car, 50.0, |set| set.spoiler = spoiler);
        let pressure = 0.6125 * drive.hold(3.0, controls().neutral()).now().speed.powi(2);
        for (axle, wheel) in drive.car(0).wheels().step_by(2).enumerate() {
            let weight = PLAIN.mass * G * PLAIN.offsets[1 - axle].abs() / PLAIN.wheelbase();
            assert_near(2.0 * wheel.load.to_f64(), weight + areas[axle] * pressure, 0.005);
        }
    }
}

#[test]
fn ackermann_turns_both_front_wheels_about_one_centre() {
    let angles = |share: f64| {
        let mut drive = on_plain(plain_with(|car| car.steering.ackermann = fx(share)), 0.0).drive();
        drive
            .hold(0.1, controls().steer(-1.0))
            .car(0)
            .wheels()
            .map(|wheel| wheel.steer_angle.to_f64())
            .collect::<Vec<_>>()
    };
    let (turned, parallel) = (angles(1.0), angles(0.0));
    assert_near(1.0 / turned[1].tan() - 1.0 / turned[0].tan(), PLAIN.track / PLAIN.wheelbase(), 0.001);
    assert_eq!(parallel[0], parallel[1]);
}

#[test]
fn a_rear_axle_that_steers_the_other_way_halves_the_turning_circle() {
    let curvature = |rear: f64| {
        let mut drive = on_plain(plain_with(|car| car.axle[1].steer = fx(rear)), 3.0).drive();
        drive.hold(2.0, controls().neutral().steer(0.3)).now().yaw_rate / drive.now().speed
    };
    assert_near(curvature(-1.0), 2.0 * curvature(0.0), 0.02);
}

#[test]
fn the_steering_pulls_toward_the_centre_and_goes_light_past_the_limit() {
    let torque = |steer: f64| {
        let mut drive = on_plain(built_in("hatchback"), 20.0).drive();
        drive.hold(1.0, controls().neutral().steer(steer)).car(0).steering_torque().to_f64()
    };
    let [gentle, firm, ploughing] = [0.03, 0.12, 0.8].map(torque);
    assert!(firm < gentle && gentle < 0.0 && ploughing > 0.7 * firm, "{gentle} {firm} {ploughing}");
    assert_near(torque(-0.12), -firm, 0.001);
}

#[test]
fn the_speedometer_reads_the_driven_wheels_and_the_speed_the_body() {
    let mut drive = on_plain(plain_car(), 0.0).grip(0.1).drive();
    drive.hold(2.0, controls().throttle(1.0));
    assert_near(drive.car(0).wheel_speed().to_f64(), drive.spins()[2] * PLAIN.wheel_radius, 0.001);
    assert!(drive.car(0).wheel_speed() > drive.car(0).speed() * 5);
}
