//! Solving the bodies that touch, and moving every body to where the solver took it.

use super::group::Group;
use super::manifold::Manifold;
use super::narrow_phase::Constraints;
use crate::body::{BodyState, LEVEL, Layers};
use crate::collision::Scene;
use crate::fx;
use crate::geometry::Ray;
use crate::math::{Fx, Pose, Quat};
use crate::solver::{Joint, JointState, Motion, Wheels};
use crate::world::definitions::Definitions;
use crate::world::stages::sleep::Activity;
use alloc::vec::Vec;

/// Solves all bodies that touch or are joined, together and in shorter substeps. Writes their slots to `touching`.
pub(crate) fn solve_touching(
    definitions: &Definitions,
    activity: &[Activity],
    wheels: impl Wheels,
    Constraints { contacts, joints, .. }: &mut Constraints,
    touching: &mut Vec<u16>,
    motions: &mut [Motion],
) {
    touching.clear();
    touching.extend((0..).zip(activity).filter(|(_, doing)| **doing == Activity::Touching).map(|(slot, _)| slot));
    let [_, substep] = &definitions.substeps;
    Group { bodies: touching, contacts, joints, wheels }.solve(motions, substep);
}

/// Holds back a body whose centre is about to cross the level.
///
/// Contacts are found along the path that a body has at the start of the tick. One that is knocked off that path, or
/// crushed against a thin wall, could otherwise end up behind it.
pub(crate) fn stop_tunnelling(scene: &Scene<'_>, touching: &[u16], manifolds: &[Manifold], motions: &mut [Motion]) {
    /// How far short of the surface a body is stopped, and how deep an overlap counts as being crushed, in m.
    const SLOP: Fx = fx!(0.005);
    let mut manifolds = manifolds.iter().filter(|manifold| manifold.bodies[1] == LEVEL).peekable();
    for &slot in touching {
        let mut crushed = false;
        while let Some(manifold) = manifolds.next_if(|manifold| manifold.bodies[0] <= slot) {
            crushed |= manifold.points().iter().any(|point| point.gap < -SLOP);
        }
        let model = scene.model(slot);
        let placement = &scene.placements[usize::from(slot)];
        let motion = &mut motions[usize::from(slot)];
        let strayed = (motion.moved - placement.travel).largest() > placement.margin;
        if !(crushed || strayed) || model.is_platform() || model.material.mask & Layers::LEVEL == 0 {
            continue;
        }
        let ray = Ray::new(scene.bodies[usize::from(slot)].pose.position, motion.moved, motion.moved.length());
        if let Some((hit, _)) = scene.scenery.cast(&ray) {
            motion.moved = ray.at((hit.distance - SLOP).max(Fx::ZERO)) - ray.origin();
            motion.velocity -= hit.normal * hit.normal.dot(motion.velocity).min(Fx::ZERO);
        }
    }
}

/// Writes the solver's poses and velocities into the state.
pub(crate) fn move_bodies(motions: &[Motion], activity: &[Activity], bodies: &mut [BodyState]) {
    for ((body, motion), activity) in bodies.iter_mut().zip(motions).zip(activity) {
        if *activity != Activity::Idle {
            finish(*motion, body);
        }
    }
}

/// Writes the tick's outcome. The spin turns with the body, so there is no gyroscopic torque and no energy from it.
#[inline]
fn finish(mut motion: Motion, body: &mut BodyState) {
    motion.restrain();
    body.pose.position = (body.pose.position + motion.moved).map(|part| part.limit(Pose::RANGE));
    body.pose.rotation = (body.pose.rotation * Quat::from_turn(motion.turned)).renormalized();
    (body.velocity, body.spin) = (motion.velocity, motion.spin);
}

/// Keeps the joints' impulses for the next tick's warm start.
pub(crate) fn store_joints(solved: &[Joint], joints: &mut [JointState]) {
    for joint in solved {
        joint.finish(&mut joints[joint.index]);
    }
}
