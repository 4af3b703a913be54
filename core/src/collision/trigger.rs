//! Volumes that report bodies going in and out, and push nothing.

use super::{Narrow, Scene};
use crate::Invalid;
use crate::body::Layers;
use crate::geometry::{Convex, Part, Tree};
use crate::math::Vec3;
use crate::work::price;
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A fixed volume that gives an event when a body enters or leaves it, however fast that body is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trigger {
    /// Its shape, and its pose in the world.
    pub part: Part,
    /// The [`Layers`] that it notices; cars by default.
    pub mask: u16,
}

impl Trigger {
    /// The most triggers in one world.
    pub const MAX_COUNT: usize = 4096;

    /// A trigger that notices cars.
    pub fn new(part: Part) -> Self {
        Self { part, mask: Layers::CARS }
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

    /// Writes, in order, which bodies are inside which triggers at any moment of the coming tick.
    pub(crate) fn find_overlaps(&self, scene: &Scene<'_>, narrow: &mut Narrow, overlaps: &mut Vec<Overlap>) {
        overlaps.clear();
        for slot in (0..scene.bodies.len() as u16).filter(|&slot| scene.bodies[usize::from(slot)].exists()) {
            let (body, model, placement) = scene.body(slot);
            self.tree.near(&placement.bounds, scene.work(), |trigger| {
                let (volume, mask) = &self.volumes[trigger as usize];
                let figure = volume.seen_from(body.pose.position);
                let mut parts = model.parts.iter().map(|part| part.placed(Vec3::ZERO, &placement.basis));
                if model.material.layers & mask != 0
                    && volume.bounds().overlaps(&placement.bounds)
                    && parts.any(|part| narrow.overlap(&part, &figure, placement.travel))
                {
                    narrow.count(1, price::EVENT);
                    overlaps.push(Overlap { body: slot, trigger: trigger as u16 });
                }
                narrow.pay(scene.work());
            });
        }
        overlaps.sort_unstable();
    }
}
