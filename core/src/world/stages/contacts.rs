//! The narrow phase, and the constraints that it hands to the solver.

use super::sleep::Activity;
use crate::body::{BodyKind, LEVEL};
use crate::collision::{DEEP_OVERLAP, Manifold, ManifoldBuilder, ManifoldState, Scene, part_sideways};
use crate::fx;
use crate::geometry::Nearby;
use crate::math::{Fx, Vec3};
use crate::solver::{Contacts, Joint, JointState, Linkages, Motion};
use crate::vehicle::Surface;
use crate::work::price;
use crate::world::capacity;
use alloc::vec::Vec;
use core::cell::Cell;

/// The narrow phase's buffers, and what it finds out for the wheels.
#[derive(Clone, Debug, Default)]
pub(crate) struct NarrowPhase {
    pub(crate) builder: ManifoldBuilder,
    /// By body slot: the pieces of the level near it.
    pub(crate) nearby: Vec<Nearby>,
    /// A car's body and each that its wheels may stand on, in order.
    pub(crate) neighbours: Vec<[u16; 2]>,
    /// Pairs that a joint keeps from colliding, in order.
    pub(crate) joined: Vec<[u16; 2]>,
}

/// What the solver works on in this tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constraints {
    /// In the order of their bodies.
    pub(crate) manifolds: Vec<Manifold>,
    /// One for each manifold.
    pub(crate) contacts: Contacts,
    pub(crate) joints: Vec<Joint>,
    pub(crate) linkages: Linkages,
}

/// What the narrow phase reads.
pub(crate) struct Search<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) motions: &'a [Motion],
    /// In order. They include every body that is not idle.
    pub(crate) slots: &'a [u16],
    pub(crate) pairs: &'a [[u16; 2]],
    pub(crate) joints: &'a [JointState],
    /// The last tick's manifolds.
    pub(crate) remembered: &'a [ManifoldState],
}

/// Finds where bodies touch each other and the level, and marks the cars that must be solved with the rest.
pub(crate) fn find_manifolds(
    Search { scene, motions, slots, pairs, joints, mut remembered }: Search<'_>,
    NarrowPhase { builder, nearby, neighbours, joined }: &mut NarrowPhase,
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
    let body_tests = Cell::new(capacity::SHAPE_TESTS);
    let level_tests = Cell::new(capacity::SHAPE_TESTS);
    let mut room = capacity::CONTACTS;

    let mut slots = slots.iter().copied().peekable();
    let mut pairs = pairs.iter().peekable();
    // Each body's pairs, and then the level, so that manifolds come out in the order of the state's.
    while let Some(slot) = slots.peek().copied().into_iter().chain(pairs.peek().map(|pair| pair[0])).min() {
        slots.next_if_eq(&slot);
        while let Some(&pair @ [a, b]) = pairs.next_if(|pair| pair[0] == slot) {
            let idle = pair.iter().all(|&each| activity[usize::from(each)] == Activity::Idle);
            if idle || joined.binary_search(&pair).is_ok() {
                continue;
            }
            let first = manifolds.len();
            if scene.may_touch(a, b) {
                if room > 0 {
                    reuse_or_find(scene, pair, &mut remembered, manifolds, |manifolds| {
                        builder.between(scene, pair, &body_tests, manifolds);
                        part_sideways(scene, motions[usize::from(a)].acceleration, manifolds, first);
                    });
                    manifolds.truncate(first + room);
                    room -= manifolds.len() - first;
                }
            } else if !scene.is_own_debris(a, b) {
                continue;
            }
            if scene.work().is_exhausted() {
                return;
            }
            // A wheel that is inside another body would be thrown by its faces.
            let is_inside = manifolds[first..].iter().any(|manifold| manifold.least_gap() < -DEEP_OVERLAP);
            for [own, other] in [[a, b], [b, a]] {
                if scene.bodies[usize::from(own)].is(BodyKind::Car) {
                    activity[usize::from(own)] = Activity::Touching;
                    if !is_inside && bears_wheels(scene, other, own) {
                        neighbours.push([own, other]);
                    }
                }
            }
        }
        if activity[usize::from(slot)] != Activity::Idle && !scene.model(slot).is_platform() {
            let placement = &scene.placements[usize::from(slot)];
            let nearby = &mut nearby[usize::from(slot)];
            let first = manifolds.len();
            scene.scenery.refresh(nearby, &placement.bounds, placement.travel, capacity::NEARBY);
            reuse_or_find(scene, [slot, LEVEL], &mut remembered, manifolds, |manifolds| {
                builder.with_level(scene, slot, nearby, &level_tests, manifolds);
            });
            // A car's wheels still need them.
            if !scene.bodies[usize::from(slot)].is(BodyKind::Car) {
                nearby.release_excess();
            }
            if scene.work().is_exhausted() {
                return;
            }
            if manifolds.len() > first {
                activity[usize::from(slot)] = Activity::Touching;
            }
        }
    }
    neighbours.sort_unstable();
    debug_assert!(manifolds.is_sorted_by_key(|manifold| manifold.bodies));
}

