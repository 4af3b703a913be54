use super::table;
use rewheel_core::math::Pose;
use rewheel_core::vehicle::CarDef;
use rewheel_core::world::{CarId, Command, Snapshot};
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;
use serde_json::{Value, json};

fn shod(heat: Value, wear: Value) -> CarDef {
    plain_with(|car| (car.tyre.heat, car.tyre.wear) = (table(heat), table(wear)))
}

/// The mean of something over its tyres, by their loads at rest.
fn mean(drive: &Drive, of: fn(&rewheel_core::world::Wheel) -> Option<rewheel_core::math::Fx>) -> f64 {
    let share = |axle: u8| PLAIN.offsets[1 - usize::from(axle)].abs() / PLAIN.wheelbase() / 2.0;
    drive.car(0).wheels().map(|wheel| of(&wheel).unwrap().to_f64() * share(wheel.axle)).sum()
}

#[test]
fn a_locked_stop_turns_the_cars_motion_into_the_tyres_heat_and_wear() {
    let car = shod(json!({ "heating": 2, "cooling": 0, "grip_loss": 0 }), json!({ "life": 500, "grip_loss": 0 }));
    let mut drive = on_plain(car, 25.0).drive();
    drive.hold(5.0, controls().neutral().brake(1.0));
    // The work for each unit of weight, in m.
    let work = 25.0 * 25.0 / (2.0 * G);
    assert_near(mean(&drive, |wheel| wheel.temperature) - 20.0, 2.0 * work, 0.04);
    assert_near(mean(&drive, |wheel| wheel.wear), work / 500.0, 0.04);
}

#[test]
fn a_standing_tyre_cools_toward_the_air_and_does_not_wear_on_a_slope() {
    let hill = pose([0.0; 3], [0.0, 15.0, 0.0]);
    let car = shod(json!({ "start_c": 120, "cooling": 0.1 }), json!({ "life": 1 }));
    let mut drive = Scene::empty().plane(hill, PLAIN_GROUND).car(car, hill, 0.0).drive();
    let worn = mean(drive.hold(3.0, controls().brake(1.0)), |wheel| wheel.wear);
    drive.hold(7.0, controls().brake(1.0));
    assert_near(mean(&drive, |wheel| wheel.temperature) - 20.0, 100.0 / std::f64::consts::E, 0.01);
    assert_eq!(mean(&drive, |wheel| wheel.wear), worn);
}

fn sliding_grip(drive: &mut Drive) -> f64 {
    let from = drive.now().time + 0.5;
    -drive.hold(1.0, controls().neutral().brake(1.0)).acceleration_since(from) / G
}

#[test]
fn grip_is_best_at_one_temperature() {
    for (start, kept) in [(85, 1.0), (60, 0.95), (110, 0.95), (0, 0.8), (200, 0.8)] {
        let heat = json!({ "start_c": start, "window_c": 50, "grip_loss": 0.2, "heating": 0, "cooling": 0 });
        let mut drive = on_plain(shod(heat, Value::Null), 30.0).drive();
        assert_near(sliding_grip(&mut drive), PLAIN.sliding_grip * kept, 0.01);
    }
}

#[test]
fn worn_tyres_grip_less_until_they_are_changed_and_roll_back_with_the_world() {
    let worn = shod(json!({ "grip_loss": 0 }), json!({ "life": 1, "grip_loss": 0.4 }));
    let mut drive = on_plain(worn.clone(), 40.0)
        .car(plain_car(), at([9.0, 0.0, 0.0]), 0.0)
        .car(worn, at([18.0, 0.0, 0.0]), 0.0)
        .drive();
    assert_near(sliding_grip(&mut drive), PLAIN.sliding_grip * 0.6, 0.01);
    let saved = Snapshot::from_bytes(&drive.world.save().to_bytes(), drive.world.definitions()).unwrap();
    drive.step(&[controls()], &[Command::ChangeTyres(CarId::at_start(0)), Command::DespawnCar(CarId::at_start(2))]);
    assert!(drive.car(0).tyre_condition() > fx(0.95) && mean(&drive, |wheel| wheel.temperature) < 21.0);
    drive.world.restore(&saved).unwrap();
    assert_near(drive.car(0).tyre_condition().to_f64(), 0.6, 1e-6);
}

#[test]
fn a_car_keeps_no_state_for_what_it_does_not_have() {
    let bytes = |car: CarDef| on_plain(car, 0.0).world().save().byte_len();
    let plain = bytes(plain_car());
    assert_eq!([bytes(built_in("ev")), bytes(built_in("offroader"))], [plain; 2]);
    assert!(bytes(built_in("motorcycle")) < plain);
    assert_eq!(bytes(shod(json!({}), json!({}))), plain + 4 * 12);
}

#[test]
fn a_slipstream_takes_drag_away_behind_another_car_and_fades_with_the_gap_and_to_the_side() {
    const SPEED: f64 = 50.0;
    let drag = |share: f64, gap: f64, aside: f64| {
        let car = plain_with(|car| (car.aero.drag_area, car.aero.slipstream) = (fx(0.8), fx(share)));
        let scene = Scene::flat().car(car.clone(), Pose::IDENTITY, SPEED).car(
            car,
            at([aside, 0.0, gap + PLAIN.size[2]]),
            SPEED,
        );
        -scene.drive().hold(0.5, controls().neutral()).acceleration_since(0.25)
    };
    let alone = drag(0.4, 500.0, 0.0);
    assert_eq!(drag(0.0, 4.0, 0.0), alone);
    // A wake is 0.8 s long.
    for (gap, aside, shelter) in
        [(4.0, 0.0, 0.9), (20.0, 0.0, 0.5), (20.0, 0.9, 0.25), (4.0, 2.0, 0.0), (-12.0, 0.0, 0.0)]
    {
        assert_near(drag(0.4, gap, aside), alone * (1.0 - 0.4 * shelter), 0.01);
    }
}
