//! Collision layers by name.

use super::ImportError;
use super::document::{Entry, Node};
use crate::body::Layers;
use std::format;
use std::string::String;
use std::vec::Vec;

const BUILT_IN: [(&str, u16); 5] = [
    ("all", Layers::ALL),
    ("level", Layers::LEVEL),
    ("cars", Layers::CARS),
    ("props", Layers::PROPS),
    ("debris", Layers::DEBRIS),
];

/// The layers above the built-in ones, which are called `custom1` and so on.
const CUSTOM_COUNT: u32 = 12;

/// The bits of a list of layers' names, or of a number.
pub(super) fn bits(entry: &Entry<'_>) -> Result<u16, ImportError> {
    if !entry.is_list() && entry.text().is_err() {
        return entry.get();
    }
    let custom = (1..=CUSTOM_COUNT).map(|number| (format!("custom{number}"), Layers::DEBRIS << number));
    let (names, bits): (Vec<String>, Vec<u16>) =
        BUILT_IN.into_iter().map(|(name, bit)| (name.into(), bit)).chain(custom).unzip();
    entry.items().iter().try_fold(0, |all, item| Ok(all | bits[item.choice("layer", &names)?]))
}

/// Turns the names under one key of a file's table into bits, for a definition that holds those.
pub(super) fn resolve(file: &mut Node, table: &str, key: &str) -> Result<(), ImportError> {
    let Some(node) = file.get_mut(table).and_then(|table| table.get_mut(key)) else { return Ok(()) };
    node.replace(&bits(&node.entry(&format!("{table}.{key}")))?);
    Ok(())
}
