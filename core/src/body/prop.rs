//! The definition of a body that is not a car.

use super::{BodyModel, Layers, Material};
use crate::geometry::Part;
use crate::math::Fx;
use crate::{Invalid, fx};
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

/// A loose object, or a moving platform.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PropDef {
    /// What people call it. Not part of the content hash.
    pub name: String,
    /// 1 to 64 convex pieces, all of the same density.
    pub parts: Vec<Part>,
    /// From 0.1 to 100,000 kg. Without one it is a platform, which keeps the velocity that it is given whatever it meets.
    pub mass: Option<Fx>,
    /// What a wheel finds on it.
    pub surface: u8,
    /// Its coefficient of sliding friction, from 0 to 4.
    pub friction: Fx,
    /// The share of an impact's speed that it bounces back with, from 0 to 1.
    pub restitution: Fx,
    /// The [`Layers`] that it is on.
    pub layers: u16,
    /// The [`Layers`] that it meets.
    pub mask: u16,
}

impl Default for PropDef {
    fn default() -> Self {
        Self {
            name: String::new(),
            parts: vec![Part::default()],
            mass: Some(fx!(10)),
            surface: 0,
            friction: fx!(0.5),
            restitution: fx!(0.1),
            layers: Layers::PROPS,
            mask: Layers::ALL,
        }
    }
}

impl PropDef {
    /// A prop of one piece.
    pub fn new(part: Part, mass: Option<Fx>) -> Self {
        Self { parts: vec![part], mass, ..Self::default() }
    }

    pub(crate) fn bake(&self, surface_count: usize) -> Result<BodyModel, Invalid> {
        let Self { friction, restitution, surface, layers, mask, .. } = *self;
        self.mass.map_or(Ok(()), |mass| Invalid::range("mass", mass, fx!(0.1), fx!(100000), "kg"))?;
        Invalid::range("surface", usize::from(surface), 0, surface_count - 1, "")?;
        let material = Material { friction, restitution, surface, layers, mask };
        // A platform turns about its origin, as its author placed it.
        let mass_centre = self.mass.is_none().then(Default::default);
        BodyModel::new(&self.parts, self.mass.unwrap_or_default(), mass_centre, material)
    }
}
