//! The collision stages of a tick: from where bodies are to the constraints between them.

use super::scratch::{Activity, Scratch};
use super::state::State;
use super::{Event, EventKind, World};
use crate::body::{BodyKind, Ghost, LEVEL};
use crate::collision::{Overlap, Placement};
use crate::fx;
use crate::geometry::Ray;
use crate::math::Fx;
use crate::solver::{Contact, Joint, Motion};

impl World {
    /// Finds where every body is going, and which are near each other.
    pub(super) fn place_bodies(&mut self) {
        let Self { state, scratch, definitions, .. } = self;
        scratch.placements.clear();
        scratch.motions.clear();
        for body in &state.bodies {
            let model = body.exists().then(|| &definitions.bodies[usize::from(body.model)]);
            scratch
                .placements
                .push(model.map_or(Placement::NOWHERE, |model| Placement::new(body, model, definitions.clock.seconds)));
            scratch.motions.push(model.map_or_else(Motion::default, |model| Motion::new(body, model)));
        }
        scratch.motions.push(Motion::default());
        scratch.broad_phase.find_pairs(&scratch.placements, &mut scratch.pairs);
        scratch.joined.clear();
        let joined = state.joints.iter().filter(|joint| joint.collide == 0).map(|joint| joint.bodies);
        scratch.joined.extend(joined.map(|[a, b]| [a.min(b), a.max(b)]));
        scratch.joined.sort_unstable();
    }

    /// Makes solid again each car that was put down and is now clear of all others but those that it is joined to.
    pub(super) fn clear_ghosts(&mut self) {
        let State { bodies, joints, .. } = &mut self.state;
        for slot in 0..bodies.len() as u16 {
            let in_the_way = |&[a, b]: &[u16; 2]| {
                (a == slot || b == slot)
                    && [a, b].iter().all(|&each| {
                        bodies[usize::from(each)].is(BodyKind::Car) && bodies[usize::from(each)].ghost != Ghost::RETIRED
                    })
                    && !joints.iter().any(|joint| joint.bodies == [a, b] || joint.bodies == [b, a])
            };
            if bodies[usize::from(slot)].ghost == Ghost::UNTIL_CLEAR && !self.scratch.pairs.iter().any(in_the_way) {
                bodies[usize::from(slot)].ghost = Ghost::NO;
            }
        }
    }

    /// Builds the contacts and joints, and marks the bodies that must be solved together.
    pub(super) fn collide(&mut self) {
        let Self { state, scratch, definitions, .. } = self;
        let Scratch { placements, motions, activity, builder, manifolds, neighbours, .. } = scratch;
        let scene = definitions.scene(&state.bodies, placements);
        manifolds.clear();
        neighbours.clear();
        let mut pairs = scratch.pairs.iter().peekable();
        // Each body's pairs, and then the level, so that manifolds come out in the order of the state's contacts.
        for slot in 0..state.bodies.len() as u16 {
            while let Some(&[a, b]) = pairs.next_if(|pair| pair[0] == slot) {
                let idle = [a, b].iter().all(|&each| activity[usize::from(each)] == Activity::Idle);
                if idle || !scene.may_touch(a, b) || scratch.joined.binary_search(&[a, b]).is_ok() {
                    continue;
                }
                builder.between(&scene, [a, b], manifolds);
                for [own, other] in [[a, b], [b, a]].into_iter().filter(|pair| scene.body(pair[0]).0.is(BodyKind::Car))
                {
                    activity[usize::from(own)] = Activity::Touching;
                    neighbours.extend(scene.bears_wheels(other, own).then_some([own, other]));
                }
            }
            if activity[usize::from(slot)] != Activity::Idle && !scene.body(slot).1.is_platform() {
                let (placement, nearby, before) =
                    (&placements[usize::from(slot)], &mut scratch.nearby[usize::from(slot)], manifolds.len());
                scene.scenery.refresh(nearby, &placement.bounds, placement.travel);
                builder.with_level(&scene, slot, nearby, manifolds);
                if manifolds.len() > before {
                    activity[usize::from(slot)] = Activity::Touching;
                }
            }
        }
        neighbours.sort_unstable();

        scratch.contacts.clear();
        for manifold in manifolds.iter_mut() {
            let [a, b] = manifold.bodies;
            manifold.recall(&state.contacts, &placements[usize::from(a)].basis);
            let own = &scene.body(a).1.material;
            let (friction, restitution) = if b == LEVEL {
                (
                    own.friction * definitions.catalogue.surfaces[usize::from(manifold.surface)].forward_grip,
                    own.restitution,
                )
            } else {
                let other = &scene.body(b).1.material;
                (own.friction.wide(other.friction).sqrt(), own.restitution.max(other.restitution))
            };
            scratch.contacts.push(Contact::new(manifold, &scene, motions, friction, restitution));
        }

        scratch.joints.clear();
        for (index, joint) in state.joints.iter().enumerate() {
            let slots = joint.bodies.map(usize::from);
            let awake = slots.map(|slot| activity.get(slot).is_some_and(|&activity| activity != Activity::Idle));
            if awake.contains(&true) {
                scratch.joints.push(Joint::new(index, joint, &scene, motions));
                (0..2).filter(|&side| awake[side]).for_each(|side| activity[slots[side]] = Activity::Touching);
            }
        }
    }

