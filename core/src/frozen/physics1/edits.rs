//! What this revision's edits share across the whole world: waking, slots and random numbers.

use crate::body::{BodyId, BodyState};
use crate::math::Random;
use crate::world::capacity;
use crate::world::definitions::Definitions;
use crate::world::edit::{Editor, free_slot, next_generation};
use crate::world::game::Stage;
use crate::world::state::State;

/// Wakes every body, since something has gone that any of them may have rested on.
pub(super) fn wake_all(_: &Definitions, state: &mut State, _: usize) {
    for body in &mut state.bodies {
        body.still_ticks = 0;
    }
}

/// The lowest free slot and the next generation, for any kind of body.
pub(super) fn claim_slot(Editor { state, .. }: &mut Editor<'_>, _: &BodyState) -> Option<BodyId> {
    let slot = free_slot(&state.bodies, BodyState::exists, capacity::BODIES)?;
    Some(BodyId { slot: slot as u16, generation: next_generation(&mut state.header.bodies_spawned) })
}

/// All components draw from the world's one sequence.
pub(super) fn with_random(state: &State, _: usize, _: Stage, turn: &mut dyn FnMut(&mut Random)) -> Random {
    let mut random = state.header.random;
    turn(&mut random);
    random
}
