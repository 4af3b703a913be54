//! Making, driving and removing joints.

use super::editor::{Editor, slot_of};
use crate::Invalid;
use crate::body::{BodyId, LEVEL, Locks, wake};
use crate::math::Pose;
use crate::solver::{DriveState, JointKind, JointMotor, JointSpawn, JointState};
use crate::world::capacity;
use crate::world::state::State;

const NEEDS_A_HINGE: &str = "needs a hinge, and no hinge joins these bodies";

/// The slots of the two ends of a joint.
fn joint_slots(state: &State, body: BodyId, other: Option<BodyId>) -> Result<[u16; 2], Invalid> {
    slot_of(state, body, "body")?;
    let Some(other) = other else { return Ok([body.slot, LEVEL]) };
    slot_of(state, other, "other")?;
    Ok([body.slot, other.slot])
}

/// Adds a joint, and returns its row.
pub(super) fn join<'a>(editor: &'a mut Editor<'_>, spawn: &JointSpawn) -> Result<&'a mut JointState, Invalid> {
    let Editor { definitions, state, .. } = editor;
    let slots = joint_slots(state, spawn.body, spawn.other)?;
    let bodies = slots.map(|slot| state.bodies.get(usize::from(slot)));
    let moves = bodies.iter().flatten().any(|body| !definitions.bodies[usize::from(body.model)].is_platform());
    Invalid::unless(moves, "body", "cannot be moved, and neither can the other; give one of them a mass")?;
    let is_out = bodies.iter().flatten().any(|body| body.is_taken_out());
    Invalid::unless(!is_out, "body", "or the other is out of the world; put it back first")?;
    Invalid::count("joints", state.joints.len() + 1, capacity::JOINTS)?;
    let joint = JointState::new(spawn, bodies.map(|body| body.map_or(Pose::IDENTITY, |body| body.pose)))?;
    let index = state.joints.len();
    let mut drive = DriveState::new(index, spawn.break_force, spawn.break_torque)?;
    Invalid::unless(spawn.motor.is_none() || matches!(spawn.kind, JointKind::Hinge { .. }), "motor", NEEDS_A_HINGE)?;
    drive.set_motor(spawn.motor);

    state.joints.push(joint);
    if !drive.is_idle() {
        state.drives.push(drive);
        wake_both(state, slots);
    }
    Ok(&mut state.joints[index])
}

fn wake_both(state: &mut State, slots: [u16; 2]) {
    for slot in slots {
        wake(&mut state.bodies, slot);
    }
}

/// Removes the joints that `goes` picks by their place and row. Every removal comes here, since the drives name
/// their joints by place and must be renumbered.
pub(crate) fn remove_joints(State { joints, drives, .. }: &mut State, goes: impl Fn(usize, &JointState) -> bool) {
    let mut removed = 0;
    let mut counted = 0;
    drives.retain_mut(|drive| {
        let index = usize::from(drive.joint);
        removed += (counted..index).filter(|&earlier| goes(earlier, &joints[earlier])).count();
        counted = index;
        drive.joint -= removed as u16;
        !goes(index, &joints[index])
    });
    let mut indices = 0..;
    joints.retain(|joint| !goes(indices.next().unwrap_or(0), joint));
}

/// Removes the joints between a body and another, or the level. Hitches and locks stay.
pub(super) fn unjoin(editor: &mut Editor<'_>, body: BodyId, other: Option<BodyId>) -> Result<(), Invalid> {
    let state = &*editor.state;
    let [a, b] = joint_slots(state, body, other)?;
    let between = |joint: &JointState| joint.is_from_command() && (joint.bodies == [a, b] || joint.bodies == [b, a]);
    Invalid::unless(state.joints.iter().any(between), "body", "is not joined to the other")?;
    editor.wake_around(a.into());
    remove_joints(editor.state, |_, joint| between(joint));
    Ok(())
}

/// Sets the motor of each hinge between two bodies, so that it turns `body` against `other`.
pub(super) fn set_motor(
    state: &mut State,
    body: BodyId,
    other: Option<BodyId>,
    motor: Option<JointMotor>,
) -> Result<(), Invalid> {
    let [a, b] = joint_slots(state, body, other)?;
    let between = |joint: &JointState| joint.is_hinge() && (joint.bodies == [a, b] || joint.bodies == [b, a]);
    Invalid::unless(state.joints.iter().any(between), "motor", NEEDS_A_HINGE)?;
    let reversed = |motor: JointMotor| JointMotor { speed: -motor.speed, angle: motor.angle.map(|it| -it), ..motor };
    for (index, joint) in state.joints.iter().enumerate().filter(|(_, joint)| between(joint)) {
        let place = state.drives.partition_point(|drive| usize::from(drive.joint) < index);
        if DriveState::position(&state.drives, index).is_none() {
            state.drives.insert(place, DriveState::new(index, None, None)?);
        }
        state.drives[place].set_motor(if joint.bodies[0] == a { motor } else { motor.map(reversed) });
    }
    state.drives.retain(|drive| !drive.is_idle());
    wake_both(state, [a, b]);
    Ok(())
}

/// Fails if the world has no room for the joint that a free body needs to take these locks.
pub(super) fn check_room_for_locks(state: &State, locks: Locks) -> Result<(), Invalid> {
    let has_room = locks == Locks::NONE || state.joints.len() < capacity::JOINTS;
    Invalid::unless(has_room, "lock", "takes up a joint, and the world has as many as it holds")
}

/// Replaces the joint by which the solver knows a body's locks.
pub(super) fn set_locks(state: &mut State, slot: u16, locks: Locks) {
    remove_joints(state, |_, joint| joint.is_lock() && joint.bodies[0] == slot);
    if locks != Locks::NONE {
        state.joints.push(JointState::lock(slot, locks));
    }
}
