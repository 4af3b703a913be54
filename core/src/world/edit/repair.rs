//! Repairing a car, over time or at once.

use super::editor::Editor;
use super::wheels;
use crate::damage::DamageState;
use crate::math::Fx;
use crate::world::event::EventKind;

/// Takes a repair that is under way one tick further.
pub(super) fn continue_repair(editor: &mut Editor<'_>, slot: usize) {
    let ticks = editor.state.cars[slot].repair_ticks;
    debug_assert!(ticks > 0);
    if ticks == 1 {
        return finish_repair(editor, slot);
    }
    editor.state.cars[slot].repair_ticks -= 1;
    if let Some(mut damage) = editor.state.damage_of(slot) {
        damage.mend(Fx::ratio(i64::from(ticks) - 1, ticks.into()));
        editor.state.set_damage(damage);
    }
}

pub(super) fn finish_repair(editor: &mut Editor<'_>, slot: usize) {
    let Editor { definitions, state, events, .. } = editor;
    state.cars[slot].repair_ticks = 0;
    state.set_damage(DamageState::intact(slot as u16));
    wheels::reattach(definitions, state, slot);
    wheels::inflate(definitions, state, slot);
    events.report(EventKind::Repaired { car: slot as u16 });
}
