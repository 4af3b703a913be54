//! Joints' motors, and joints that break.

use crate::body::{BodyState, LEVEL, wake};
use crate::collision::Scene;
use crate::math::Fx;
use crate::solver::{DriveState, Joint, JointState, Motion};
use crate::world::definitions::Definitions;
use crate::world::edit::{Editor, remove_joints};
use crate::world::event::EventKind;

/// The lighter of a joint's bodies' own masses, in kg, leaving out what cannot be moved.
pub(crate) fn lighter_mass(scene: &Scene<'_>, bodies: [u16; 2]) -> Fx {
    let masses = bodies.into_iter().filter(|&slot| slot != LEVEL).map(|slot| scene.mass(slot));
    masses.filter(|mass| mass.is_positive()).min().unwrap_or_default()
}

/// Gives the prepared joints their motors and strengths.
pub(crate) fn add_drives(
    definitions: &Definitions,
    scene: &Scene<'_>,
    joints: &[JointState],
    drives: &[DriveState],
    motions: &[Motion],
    prepared: &mut [Joint],
) {
    if drives.is_empty() {
        return;
    }
    let [_, substep] = &definitions.substeps;
    for joint in prepared {
        if let Some(index) = DriveState::position(drives, joint.index) {
            joint.add_drive(&drives[index], &joints[joint.index], scene, motions, substep);
        }
    }
}

/// Warm-starts the prepared joints' rows from the impulses in the state.
pub(crate) fn recall_impulses(scene: &Scene<'_>, joints: &[JointState], prepared: &mut [Joint]) {
    for joint in prepared {
        joint.impulses_from_state(lighter_mass(scene, joints[joint.index].bodies));
    }
}

/// Keeps the joints' impulses for the next tick's warm start.
pub(crate) fn store_impulses(scene: &Scene<'_>, solved: &mut [Joint], joints: &mut [JointState]) {
    for joint in solved {
        let state = &mut joints[joint.index];
        joint.impulses_to_state(lighter_mass(scene, state.bodies));
        joint.finish(state);
    }
}

/// Keeps the motors' impulses for the next tick, and the bodies that they turn awake, however slowly that is.
pub(crate) fn store_drives(
    solved: &[Joint],
    joints: &[JointState],
    drives: &mut [DriveState],
    bodies: &mut [BodyState],
) {
    for joint in solved {
        let (Some(drive), Some(index)) = (&joint.drive, DriveState::position(drives, joint.index)) else { continue };
        drive.finish(&mut drives[index]);
        if drive.is_turning() {
            for slot in joints[joint.index].bodies {
                wake(bodies, slot);
            }
        }
    }
}

/// Removes the joints that gave way in this tick. No joint may have come or gone since they were solved.
pub(crate) fn break_joints(editor: &mut Editor<'_>, solved: &[Joint]) {
    let is_broken = |joint: &Joint| joint.drive.as_ref().is_some_and(|drive| drive.is_broken);
    if !solved.iter().any(is_broken) {
        return;
    }
    for joint in solved.iter().filter(|joint| is_broken(joint)) {
        let row = editor.state.joints[joint.index];
        let (body, other) = row.ids(&editor.state.bodies);
        let point = editor.state.bodies[usize::from(body.slot)].pose.to_world(row.anchors[0]);
        editor.events.report(EventKind::JointBroken { body, other, point });
        for slot in row.bodies {
            wake(&mut editor.state.bodies, slot);
        }
    }
    remove_joints(editor.state, |index, _| {
        solved.binary_search_by_key(&index, |joint| joint.index).is_ok_and(|place| is_broken(&solved[place]))
    });
}
