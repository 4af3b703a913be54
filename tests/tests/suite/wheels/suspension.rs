//! Springs in series, dampers, roll centres, rest, and what is refused.

use super::*;
use rewheel_core::math::{Fx, Vec3};
use rewheel_core::world::{BodyId, Command, Edition};

/// The steady roll for each m/s² of cornering, in radians.
fn roll_gradient(car: CarDef) -> f64 {
    let mut drive = on_the_flat(car, 15.0);
    let end = drive.run(8.0, |now| controls().steer(-0.06).cruise(15.0, now.speed)).now();
    end.roll_deg.abs().to_radians() / (end.speed * end.yaw_rate)
}

/// An axle's torque for each radian of roll, without its tyres.
fn roll_rate(axle: usize) -> f64 {
    PLAIN.springs[axle] * PLAIN.track.powi(2) / 2.0 + PLAIN.anti_roll[axle]
}

/// The roll gradient of a body on a roll stiffness, whose side force acts at a lever.
fn expected_gradient(stiffness: f64, lever: f64) -> f64 {
    PLAIN.mass * lever / (stiffness - PLAIN.mass * G * lever)
}

#[test]
fn a_car_file_without_a_tyre_spring_rolls_as_its_own_rates_say() {
    assert_near(roll_gradient(plain_car()), expected_gradient(roll_rate(0) + roll_rate(1), PLAIN.mass_height), 0.02);
}

#[test]
fn a_given_tyre_spring_acts_in_series() {
    let tyres = TYRE_SPRING * PLAIN.track.powi(2) / 2.0;
    let stiffness = (0..2).map(|axle| 1.0 / (1.0 / roll_rate(axle) + 1.0 / tyres)).sum();
    assert_near(roll_gradient(sprung_car()), expected_gradient(stiffness, PLAIN.mass_height), 0.02);
}

#[test]
fn a_roll_centre_shortens_the_lever_that_rolls_the_springs() {
    let gradient = |height: f64| {
        roll_gradient(with_axles(|axle| (axle.roll_centre, axle.tyre_spring) = (fx(height), Some(fx(1_000_000.0)))))
    };
    // The tyres still carry the whole moment, and so still give way by it.
    let on_tyres = PLAIN.mass * PLAIN.mass_height / (1e6 * PLAIN.track.powi(2));
    let share = |height: f64| (gradient(height) - on_tyres) / (gradient(0.0) - on_tyres);
    assert_near(share(0.15), 1.0 - 0.15 / PLAIN.mass_height, 0.04);
    assert_near(share(-0.1), 1.0 + 0.1 / PLAIN.mass_height, 0.04);
}

#[test]
fn bump_and_rebound_dampers_each_act_in_their_own_direction() {
    // A heavy damper stops a body that moves at v within about m·v/c.
    let moved = |bump: f64, rebound: f64, speed: f64| {
        let car = with_axles(|axle| {
            (axle.bump_damper, axle.rebound_damper) = (Some(fx(bump)), Some(fx(rebound)));
            axle.tyre_spring = Some(fx(1_000_000.0));
        });
        let mut drive = on_the_flat(car, 0.0);
        drive.order(Command::SetMotion {
            body: BodyId::at_start(0),
            velocity: vec3([0.0, speed, 0.0]),
            angular_velocity: Vec3::ZERO,
        });
        drive.hold(0.2, controls().neutral()).most(|now| (now.position[1] - PLAIN.mass_height) * speed.signum())
    };
    let (soft, firm) = (1000.0, 8000.0);
    let [down_soft, down_firm] = [moved(soft, firm, -0.2), moved(firm, soft, -0.2)];
    let [up_soft, up_firm] = [moved(firm, soft, 0.2), moved(soft, firm, 0.2)];
    assert!(down_firm < 0.5 * down_soft && up_firm < 0.5 * up_soft, "{down_soft} {down_firm} {up_soft} {up_firm}");
    assert_near(down_soft, moved(soft, soft, -0.2), 0.02);
    assert_near(up_soft, moved(soft, soft, 0.2), 0.02);
}

