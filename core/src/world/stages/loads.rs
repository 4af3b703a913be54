//! Light bodies under heavy loads.
//!
//! An iterative solver passes a load on through a body only as fast as that body's own mass lets it, so a light one is
//! crushed. Here a light body that is jammed between a heavy one and something firm is given more inertia for the tick.
//! It keeps its weight, so forces at rest are exact; and it cannot go anywhere, so little else changes. A body that is
//! free to give way keeps its own mass.

use crate::body::{BodyKind, LEVEL};
use crate::buffer::grow;
use crate::collision::{Manifold, Scene};
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::solver::Motion;
use crate::work::price;
use crate::world::definitions::Definitions;
use crate::world::state::State;
use alloc::vec::Vec;

/// The most times its own mass that the solver lets a body carry.
const MOST_RATIO: i32 = 8;
/// The most mass that a body is given, in kg: that of the heaviest there is.
const MOST_MASS: Fx = fx!(100000);
/// Bodies that move against each other slower than this, in m/s, are at rest together.
const RESTING_SPEED: Fx = fx!(1);
/// The cosine of the widest angle between a push and a support that jams a body: 45°.
const LEAST_OPPOSED: Fx = fx!(0.7);
/// Even without friction, a push and a support jam a body if they are opposed to within this many radians.
const LEAST_FRICTION: Fx = fx!(0.02);
/// How many contacts one load is followed through, and through how many bodies in a row.
const MOST_STEPS: usize = 256;
const MOST_DEPTH: u32 = 32;
/// Ends a list of contacts.
const NO_LINK: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Carrier {
    /// The first of its contacts, as twice the manifold's index plus its side.
    first_link: u32,
    /// The last load that reached it, and whether it was jammed then.
    last_load: u32,
    is_jammed: bool,
    is_joined: bool,
    /// The mass that its loads ask for, in kg.
    needed: Fx,
    /// The mass that it has asked of the bodies under it, while it rests on them, in kg.
    lent: Fx,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Loads {
    /// By body slot.
    carriers: Vec<Carrier>,
    /// For each side of each manifold, the next contact of that body.
    links: Vec<u32>,
}

impl Loads {
    pub(crate) fn reserve(&mut self, contacts: usize, bodies: usize) {
        grow(&mut self.carriers, bodies);
        grow(&mut self.links, 2 * contacts);
    }

    fn link_contacts(&mut self, state: &State, manifolds: &[Manifold]) {
        let unloaded = Carrier {
            first_link: NO_LINK,
            last_load: 0,
            is_jammed: false,
            is_joined: false,
            needed: Fx::ZERO,
            lent: Fx::ZERO,
        };
        self.carriers.clear();
        self.carriers.resize(state.bodies.len(), unloaded);
        self.links.clear();
        for (link, slot) in (0..).zip(manifolds.iter().flat_map(|manifold| manifold.bodies)) {
            let carrier = self.carriers.get_mut(usize::from(slot));
            self.links.push(carrier.map_or(NO_LINK, |carrier| core::mem::replace(&mut carrier.first_link, link)));
        }
        for slot in state
            .joints
            .iter()
            .filter(|joint| !joint.is_lock())
            .flat_map(|joint| joint.bodies)
            .filter(|&slot| slot != LEVEL)
        {
            self.carriers[usize::from(slot)].is_joined = true;
        }
    }
}

/// A heavy body, or a wheel's share of a car, that presses on a light one.
#[derive(Clone, Copy)]
struct Load {
    /// In kg.
    mass: Fx,
    /// The heavy body's slot.
    source: u16,
    /// The light body's.
    carrier: u16,
    push: Push,
    /// Whether it lies on the light body, as opposed to striking it.
    is_resting: bool,
}

#[derive(Clone, Copy)]
struct Push {
    direction: Vec3,
    friction: Fx,
}

/// Gives each light body that is jammed under a load an eighth of that load's mass.
pub(crate) fn brace_light_bodies(
    definitions: &Definitions,
    state: &State,
    scene: &Scene<'_>,
    manifolds: &[Manifold],
    buffers: &mut Loads,
    motions: &mut [Motion],
) {
    if manifolds.is_empty() && state.joints.is_empty() {
        return;
    }
    let pairs = manifolds.chunk_by(|a, b| a.bodies == b.bodies);
    let by_contact = pairs.filter_map(|pair| contact_load(&pair[0], motions));
    let all = by_contact.chain(wheel_loads(definitions, state, scene, motions));
    let mut number = 0;
    for load in all.filter(|load| is_light(scene, motions, load.carrier, load.mass)) {
        if number == 0 {
            buffers.link_contacts(state, manifolds);
        }
        number += 1;
        let mut search = Search { scene, manifolds, motions, buffers, load, number, steps: 0 };
        search.follow(load.carrier, load.push, 0);
        if !scene.work().spend(search.steps, price::PAIR) {
            break;
        }
    }
    if number == 0 {
        return;
    }
    for ((motion, carrier), body) in motions.iter_mut().zip(&buffers.carriers).zip(&state.bodies) {
        // What rests on a body moves with it. By lending it the mass, the two together keep their inertia.
        let mass = (motion.mass - carrier.lent.min(motion.mass.half())).max(carrier.needed);
        if mass != motion.mass && body.asleep == 0 {
            let share = motion.mass / mass;
            motion.mass = mass;
            motion.acceleration = motion.acceleration * share;
            motion.angular_acceleration = motion.angular_acceleration * share;
        }
    }
}

/// Whether a body needs more mass to carry so much. A car never gets any, since its wheels work for each unit of it.
#[inline]
fn is_light(scene: &Scene<'_>, motions: &[Motion], slot: u16, load: Fx) -> bool {
    let mass = motions[usize::from(slot)].mass;
    mass.is_positive() && mass * MOST_RATIO < load && !scene.bodies[usize::from(slot)].is(BodyKind::Car)
}

#[inline]
fn contact_load(manifold: &Manifold, motions: &[Motion]) -> Option<Load> {
    if manifold.bodies[1] == LEVEL {
        return None;
    }
    let [first, second] = manifold.bodies.map(|slot| &motions[usize::from(slot)]);
    let light = usize::from(second.mass < first.mass);
    Some(Load {
        mass: first.mass.max(second.mass),
        source: manifold.bodies[1 - light],
        carrier: manifold.bodies[light],
        push: Push { direction: manifold.normal_toward(light), friction: manifold.friction },
        is_resting: are_at_rest_together(first, second),
    })
}

/// A load for each wheel that stood on a body in the last tick.
fn wheel_loads<'a>(
    definitions: &'a Definitions,
    state: &'a State,
    scene: &'a Scene<'a>,
    motions: &'a [Motion],
) -> impl Iterator<Item = Load> + 'a {
    (0..state.cars.len()).filter(|&slot| state.cars[slot].exists()).flat_map(move |slot| {
        let source = state.cars[slot].body;
        let wheels = &state.wheels[state.wheel_rows(definitions, slot)];
        let grounds =
            wheels.iter().map(|wheel| wheel.ground).filter(|&ground| usize::from(ground) < scene.bodies.len());
        grounds.map(move |carrier| Load {
            mass: motions[usize::from(source)].mass / wheels.len() as i32,
            source,
            carrier,
            push: Push { direction: -scene.placements[usize::from(source)].basis.y, friction: Fx::ONE },
            is_resting: true,
        })
    })
}

