//! What an edit works on.

use crate::world::definitions::Definitions;
use crate::world::event::EventLog;
use crate::world::state::State;

/// A world without its scratch. An edit may reach any table of the state, since removing a body touches most of them.
pub(in crate::world) struct Editor<'a> {
    pub(in crate::world) definitions: &'a Definitions,
    pub(in crate::world) state: &'a mut State,
    pub(in crate::world) events: &'a mut EventLog,
}
