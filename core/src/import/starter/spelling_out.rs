//! A built-in vehicle as a car file to edit.

use crate::import::decimals::decimal;
use crate::vehicle::CarDef;
use serde_json::Value;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

/// The tables that make a vehicle what it is. Its base keeps the rest, such as lamps and panels.
const TABLES: [&str; 20] = [
    "chassis",
    "aero",
    "steering",
    "tyre",
    "axle",
    "rider",
    "tracks",
    "engine",
    "turbo",
    "clutch",
    "motor",
    "battery",
    "gearbox",
    "centre_differential",
    "differential",
    "retarder",
    "limiter",
    "nitrous",
    "hitch",
    "coupling",
];
/// Keys that a file gives by names, and a definition by bits.
const LEFT_TO_THE_BASE: [&str; 2] = ["layers", "mask"];

pub(super) fn car_file(car: &CarDef) -> String {
    let mut text = format!(
        "#:schema ./car.schema.json\n\n\
         # The built-in `{0}`, spelt out. A line that you take away keeps its value, but in a [[list]], where it gets its\n\
         # default. An editor that reads the schema explains each key; `rewheel inspect car.toml` checks them.\n\n\
         base = \"{0}\"\n",
        car.name
    );
    let mut whole = serde_json::to_value(car).unwrap_or_default();
    add_defaults(&mut whole);
    let has_engine = car.is_powered() && car.motor.is_none();
    let is_used = |table: &&str| match *table {
        "engine" | "clutch" => has_engine,
        "gearbox" => car.is_powered(),
        "steering" => car.axle.iter().any(|axle| !axle.steer.is_zero()),
        _ => true,
    };
    for table in TABLES.into_iter().filter(is_used) {
        match &whole[table] {
            Value::Array(list) => {
                list.iter().for_each(|entry| text += &format!("\n[[{table}]]\n{}\n", keys(entry, "\n")))
            }
            Value::Null => {}
            entry => text += &format!("\n[{table}]\n{}\n", keys(entry, "\n")),
        }
    }
    text
}

/// Serde leaves out the keys of these tables while they have their defaults, so those are taken from the schema.
fn add_defaults(car: &mut Value) {
    let schema: Value = serde_json::from_str(super::CAR_SCHEMA).unwrap_or_default();
    for (table, name) in [
        ("motor", "MotorDef"),
        ("battery", "BatteryDef"),
        ("retarder", "RetarderDef"),
        ("rider", "RiderDef"),
        ("tracks", "TracksDef"),
    ] {
        let Some(Value::Object(given)) = car.get_mut(table) else { continue };
        for (key, about) in schema["definitions"][name]["properties"].as_object().into_iter().flatten() {
            given.entry(key).or_insert_with(|| about["default"].clone());
        }
    }
}

fn keys(table: &Value, separator: &str) -> String {
    let set = table.as_object().into_iter().flatten();
    let set = set.filter(|(key, value)| !value.is_null() && !LEFT_TO_THE_BASE.contains(&key.as_str()));
    set.map(|(key, value)| format!("{key} = {}", spelt(value))).collect::<Vec<_>>().join(separator)
}

fn spelt(value: &Value) -> String {
    match value {
        // Rounding a fixed-point number to six places gives back what was written.
        Value::Number(number) => decimal(number.as_f64().unwrap_or_default(), 6),
        Value::Array(items) => format!("[{}]", items.iter().map(spelt).collect::<Vec<_>>().join(", ")),
        Value::Object(_) => format!("{{ {} }}", keys(value, ", ")),
        word => word.to_string(),
    }
}