/// Adds the manifolds of a pair: the last tick's if it has hardly moved, and otherwise those that `find` adds.
/// `remembered` moves on to the rows of the pairs that follow.
#[inline]
fn reuse_or_find(
    scene: &Scene<'_>,
    pair: [u16; 2],
    remembered: &mut &[ManifoldState],
    manifolds: &mut Vec<Manifold>,
    find: impl FnOnce(&mut Vec<Manifold>),
) {
    let earlier = remembered.iter().take_while(|row| row.bodies < pair).count();
    let count = remembered[earlier..].iter().take_while(|row| row.bodies == pair).count();
    let last = &remembered[earlier..earlier + count.min(ManifoldBuilder::MOST_FOR_A_PAIR)];
    *remembered = &remembered[earlier + count..];

    let first = manifolds.len();
    let is_reusable = last.first().is_some_and(|row| {
        let expected = drift(scene, pair, |slot| {
            let placement = &scene.placements[slot];
            (placement.travel, placement.turn)
        });
        row.drift.get() + expected < ManifoldState::MOST_DRIFT && row.models == models(scene, pair)
    });
    if is_reusable {
        scene.work().charge(last.len(), price::MANIFOLD);
        manifolds.extend(last.iter().map(Manifold::reused));
    } else {
        find(manifolds);
        manifolds[first..].iter_mut().for_each(|manifold| manifold.recall(last));
    }
    let was_touching = last.iter().any(|row| row.touching != 0);
    manifolds[first..].iter_mut().for_each(|manifold| manifold.was_touching = was_touching);
}

/// The models of a pair's bodies; 0 for the level.
#[inline]
pub(super) fn models(scene: &Scene<'_>, pair: [u16; 2]) -> [u16; 2] {
    pair.map(|slot| scene.bodies.get(usize::from(slot)).map_or(0, |body| body.model))
}

/// About how far any point of one body goes against the other, in m, given each body's travel and turn by its slot.
#[inline]
pub(super) fn drift(scene: &Scene<'_>, pair: [u16; 2], step: impl Fn(usize) -> (Vec3, Vec3)) -> Fx {
    /// A small body counts as this large, in m, so that a normal is not reused while it turns far.
    const LEAST_LEVER: Fx = fx!(0.5);
    let swing = |slot: u16, turn: Vec3| turn.abs().dot(scene.model(slot).levers.max(Vec3::splat(LEAST_LEVER)));
    let (travel, turn) = step(pair[0].into());
    if pair[1] == LEVEL {
        return travel.largest() + swing(pair[0], turn);
    }
    let (other_travel, other_turn) = step(pair[1].into());
    (travel - other_travel).largest() + swing(pair[0], turn) + swing(pair[1], other_turn)
}

/// Whether a car's wheels roll on a body. They pass through a prop of under a fiftieth of the car's mass, so that a
/// cone or a crate is knocked away by the chassis and does not throw the car, unless it lies flat like a plank.
fn bears_wheels(scene: &Scene<'_>, ground: u16, car: u16) -> bool {
    /// The cosine of the most that a flat body is tilted against the car: 45°.
    const LYING: Fx = fx!(0.7);
    /// A prop bears a car of up to so many times its own mass.
    const MOST_MASS_RATIO: i32 = 50;
    let (body, model, placement) = scene.body(ground);
    if model.is_platform() || body.is_debris() || scene.mass(ground) * MOST_MASS_RATIO >= scene.mass(car) {
        return true;
    }
    let up = placement.basis.to_local(scene.placements[usize::from(car)].basis.y);
    let axis = up.largest_axis();
    let size = model.half_size;
    up[axis].abs() > LYING && size[axis] * 2 <= size[(axis + 1) % 3].min(size[(axis + 2) % 3])
}

/// Gives each manifold its friction, restitution and rolling resistance.
pub(crate) fn mix_materials(scene: &Scene<'_>, surfaces: &[Surface], manifolds: &mut [Manifold]) {
    for manifold in manifolds {
        let own = scene.model(manifold.bodies[0]);
        let resistance = |surface: u8| surfaces[usize::from(surface)].rolling_resistance;
        if manifold.bodies[1] == LEVEL {
            manifold.friction = own.material.friction * surfaces[usize::from(manifold.surface)].forward_grip;
            manifold.restitution = own.material.restitution;
            manifold.rolling_resistance = own.rolling_radius * resistance(manifold.surface);
            continue;
        }
        let other = scene.model(manifold.bodies[1]);
        let frictions = [own.material.friction, other.material.friction];
        manifold.friction =
            if frictions[0] == frictions[1] { frictions[0] } else { frictions[0].wide(frictions[1]).sqrt() };
        manifold.restitution = own.material.restitution.max(other.material.restitution);
        // Only a prop has a surface of its own.
        for (round, ground) in [(own, manifold.bodies[1]), (other, manifold.bodies[0])] {
            if round.rolling_radius.is_positive() && scene.bodies[usize::from(ground)].is(BodyKind::Prop) {
                let lever = round.rolling_radius * resistance(scene.model(ground).material.surface);
                manifold.rolling_resistance = manifold.rolling_resistance.max(lever);
            }
        }
    }
}

/// Makes a constraint of each joint that has a body awake, and marks those bodies to be solved with the rest.
pub(crate) fn prepare_joints(
    scene: &Scene<'_>,
    joints: &[JointState],
    motions: &[Motion],
    activity: &mut [Activity],
    prepared: &mut Vec<Joint>,
) {
    prepared.clear();
    for (index, joint) in joints.iter().enumerate() {
        let mut any_awake = false;
        for slot in joint.bodies {
            if let Some(activity) = activity.get_mut(usize::from(slot)).filter(|doing| **doing != Activity::Idle) {
                *activity = Activity::Touching;
                any_awake = true;
            }
        }
        if any_awake {
            prepared.push(Joint::new(index, joint, scene, motions));
        }
    }
}
