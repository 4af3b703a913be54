//! Reading bodies, and casting rays.

use super::definitions::Definitions;
use super::state::State;
use crate::body::{BodyId, BodyKind, BodyModel, BodyState, Locks, SettingsState};
use crate::geometry::{Bounds, Figure, Ray, Strike};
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
    /// Those of all bodies.
    settings: &'a [SettingsState],
    world_gravity: Vec3,
}

impl<'a> Body<'a> {
    pub(super) fn in_slot(definitions: &'a Definitions, world: &'a State, slot: usize) -> Option<Self> {
        let state = world.bodies.get(slot).filter(|body| body.exists())?;
        let model = &definitions.bodies[usize::from(state.model)];
        Some(Self { slot, state, model, settings: &world.settings, world_gravity: world.gravity(definitions) })
    }

    fn settings(&self) -> SettingsState {
        let slot = self.slot as u16;
        SettingsState::find(self.settings, slot).copied().unwrap_or_else(|| SettingsState::usual(slot, self.model))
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
        self.settings().mass().unwrap_or(self.model.mass)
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
        self.state.asleep != 0 && !self.is_taken_out()
    }

    /// Whether its layers and the other's let the two collide.
    #[cfg(feature = "import")]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.layers() & other.mask() != 0 && other.layers() & self.mask() != 0
    }

    /// The [`Layers`](crate::body::Layers) that it is on.
    pub fn layers(&self) -> u16 {
        self.settings().layers
    }

    /// The layers that it meets.
    pub fn mask(&self) -> u16 {
        self.settings().mask
    }

    /// Whether it is a car that [`Command::TakeOut`](super::Command) has taken out of the world.
    pub fn is_taken_out(&self) -> bool {
        self.state.is_taken_out()
    }

    /// What it falls with, in m/s²: its own gravity or the world's, times its scale. A platform has none.
    pub fn gravity(&self) -> Vec3 {
        if self.is_platform() { Vec3::ZERO } else { self.settings().gravity(self.world_gravity) }
    }

    /// How fast its velocity decays, in 1/s.
    pub fn damping(&self) -> Fx {
        self.settings().damping
    }

    /// How fast its spin decays, in 1/s.
    pub fn angular_damping(&self) -> Fx {
        self.settings().angular_damping
    }

    /// The fastest that it may move, in m/s.
    pub fn speed_limit(&self) -> Option<Fx> {
        self.settings().speed_limit()
    }

    /// The fastest that it may turn, in rad/s.
    pub fn spin_limit(&self) -> Option<Fx> {
        self.settings().spin_limit()
    }

    /// The axes that it is held on.
    pub fn locks(&self) -> Locks {
        self.settings().locks()
    }

    pub(super) fn surface(&self) -> u8 {
        self.model.material.surface
    }

    /// Around it however it is turned.
    pub(crate) fn rough_bounds(&self) -> Bounds {
        let reach = self.model.reach();
        Bounds::around(self.pose().position, Vec3::splat(reach.x + reach.y + reach.z))
    }

    /// Its parts, measured from a point in the world.
    pub(crate) fn figures(&self, origin: Vec3) -> impl Iterator<Item = Figure<'a>> + use<'a> {
        let position = self.pose().position - origin;
        let basis = self.pose().rotation.basis();
        self.model.parts.iter().map(move |part| part.placed(position, &basis))
    }

    /// Where a ray first meets it.
    pub(super) fn strike(&self, ray: &Ray, work: &Meter) -> Option<RayHit> {
        if !ray.meets(&self.rough_bounds()) {
            return None;
        }
        let afforded = self.figures(ray.origin()).take_while(|part| work.spend(1, part.test_price()));
        let strikes = afforded.filter_map(|part| ray.strike_figure(&part));
        strikes
            .min_by_key(|strike| strike.distance)
            .map(|strike| RayHit::new(ray, strike, self.surface(), Some(self.id())))
    }
}

/// Where a ray, or a shape that was cast, met something.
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

impl RayHit {
    fn new(ray: &Ray, Strike { distance, normal }: Strike, surface: u8, body: Option<BodyId>) -> Self {
        Self { distance, point: ray.at(distance), normal, surface, body }
    }
}

/// Every body, by slot.
pub(crate) fn bodies<'a>(definitions: &'a Definitions, state: &'a State) -> impl Iterator<Item = Body<'a>> {
    (0..state.bodies.len()).filter_map(|slot| Body::in_slot(definitions, state, slot))
}

pub(crate) fn strike_level(definitions: &Definitions, ray: &Ray, work: &Meter) -> Option<RayHit> {
    definitions.scenery(work).cast(ray).map(|(strike, surface)| RayHit::new(ray, strike, surface, None))
}

/// The first thing that a ray meets, of the level and those bodies that `counts` accepts.
pub(crate) fn cast_ray(
    definitions: &Definitions,
    state: &State,
    ray: &Ray,
    work: &Meter,
    counts: impl Fn(&Body<'_>) -> bool,
) -> Option<RayHit> {
    if !work.spend(state.bodies.len(), price::NODE) {
        return None;
    }
    let hits = bodies(definitions, state)
        .filter(|body| !body.is_taken_out() && counts(body))
        .filter_map(|body| body.strike(ray, work));
    strike_level(definitions, ray, work).into_iter().chain(hits).min_by_key(|hit| hit.distance)
}
