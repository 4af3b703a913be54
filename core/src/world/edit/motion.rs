//! Setting bodies moving: velocities, impulses and platforms' targets.

use super::editor::Editor;
use crate::body::{BodyModel, MAX_SPEED, TargetState};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::world::query::Body;
use crate::world::state::State;
use crate::{Invalid, fx};
use alloc::format;

/// An angular velocity about the world's axes as the spin of a body that is turned so, if a body can spin that fast.
pub(crate) fn checked_spin(model: &BodyModel, rotation: Quat, angular_velocity: Vec3) -> Result<Vec3, Invalid> {
    /// So that the fastest spin can be read and given back, in spite of rounding.
    const SLACK: Fx = fx!(0.001);
    let most = model.most_spin;
    let too_fast = || {
        let Vec3 { x, y, z } = angular_velocity;
        let problem = format!("is [{x}, {y}, {z}]; it must be within {most:.0} rad/s about each of the body's axes");
        Invalid::new("angular_velocity", problem)
    };
    angular_velocity.validate("", most * 2, "").map_err(|_| too_fast())?;
    let spin = rotation.basis().to_local(angular_velocity);
    if spin.largest() > most + SLACK {
        return Err(too_fast());
    }
    Ok(spin.map(|part| part.limit(most)))
}

pub(super) fn set_motion(
    Editor { definitions, state, .. }: &mut Editor<'_>,
    slot: usize,
    velocity: Vec3,
    angular_velocity: Vec3,
) -> Result<(), Invalid> {
    let body = &mut state.bodies[slot];
    velocity.validate("velocity", MAX_SPEED, "m/s")?;
    let model = &definitions.bodies[usize::from(body.model)];
    body.spin = (definitions.revision.checked_spin)(model, body.pose.rotation, angular_velocity)?;
    body.velocity = velocity;
    body.still_ticks = 0;
    drop_target(state, slot);
    Ok(())
}

pub(super) fn drop_target(state: &mut State, slot: usize) {
    state.targets.retain(|target| target.body as usize != slot);
}

/// The body in a slot, if an impulse can move it.
fn pushable<'a>(editor: &'a Editor<'_>, slot: usize) -> Result<Body<'a>, Invalid> {
    let body = Body::in_slot(editor.definitions, editor.state, slot).filter(|body| !body.is_platform());
    let body = body.ok_or_else(|| Invalid::new("body", "is a platform; set its motion, or give it a target"))?;
    Invalid::unless(!body.is_taken_out(), "body", "is out of the world; put it back first").map(|()| body)
}

pub(super) fn apply_impulse(
    editor: &mut Editor<'_>,
    slot: usize,
    impulse: Vec3,
    point: Option<Vec3>,
) -> Result<(), Invalid> {
    /// The longest lever, in m.
    const REACH: Fx = fx!(1000);
    let body = pushable(editor, slot)?;
    let mass = body.mass();
    impulse.validate("impulse", mass * MAX_SPEED, &format!("N·s for a mass of {mass} kg"))?;
    point.map_or(Ok(()), |point| point.validate("point", Pose::RANGE, "m"))?;
    let kick = impulse.map(|part| part / mass);
    let arm = point.map_or(Vec3::ZERO, |point| (point - body.pose().position).map(|part| part.limit(REACH)));
    change_velocities(editor, slot, kick, arm.cross(kick));
    Ok(())
}

pub(super) fn apply_angular_impulse(editor: &mut Editor<'_>, slot: usize, impulse: Vec3) -> Result<(), Invalid> {
    /// For each kilogram, in m²/s.
    const MOST: Fx = fx!(10000);
    let mass = pushable(editor, slot)?.mass();
    impulse.validate("angular_impulse", mass * MOST, &format!("N·m·s for a mass of {mass} kg"))?;
    change_velocities(editor, slot, Vec3::ZERO, impulse.map(|part| part / mass));
    Ok(())
}

/// Applies a linear and an angular impulse, each for one kilogram and along the world's axes.
fn change_velocities(Editor { definitions, state, .. }: &mut Editor<'_>, slot: usize, linear: Vec3, angular: Vec3) {
    let body = &mut state.bodies[slot];
    let BodyModel { inverse_inertia, most_spin, .. } = definitions.bodies[usize::from(body.model)];
    let angular = body.pose.rotation.basis().to_local(angular);
    let gained: Vec3 =
        [0, 1, 2].map(|axis| angular[axis].div_within(inverse_inertia[axis].recip(), most_spin * 2)).into();
    body.velocity = (body.velocity + linear).map(|part| part.limit(MAX_SPEED));
    body.spin = (body.spin + gained).map(|part| part.limit(most_spin));
    body.still_ticks = 0;
}

pub(super) fn move_to(editor: &mut Editor<'_>, slot: usize, pose: Pose, seconds: Fx) -> Result<(), Invalid> {
    let Editor { definitions, state, .. } = editor;
    let is_platform = definitions.bodies[usize::from(state.bodies[slot].model)].is_platform();
    Invalid::unless(is_platform, "body", "has a mass, and only a platform follows a target; teleport or push it")?;
    pose.validate()?;
    Invalid::range("seconds", seconds, Fx::ZERO, fx!(86400), "s")?;
    let target = TargetState {
        pose: Pose { rotation: pose.rotation.normalized(), ..pose },
        ticks_left: (seconds * definitions.clock.rate).round().max(1) as u32,
        body: slot as u32,
    };
    match state.targets.binary_search_by_key(&target.body, |row| row.body) {
        Ok(index) => state.targets[index] = target,
        Err(index) => state.targets.insert(index, target),
    }
    Ok(())
}
