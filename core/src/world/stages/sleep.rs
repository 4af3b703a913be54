//! Which bodies are simulated in a tick.
//!
//! Bodies whose bounds overlap, or that are joined, form an island. An island sleeps while all of it has been still for
//! a while; cars and moving platforms are never still. Islands are found anew each tick, so the only state is each
//! body's count of still ticks, and nothing needs to be woken.

use crate::body::{BodyKind, BodyState, LEVEL};
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::solver::JointState;
use crate::world::definitions::Definitions;
use alloc::vec::Vec;

/// No point of a still body moves faster than this, in m/s.
const STILL_SPEED: Fx = fx!(0.03);
/// How long a body must be still to sleep, in s.
const STILL_TIME: Fx = fx!(0.5);

/// What a body does in this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    /// Asleep, a platform that stands still, a car that is out of the world, or a free slot.
    Idle,
    /// A car that only its wheels connect to the level, which is solved by itself.
    Rolling,
    /// Solved together with all others of its kind.
    Touching,
}

/// One body in the union-find forest of islands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IslandNode {
    parent: u16,
    /// At a root, whether any body of its island is awake.
    awake: bool,
}

/// The root of a body's island. It halves the path on the way.
fn find_root(islands: &mut [IslandNode], mut slot: u16) -> usize {
    while islands[usize::from(slot)].parent != slot {
        let grandparent = islands[usize::from(islands[usize::from(slot)].parent)].parent;
        islands[usize::from(slot)].parent = grandparent;
        slot = grandparent;
    }
    slot.into()
}

/// Sets each body's activity, taking every car to roll alone until a contact shows otherwise.
pub(crate) fn find_sleepers(
    definitions: &Definitions,
    bodies: &mut [BodyState],
    joints: &[JointState],
    pairs: &[[u16; 2]],
    islands: &mut Vec<IslandNode>,
    activity: &mut Vec<Activity>,
) {
    activity.clear();
    if bodies.iter().all(|body| body.is(BodyKind::Car) && !body.is_taken_out()) {
        return activity.resize(bodies.len(), Activity::Rolling);
    }
    let ticks_to_sleep = definitions.clock.ticks(STILL_TIME) as u8;
    // Like the level, these link nothing that touches them into an island.
    let is_static = |body: &BodyState| {
        !body.exists()
            || definitions.bodies[usize::from(body.model)].is_platform()
                && body.velocity == Vec3::ZERO
                && body.spin == Vec3::ZERO
    };
    islands.clear();
    islands.extend(
        (0..).zip(&*bodies).map(|(slot, body)| IslandNode {
            parent: slot,
            awake: !is_static(body) && body.still_ticks < ticks_to_sleep,
        }),
    );
    for &[a, b] in pairs.iter().chain(joints.iter().map(|joint| &joint.bodies)) {
        if b != LEVEL && !is_static(&bodies[usize::from(a)]) && !is_static(&bodies[usize::from(b)]) {
            let a = find_root(islands, a);
            let b = find_root(islands, b);
            islands[a.min(b)].awake |= islands[a.max(b)].awake;
            islands[a.max(b)].parent = a.min(b) as u16;
        }
    }
    for (slot, body) in (0..).zip(bodies) {
        if body.is_taken_out() {
            activity.push(Activity::Idle);
            continue;
        }
        let root = find_root(islands, slot);
        let doing = match islands[root].awake {
            _ if body.is(BodyKind::Car) => Activity::Rolling,
            true => Activity::Touching,
            false => Activity::Idle,
        };
        activity.push(doing);
        let asleep = doing == Activity::Idle && body.exists();
        body.asleep = asleep.into();
        if asleep {
            body.velocity = Vec3::ZERO;
            body.spin = Vec3::ZERO;
        }
    }
}

/// Counts how long each of the `touching` bodies has been still.
pub(crate) fn count_still_ticks(definitions: &Definitions, touching: &[u16], bodies: &mut [BodyState]) {
    let ticks_to_sleep = definitions.clock.ticks(STILL_TIME) as u8;
    for &slot in touching {
        let body = &mut bodies[usize::from(slot)];
        let model = &definitions.bodies[usize::from(body.model)];
        let speed = body.velocity.largest() + body.spin.largest() * model.half_size.largest();
        let still = speed < STILL_SPEED && !body.is(BodyKind::Car) && !model.is_platform();
        body.still_ticks = if still { body.still_ticks.saturating_add(1).min(ticks_to_sleep) } else { 0 };
    }
}
