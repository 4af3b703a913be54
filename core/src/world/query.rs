//! Reading bodies, and casting rays.

use super::World;
use crate::body::{BodyId, BodyKind, BodyModel, BodyState};
use crate::geometry::{Bounds, Ray};
use crate::math::{Fx, Pose, Vec3};

/// A view of one body.
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    slot: usize,
    state: &'a BodyState,
    model: &'a BodyModel,
}

impl Body<'_> {
    /// Its id.
    pub fn id(&self) -> BodyId {
        self.state.id(self.slot)
    }

    /// What it is.
    pub fn kind(&self) -> BodyKind {
        self.state.kind().unwrap_or(BodyKind::Prop)
    }

    /// For a prop, its index into the content's props.
    pub fn prop_model(&self) -> Option<u16> {
        self.state.is(BodyKind::Prop).then_some(self.state.model)
    }

    /// The car that it is, or came off. That car may be gone by now.
    pub fn car(&self) -> Option<super::CarId> {
        (!self.state.is(BodyKind::Prop))
            .then_some(super::CarId { slot: self.state.car, generation: self.state.car_generation })
    }

    /// Of its centre of mass.
    pub fn pose(&self) -> Pose {
        self.state.pose
    }

    /// Of the origin that its parts are given about, which is where a game draws it.
    pub fn origin(&self) -> Pose {
        self.state.pose.then(&Pose::at(-self.model.mass_centre))
    }

    /// The size of a box around it along its own axes, in m.
    pub fn size(&self) -> Vec3 {
        self.model.half_size + self.model.half_size
    }

    /// Of its centre of mass, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.state.velocity
    }

    /// About the world's axes, in rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.state.angular_velocity()
    }

    /// In kg; 0 for a platform.
    pub fn mass(&self) -> Fx {
        self.model.mass
    }

    /// The moments of inertia about its own axes, over its mass, in m².
    pub fn gyration(&self) -> Vec3 {
        self.model.inverse_inertia.map(Fx::recip)
    }

    /// Whether nothing can move it but a command.
    pub fn is_platform(&self) -> bool {
        self.model.is_platform()
    }

    /// Whether it was left out of the last step, because it and all near it lay still.
    pub fn is_asleep(&self) -> bool {
        self.state.asleep != 0
    }

    /// The [`Layers`](crate::body::Layers) that it is on.
    pub fn layers(&self) -> u16 {
        self.model.material.layers
    }
}

/// Where a ray met something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RayHit {
    /// From the ray's origin, in m.
    pub distance: Fx,
    /// In the world.
    pub point: Vec3,
    /// A unit vector that faces the ray.
    pub normal: Vec3,
    /// An index into the content's surfaces.
    pub surface: u8,
    /// `None` for the level.
    pub body: Option<BodyId>,
}

impl World {
    /// The body with an id, if it still exists.
    pub fn body(&self, id: BodyId) -> Option<Body<'_>> {
        self.body_in(id.slot.into()).filter(|body| body.id() == id)
    }

    fn body_in(&self, slot: usize) -> Option<Body<'_>> {
        let state = self.state.bodies.get(slot).filter(|body| body.exists())?;
        Some(Body { slot, state, model: &self.definitions.bodies[usize::from(state.model)] })
    }

    /// Every body, by slot: cars, props and debris.
    pub fn bodies(&self) -> impl Iterator<Item = Body<'_>> {
        (0..self.state.bodies.len()).filter_map(|slot| self.body_in(slot))
    }

    /// The first thing that a ray meets. It passes out of a solid that it starts in.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        self.cast_ray_where(ray, |_| true)
    }

    /// As [`World::cast_ray`], against the level and those bodies that `counts` accepts.
    pub fn cast_ray_where(&self, ray: &Ray, counts: impl Fn(&Body<'_>) -> bool) -> Option<RayHit> {
        let mut nearest = self.definitions.scenery().cast(ray).map(|(strike, surface)| (strike, surface, None));
        for body in self.bodies().filter(counts) {
            let (pose, model) = (body.pose(), body.model);
            let reach = model.middle.abs() + model.half_size;
            if !ray.meets(&Bounds::around(pose.position, Vec3::splat(reach.x + reach.y + reach.z))) {
                continue;
            }
            let (origin, basis) = (pose.position - ray.origin(), pose.rotation.basis());
            for strike in model.parts.iter().filter_map(|part| ray.strike_figure(&part.placed(origin, &basis))) {
                if nearest.is_none_or(|nearest| strike.distance < nearest.0.distance) {
                    nearest = Some((strike, model.material.surface, Some(body.id())));
                }
            }
        }
        let (strike, surface, body) = nearest?;
        Some(RayHit { distance: strike.distance, point: ray.at(strike.distance), normal: strike.normal, surface, body })
    }
}
