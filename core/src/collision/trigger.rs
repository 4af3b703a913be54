//! Volumes that report bodies going in and out, and push nothing.

use crate::Invalid;
use crate::body::Layers;
use crate::geometry::{Convex, Part, Tree};
use alloc::string::String;
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A volume that gives an event when a body enters or leaves it, however fast that body is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trigger {
    /// Its shape, and its pose in the world.
    pub part: Part,
    /// The [`Layers`] that it notices; cars by default.
    pub mask: u16,
    /// What people call it. It needs physics 2, and is not part of the content hash.
    pub name: String,
}

impl Trigger {
    /// The most triggers in the content. A running world can spawn as many again.
    pub const MAX_COUNT: usize = 4096;

    /// A trigger that notices cars.
    pub fn new(part: Part) -> Self {
        Self { part, mask: Layers::CARS, name: String::new() }
    }
}

impl Default for Trigger {
    fn default() -> Self {
        Self::new(Part::default())
    }
}

/// A row of the state: this body is inside this trigger. Rows are kept in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Overlap {
    pub(crate) body: u16,
    pub(crate) trigger: u16,
}

/// The baked triggers of a world.
#[derive(Clone, Debug)]
pub(crate) struct Triggers {
    pub(crate) volumes: Vec<(Convex, u16)>,
    pub(crate) tree: Tree,
}

impl Triggers {
    pub(crate) fn new(triggers: &[Trigger]) -> Result<Self, Invalid> {
        Invalid::count("triggers", triggers.len(), Trigger::MAX_COUNT)?;
        let volumes =
            Invalid::collect("triggers", triggers, |trigger| Ok((Convex::new(&trigger.part)?, trigger.mask)))?;
        Ok(Self { tree: Tree::new(volumes.len(), |index| Some(volumes[index as usize].0.bounds())), volumes })
    }
}
