//! Each kind of vehicle against its reference.

mod articulated;
mod electric;
mod files;
mod off_road;
mod racing;
mod tracked;
mod two_wheeled;
mod tyres_and_air;

use rewheel_core::import::CarFile;
use rewheel_core::vehicle::CarDef;
use rewheel_core::world::Edition;
use serde_json::Value;

fn from_toml(text: &str) -> CarDef {
    CarFile::from_toml_in(text, "", Edition::NEWEST).unwrap().def
}

/// A table of a definition, from the keys that differ from its defaults.
fn table<T: serde::de::DeserializeOwned>(keys: Value) -> T {
    serde_json::from_value(keys).unwrap()
}
