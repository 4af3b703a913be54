//! What validation says about a car that would drive badly, and the manual's reference against the definitions.

use rewheel_core::math::Curve;
use rewheel_core::vehicle::*;
use rewheel_core::world::Edition;
use rewheel_tests::manoeuvres::*;
use rewheel_tests::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// The part of the manual's page under a heading.
pub fn manual(heading: &str) -> String {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/car-files.md")).unwrap();
    page.split("\n## ").find(|part| part.starts_with(heading)).expect(heading).into()
}

#[test]
fn validation_names_the_key_and_says_why() {
    type Case = (fn(&mut CarDef), &'static str, &'static str);
    let cases: [Case; 14] = [
        (|car| car.axle[1].offset = fx(0.3), "axle[1].offset", "centre of mass outside the axles"),
        (|car| car.axle[0].offset = fx(-0.2), "axle[0].offset", "centre of mass outside the axles"),
        (|car| car.axle.reverse(), "axle[1].offset", "list axles from the front"),
        (|car| car.axle.truncate(1), "axle", "needs 2 to 4"),
        (|car| car.axle[0].spring = fx(5e6), "axle[0].spring", "too stiff for this mass at this tick rate"),
        (|car| car.axle[1].spring = fx(-300.0), "axle[1].spring", "is -300; it must be from 100"),
        (|car| car.differential[0].axle = 2, "differential[0].axle", "axles are 0 to 1"),
        (|car| car.differential.push(DifferentialDef::default()), "differential[1].axle", "already has"),
        (|car| car.tyre.sideways = Curve::new([[fx(0.2); 2], [fx(0.1); 2]]), "tyre.sideways[1]", "out of order"),
        (|car| car.tyre.forward = Curve::new([[fx(0.0); 2]]), "tyre.forward", "no grip"),
        (|car| car.engine.torque = Curve::new([]), "engine.torque", "no points"),
        (|car| car.engine.idle_rpm = fx(5000.0), "engine.max_rpm", "1.5 times idle_rpm"),
        (|car| car.gearbox.ratios.swap(1, 2), "gearbox.ratios[2]", "from first gear up"),
        (|car| car.gearbox.upshift_rpm = Some(fx(7000.0)), "gearbox.upshift_rpm", "the rev limit"),
    ];
    for (spoil, path, reason) in cases {
        let error = plain_with(spoil).validate(60).expect_err(path);
        assert!(error.path == path && error.problem.contains(reason), "{error}");
    }
}

#[test]
fn a_spring_that_is_too_stiff_at_one_tick_rate_works_at_a_higher_one() {
    let car = plain_with(|car| car.axle[0].spring = fx(2e6));
    assert!(car.validate(60).is_err());
    let mut drive = on_plain(car, 0.0).tick_rate(240).drive();
    assert!(drive.hold(2.0, controls()).most(|now| now.pace) < 1e-3);
}

#[test]
fn the_defaults_and_all_that_is_built_in_are_valid_at_any_tick_rate() {
    for edition in [Edition::Physics1, Edition::NEWEST] {
        for car in edition.car_names().iter().map(|name| edition.car(name).unwrap()).chain([edition.default_car()]) {
            [30, 60, 144, 240].into_iter().for_each(|rate| edition.validate_car(&car, rate).unwrap());
        }
    }
    Preset::built_in().iter().for_each(|preset| preset.validate().unwrap());
}

/// Each key below `value` with its default. A list of tables is written `axle[]`.
fn keys(path: &str, value: &Value, found: &mut Vec<(String, Value)>) {
    match value {
        Value::Object(table) => {
            let dot = if path.is_empty() { "" } else { "." };
            table.iter().for_each(|(key, value)| keys(&format!("{path}{dot}{key}"), value, found));
        }
        Value::Array(list) if list.first().is_some_and(Value::is_object) => keys(&format!("{path}[]"), &list[0], found),
        _ => found.push((path.into(), value.clone())),
    }
}

