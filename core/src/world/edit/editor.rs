//! What an edit works on.

use crate::Invalid;
use crate::body::BodyId;
use crate::work::{Meter, price};
use crate::world::definitions::Definitions;
use crate::world::event::EventLog;
use crate::world::state::State;

/// A world without its scratch. An edit may reach any table of the state, since removing a body touches most of them.
pub(crate) struct Editor<'a> {
    pub(crate) definitions: &'a Definitions,
    pub(crate) state: &'a mut State,
    pub(crate) events: &'a mut EventLog,
    pub(crate) work: &'a Meter,
}

impl Editor<'_> {
    /// Pays for a search of the tables that mention bodies, and says whether the budget covers it.
    pub(crate) fn afford_search(&self) -> bool {
        let State { bodies, cars, contacts, manifolds, joints, overlaps, laps, settings, targets, triggers, .. } =
            &*self.state;
        let rows = bodies.len() + cars.len() + contacts.len() + joints.len() + overlaps.len() + laps.len();
        self.work.spend(rows + manifolds.len() + settings.len() + targets.len() + triggers.len(), price::ROW)
    }

    /// Pays for a search of the whole road for the place of a car.
    pub(crate) fn charge_road_search(&self) {
        let sections = self.definitions.content().course.as_ref().map_or(0, |course| course.road.len());
        self.work.charge(sections, price::NODE);
    }

    /// Wakes what may rest on or hang from the body in a slot. Call it before that is moved, changed or removed.
    pub(crate) fn wake_around(&mut self, slot: usize) {
        // Whatever follows searches the tables too.
        self.afford_search();
        self.work.charge(self.state.bodies.len(), price::NODE);
        (self.definitions.revision.wake_around)(self.definitions, self.state, slot);
    }
}

/// The slot of a body, or an error at `path` if it is gone.
pub(super) fn slot_of(state: &State, id: BodyId, path: &str) -> Result<usize, Invalid> {
    let slot = usize::from(id.slot);
    let exists = state.bodies.get(slot).is_some_and(|body| body.exists() && body.id(slot) == id);
    Invalid::unless(exists, path, "does not exist").map(|()| slot)
}