#[inline]
fn are_at_rest_together(first: &Motion, second: &Motion) -> bool {
    (first.velocity - second.velocity).largest() < RESTING_SPEED
}

/// Following one load from body to body.
struct Search<'a> {
    scene: &'a Scene<'a>,
    manifolds: &'a [Manifold],
    motions: &'a [Motion],
    buffers: &'a mut Loads,
    load: Load,
    /// Counts the loads, from 1.
    number: u32,
    steps: usize,
}

impl Search<'_> {
    /// Says whether a light body is jammed against something firm, and if so asks for mass for it and those in between.
    fn follow(&mut self, slot: u16, push: Push, depth: u32) -> bool {
        let motion = &self.motions[usize::from(slot)];
        let source = &self.motions[usize::from(self.load.source)];
        let carrier = &mut self.buffers.carriers[usize::from(slot)];
        if carrier.last_load == self.number {
            return carrier.is_jammed;
        }
        carrier.last_load = self.number;
        carrier.is_jammed = false;
        // More mass on a body that outruns its load would be energy from nowhere.
        if depth > MOST_DEPTH || motion.velocity.largest() > source.velocity.largest() + RESTING_SPEED {
            return false;
        }

        let is_joined = carrier.is_joined;
        if self.is_knocked_aside(slot, push) {
            return false;
        }

        // Joints carry a weight, as a bridge's do. A gate that is pushed from the side swings freely.
        let is_weight = push.direction.dot(source.acceleration) > source.acceleration.largest() * LEAST_OPPOSED;
        let mut is_jammed = is_joined && self.load.is_resting && is_weight;
        let mut link = self.buffers.carriers[usize::from(slot)].first_link;
        while let Some((support, onward)) = self.next_contact(&mut link) {
            if jams(push, onward) {
                is_jammed |= self.is_firm(support, motion, onward, depth);
            }
        }
        if is_jammed {
            self.ask_for_mass(slot);
        }
        is_jammed
    }

    /// Moves on along a body's contacts. Gives the other body, and the push on that.
    fn next_contact(&mut self, link: &mut u32) -> Option<(u16, Push)> {
        if *link == NO_LINK || self.steps == MOST_STEPS {
            return None;
        }
        self.steps += 1;
        let manifold = &self.manifolds[*link as usize / 2];
        let other = 1 - *link as usize % 2;
        *link = self.buffers.links[*link as usize];
        Some((manifold.bodies[other], Push { direction: manifold.normal_toward(other), friction: manifold.friction }))
    }

    /// Whether something strikes a body across the line of a push. That blow must meet the body's true mass.
    fn is_knocked_aside(&mut self, slot: u16, push: Push) -> bool {
        let velocity = self.motions[usize::from(slot)].velocity;
        let mut link = self.buffers.carriers[usize::from(slot)].first_link;
        let mut steps = 0;
        while let Some((other, onward)) = self.next_contact(&mut link) {
            let Some(other) = self.motions.get(usize::from(other)) else { continue };
            let is_struck = onward.direction.dot(velocity - other.velocity) > RESTING_SPEED;
            if is_struck && !jams(push, onward) && !jams(push, Push { direction: -onward.direction, ..onward }) {
                return true;
            }
            // A deck with much on it is not searched to the end, which would leave no steps for its supports.
            steps += 1;
            if steps == MOST_STEPS / 8 {
                break;
            }
        }
        false
    }

    /// Whether a `support` holds the body that is pushed on to it.
    fn is_firm(&mut self, support: u16, pushed: &Motion, push: Push, depth: u32) -> bool {
        if support == LEVEL || self.motions[usize::from(support)].mass.is_zero() {
            true
        } else if is_light(self.scene, self.motions, support, self.load.mass) {
            self.follow(support, push, depth + 1)
        } else {
            // A blow that goes through to a loose body must carry its momentum unchanged.
            self.load.is_resting && are_at_rest_together(pushed, &self.motions[usize::from(support)])
        }
    }

    fn ask_for_mass(&mut self, slot: u16) {
        let own = self.motions[usize::from(slot)].mass;
        let carrier = &mut self.buffers.carriers[usize::from(slot)];
        let before = carrier.needed.max(own);
        carrier.is_jammed = true;
        carrier.needed = (carrier.needed + self.load.mass / MOST_RATIO).min(MOST_MASS);
        let added = (carrier.needed - before).max(Fx::ZERO);
        let source = usize::from(self.load.source);
        if self.load.is_resting && !self.scene.bodies[source].is(BodyKind::Car) {
            self.buffers.carriers[source].lent += added;
        }
    }
}

/// Whether friction keeps a body from being squeezed out from between two contacts.
#[inline]
fn jams(push: Push, onward: Push) -> bool {
    let cosine = push.direction.dot(onward.direction);
    let friction = push.friction + onward.friction + LEAST_FRICTION;
    cosine > LEAST_OPPOSED && Fx::ONE - cosine.squared() <= (cosine * friction).squared()
}
