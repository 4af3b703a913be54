//! The ranges and defaults in the manual's tables of keys are made from the schemas, and so from the definitions.

use super::table_in;
use rewheel_core::import::SCENARIO_SCHEMA;
use serde_json::Value;

/// The schema of a key such as `axle[].spring`, within a table.
fn key_in<'a>(table: &'a Value, path: &str, definitions: &'a Value) -> Option<&'a Value> {
    let (first, rest) = path.split_once('.').map_or((path, None), |(first, rest)| (first, Some(rest)));
    let key = table["properties"].get(first.trim_end_matches("[]"))?;
    match rest {
        Some(rest) => key_in(&definitions[table_in(key, definitions)?], rest, definitions),
        None => Some(key),
    }
}

/// A row of key, unit, range, default and meaning, with today's numbers. What follows a range after a comma stays.
fn made_again(row: &str, table: &Value, definitions: &Value) -> Option<String> {
    let mut cells: Vec<String> = row.split(" | ").map(Into::into).collect();
    let [name, _, range, default, meaning] = &mut cells[..] else { return None };
    let key = key_in(table, name.strip_prefix("| `")?.strip_suffix('`')?, definitions)?;
    if let (Some(least), Some(most)) = (key.get("minimum"), key.get("maximum")) {
        let remark = range.find(", ").map_or("", |at| &range[at..]);
        *range = format!("{least} to {most}").replace('-', "−") + remark;
    }
    // A schema has one default for all editions, and the manual gives the newest.
    if key["default"].is_number() && !meaning.contains("Under physics 1 its default") {
        *default = key["default"].to_string();
    }
    Some(cells.join(" | "))
}

#[test]
fn the_manuals_ranges_and_defaults_are_those_of_the_definitions() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/car-files.md");
    let page = std::fs::read_to_string(path).unwrap();
    let schema: Value = serde_json::from_str(SCENARIO_SCHEMA).unwrap();
    let definitions = &schema["definitions"];
    let (mut table, mut made, mut rows) = (&Value::Null, String::new(), 0);
    for line in page.lines() {
        table = match line.strip_prefix("## ") {
            Some("Keys of a car") => &definitions["CarDef"],
            Some("Presets") => &definitions["Preset"],
            Some("Surfaces") => &definitions["Surface"],
            Some(_) => &Value::Null,
            None => table,
        };
        let row = made_again(line, table, definitions).inspect(|_| rows += 1);
        made += &format!("{}\n", row.as_deref().unwrap_or(line));
    }
    assert!(rows > 200, "only {rows} rows were found");
    if std::env::var_os("REWHEEL_WRITE_SCHEMAS").is_some() {
        std::fs::write(path, made).unwrap();
    } else {
        let stale: Vec<_> = page.lines().zip(made.lines()).filter(|(old, new)| old != new).collect();
        assert!(stale.is_empty(), "make them again, as schemas/mod.rs says: {stale:#?}");
    }
}
