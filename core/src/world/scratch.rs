//! Buffers and caches. They may be thrown away between any two ticks without changing a bit of the outcome.

use super::crashes::Blow;
use super::game::Requests;
use super::state::State;
use super::{Definitions, World};
use crate::collision::{BroadPhase, Manifold, ManifoldBuilder, Overlap, Placement, Scene};
use crate::geometry::{Nearby, Polygon};
use crate::math::Vec3;
use crate::solver::{Contact, Joint, Motion};
use crate::vehicle::{Input, Rig, WheelRig};
use alloc::vec::Vec;

/// What a body does in this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activity {
    /// Asleep, a platform that stands still, or a free slot.
    Idle,
    /// A car that only its wheels connect to the level, which is solved by itself.
    Rolling,
    /// Solved together with all others of its kind.
    Touching,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    /// By body slot. `motions` has one more, which stands still for the level.
    pub(super) placements: Vec<Placement>,
    pub(super) motions: Vec<Motion>,
    pub(super) nearby: Vec<Nearby>,
    pub(super) activity: Vec<Activity>,
    pub(super) islands: Vec<(u16, bool)>,

    pub(super) broad_phase: BroadPhase,
    pub(super) pairs: Vec<[u16; 2]>,
    /// Pairs that a joint keeps from colliding, in order.
    pub(super) joined: Vec<[u16; 2]>,
    /// A car's body and each that its wheels may stand on, in order.
    pub(super) neighbours: Vec<[u16; 2]>,
    pub(super) builder: ManifoldBuilder,
    pub(super) manifolds: Vec<Manifold>,
    /// One for each manifold.
    pub(super) contacts: Vec<Contact>,
    pub(super) joints: Vec<Joint>,
    pub(super) blows: Vec<Blow>,
    pub(super) overlaps: Vec<Overlap>,
    pub(super) polygon: Polygon,

    /// By car slot, and by row of the wheels.
    pub(super) rigs: Vec<Rig>,
    pub(super) departures: Vec<Vec3>,
    pub(super) wheel_rigs: Vec<WheelRig>,
    /// The slots of the bodies and cars that are solved together.
    pub(super) touching_bodies: Vec<u16>,
    pub(super) touching_cars: Vec<u16>,

    pub(super) requests: Requests,
    /// As a game's components have overridden them.
    pub(super) inputs: Vec<Input>,
}

impl World {
    /// Sizes the scratch to the state, with room for a crash, so that a warm tick allocates nothing.
    pub(super) fn make_room(&mut self) {
        /// Contacts and events for each body, and pieces of debris for each car, that there is room for.
        const ROOM: usize = 8;
        let (state, scratch) = (&mut self.state, &mut self.scratch);
        scratch.rigs.resize_with(state.cars.len(), Rig::default);
        scratch.departures.resize(state.cars.len(), Vec3::ZERO);
        scratch.wheel_rigs.resize_with(state.wheels.len(), WheelRig::default);
        if scratch.nearby.len() >= state.bodies.len() {
            return;
        }
        let bodies = (state.bodies.len() + ROOM * state.cars.len().min(16)).min(Self::MAX_BODIES);
        scratch.nearby.resize_with(bodies, || Nearby::new(&self.definitions.content().level));
        fn grow<T>(buffer: &mut Vec<T>, capacity: usize) {
            buffer.reserve(capacity.saturating_sub(buffer.len()));
        }
        let contacts = 2 * bodies + ROOM;
        grow(&mut state.bodies, bodies);
        grow(&mut state.damage, state.cars.len());
        grow(&mut state.contacts, contacts);
        grow(&mut self.events, ROOM * bodies);
        grow(&mut scratch.placements, bodies);
        grow(&mut scratch.motions, bodies + 1);
        grow(&mut scratch.activity, bodies);
        grow(&mut scratch.islands, bodies);
        grow(&mut scratch.touching_bodies, bodies);
        grow(&mut scratch.touching_cars, state.cars.len());
        grow(&mut scratch.pairs, ROOM * bodies);
        grow(&mut scratch.neighbours, ROOM * bodies);
        grow(&mut scratch.manifolds, contacts);
        grow(&mut scratch.contacts, contacts);
        grow(&mut scratch.blows, contacts);
        grow(&mut scratch.polygon.corners, 32);
        scratch.broad_phase.reserve(bodies);
        if !self.definitions.content().triggers.is_empty() {
            grow(&mut state.overlaps, contacts);
            grow(&mut scratch.overlaps, contacts);
        }
    }
}

impl Definitions {
    pub(super) fn scene<'a>(&'a self, bodies: &'a [crate::body::BodyState], placements: &'a [Placement]) -> Scene<'a> {
        Scene {
            scenery: self.scenery(),
            models: &self.bodies,
            bodies,
            placements,
            cars_touch: self.content().rules.contact,
        }
    }
}

impl State {
    /// The velocity of what a car stands on, if all of it stands on one body.
    #[inline]
    pub(super) fn ground_velocity(&self, wheels: core::ops::Range<usize>, position: Vec3) -> Vec3 {
        let (first, last) = (self.wheels[wheels.start].ground, self.wheels[wheels.end - 1].ground);
        let ground = self.bodies.get(usize::from(first)).filter(|ground| first == last && ground.exists());
        let at = |ground: &crate::body::BodyState| {
            ground.velocity + ground.angular_velocity().cross(position - ground.pose.position)
        };
        ground.map_or(Vec3::ZERO, |ground| at(ground).map(|part| part.limit(crate::body::MAX_SPEED)))
    }
}
