//! Reading bodies, and casting rays.

use super::definitions::Definitions;
use crate::body::{BodyId, BodyKind, BodyModel, BodyState};
use crate::geometry::{Bounds, Ray};
use crate::math::{Fx, Pose, Vec3};
use crate::vehicle::CarId;
use crate::work::{Meter, price};

/// A view of one body.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "RigidBody")]
pub struct Body<'a> {
    slot: usize,
    state: &'a BodyState,
    model: &'a BodyModel,
}

impl<'a> Body<'a> {
    pub(super) fn in_slot(definitions: &'a Definitions, rows: &'a [BodyState], slot: usize) -> Option<Self> {
        let state = rows.get(slot).filter(|body| body.exists())?;
        Some(Self { slot, state, model: &definitions.bodies[usize::from(state.model)] })
    }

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
    pub fn car(&self) -> Option<CarId> {
        (!self.state.is(BodyKind::Prop))
            .then_some(CarId { slot: self.state.car, generation: self.state.car_generation })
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
    #[doc(alias = "inertia")]
    pub fn gyration(&self) -> Vec3 {
        self.model.inverse_inertia.map(Fx::recip)
    }

    /// Whether nothing can move it but a command.
    #[doc(alias = "is_kinematic")]
    pub fn is_platform(&self) -> bool {
        self.model.is_platform()
    }

    /// Whether it was left out of the last step, because it and all near it lay still.
    #[doc(alias = "is_sleeping")]
    pub fn is_asleep(&self) -> bool {
        self.state.asleep != 0
    }

    /// Whether its layers and the other's let the two collide.
    #[cfg(feature = "import")]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.model.material.meets(&other.model.material)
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

/// Every body, by slot.
pub(super) fn bodies<'a>(definitions: &'a Definitions, rows: &'a [BodyState]) -> impl Iterator<Item = Body<'a>> {
    (0..rows.len()).filter_map(|slot| Body::in_slot(definitions, rows, slot))
}

/// The first thing that a ray meets, of the level and those bodies that `counts` accepts.
pub(super) fn cast_ray(
    definitions: &Definitions,
    rows: &[BodyState],
    ray: &Ray,
    work: &Meter,
    counts: impl Fn(&Body<'_>) -> bool,
) -> Option<RayHit> {
    if !work.spend(rows.len(), price::NODE) {
        return None;
    }
    let mut nearest = definitions.scenery(work).cast(ray).map(|(hit, surface)| (hit, surface, None));
    for body in bodies(definitions, rows).filter(counts) {
        let pose = body.pose();
        let model = body.model;
        let reach = model.middle.abs() + model.half_size;
        if !ray.meets(&Bounds::around(pose.position, Vec3::splat(reach.x + reach.y + reach.z))) {
            continue;
        }
        let origin = pose.position - ray.origin();
        let basis = pose.rotation.basis();
        let figures = model.parts.iter().map(|part| part.placed(origin, &basis));
        let afforded = figures.take_while(|figure| work.spend(1, figure.test_price()));
        for hit in afforded.filter_map(|figure| ray.strike_figure(&figure)) {
            if nearest.is_none_or(|(nearest, ..)| hit.distance < nearest.distance) {
                nearest = Some((hit, model.material.surface, Some(body.id())));
            }
        }
    }
    let (hit, surface, body) = nearest?;
    Some(RayHit { distance: hit.distance, point: ray.at(hit.distance), normal: hit.normal, surface, body })
}
