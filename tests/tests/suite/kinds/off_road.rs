use super::table;
use rewheel_core::vehicle::{Buttons, CarDef, Components, Gear};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;
use serde_json::{Value, json};

/// The front tyres grip with this, as on wet ice.
const ICE: f64 = 0.02;

fn with_its_front_on_ice(centre: Value) -> CarDef {
    plain_with(|car| {
        car.axle[0].forward = Some(table(json!([[0, 0], [0.05, ICE]])));
        car.differential.push(table(json!({ "axle": 0, "final_drive": PLAIN.final_drive })));
        car.centre_differential = table(centre);
    })
}

/// How far it gets in five seconds up a slope of one in five.
fn climb(car: CarDef, switches: Components) -> f64 {
    let hill = pose([0.0; 3], [0.0, 0.2_f64.atan().to_degrees(), 0.0]);
    let mut drive = Scene::empty().plane(hill, PLAIN_GROUND).car(car, hill, 0.0).enable(switches).drive();
    drive.hold(5.0, controls().throttle(0.8).gear(Gear::Number(1))).now().position[2]
}

#[test]
fn with_one_axle_on_ice_only_a_locked_centre_climbs() {
    let open = || with_its_front_on_ice(json!({ "lockable": true }));
    assert!(climb(open(), Components::NONE) < 0.0);
    let locked = climb(with_its_front_on_ice(json!({ "kind": "locked" })), Components::NONE);
    assert!(locked > 10.0, "{locked}");
    assert_eq!(climb(open(), Components::CENTRE_LOCK), locked);
    assert!(climb(with_its_front_on_ice(json!({})), Components::CENTRE_LOCK) < 0.0, "it has no lock to switch");
}

#[test]
fn a_locked_centre_keeps_both_axles_at_one_speed() {
    let mut drive = on_plain(with_its_front_on_ice(json!({ "kind": "locked" })), 0.0).drive();
    let spins = drive.hold(2.0, controls().throttle(0.6).gear(Gear::Number(1))).spins();
    assert_near(spins[0] + spins[1], spins[2] + spins[3], 0.002);
}

#[test]
fn a_limited_centre_gives_the_axle_that_grips_its_preload_more_than_the_one_that_spins() {
    const PRELOAD: f64 = 150.0;
    let car = with_its_front_on_ice(json!({ "kind": "limited", "lock": 0, "preload": PRELOAD }));
    let mut drive = on_plain(car, 0.0).drive();
    let flat_out = controls().throttle(1.0).gear(Gear::Number(1));
    let rear_less_front = |wheels: &[f64]| wheels[2] + wheels[3] - wheels[0] - wheels[1];
    let spin_before = rear_less_front(&drive.hold(1.0, flat_out).spins());
    // For one second, what each axle gets goes into its tyres' force and its wheels' spin.
    let mut more = 0.0;
    for _ in 0..60 {
        let forces = Vec::from_iter(drive.step(&[flat_out], &[]).car(0).wheels().map(|wheel| wheel.force[0].to_f64()));
        more += rear_less_front(&forces) / 60.0;
    }
    more += (rear_less_front(&drive.spins()) - spin_before) * PLAIN.wheel_inertia / PLAIN.wheel_radius;
    assert_near(more, PRELOAD * PLAIN.final_drive / PLAIN.wheel_radius, 0.1);
}

#[test]
fn the_lock_button_locks_the_centre_then_the_axles_then_nothing() {
    let mut drive = on_asphalt("offroader", "sport", 0.0).drive();
    let locks = [(); 3].map(|()| {
        let car = drive.hold(0.1, controls().press(Buttons::DIFFERENTIAL_LOCK)).hold(0.1, controls()).car(0);
        [Components::CENTRE_LOCK, Components::AXLE_LOCKS].map(|lock| car.is_enabled(lock))
    });
    assert_eq!(locks, [[true, false], [true, true], [false, false]]);
}

#[test]
fn locked_axles_turn_all_four_wheels_alike_in_a_bend() {
    let spread = |locks: Components| {
        let mut drive = on_asphalt("offroader", "simulation", 4.0).enable(locks).drive();
        let spins = drive.run(3.0, |now| controls().steer(0.5).cruise(4.0, now.speed)).spins();
        spins.iter().fold(0.0_f64, |most, spin| most.max((spin / spins[0] - 1.0).abs()))
    };
    assert!(spread(Components::NONE) > 0.1 && spread(Components::CENTRE_LOCK | Components::AXLE_LOCKS) < 0.02);
}

#[test]
fn low_range_multiplies_every_ratio_and_goes_in_only_at_a_walk() {
    let car = plain_with(|car| car.gearbox.low_range = Some(fx(2.5)));
    let top_speed = |speed: f64| {
        let mut drive = on_plain(car.clone(), speed).drive();
        drive.hold(0.1, controls().press(Buttons::LOW_RANGE));
        drive.hold(8.0, controls().throttle(1.0).gear(Gear::Number(1))).now().speed
    };
    assert_near(top_speed(6.0) / top_speed(1.0), 2.5, 0.02);
}

#[test]
fn low_range_counts_toward_the_most_that_a_drivetrain_may_reduce() {
    let check = |final_drive: f64| {
        let car = plain_with(|car| {
            (car.gearbox.ratios[0], car.gearbox.low_range) = (fx(6.0), Some(fx(4.0)));
            car.differential[0].final_drive = fx(final_drive);
        });
        rewheel_core::world::Edition::NEWEST.validate_car(&car, 60)
    };
    assert_eq!(check(4.9), Ok(()));
    assert!(check(5.1).unwrap_err().to_string().contains("with these gears"));
}
