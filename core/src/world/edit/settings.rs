//! Changing the world's gravity, and the settings of one body.

use super::editor::Editor;
use super::joints;
use crate::Invalid;
use crate::body::{BodySetting, Locks, SettingsState, check_gravity};
use crate::math::Vec3;
use crate::world::definitions::Definitions;
use crate::world::state::State;

pub(super) fn set_gravity(Editor { definitions, state, .. }: &mut Editor<'_>, gravity: Vec3) -> Result<(), Invalid> {
    check_gravity(gravity)?;
    if gravity == state.gravity(definitions) {
        return Ok(());
    }
    state.changed_gravity.clear();
    if gravity != definitions.content().gravity {
        state.changed_gravity.push(gravity);
    }
    for body in &mut state.bodies {
        body.still_ticks = 0;
    }
    Ok(())
}

pub(super) fn set_body(editor: &mut Editor<'_>, slot: usize, setting: BodySetting) -> Result<(), Invalid> {
    let model = &editor.definitions.bodies[usize::from(editor.state.bodies[slot].model)];
    setting.validate(model.is_platform())?;
    let is_locked =
        SettingsState::find(&editor.state.settings, slot as u16).is_some_and(|row| row.locks() != Locks::NONE);
    if let (BodySetting::Lock(locks), false) = (setting, is_locked) {
        joints::check_room_for_locks(editor.state, locks)?;
    }
    if store(editor.definitions, editor.state, slot, setting) {
        editor.wake_around(slot);
    }
    Ok(())
}

/// Stores a valid setting, and says whether that changed anything. A body with only the usual settings has no row.
pub(super) fn store(definitions: &Definitions, state: &mut State, slot: usize, setting: BodySetting) -> bool {
    let usual = SettingsState::usual(slot as u16, &definitions.bodies[usize::from(state.bodies[slot].model)]);
    let place = state.settings.binary_search_by_key(&usual.body, |row| row.body);
    let old = place.map_or(usual, |index| state.settings[index]);
    let mut new = old;
    new.set(setting);
    match (place, new == usual) {
        (Ok(index), true) => _ = state.settings.remove(index),
        (Ok(index), false) => state.settings[index] = new,
        (Err(index), false) => state.settings.insert(index, new),
        (Err(_), true) => {}
    }
    if new.locks() != old.locks() {
        joints::set_locks(state, usual.body, new.locks());
    }
    new != old
}
