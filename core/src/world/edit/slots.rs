//! Which slot and generation a new body gets.
//!
//! A crash changes no id but those of its own debris. Cars and props take no notice of debris, and each car's debris
//! has slots of its own above them.

use super::bodies::despawn_prop;
use super::editor::Editor;
use crate::body::{BodyId, BodyState};
use crate::world::capacity;
use crate::world::state::State;

/// Debris starts at a multiple of this many slots, and at least half as many above the last car or prop. So a game can
/// spawn a few more without displacing any.
const HEADROOM: usize = 16;

/// The lowest slot that is free, unless the table is full.
pub(crate) fn free_slot<T>(table: &[T], exists: impl Fn(&T) -> bool, capacity: usize) -> Option<usize> {
    table.iter().position(|row| !exists(row)).or(Some(table.len())).filter(|&slot| slot < capacity)
}

/// Counts from 1, since 0 marks a free row.
pub(crate) fn next_generation(last: &mut u16) -> u16 {
    *last = last.wrapping_add(1).max(1);
    *last
}

/// The id for a new body, unless the world is full. Debris that holds the slot of a car or prop vanishes.
pub(crate) fn claim_slot(editor: &mut Editor<'_>, body: &BodyState) -> Option<BodyId> {
    if body.is_debris() {
        return debris_id(editor.state, body.car.into());
    }
    let slot = free_slot(&editor.state.bodies, is_car_or_prop, capacity::BODIES)?;
    if editor.state.bodies.get(slot).is_some_and(BodyState::exists) {
        despawn_prop(editor, slot);
    }
    Some(BodyId { slot: slot as u16, generation: next_generation(&mut editor.state.header.bodies_spawned) })
}

fn is_car_or_prop(body: &BodyState) -> bool {
    body.exists() && !body.is_debris()
}

/// The id for a piece that comes off a car. Of `n` cars, each owns every `n`th slot above the cars and props, and its
/// debris takes the first of those that is free.
fn debris_id(state: &State, car: usize) -> Option<BodyId> {
    /// Sets the generations of debris, which come from the tick, apart from those of the first 32,767 spawns.
    const DEBRIS: u16 = 1 << 15;
    let used = state.bodies.iter().rposition(is_car_or_prop).map_or(0, |last| last + 1);
    let first = (used + HEADROOM / 2).next_multiple_of(HEADROOM) + car;
    let mut slots = (first..capacity::BODIES).step_by(state.cars.len());
    let slot = slots.find(|&slot| !state.bodies.get(slot).is_some_and(BodyState::exists))?;
    Some(BodyId { slot: slot as u16, generation: DEBRIS | state.header.tick as u16 })
}
