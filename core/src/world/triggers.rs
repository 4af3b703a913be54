//! Reading triggers.

use super::instance::World;
use crate::body::BodyId;
use crate::collision::TriggerState;
use crate::geometry::Shape;
use crate::math::Pose;
use alloc::borrow::Cow;

/// A trigger as it is now.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TriggerView<'a> {
    /// What events and commands know it by. The content's triggers have their indices.
    pub number: u16,
    /// About its own origin.
    pub shape: Cow<'a, Shape>,
    /// In the world.
    pub pose: Pose,
    /// The [`Layers`](crate::body::Layers) that it notices.
    pub mask: u16,
    /// The body that carries it.
    pub body: Option<BodyId>,
}

impl World {
    /// The trigger with a number, if it is in the world.
    pub fn trigger(&self, number: u16) -> Option<TriggerView<'_>> {
        let listed = self.definitions.content().triggers.get(usize::from(number));
        let row = TriggerState::find(&self.state.triggers, number).copied();
        let row =
            row.or(listed.map(|trigger| TriggerState::of_content(number, trigger))).filter(|row| !row.is_removed())?;
        let shape = row.own_shape().map(Cow::Owned).or(listed.map(|trigger| Cow::Borrowed(&trigger.part.shape)))?;
        let carrier = super::Body::in_slot(&self.definitions, &self.state, row.body.into());
        let pose = carrier.map_or(row.pose, |body| body.origin().then(&row.pose));
        Some(TriggerView { number, shape, pose, mask: row.mask, body: carrier.map(|body| body.id()) })
    }

    /// Every trigger, by number.
    pub fn triggers(&self) -> impl Iterator<Item = TriggerView<'_>> {
        let listed = self.definitions.content().triggers.len() as u16;
        let spawned = self.state.triggers.iter().map(|row| row.number).filter(move |&number| number >= listed);
        (0..listed).chain(spawned).filter_map(|number| self.trigger(number))
    }

    /// The lowest number that a [`TriggerSpawn`](crate::collision::TriggerSpawn) can take.
    pub fn free_trigger(&self) -> u16 {
        let listed = self.definitions.content().triggers.len() as u16;
        self.state.triggers.iter().fold(listed, |free, row| free + u16::from(row.number == free))
    }

    /// The bodies that were in a trigger at any moment of the last step, by slot.
    pub fn bodies_in(&self, trigger: u16) -> impl Iterator<Item = BodyId> {
        let inside = self.state.overlaps.iter().filter(move |overlap| overlap.trigger == trigger);
        inside.map(|overlap| self.state.bodies[usize::from(overlap.body)].id(overlap.body.into()))
    }
}
