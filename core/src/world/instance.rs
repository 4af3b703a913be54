//! [`World`] itself: what it holds, and the plainest ways to read it.

use super::capacity;
use super::definitions::Definitions;
use super::edit::Editor;
use super::event::{Event, EventLog, Impact, Refusal};
use super::query::{self, Body, RayHit};
use super::race::Marshal;
use super::scratch::Scratch;
use super::state::State;
use crate::body::BodyId;
use crate::geometry::Ray;
use crate::math::{Fx, Lanes, Vec3};
use crate::work::Meter;
use alloc::sync::Arc;

/// One simulation.
///
/// A tick is a pure function of the definitions, the state, the inputs and the commands. Nothing else changes a world,
/// so any two that are given the same reach the same [`Checksum`](super::Checksum).
#[derive(Clone)]
pub struct World {
    pub(crate) definitions: Arc<Definitions>,
    pub(crate) state: State,
    pub(crate) scratch: Scratch,
    pub(crate) events: EventLog,
}

impl World {
    /// The most cars and trailers at one time. A spawn beyond that is refused.
    pub const MAX_CARS: usize = capacity::CARS;
    /// The most bodies, cars included. A spawn beyond that is refused, and a part that comes off vanishes at once.
    pub const MAX_BODIES: usize = capacity::BODIES;
    /// The most joints, hitches and locked bodies included. A join beyond that is refused, and a hitch takes no trailer.
    pub const MAX_JOINTS: usize = capacity::JOINTS;
    /// The most contacts between bodies, and the most bodies in triggers. Lower slots come first, and the rest go
    /// unnoticed. Physics 1 still solves further contacts, but without a warm start.
    pub const MAX_CONTACTS: usize = capacity::CONTACTS;

    pub(crate) fn empty(definitions: Arc<Definitions>) -> Self {
        Self { definitions, state: State::default(), scratch: Scratch::default(), events: EventLog::default() }
    }

    pub(crate) fn editor(&mut self) -> Editor<'_> {
        let Self { definitions, state, scratch, events } = self;
        Editor { definitions, state, events, work: &scratch.work }
    }

    /// What it simulates.
    pub fn definitions(&self) -> &Arc<Definitions> {
        &self.definitions
    }

    /// How many steps it has taken.
    #[doc(alias = "frame")]
    pub fn tick(&self) -> u32 {
        self.state.header.tick
    }

    /// The simulated time, in s.
    pub fn time(&self) -> Fx {
        Fx::ratio(self.tick().into(), self.definitions.content().tick_rate.into())
    }

    /// The index of the preset that cars follow unless they have their own.
    pub fn preset(&self) -> u8 {
        self.state.preset()
    }

    /// What happened in the last step, by stage and then by slot; for a new world, at its start.
    pub fn events(&self) -> &[Event] {
        self.events.list()
    }

    /// The commands that the last step refused, each with its reason. Like the events, a restore clears them.
    pub fn refusals(&self) -> &[Refusal] {
        &self.events.refusals
    }

    /// For each collision among the last step's events, how both sides moved before it. Physics 1 notes none.
    pub fn impacts(&self) -> &[Impact] {
        &self.events.impacts
    }

    /// Its gravity now, in m/s².
    pub fn gravity(&self) -> Vec3 {
        self.state.gravity(&self.definitions)
    }

    /// Whether the game has ended the round, or there is a race and every car in it has finished or retired.
    pub fn is_over(&self) -> bool {
        !self.state.ending.is_empty() || Marshal::is_over(&self.state.racers)
    }

    /// The body with an id, if it still exists.
    pub fn body(&self, id: BodyId) -> Option<Body<'_>> {
        Body::in_slot(&self.definitions, &self.state, id.slot.into()).filter(|body| body.id() == id)
    }

    /// Every body, by slot: cars, props and debris.
    pub fn bodies(&self) -> impl Iterator<Item = Body<'_>> {
        query::bodies(&self.definitions, &self.state)
    }

    /// The first thing that a ray meets. It passes out of a solid that it starts in.
    #[doc(alias = "raycast")]
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        self.cast_ray_where(ray, |_| true)
    }

    /// As [`World::cast_ray`], against the level and those bodies that `counts` accepts.
    #[doc(alias = "raycast", alias = "query_filter")]
    pub fn cast_ray_where(&self, ray: &Ray, counts: impl Fn(&Body<'_>) -> bool) -> Option<RayHit> {
        self.metered(|work| query::cast_ray(&self.definitions, &self.state, ray, work, counts))
    }

    /// Runs a query. A component's is part of the tick's work; between ticks, they may come from many threads at once.
    pub(super) fn metered<T>(&self, query: impl FnOnce(&Meter) -> T) -> T {
        if self.scratch.work.is_running() { query(&self.scratch.work) } else { query(&Meter::default()) }
    }

    /// Chooses the instructions that solve wheels and contacts. It changes no outcome.
    pub fn set_lanes(&mut self, lanes: Lanes) {
        self.scratch.lanes = lanes;
    }

    /// Throws away every buffer and cache. It frees their memory, and changes no outcome.
    pub fn drop_scratch(&mut self) {
        self.scratch = Scratch { lanes: self.scratch.lanes, ..Scratch::default() };
    }
}

impl core::fmt::Debug for World {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("World").field("tick", &self.tick()).field("checksum", &self.checksum()).finish_non_exhaustive()
    }
}
