use super::from_toml;
use proptest::strategy::{Strategy, ValueTree};
use rewheel_core::import::{CarFile, Scenario, write_starter_from};
use rewheel_core::testing::{cars_in, runner};
use rewheel_core::vehicle::{CarDef, DifferentialKind, HitchKind};
use rewheel_core::world::Edition;
use rewheel_tests::manoeuvres::built_in;
use serde_json::{Value, json};

#[test]
fn parts_that_cannot_go_together_are_refused_with_what_to_remove() {
    let cases = [
        ("[motor]\n[clutch]\nmode = 'automatic'", "clutch cannot go with a [motor]; remove"),
        ("base = 'ev'\nengine.max_rpm = 6000", "engine cannot go with a [motor]; remove"),
        ("base = 'ev'\n[fuel]", "fuel cannot go with a [motor]; remove"),
        ("[battery]", "battery needs a [motor]"),
        ("base = 'trailer'\n[motor]", "motor needs a driven axle"),
        ("[tracks]", "axle[0].steer cannot go with [tracks]"),
        ("base = 'tank'\n[rider]", "rider cannot go with [tracks]; remove"),
        ("base = 'tank'\ndifferential = [{ axle = 0 }, { axle = 5 }]", "remove the others"),
        ("[rider]", "remove [rider]"),
        ("centre_differential.kind = 'locked'", "needs two driven axles"),
        ("base = 'ev'\ncentre_differential.kind = 'locked'", "remove `motor.per_axle`"),
        ("base = 'offroader'\ncentre_differential.kind = 'direct'", "choose open, limited or locked"),
    ];
    for (text, cause) in cases {
        let error = CarFile::from_toml_in(text, "", Edition::NEWEST).map(drop).expect_err(text).to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_motor_takes_the_place_of_a_built_in_bases_engine_and_false_brings_one_back() {
    let converted = from_toml("base = 'sedan'\n[motor]");
    assert!(converted.motor.is_some() && converted.turbo.is_none());
    assert!(from_toml("base = 'ev'\nmotor = false\nbattery = false\nengine.max_rpm = 7000").motor.is_none());
}

#[test]
fn physics_1_has_none_of_them() {
    for text in [
        "[motor]",
        "[rider]",
        "[tracks]",
        "[retarder]",
        "[tyre.wear]",
        "aero.slipstream = 0.3",
        "base = 'tank'",
        "enable = ['low_range']",
    ] {
        let error = CarFile::from_toml(text, "").map(drop).expect_err(text).to_string();
        assert!(error.contains("physics = 2"), "{error}");
    }
}

/// With its numbers to five places.
fn rounded(value: Value) -> Value {
    match value {
        Value::Number(number) => json!((number.as_f64().unwrap() * 1e5).round()),
        Value::Array(items) => items.into_iter().map(rounded).collect(),
        Value::Object(table) => table.into_iter().map(|(key, value)| (key, rounded(value))).collect(),
        other => other,
    }
}

#[test]
fn a_starter_from_each_built_in_vehicle_reads_back_as_that_vehicle_in_a_scenario_that_loads() {
    for &name in Edition::NEWEST.car_names() {
        let folder = tempfile::tempdir().unwrap();
        let [scenario, car] = write_starter_from(folder.path(), name).unwrap();
        let mut read = CarFile::load_in(car, Edition::NEWEST).unwrap().def;
        read.name = name.into();
        assert_eq!(rounded(json!(read)), rounded(json!(built_in(name))));
        assert!(Scenario::load(scenario).unwrap().warnings.is_empty(), "{name}");
    }
    let error = write_starter_from("nowhere", "motorcylce").unwrap_err().to_string();
    assert!(error.contains("`motorcycle`"), "{error}");
}

#[test]
fn the_test_kits_random_vehicles_include_every_kind() {
    let (cars, mut runner) = (cars_in(Edition::NEWEST), runner(1));
    let cars: Vec<CarDef> = (0..300).map(|_| cars.new_tree(&mut runner).unwrap().current()).collect();
    let kinds: [fn(&CarDef) -> bool; 9] = [
        |car| car.motor.as_ref().is_some_and(|motor| motor.per_axle),
        |car| car.battery.is_some(),
        |car| car.centre_differential.kind == DifferentialKind::Limited,
        |car| car.gearbox.low_range.is_some(),
        |car| car.hitch.as_ref().is_some_and(|hitch| hitch.kind == HitchKind::FifthWheel),
        |car| car.retarder.is_some(),
        |car| car.rider.is_some(),
        |car| car.tracks.is_some(),
        |car| car.tyre.heat.is_some() && car.tyre.wear.is_some(),
    ];
    for (index, is_of_kind) in kinds.into_iter().enumerate() {
        assert!(cars.iter().any(is_of_kind), "kind {index}");
    }
}
