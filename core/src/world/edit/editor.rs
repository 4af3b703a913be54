//! What an edit works on.

use crate::world::definitions::Definitions;
use crate::world::event::EventLog;
use crate::world::state::State;

/// A world without its scratch. An edit may reach any table of the state, since removing a body touches most of them.
pub(crate) struct Editor<'a> {
    pub(crate) definitions: &'a Definitions,
    pub(crate) state: &'a mut State,
    pub(crate) events: &'a mut EventLog,
}

impl Editor<'_> {
    /// Wakes what may rest on or hang from the body in a slot. Call it before that is moved, changed or removed.
    pub(crate) fn wake_around(&mut self, slot: usize) {
        (self.definitions.revision.wake_around)(self.definitions, self.state, slot);
    }
}
