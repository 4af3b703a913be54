//! Which presented components run.

use super::{Component, Group};
use crate::Invalid;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use serde::{Deserialize, Serialize};

/// Switches and levels of detail that many cars share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Profile {
    /// Components and groups by name, on or off. The rest are as their definitions say.
    pub switches: BTreeMap<String, bool>,
    /// Components by name, with a detail index in place of their own.
    pub detail: BTreeMap<String, u8>,
    /// The distances from the camera, in m and rising, beyond which a car's level of detail is 1, 2 and so on.
    pub distances: Vec<f32>,
}

impl Default for Profile {
    fn default() -> Self {
        Self { switches: BTreeMap::new(), detail: BTreeMap::new(), distances: vec![25.0, 100.0, 300.0] }
    }
}

impl Profile {
    pub(super) fn validate(&self, components: &[Component]) -> Result<(), Invalid> {
        self.switches.keys().try_for_each(|name| check_name("switches", name, names(components)))?;
        let ungrouped = names(components).skip(Group::NAMES.len());
        self.detail.keys().try_for_each(|name| check_name("detail", name, ungrouped.clone()))?;
        Invalid::count("distances", self.distances.len(), u8::MAX.into())?;
        let rising = self.distances.iter().all(|&far| far >= 0.0) && self.distances.is_sorted();
        Invalid::unless(rising, "distances", "must be 0 m or more, and in rising order")
    }

    pub(super) fn level(&self, distance: f32) -> u8 {
        self.distances.partition_point(|&far| far < distance) as u8
    }
}

/// The names of all groups, then of all components.
pub(super) fn names(components: &[Component]) -> impl Iterator<Item = &str> + Clone {
    Group::NAMES.into_iter().chain(components.iter().map(|component| component.name.as_str()))
}

pub(super) fn check_name<'a>(
    path: &str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), Invalid> {
    if known.clone().any(|known| known == name) {
        return Ok(());
    }
    Err(Invalid::new(path, format!("has {name:?}, which is not one of {}", known.collect::<Vec<_>>().join(", "))))
}

/// One car's switches, over its profile's.
#[derive(Clone, Copy)]
pub(super) struct Switches<'a> {
    pub(super) own: &'a BTreeMap<String, bool>,
    pub(super) profile: &'a Profile,
}

impl Switches<'_> {
    pub(super) fn is_on(self, name: &str, usually: bool) -> bool {
        self.own.get(name).or(self.profile.switches.get(name)).copied().unwrap_or(usually)
    }

    /// A group has a switch of its own, so enabling it brings back just those members that were on.
    pub(super) fn is_enabled(self, component: &Component) -> bool {
        self.is_on(&component.name, component.enabled)
            && component.group.is_none_or(|group| self.is_on(Group::NAMES[group as usize], true))
    }

    pub(super) fn runs(self, component: &Component, level: u8) -> bool {
        let detail = self.profile.detail.get(&component.name).copied().or(component.detail);
        self.is_enabled(component) && detail.is_none_or(|detail| level <= detail)
    }
}
