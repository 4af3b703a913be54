//! The narrow phase, and the constraints that it hands to the solver.

use super::contact::Contact;
use super::manifold::{ContactState, Manifold, ManifoldBuilder};
use crate::body::{BodyKind, LEVEL};
use crate::collision::Scene;
use crate::geometry::NearbyLimits;
use crate::solver::{Joint, JointState, Motion};
use crate::vehicle::Surface;
use crate::world::stages::contacts::NarrowPhase;
use crate::world::stages::sleep::Activity;
use alloc::vec::Vec;

/// What the solver works on in this tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constraints {
    /// In the order of their bodies.
    pub(crate) manifolds: Vec<Manifold>,
    /// One for each manifold.
    pub(crate) contacts: Vec<Contact>,
    pub(crate) joints: Vec<Joint>,
}

/// Finds where bodies touch each other and the level, and marks the cars that must be solved with the rest.
pub(crate) fn find_manifolds(
    scene: &Scene<'_>,
    pairs: &[[u16; 2]],
    joints: &[JointState],
    builder: &mut ManifoldBuilder,
    NarrowPhase { nearby, neighbours, joined, .. }: &mut NarrowPhase,
    activity: &mut [Activity],
    manifolds: &mut Vec<Manifold>,
) {
    debug_assert!(pairs.is_sorted());
    joined.clear();
    let exempt = joints.iter().filter(|joint| joint.collide == 0).map(|joint| joint.bodies);
    joined.extend(exempt.map(|[a, b]| [a.min(b), a.max(b)]));
    joined.sort_unstable();
    manifolds.clear();
    neighbours.clear();

    let mut pairs = pairs.iter().peekable();
    // Each body's pairs, and then the level, so that manifolds come out in the order of the state's contacts.
    for slot in 0..scene.bodies.len() as u16 {
        while let Some(&[a, b]) = pairs.next_if(|pair| pair[0] == slot) {
            let idle = [a, b].iter().all(|&each| activity[usize::from(each)] == Activity::Idle);
            if idle || !scene.may_touch(a, b) || joined.binary_search(&[a, b]).is_ok() {
                continue;
            }
            builder.between(scene, [a, b], manifolds);
            if scene.work().is_exhausted() {
                return;
            }
            for [own, other] in [[a, b], [b, a]] {
                if scene.bodies[usize::from(own)].is(BodyKind::Car) {
                    activity[usize::from(own)] = Activity::Touching;
                    if super::wheel::bears_wheels(scene, other, own) {
                        neighbours.push([own, other]);
                    }
                }
            }
        }
        if activity[usize::from(slot)] != Activity::Idle && !scene.model(slot).is_platform() {
            let placement = &scene.placements[usize::from(slot)];
            let nearby = &mut nearby[usize::from(slot)];
            let before = manifolds.len();
            scene.scenery.refresh(nearby, &placement.bounds, placement.travel, NearbyLimits::NONE);
            builder.with_level(scene, slot, nearby, manifolds);
            if scene.work().is_exhausted() {
                return;
            }
            if manifolds.len() > before {
                activity[usize::from(slot)] = Activity::Touching;
            }
        }
    }
    neighbours.sort_unstable();
    debug_assert!(manifolds.is_sorted_by_key(|manifold| manifold.bodies));
}

/// Makes a constraint of each manifold, warm-started from the `remembered` contacts of the last tick.
pub(crate) fn prepare_contacts(
    scene: &Scene<'_>,
    surfaces: &[Surface],
    remembered: &[ContactState],
    motions: &mut [Motion],
    Constraints { manifolds, contacts, .. }: &mut Constraints,
) {
    contacts.clear();
    for manifold in manifolds {
        let [a, b] = manifold.bodies;
        manifold.recall(remembered, &scene.placements[usize::from(a)].basis);
        let own = &scene.model(a).material;
        let (friction, restitution) = if b == LEVEL {
            (own.friction * surfaces[usize::from(manifold.surface)].forward_grip, own.restitution)
        } else {
            let other = &scene.model(b).material;
            (own.friction.wide(other.friction).sqrt(), own.restitution.max(other.restitution))
        };
        contacts.push(Contact::new(manifold, scene, motions, friction, restitution));
    }
}
