//! Bodies that their joints pull taut.
//!
//! A force `F` at a lever `r` turns a body back like a spring of `K = F · r` for each radian. Levers are found only once
//! a tick, so that spring acts late, and the light links of a loaded chain would flutter until it flew apart. Taking
//! it implicitly adds `K Δt²` to the body's inertia, and damps its spin (Andrews, Teichmann and Kry, 2017).

use super::joints::lighter_mass;
use crate::body::{BodyKind, LEVEL};
use crate::collision::Scene;
use crate::fx;
use crate::math::{Fx, Packed, Vec3};
use crate::solver::{JointState, Motion};
use crate::world::definitions::Definitions;
use alloc::vec::Vec;

/// The most that is added to the square of a radius of gyration, in m².
const MOST_ADDED: Fx = fx!(10000);
/// A body on one joint, such as a door or a pendulum, is left alone unless this share of its inertia would be added.
const LEAST_SHARE_ALONE: Fx = fx!(0.25);
/// Bounds the ratio of a joint's unit mass to that of one of its bodies, which is infinite for a platform.
const MOST_MASS_SHARE: Fx = fx!(2);
/// How much of a tick the spring is late by, at most.
const LAG: Fx = Fx::HALF;

/// What one body's joints do to it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tension {
    /// `K Δt²` for each unit of its mass, about each of its axes, in m².
    added: Vec3,
    joints: u16,
}

/// Gives each of the `awake` bodies that is pulled taut the inertia and the damping that keep it steady.
pub(crate) fn steady_taut_bodies(
    definitions: &Definitions,
    joints: &[JointState],
    scene: &Scene<'_>,
    awake: impl Iterator<Item = u16>,
    tensions: &mut Vec<Tension>,
    motions: &mut [Motion],
) {
    if joints.is_empty() {
        return;
    }
    tensions.clear();
    tensions.resize(scene.bodies.len(), Tension::default());
    let scale = definitions.substeps[1].rate * definitions.clock.seconds.squared();
    let basis = |slot: u16| &scene.placements[usize::from(slot)].basis;
    for joint in joints.iter().filter(|joint| !joint.is_lock()) {
        let [x, y, z, ..] = joint.impulses.map(Packed::get);
        let on_first = Vec3::new(x, y, z) * scale;
        let unit_mass = lighter_mass(scene, joint.bodies);
        for (side, slot) in joint.bodies.into_iter().enumerate().filter(|&(_, slot)| slot != LEVEL) {
            let pull =
                if side == 0 { on_first } else { -basis(slot).to_local(basis(joint.bodies[0]).to_world(on_first)) };
            let share = unit_mass.div_within(motions[usize::from(slot)].mass, MOST_MASS_SHARE);
            let Vec3 { x, y, z } = pull.scale(joint.anchors[side]) * share;
            let tension = &mut tensions[usize::from(slot)];
            tension.added = (tension.added + Vec3::new(y + z, z + x, x + y)).map(|part| part.limit(MOST_ADDED));
            tension.joints += 1;
        }
    }
    for slot in awake.map(usize::from) {
        let (motion, tension, body) = (&mut motions[slot], &tensions[slot], &scene.bodies[slot]);
        let added_share = tension.added.max(Vec3::ZERO).scale(motion.inverse_inertia);
        let least = if tension.joints > 1 { Fx::ZERO } else { LEAST_SHARE_ALONE };
        if added_share.largest() > least && body.is(BodyKind::Prop) && !motion.mass.is_zero() {
            let kept = added_share.map(|share| (Fx::ONE + share).recip());
            motion.inverse_inertia = motion.inverse_inertia.scale(kept);
            motion.angular_acceleration = motion.angular_acceleration.scale(kept);
            motion.spin = motion.spin.scale(kept.map(|kept| Fx::ONE.lerp(kept, LAG)));
        }
    }
}
