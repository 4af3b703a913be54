//! Probes of built-in content. A thin recording names its content by hash, so it opens only while these hold.

use super::Outcome;
use super::digest::Digest;
use rewheel_core::vehicle::{CarDef, Preset};
use rewheel_core::world::{Content, Definitions};

/// The content hash, and a digest of the names that it leaves out.
pub(super) fn describe(definitions: &Definitions) -> String {
    let content = definitions.content();
    let mut names = Digest::default();
    names.all(content.surfaces.iter().map(|surface| surface.name.as_str()));
    names.all(content.presets.iter().map(|preset| preset.name.as_str()));
    names.all(content.cars.iter().map(|car| car.name.as_str()));
    names.all(content.props.iter().map(|prop| prop.name.as_str()));
    format!("content={} names={names}", definitions.hash())
}

fn default_with(change: impl FnOnce(&mut Content)) -> Outcome<String> {
    let mut content = Content::default();
    change(&mut content);
    let definitions = Definitions::new(content)?;
    Ok(describe(&definitions))
}

pub(super) fn default_content() -> Outcome<String> {
    default_with(|_| {})
}

pub(super) fn car(name: &str) -> Outcome<String> {
    let car = CarDef::built_in(name).ok_or("no such car is built in")?;
    default_with(|content| content.cars = vec![car])
}

pub(super) fn preset(name: &str) -> Outcome<String> {
    let preset = Preset::built_in().into_iter().find(|it| it.name == name).ok_or("no such preset is built in")?;
    default_with(|content| content.presets = vec![preset])
}
