//! The JSON Schemas in `core/schemas` are made here, from the definitions' source and `tables.txt`.
//!
//! To make them again: `REWHEEL_WRITE_SCHEMAS=1 cargo test --workspace --test suite schemas`. A second run then brings the
//! manual's tables up to date.

mod declarations;
mod reference;
mod writer;

use rewheel_core::import::{CAR_SCHEMA, SCENARIO_SCHEMA, Scenario};
use serde_json::Value;
use std::collections::BTreeSet;
use writer::Writer;

#[test]
fn the_published_schemas_are_those_of_the_definitions() {
    for (name, root, published) in [("car", "CarDef", CAR_SCHEMA), ("scenario", "ScenarioFile", SCENARIO_SCHEMA)] {
        let schema = Writer::schema(root, &format!("A Rewheel {name}"));
        if std::env::var_os("REWHEEL_WRITE_SCHEMAS").is_some() {
            let path = format!("{}/../core/schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
            std::fs::write(path, format!("{schema:#}\n")).unwrap();
        } else {
            assert!(
                serde_json::from_str::<Value>(published).unwrap() == schema,
                "make the {name}'s again: {}",
                file!()
            );
        }
    }
}

/// The name of the table that a key holds, alone or in a list.
fn table_in<'a>(key: &'a Value, definitions: &Value) -> Option<&'a str> {
    let name = key["$ref"].as_str().and_then(|reference| reference.rsplit('/').next());
    let choices = ["anyOf", "allOf"].into_iter().filter_map(|list| key[list].as_array()).flatten();
    let own = name.filter(|name| definitions[name]["properties"].is_object());
    own.or_else(|| choices.filter_map(|choice| table_in(choice, definitions)).next())
}

/// The keys that the reader offers in place of an unknown one, in the table that a path leads to.
fn keys_read(path: &[&str], beside: &str) -> BTreeSet<String> {
    let table = path.iter().rev().enumerate().fold(format!("qqqqqqqq = 0{beside}"), |inside, (depth, key)| {
        // What a table needs before the reader looks at the tables in it.
        let needed = match (*key, path.get(path.len() - depth)) {
            ("surface" | "preset", _) => ", name = 'own'",
            ("car", Some(&inner)) if inner != "model" => ", model = 'sedan'",
            ("joint", _) => ", body = 'crate', position = [0, 0, 0]",
            ("command", Some(&"move_to" | &"motor")) => ", at = 0, prop = 'crate'",
            ("command", Some(&"place")) => ", at = 0, trigger = 0",
            ("command", _) => ", at = 0, car = 0",
            _ => "",
        };
        format!("{key} = {{ {inside}{needed} }}")
    });
    let others = [
        "sphere = { name = 'crate', radius = 1, mass = 1 }",
        "joint = { body = 'crate', position = [0, 0, 0] }",
        "trigger = { radius = 1 }",
        "car = { model = 'sedan' }",
    ];
    let others =
        others.into_iter().filter(|other| matches!(path, ["joint" | "command", ..]) && !other.starts_with(path[0]));
    let text = format!("physics = 2\n{table}\n{}", others.collect::<Vec<_>>().join("\n"));
    let error = Scenario::from_toml(&text, "").map(drop).expect_err(&text).to_string();
    let (_, keys) = error.split_once("is not a known key; choose from ").unwrap_or_else(|| panic!("{text}\n{error}"));
    keys.split(", ").map(Into::into).collect()
}

#[test]
fn every_table_of_the_schemas_has_the_keys_that_are_read_and_explains_each() {
    let schema: Value = serde_json::from_str(SCENARIO_SCHEMA).unwrap();
    let definitions = &schema["definitions"];
    let mut waiting = std::collections::VecDeque::from([(Vec::new(), &schema)]);
    let mut seen = BTreeSet::new();
    while let Some((path, table)) = waiting.pop_front() {
        let keys = table["properties"].as_object().unwrap();
        let mut read = keys_read(&path, "");
        match path[..] {
            ["joint"] => read.extend(keys_read(&path, ", kind = 'ball'")),
            // It has been replaced by the file's keys before the table is read.
            [.., "tyre"] => read.extend(["file".into()]),
            _ => {}
        }
        assert_eq!(keys.keys().cloned().collect::<BTreeSet<_>>(), read, "{path:?}");
        for (key, value) in keys {
            assert!(value["description"].as_str().unwrap().len() > 4, "{path:?} does not explain {key}");
            if let Some(name) = table_in(value, definitions).filter(|name| seen.insert(*name)) {
                waiting.push_back(([&path[..], &[key]].concat(), &definitions[name]));
            }
        }
    }
    let tables = definitions.as_object().unwrap().values().filter(|it| it["properties"].is_object());
    assert_eq!(seen.len(), tables.count());
}
