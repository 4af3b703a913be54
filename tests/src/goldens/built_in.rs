//! Probes of built-in content. A thin recording names its content by hash, so it opens only while these hold.

use super::digest::Digest;
use super::{Outcome, Release};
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

fn default_with(release: Release, change: impl FnOnce(&mut Content)) -> Outcome<String> {
    let mut content = match release {
        Release::First => Content::default(),
        later => later.edition().content(),
    };
    change(&mut content);
    let definitions = Definitions::new(content)?;
    Ok(describe(&definitions))
}

pub(super) fn default_content(release: Release) -> Outcome<String> {
    default_with(release, |_| {})
}

pub(super) fn car(release: Release, name: &str) -> Outcome<String> {
    let car = match release {
        Release::First => CarDef::built_in(name),
        later => later.edition().car(name),
    };
    let car = car.ok_or("no such car is built in")?;
    default_with(release, |content| content.cars = vec![car])
}

pub(super) fn preset(release: Release, name: &str) -> Outcome<String> {
    let presets = match release {
        Release::First => Preset::built_in(),
        later => later.edition().presets(),
    };
    let preset = presets.into_iter().find(|it| it.name == name).ok_or("no such preset is built in")?;
    default_with(release, |content| content.presets = vec![preset])
}
