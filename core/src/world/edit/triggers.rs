//! Spawning, moving and removing triggers.

use super::editor::{Editor, slot_of};
use crate::Invalid;
use crate::body::{BodyId, LEVEL};
use crate::collision::{Overlap, TriggerSpawn, TriggerState};
use crate::math::Pose;
use crate::world::capacity;
use crate::world::event::EventKind;
use crate::world::state::State;
use alloc::vec::Vec;

/// Reports that bodies have left the triggers, for the overlaps that `ends` picks, and forgets those.
pub(super) fn leave_all(Editor { state, events, .. }: &mut Editor<'_>, ends: impl Fn(Overlap) -> bool) {
    let State { overlaps, bodies, .. } = state;
    overlaps.retain(|&overlap| {
        if ends(overlap) {
            events.report(EventKind::trigger_left(overlap, bodies));
        }
        !ends(overlap)
    });
}

/// The slot of the body that a trigger is to be fixed to; [`LEVEL`] for none.
fn carrier(state: &State, body: Option<BodyId>) -> Result<u16, Invalid> {
    body.map_or(Ok(LEVEL), |body| slot_of(state, body, "body").map(|slot| slot as u16))
}

fn store(state: &mut State, row: TriggerState) {
    match state.triggers.binary_search_by_key(&row.number, |row| row.number) {
        Ok(index) => state.triggers[index] = row,
        Err(index) => state.triggers.insert(index, row),
    }
}

pub(super) fn spawn_trigger(editor: &mut Editor<'_>, spawn: &TriggerSpawn) -> Result<(), Invalid> {
    let Editor { definitions, state, .. } = editor;
    let fixed = definitions.content().triggers.len();
    let is_free = usize::from(spawn.trigger) >= fixed && TriggerState::find(&state.triggers, spawn.trigger).is_none();
    Invalid::unless(is_free, "trigger", "is taken; choose a number that neither the content nor a spawn has")?;
    let spawned = state.triggers.len() - state.triggers.partition_point(|row| usize::from(row.number) < fixed);
    Invalid::count("triggers", spawned + 1, capacity::SPAWNED_TRIGGERS)?;
    let row = TriggerState::spawned(spawn, carrier(state, spawn.body)?)?;
    store(state, row);
    Ok(())
}

pub(super) fn move_trigger(
    editor: &mut Editor<'_>,
    number: u16,
    pose: Pose,
    body: Option<BodyId>,
) -> Result<(), Invalid> {
    let Editor { definitions, state, .. } = editor;
    let row = match definitions.content().triggers.get(usize::from(number)) {
        Some(trigger) => Some(TriggerState::of_content(number, trigger)),
        None => TriggerState::find(&state.triggers, number).copied(),
    };
    let row = row.ok_or_else(|| Invalid::new("trigger", "does not exist"))?.moved(pose, carrier(state, body)?)?;
    store(state, row);
    Ok(())
}

pub(super) fn remove_trigger(editor: &mut Editor<'_>, number: u16) -> Result<(), Invalid> {
    Invalid::unless(editor.state.has_trigger(editor.definitions, number), "trigger", "does not exist")?;
    remove(editor, &[number]);
    Ok(())
}

/// Removes the triggers that are fixed to the body in a slot.
pub(super) fn remove_carried(editor: &mut Editor<'_>, slot: u16) {
    let carried: Vec<u16> = editor.state.triggers.iter().filter(|row| row.body == slot).map(|row| row.number).collect();
    if !carried.is_empty() {
        remove(editor, &carried);
    }
}

/// Removes the triggers with these numbers, which are in order. Those of the content keep a row that says so.
fn remove(editor: &mut Editor<'_>, numbers: &[u16]) {
    leave_all(editor, |overlap| numbers.binary_search(&overlap.trigger).is_ok());
    let fixed = editor.definitions.content().triggers.len();
    let (listed, spawned) = numbers.split_at(numbers.partition_point(|&number| usize::from(number) < fixed));
    for &number in listed {
        store(editor.state, TriggerState::removed(number));
    }
    editor.state.triggers.retain(|row| spawned.binary_search(&row.number).is_err());
}