/// The keys that JSON leaves out while they have their defaults, with their pointers. Reading a table with a key that it
/// lacks gives an error that names all of its own.
fn later_keys<T: DeserializeOwned>(whole: &Value, pointer: &str, found: &mut Vec<String>) {
    match whole.pointer(pointer).unwrap() {
        Value::Object(table) => {
            let mut spoiled = whole.clone();
            spoiled.pointer_mut(pointer).unwrap()["?"] = json!(0);
            let error = serde_json::from_value::<T>(spoiled).map(drop).unwrap_err().to_string();
            let known = error.split('`').skip(3).step_by(2);
            found.extend(known.filter(|key| !table.contains_key(*key)).map(|key| format!("{pointer}/{key}")));
            table.keys().for_each(|key| later_keys::<T>(whole, &format!("{pointer}/{key}"), found));
        }
        Value::Array(list) if !list.is_empty() => later_keys::<T>(whole, &format!("{pointer}/0"), found),
        _ => {}
    }
}

/// Checks that one part of the manual has a row for each key, with its default, and no row for anything else.
fn check_reference<T: Serialize + DeserializeOwned + PartialEq>(heading: &str, definition: T) {
    let (defaults, mut expected, mut later) = (json!(definition), Vec::new(), Vec::new());
    keys("", &defaults, &mut expected);
    later_keys::<T>(&defaults, "", &mut later);
    let part = manual(heading);
    let lines = part.lines().filter(|line| line.starts_with("| `"));
    let mut rows: Vec<Vec<_>> =
        lines.map(|line| line.split(" | ").map(|cell| cell.trim_matches(['|', ' ', '`'])).collect()).collect();
    let mut row_of = |key: &str| {
        rows.swap_remove(rows.iter().position(|row| row[0] == key).unwrap_or_else(|| panic!("`{key}` is missing")))
    };
    for (key, default) in expected {
        let row = row_of(&key);
        // Files name layers, where a definition holds their bits.
        if let Some(default) = default.as_f64().filter(|_| !key.ends_with("layers") && !key.ends_with("mask")) {
            assert_near(row[3].parse().unwrap_or_else(|_| panic!("{row:?} should say {default}")), default, 1e-6);
        }
    }
    for pointer in later {
        let row = row_of(&pointer[1..].replace("/0", "[]").replace('/', "."));
        let (table, key) = pointer.rsplit_once('/').unwrap();
        let mut listed = defaults.clone();
        listed.pointer_mut(table).unwrap()[key] = serde_json::from_str(row[3]).unwrap_or_default();
        assert!(serde_json::from_value::<T>(listed).unwrap() == definition, "{row:?} has the wrong default");
    }
    assert!(rows.is_empty(), "no such keys: {rows:?}");
}

#[test]
fn the_manual_has_every_key_of_a_car_a_preset_and_a_surface() {
    let car = json!({
        "axle": [{}], "light": [{}], "panel": [{}], "upgrades": { "wheels": [{}] },
        "turbo": {}, "limiter": {}, "nitrous": {}, "fuel": {}, "hitch": {}, "coupling": {},
        "motor": {}, "battery": {}, "retarder": {}, "rider": {}, "tracks": {}, "centre_differential": { "lockable": true },
        "chassis": { "boxes": [{}] },
        "tyre": { "heat": {}, "wear": {}, "by_load": { "forward_grip": [[0, 2]], "forward_stiffness": [[0, 2]], "sideways_grip": [[0, 2]], "sideways_stiffness": [[0, 2]] } },
    });
    let preset = json!({ "drift": {}, "front_tyre": {}, "rear_tyre": {} });
    check_reference("Keys of a car", serde_json::from_value::<CarDef>(car).unwrap());
    check_reference("Presets", serde_json::from_value::<Preset>(preset).unwrap());
    check_reference("Surfaces", Edition::NEWEST.default_surface());
}

#[test]
fn the_manual_has_every_component() {
    let part = manual("Components");
    Components::names().for_each(|name| assert!(part.contains(&format!("`{name}`")), "{name}"));
}