#[test]
fn a_parked_car_is_exactly_still_on_the_level_and_on_slopes() {
    for (angles, tick_rate) in
        [([0.0; 3], 60), ([30.0, 20.0, 0.0], 60), ([0.0, -8.0, 17.0], 30), ([75.0, 12.0, -12.0], 240)]
    {
        for car in [plain_car(), sprung_car(), scaled(plain_car(), 0.08), scaled(plain_car(), 80.0)] {
            let slope = pose([3.0, 1.0, -2.0], angles);
            let mut drive = Scene::empty().tick_rate(tick_rate).plane(slope, PLAIN_GROUND).car(car, slope, 0.0).drive();
            let settled = drive.hold(6.0, controls().brake(1.0)).car(0).pose();
            let car = drive.hold(20.0, controls().brake(1.0)).car(0);
            assert_eq!(
                (car.pose(), car.velocity(), car.angular_velocity()),
                (settled, Vec3::ZERO, Vec3::ZERO),
                "{angles:?}"
            );
            assert!(car.wheels().all(|wheel| wheel.spin == Fx::ZERO));
        }
    }
}

#[test]
fn a_free_car_still_rolls_away_on_the_gentlest_slope() {
    let slope = pose([0.0; 3], [0.0, -0.1, 0.0]);
    let mut drive = Scene::empty().plane(slope, PLAIN_GROUND).car(plain_car(), slope, 0.0).drive();
    let expected = G * 0.1_f64.to_radians() * PLAIN.mass / PLAIN.rolling_mass() * 10.0;
    assert_near(drive.hold(10.0, controls().neutral()).now().speed, expected, 0.03);
}

#[test]
fn a_wheel_reports_where_it_touches_and_what() {
    let slope = pose([0.0; 3], [20.0, 10.0, 5.0]);
    let mut drive = Scene::empty().plane(slope, PLAIN_GROUND).car(sprung_car(), slope, 0.0).drive();
    let car = drive.hold(3.0, controls().brake(1.0).steer(0.5)).car(0);
    let up = slope.rotation.basis().y;
    for (index, wheel) in car.wheels().enumerate() {
        let contact = car.wheel_contact(index).expect("it stands");
        assert!(
            contact.point.dot(up).abs() < fx(0.001) && contact.normal.dot(up) > fx(0.9999) && contact.body.is_none()
        );
        assert_near(contact.point.distance(car.pose().to_world(wheel.hub)).to_f64(), PLAIN.wheel_radius, 0.05);
    }
    assert_eq!(car.wheel_contact(4), None);

    let mut on_a_raft = Scene::flat()
        .loose_box([4.0, 0.2, 6.0], 500.0, [0.0, 0.1, 0.0])
        .car(plain_car(), at([0.0, 0.2, 0.0]), 0.0)
        .drive();
    assert_eq!(on_a_raft.hold(0.5, controls()).car(0).wheel_contact(0).unwrap().body, Some(BodyId::at_start(0)));
    let mut falling = Scene::flat().car(plain_car(), at([0.0, 5.0, 0.0]), 0.0).drive();
    assert_eq!(falling.hold(0.1, controls()).car(0).wheel_contact(0), None);
}

#[test]
fn a_setting_that_would_be_unstable_is_refused_with_its_limit() {
    let refusal = |car: CarDef| Edition::NEWEST.validate_car(&car, 60).unwrap_err().to_string();
    type Change = fn(&mut AxleDef);
    let cases: [(Change, &str); 8] = [
        (|axle| axle.tyre_spring = Some(fx(5e6)), "axle[0].tyre_spring is too stiff"),
        (|axle| axle.tyre_spring = Some(fx(9000.0)), "axle[0].tyre_spring is too soft"),
        (|axle| axle.wheel_mass = Some(fx(300.0)), "axle[0].wheel_mass is 300"),
        (|axle| axle.roll_centre = fx(1.0), "axle[0].roll_centre is 1"),
        (|axle| axle.anti_roll = fx(2.4e6), "axle[0].anti_roll is too stiff"),
        (|axle| axle.track = fx(0.1), "or 0 for a single wheel"),
        (|axle| axle.track = Fx::ZERO, "axle[0].anti_roll needs two wheels"),
        (|axle| axle.wheel_inertia = fx(100.0), "axle[0].wheel_inertia is 100"),
    ];
    for (change, expected) in cases {
        let message = refusal(with_axles(change));
        assert!(message.contains(expected), "{message}");
    }
    let mut twitchy = plain_car();
    twitchy.chassis.inertia = Some(vec3([12.0, 2000.0, 500.0]));
    assert!(refusal(twitchy).starts_with("chassis.inertia is too small"));
}
