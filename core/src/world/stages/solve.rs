//! Solving the bodies that touch, and moving every body to where the solver took it.

use super::contacts::Constraints;
use crate::body::{BodyState, LEVEL, Layers};
use crate::collision::{Manifold, Scene};
use crate::fx;
use crate::geometry::Ray;
use crate::math::Fx;
use crate::solver::{Group, Motion, Wheels};
use crate::world::definitions::Definitions;

/// Solves the bodies in the slots `touching`, which touch or are joined, together and in shorter substeps.
pub(crate) fn solve_touching(
    definitions: &Definitions,
    wheels: impl Wheels,
    Constraints { contacts, joints, linkages, .. }: &mut Constraints,
    touching: &[u16],
    motions: &mut [Motion],
) {
    let [_, substep] = &definitions.substeps;
    Group { bodies: touching, contacts, joints, linkages, wheels }.solve(motions, substep);
}

/// Lets the spin of each of the `awake` bodies precess.
pub(crate) fn precess(scene: &Scene<'_>, seconds: Fx, awake: impl Iterator<Item = u16>, motions: &mut [Motion]) {
    for slot in awake {
        let motion = &mut motions[usize::from(slot)];
        if !motion.mass.is_zero() {
            motion.precess(scene.model(slot), seconds);
        }
    }
}

/// Holds back a body whose centre is about to cross the level.
///
/// Contacts are found along the path that a body has at the start of the tick. One that is knocked off that path, spins fast, or is
/// crushed against a thin wall, could otherwise end up behind it.
pub(crate) fn stop_tunnelling(scene: &Scene<'_>, touching: &[u16], manifolds: &[Manifold], motions: &mut [Motion]) {
    /// How far short of the surface a body is stopped, and how deep an overlap counts as being crushed, in m.
    const SLOP: Fx = fx!(0.005);
    /// Beyond this turn in a tick, in radians, a contact's points are no longer where the solver takes them to be.
    const MOST_FOLLOWED_TURN: Fx = fx!(0.5);
    let mut manifolds = manifolds.iter().filter(|manifold| manifold.bodies[1] == LEVEL).peekable();
    for &slot in touching {
        let mut crushed = false;
        while let Some(manifold) = manifolds.next_if(|manifold| manifold.bodies[0] <= slot) {
            crushed |= manifold.points().iter().any(|point| point.gap < -SLOP);
        }
        let model = scene.model(slot);
        let placement = &scene.placements[usize::from(slot)];
        let motion = &mut motions[usize::from(slot)];
        let strayed = (motion.moved - placement.travel).largest() > placement.margin
            || motion.turned.largest() > MOST_FOLLOWED_TURN;
        if !(crushed || strayed) || model.is_platform() || scene.mask(slot) & Layers::LEVEL == 0 {
            continue;
        }
        let ray = Ray::new(scene.bodies[usize::from(slot)].pose.position, motion.moved, motion.moved.length());
        if let Some((hit, _)) = scene.scenery.cast(&ray) {
            motion.moved = ray.at((hit.distance - SLOP).max(Fx::ZERO)) - ray.origin();
            motion.velocity -= hit.normal * hit.normal.dot(motion.velocity).min(Fx::ZERO);
        }
    }
}

/// Writes the solver's poses and velocities of the `awake` bodies into the state.
pub(crate) fn move_bodies(motions: &[Motion], awake: impl Iterator<Item = u16>, bodies: &mut [BodyState]) {
    for slot in awake.map(usize::from) {
        motions[slot].finish(&mut bodies[slot]);
    }
}
