//! Names the fields in which two states, or any two values, differ.

use crate::world::Snapshot;
use core::fmt::{self, Display};
use serde::Serialize;
use serde_json::Value;
use std::format;
use std::string::String;
use std::vec::Vec;

/// One field that differs. Numbers are in SI units; a side that lacks the field has `null`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Field {
    /// Where it is, such as `cars[2].wheels[1].spin`.
    pub path: String,
    /// Its value on the first side.
    pub a: Value,
    /// Its value on the second.
    pub b: Value,
}

impl Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} against {}", self.path, self.a, self.b)
    }
}

/// Every field in which two states differ.
pub fn diff_states(a: &Snapshot, b: &Snapshot) -> Vec<Field> {
    diff_values("", &a.fields(), &b.fields())
}

/// `root` begins every path.
pub(super) fn diff_values<T: Serialize + ?Sized>(root: &str, a: &T, b: &T) -> Vec<Field> {
    let [a, b] = [a, b].map(|side| serde_json::to_value(side).unwrap_or_default());
    let mut fields = Vec::new();
    walk(root, &a, &b, &mut fields);
    fields
}

fn walk(path: &str, a: &Value, b: &Value, fields: &mut Vec<Field>) {
    match (a, b) {
        _ if a == b => {}
        (Value::Object(ours), Value::Object(theirs)) => {
            let dot = if path.is_empty() { "" } else { "." };
            for key in ours.keys().chain(theirs.keys().filter(|&key| !ours.contains_key(key))) {
                walk(&format!("{path}{dot}{key}"), &a[key], &b[key], fields);
            }
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            for index in 0..ours.len().max(theirs.len()) {
                walk(&format!("{path}[{index}]"), &a[index], &b[index], fields);
            }
        }
        _ => fields.push(Field { path: path.into(), a: a.clone(), b: b.clone() }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;
    use std::string::ToString;

    #[test]
    fn paths_lead_to_the_leaves_that_differ() {
        let a = json!({ "cars": [{ "spin": [1.5, 2.0] }], "seed": 1 });
        let b = json!({ "cars": [{ "spin": [1.5, 2.5] }, 7], "laps": 3, "seed": 1 });
        let lines: Vec<_> = diff_values("", &a, &b).iter().map(ToString::to_string).collect();
        assert_eq!(lines, ["cars[0].spin[1]: 2.0 against 2.5", "cars[1]: null against 7", "laps: null against 3"]);
    }
}
