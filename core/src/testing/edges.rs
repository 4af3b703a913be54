//! Pushing the settings of any definition to the edge of their ranges.
//!
//! There is no list of settings or ranges to keep here. Serde finds the settings, and validation, when it refuses a
//! value, says what the limit is.

use crate::Invalid;
use crate::math::Fx;
use proptest::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::format;
use std::string::String;
use std::vec::Vec;

/// Which setting, and whether upward.
pub(super) type Push = (u16, bool);

/// Outside every range, and nearly outside that of [`Fx`], so that validation's own arithmetic is tried too.
const BEYOND: Fx = Fx::from_int(2_000_000_000);

pub(super) fn pushes(most: usize) -> impl Strategy<Value = Vec<Push>> {
    prop::collection::vec(any::<Push>().no_shrink(), 0..=most)
}

/// A definition that `validate` still accepts, and the changes in words.
pub(super) fn pushed<T: Serialize + DeserializeOwned>(
    mut definition: T,
    pushes: &[Push],
    validate: impl Fn(&T) -> Result<(), Invalid>,
) -> (T, String) {
    let (mut changes, mut settings) = (String::new(), Vec::new());
    let mut tree = serde_json::to_value(&definition).unwrap_or_default();
    find_numbers(&tree, "", &mut settings);
    for &(which, upward) in pushes {
        let (pointer, sound) = &settings[usize::from(which) % settings.len()];
        let attempt = |value: Fx| {
            let mut tree = tree.clone();
            if let Some(setting) = tree.pointer_mut(pointer) {
                *setting = value.to_f64().into();
            }
            let changed = T::deserialize(&tree).map_err(|error| Invalid::new("", format!("{error}")))?;
            validate(&changed).map(|()| (tree, changed))
        };
        if let Some((value, accepted)) = furthest(*sound, if upward { BEYOND } else { -BEYOND }, attempt) {
            (tree, definition) = accepted;
            changes += &format!(", {} = {value}", &pointer[1..]);
        }
    }
    (definition, changes)
}

/// The accepted value that lies furthest from `sound` toward `wanted`.
fn furthest<T>(sound: Fx, mut wanted: Fx, attempt: impl Fn(Fx) -> Result<T, Invalid>) -> Option<(Fx, T)> {
    const ATTEMPTS: usize = 10;
    for _ in 0..ATTEMPTS {
        let refusal = match attempt(wanted) {
            Ok(accepted) => return Some((wanted, accepted)),
            Err(refusal) => refusal,
        };
        let words = refusal.problem.split([' ', ',', ';']);
        let numbers = words.filter_map(|word| Fx::from_f64(word.parse().ok()?));
        let nearer = numbers.filter(|&limit| sound.min(wanted) < limit && limit < sound.max(wanted));
        // A limit that comes from another setting may not be named; then half the way is tried.
        wanted = if wanted > sound { nearer.max() } else { nearer.min() }.unwrap_or(sound.half() + wanted.half());
    }
    None
}

/// The JSON pointer and value of every fixed-point number.
fn find_numbers(tree: &Value, pointer: &str, found: &mut Vec<(String, Fx)>) {
    match tree {
        Value::Object(table) => {
            table.iter().for_each(|(key, value)| find_numbers(value, &format!("{pointer}/{key}"), found));
        }
        Value::Array(list) => {
            (0..).zip(list).for_each(|(index, value)| find_numbers(value, &format!("{pointer}/{index}"), found));
        }
        Value::Number(number) if number.is_f64() => {
            found.extend(number.as_f64().and_then(Fx::from_f64).map(|value| (pointer.into(), value)));
        }
        _ => {}
    }
}
