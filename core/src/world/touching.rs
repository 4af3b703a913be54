//! Reading contacts and debris, which presentation draws.

use super::instance::World;
use crate::body::{BodyId, BodyKind};
use crate::math::{Pose, Vec3};

/// A point at which two things push on each other. A tyre on the ground is none: see [`Wheel`](super::Wheel).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contact {
    /// One of them.
    pub body: BodyId,
    /// The other; `None` for the level.
    pub other: Option<BodyId>,
    /// In the world.
    pub point: Vec3,
    /// A unit vector toward `body`.
    pub normal: Vec3,
}

impl World {
    /// Where bodies pushed on each other, or on the level, in the last step.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        let body = |slot: u16| self.state.bodies.get(usize::from(slot)).map(|body| (body.id(slot.into()), body.pose));
        let contact = move |bodies: [u16; 2], normal: Vec3, point: Vec3| {
            Some(Contact { body: body(bodies[0])?.0, other: body(bodies[1]).map(|(id, _)| id), point, normal })
        };
        let pose = move |bodies: [u16; 2]| body(bodies[0]).map_or(Pose::IDENTITY, |(_, pose)| pose);
        // A world has rows in only one of these two tables.
        let manifolds = self.state.manifolds.iter().flat_map(move |row| {
            let points = row.pushing_points(pose(row.bodies).position);
            points.filter_map(move |point| contact(row.bodies, row.normal.get(), point))
        });
        manifolds.chain(self.state.contacts.iter().flat_map(move |row| {
            row.pushing_points(pose(row.bodies)).filter_map(move |point| contact(row.bodies, row.normal.get(), point))
        }))
    }

    /// What a piece of debris was: an index into the content's cars, and one into that car's panels or, for a wheel,
    /// its axles.
    pub fn debris_source(&self, id: BodyId) -> Option<(u16, usize)> {
        let kind = self.body(id)?.kind();
        let model = self.state.bodies[usize::from(id.slot)].model;
        let cars = &self.definitions.catalogue.cars;
        let index = cars.partition_point(|car| car.wheel_body(0) <= model).checked_sub(1)?;
        let first = match kind {
            BodyKind::Wheel => cars[index].wheel_body(0),
            BodyKind::Panel => cars[index].panel_body(0),
            BodyKind::Car | BodyKind::Prop => return None,
        };
        Some((index as u16, model.checked_sub(first)?.into()))
    }
}
