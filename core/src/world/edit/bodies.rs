//! Adding, joining and removing bodies.

use super::editor::Editor;
use crate::Invalid;
use crate::body::{BodyId, BodyKind, BodyState, LEVEL, MAX_SPEED, MAX_SPIN};
use crate::math::{Pose, Vec3};
use crate::solver::{JointSpawn, JointState};
use crate::work::price;
use crate::world::capacity;
use crate::world::command::PropSpawn;
use crate::world::event::EventKind;
use crate::world::state::State;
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

pub(super) fn check_motion(velocity: Vec3, angular_velocity: Vec3) -> Result<(), Invalid> {
    velocity.validate("velocity", MAX_SPEED, "m/s")?;
    angular_velocity.validate("angular_velocity", MAX_SPIN.half(), "rad/s")
}

/// The slot of a body, or an error at `path` if it is gone.
pub(super) fn slot_of(state: &State, id: BodyId, path: &str) -> Result<usize, Invalid> {
    let slot = usize::from(id.slot);
    let exists = state.bodies.get(slot).is_some_and(|body| body.exists() && body.id(slot) == id);
    Invalid::unless(exists, path, "does not exist").map(|()| slot)
}

/// The slots of the two ends of a joint.
fn joint_slots(state: &State, body: BodyId, other: Option<BodyId>) -> Result<[u16; 2], Invalid> {
    slot_of(state, body, "body")?;
    let Some(other) = other else { return Ok([body.slot, LEVEL]) };
    slot_of(state, other, "other")?;
    Ok([body.slot, other.slot])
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

/// Removes a body with its contacts and joints. It leaves the triggers that it is in.
pub(super) fn remove_body(editor: &mut Editor<'_>, slot: usize) {
    editor.wake_around(slot);
    let Editor { state, events, .. } = editor;
    let State { overlaps, bodies, .. } = state;
    overlaps.retain(|&overlap| {
        let leaves = usize::from(overlap.body) == slot;
        if leaves {
            events.report(EventKind::trigger_left(overlap, bodies));
        }
        !leaves
    });
    state.contacts.retain(|contact| !contact.bodies.contains(&(slot as u16)));
    state.joints.retain(|joint| !joint.bodies.contains(&(slot as u16)));
    free_row(&mut state.bodies, slot, BodyState::exists);
}

pub(super) fn spawn_prop(editor: &mut Editor<'_>, spawn: &PropSpawn) -> Result<(), Invalid> {
    let model = usize::from(spawn.model);
    Invalid::unless(model < editor.definitions.content().props.len(), "model", "is not in the catalogue")?;
    spawn.pose.validate()?;
    check_motion(spawn.velocity, spawn.angular_velocity)?;
    let origin = Pose { rotation: spawn.pose.rotation.normalized(), ..spawn.pose };
    let pose = origin.then(&Pose::at(editor.definitions.bodies[model].mass_centre));
    let spin = pose.rotation.basis().to_local(spawn.angular_velocity);
    let body = BodyState { velocity: spawn.velocity, spin, ..BodyState::new(BodyKind::Prop, spawn.model, pose) };
    let body = add_body(editor, body).ok_or_else(world_is_full)?;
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

/// Adds a joint, and returns its row.
pub(super) fn join<'a>(editor: &'a mut Editor<'_>, spawn: &JointSpawn) -> Result<&'a mut JointState, Invalid> {
    let Editor { definitions, state, .. } = editor;
    let bodies = joint_slots(state, spawn.body, spawn.other)?.map(|slot| state.bodies.get(usize::from(slot)));
    let moves = bodies.iter().flatten().any(|body| !definitions.bodies[usize::from(body.model)].is_platform());
    Invalid::unless(moves, "body", "cannot be moved, and neither can the other; give one of them a mass")?;
    Invalid::count("joints", state.joints.len() + 1, capacity::JOINTS)?;
    let joint = JointState::new(spawn, bodies.map(|body| body.map_or(Pose::IDENTITY, |body| body.pose)))?;
    let index = state.joints.len();
    state.joints.push(joint);
    Ok(&mut state.joints[index])
}

/// Removes the joints between a body and another, or the level. Hitches stay.
pub(super) fn unjoin(editor: &mut Editor<'_>, body: BodyId, other: Option<BodyId>) -> Result<(), Invalid> {
    let state = &*editor.state;
    let [a, b] = joint_slots(state, body, other)?;
    let between = |joint: &JointState| joint.hitch == 0 && (joint.bodies == [a, b] || joint.bodies == [b, a]);
    Invalid::unless(state.joints.iter().any(between), "body", "is not joined to the other")?;
    editor.wake_around(a.into());
    editor.state.joints.retain(|joint| !between(joint));
    Ok(())
}
