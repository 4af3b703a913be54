//! Adding and removing bodies.

use super::editor::Editor;
use super::{joints, motion, settings, triggers};
use crate::Invalid;
use crate::body::{BodyId, BodyKind, BodyState, MAX_SPEED};
use crate::math::Pose;
use crate::work::price;
use crate::world::capacity;
use crate::world::command::PropSpawn;
use crate::world::event::EventKind;
use alloc::format;
use alloc::vec::Vec;
use bytemuck::Zeroable;

pub(super) fn put_row<T: Zeroable + Clone>(table: &mut Vec<T>, slot: usize, row: T) {
    table.resize(table.len().max(slot + 1), T::zeroed());
    table[slot] = row;
}

/// Zeroes a row, and drops the free rows at the table's end.
pub(super) fn free_row<T: Zeroable>(table: &mut Vec<T>, slot: usize, exists: impl Fn(&T) -> bool) {
    table[slot] = T::zeroed();
    table.truncate(table.iter().rposition(exists).map_or(0, |last| last + 1));
}

pub(super) fn world_is_full() -> Invalid {
    Invalid::new("", format!("does not fit: a world holds {} cars and {} bodies", capacity::CARS, capacity::BODIES))
}

/// Adds a body, unless the world is full.
pub(crate) fn add_body(editor: &mut Editor<'_>, mut body: BodyState) -> Option<BodyId> {
    debug_assert!(body.exists());
    editor.work.charge(editor.state.bodies.len(), price::ROW);
    let id = (editor.definitions.revision.claim_slot)(editor, &body)?;
    body.generation = id.generation;
    body.pose.position = body.pose.position.map(|part| part.limit(Pose::RANGE));
    put_row(&mut editor.state.bodies, id.slot.into(), body);
    Some(id)
}

/// Removes a body with its contacts, joints, settings and the triggers that it carries.
/// It leaves the triggers that it is in.
pub(super) fn remove_body(editor: &mut Editor<'_>, slot: usize) {
    editor.wake_around(slot);
    triggers::leave_all(editor, |overlap| usize::from(overlap.body) == slot);
    triggers::remove_carried(editor, slot as u16);
    let state = &mut *editor.state;
    state.forget_contacts(slot as u16);
    joints::remove_joints(state, |_, joint| joint.bodies.contains(&(slot as u16)));
    state.settings.retain(|row| usize::from(row.body) != slot);
    motion::drop_target(state, slot);
    free_row(&mut state.bodies, slot, BodyState::exists);
}

pub(super) fn spawn_prop(editor: &mut Editor<'_>, spawn: &PropSpawn) -> Result<(), Invalid> {
    let model = usize::from(spawn.model);
    Invalid::unless(model < editor.definitions.content().props.len(), "model", "is not in the catalogue")?;
    spawn.pose.validate()?;
    spawn.velocity.validate("velocity", MAX_SPEED, "m/s")?;
    let origin = Pose { rotation: spawn.pose.rotation.normalized(), ..spawn.pose };
    let pose = origin.then(&Pose::at(editor.definitions.bodies[model].mass_centre));
    let spin = (editor.definitions.revision.checked_spin)(
        &editor.definitions.bodies[model],
        pose.rotation,
        spawn.angular_velocity,
    )?;
    let def = &editor.definitions.content().props[model];
    joints::check_room_for_locks(editor.state, def.lock)?;
    let body = BodyState { velocity: spawn.velocity, spin, ..BodyState::new(BodyKind::Prop, spawn.model, pose) };
    let body = add_body(editor, body).ok_or_else(world_is_full)?;
    for setting in def.settings() {
        settings::store(editor.definitions, editor.state, body.slot.into(), setting);
    }
    editor.events.report(EventKind::PropSpawned { body, model: spawn.model });
    Ok(())
}

/// Removes a prop or a piece of debris.
pub(crate) fn despawn_prop(editor: &mut Editor<'_>, slot: usize) {
    let body = &editor.state.bodies[slot];
    debug_assert!(!body.is(BodyKind::Car));
    editor.events.report(EventKind::PropDespawned { body: body.id(slot) });
    remove_body(editor, slot);
}