    /// Reports the bodies that have entered and left triggers.
    pub(super) fn check_triggers(&mut self) {
        let Self { state, scratch, definitions, events } = self;
        if definitions.content().triggers.is_empty() {
            return;
        }
        let now = &mut scratch.overlaps;
        definitions.triggers.find_overlaps(
            &definitions.scene(&state.bodies, &scratch.placements),
            &mut scratch.builder.narrow,
            now,
        );
        now.truncate(Self::MAX_CONTACTS);
        for (list, other, entered) in [(&state.overlaps, &*now, false), (&*now, &state.overlaps, true)] {
            let changed = list.iter().filter(|overlap| other.binary_search(overlap).is_err());
            events.extend(
                changed.map(|&overlap| Event { tick: state.header.tick, kind: state.trigger_event(overlap, entered) }),
            );
        }
        state.overlaps.clone_from(now);
    }

    /// Holds back a body whose centre is about to cross the level.
    ///
    /// Contacts are found along the path that a body has at the start of the tick. One that is knocked off that path,
    /// or crushed against a thin wall, could otherwise end up behind it.
    pub(super) fn stop_tunnelling(&mut self) {
        /// How far short of the surface, in m, it is stopped.
        const SHORT: Fx = fx!(0.005);
        let Self { state, scratch, definitions, .. } = self;
        let mut manifolds = scratch.manifolds.iter().filter(|manifold| manifold.bodies[1] == LEVEL).peekable();
        for &slot in &scratch.touching_bodies {
            let mut crushed = false;
            while let Some(manifold) = manifolds.next_if(|manifold| manifold.bodies[0] <= slot) {
                crushed |= manifold.points().iter().any(|point| point.gap < -SHORT);
            }
            let (body, placement) = (&state.bodies[usize::from(slot)], &scratch.placements[usize::from(slot)]);
            let (model, motion) =
                (&definitions.bodies[usize::from(body.model)], &mut scratch.motions[usize::from(slot)]);
            let strayed = (motion.moved - placement.travel).largest() > placement.margin;
            if !(crushed || strayed) || model.is_platform() || model.material.mask & crate::body::Layers::LEVEL == 0 {
                continue;
            }
            let ray = Ray::new(body.pose.position, motion.moved, motion.moved.length());
            if let Some((strike, _)) = definitions.scenery().cast(&ray) {
                motion.moved = ray.at((strike.distance - SHORT).max(Fx::ZERO)) - ray.origin();
                motion.velocity -= strike.normal * strike.normal.dot(motion.velocity).min(Fx::ZERO);
            }
        }
    }
}

impl State {
    pub(super) fn trigger_event(&self, Overlap { body, trigger }: Overlap, entered: bool) -> EventKind {
        let row = &self.bodies[usize::from(body)];
        let (body, car) = (row.id(body.into()), row.is(BodyKind::Car).then_some(row.car));
        if entered {
            EventKind::TriggerEntered { trigger, body, car }
        } else {
            EventKind::TriggerLeft { trigger, body, car }
        }
    }
}
