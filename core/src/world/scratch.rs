//! Buffers and caches. They may be thrown away between any two ticks without changing a bit of the outcome.

use super::capacity;
use super::command::Command;
use super::definitions::Definitions;
use super::event::{EventKind, EventLog};
use super::stages::cars::Demands;
use super::stages::contacts::{Constraints, NarrowPhase};
use super::stages::impacts::PendingImpact;
use super::stages::loads::Loads;
use super::stages::restless::Restless;
use super::stages::sleep::{Activity, IslandNode};
use super::stages::tension::Tension;
use super::stages::triggers::TriggerBuffers;
use super::stages::wheels::WheelBuffers;
use super::state::State;
use crate::body::BodyId;
use crate::buffer::grow;
use crate::collision::{BroadPhase, Overlap, Placement};
use crate::damage::FurtherWheelsRow;
use crate::geometry::Nearby;
use crate::math::{Lanes, Vec3};
use crate::solver::Motion;
use crate::vehicle::Input;
use crate::work::Meter;
use alloc::vec::Vec;

#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    pub(crate) work: Meter,
    /// Which back end runs the kernels.
    pub(crate) lanes: Lanes,

    pub(crate) restless: Restless,
    /// By body slot.
    pub(crate) placements: Vec<Placement>,
    /// By body slot, and then one that stands still for the level.
    pub(crate) motions: Vec<Motion>,
    /// By body slot.
    pub(crate) activity: Vec<Activity>,
    /// By body slot.
    pub(crate) islands: Vec<IslandNode>,

    pub(crate) broad_phase: BroadPhase,
    /// The bodies whose bounds overlap, in order, the lower slot first.
    pub(crate) pairs: Vec<[u16; 2]>,
    pub(crate) overlaps: Vec<Overlap>,
    pub(crate) triggers: TriggerBuffers,
    pub(crate) narrow_phase: NarrowPhase,
    pub(crate) loads: Loads,
    /// By body slot.
    pub(crate) tensions: Vec<Tension>,
    pub(crate) constraints: Constraints,
    /// The slots of the bodies that are solved together.
    pub(crate) touching: Vec<u16>,
    pub(crate) impacts: Vec<PendingImpact>,

    pub(crate) demands: Demands,
    pub(crate) wheels: WheelBuffers,
    /// By car slot: where each was before this tick moved it.
    pub(crate) departures: Vec<Vec3>,

    pub(crate) requests: Requests,
    /// The inputs as a game's components have overridden them.
    pub(crate) inputs: Vec<Input>,

    pub(crate) frozen: crate::frozen::Scratch,
}

/// What a game's components have asked for in this tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Requests {
    /// By car slot.
    pub(crate) inputs: Vec<Input>,
    /// By seat.
    pub(crate) seat_inputs: Vec<Input>,
    pub(crate) forces: Vec<AppliedForce>,
    /// Each with the index of the component that gave it.
    pub(crate) commands: Vec<(u8, Command)>,
    pub(crate) events: Vec<EventKind>,
    /// A copy of the table of state, so that a component can change its own while it reads the world.
    pub(crate) table: Vec<u64>,
}

/// A component's force and torque on a body, as the accelerations that they give it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AppliedForce {
    pub(crate) body: BodyId,
    /// Along the world's axes, in m/s².
    pub(crate) linear: Vec3,
    /// About the body's own axes, in rad/s².
    pub(crate) angular: Vec3,
}

/// Sizes the buffers to the state, with room for a crash, so that a warm tick allocates nothing.
pub(crate) fn make_room(definitions: &Definitions, state: &mut State, scratch: &mut Scratch, events: &mut EventLog) {
    /// Pairs and events for each body, and pieces of debris for each car, that there is room for.
    const ROOM: usize = 8;
    /// How many cars may shed that much debris at once.
    const CRASHING_CARS: usize = 16;
    scratch.demands.fit(state.cars.len(), state.wheels.len());
    scratch.departures.resize(state.cars.len(), Vec3::ZERO);
    if scratch.narrow_phase.nearby.len() >= state.bodies.len() {
        return;
    }
    let bodies = (state.bodies.len() + ROOM * state.cars.len().min(CRASHING_CARS)).min(capacity::BODIES);
    let contacts = 2 * bodies + ROOM;
    scratch.narrow_phase.nearby.resize_with(bodies, || Nearby::new(&definitions.content().level));
    grow(&mut state.bodies, bodies);
    grow(&mut state.damage, state.cars.len());
    grow(&mut state.further_wheels, FurtherWheelsRow::most_among(state.wheels.len()));
    (definitions.revision.make_room)(state, scratch, contacts);
    events.reserve(ROOM * bodies);
    grow(&mut scratch.placements, bodies);
    grow(&mut scratch.motions, bodies + 1);
    grow(&mut scratch.activity, bodies);
    grow(&mut scratch.islands, bodies);
    grow(&mut scratch.touching, bodies);
    grow(&mut scratch.pairs, ROOM * bodies);
    grow(&mut scratch.narrow_phase.neighbours, ROOM * bodies);
    grow(&mut scratch.impacts, contacts);
    scratch.broad_phase.reserve(bodies);
    scratch.restless.reserve(bodies);
    scratch.triggers.reserve(bodies);
    if !definitions.content().triggers.is_empty() {
        grow(&mut state.overlaps, contacts);
        grow(&mut scratch.overlaps, contacts);
    }
}

/// Takes the memory for so many contacts.
pub(super) fn make_room_for_contacts(state: &mut State, scratch: &mut Scratch, contacts: usize) {
    let bodies = state.bodies.capacity();
    grow(&mut state.manifolds, contacts);
    grow(&mut scratch.constraints.manifolds, contacts);
    scratch.constraints.contacts.reserve(contacts, bodies);
    grow(&mut scratch.tensions, bodies);
    scratch.loads.reserve(contacts, bodies);
}
