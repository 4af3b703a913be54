//! Finding things by name. A name must match exactly, and of several with the same the first is found.

use super::definitions::Content;
use super::instance::World;
use super::query::Body;
use alloc::string::String;

fn index_of<'a, I: TryFrom<usize>>(name: &str, mut names: impl Iterator<Item = &'a String>) -> Option<I> {
    names.position(|each| !name.is_empty() && each == name)?.try_into().ok()
}

impl Content {
    /// The index of the kind of car with a name.
    pub fn car_named(&self, name: &str) -> Option<u16> {
        index_of(name, self.cars.iter().map(|car| &car.name))
    }

    /// The index of the kind of prop with a name.
    pub fn prop_named(&self, name: &str) -> Option<u16> {
        index_of(name, self.props.iter().map(|prop| &prop.name))
    }

    /// The number of the trigger with a name.
    pub fn trigger_named(&self, name: &str) -> Option<u16> {
        index_of(name, self.triggers.iter().map(|trigger| &trigger.name))
    }

    /// The index of the surface with a name.
    pub fn surface_named(&self, name: &str) -> Option<u8> {
        index_of(name, self.surfaces.iter().map(|surface| &surface.name))
    }

    /// The index of the preset with a name.
    pub fn preset_named(&self, name: &str) -> Option<u8> {
        index_of(name, self.presets.iter().map(|preset| &preset.name))
    }
}

impl World {
    /// The props of the kind with a name, by slot. From physics 2 on, each named prop of a scenario is a kind of its own.
    pub fn props_named<'a>(&'a self, name: &str) -> impl Iterator<Item = Body<'a>> + use<'a> {
        let model = self.definitions.content().prop_named(name);
        self.bodies().filter(move |body| model.is_some() && body.prop_model() == model)
    }

    /// The first of [`World::props_named`].
    #[doc(alias = "find_body", alias = "find_prop")]
    pub fn prop_named(&self, name: &str) -> Option<Body<'_>> {
        self.props_named(name).next()
    }
}
