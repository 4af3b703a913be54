//! Which bodies are simulated in a tick.
//!
//! Bodies whose bounds overlap, or that are joined, form an island. An island sleeps while all of it has been still for
//! a while; cars and moving platforms are never still. Islands are found anew each tick, so the only state is each
//! body's count of still ticks, and nothing needs to be woken.

use crate::body::{BodyKind, BodyState, LEVEL};
use crate::fx;
use crate::math::{Fx, Vec3};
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

/// Those of some slots whose bodies are not idle.
#[inline]
pub(crate) fn awake_among(slots: &[u16], activity: &[Activity]) -> impl Iterator<Item = u16> {
    slots.iter().copied().filter(|&slot| activity[usize::from(slot)] != Activity::Idle)
}

/// Those of some slots whose bodies are solved together.
#[inline]
pub(crate) fn touching_among(slots: &[u16], activity: &[Activity]) -> impl Iterator<Item = u16> {
    slots.iter().copied().filter(|&slot| activity[usize::from(slot)] == Activity::Touching)
}

/// One body in the union-find forest of islands.
#[derive(Clone, Copy, Debug, Default)]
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

/// For how many ticks a body must be still to sleep.
#[inline]
pub(crate) fn ticks_to_sleep(definitions: &Definitions) -> u8 {
    definitions.clock.ticks(STILL_TIME) as u8
}

/// Like the level, such a body links nothing that touches it into an island.
#[inline]
fn is_static(definitions: &Definitions, body: &BodyState) -> bool {
    !body.exists()
        || definitions.bodies[usize::from(body.model)].is_platform()
            && body.velocity == Vec3::ZERO
            && body.spin == Vec3::ZERO
}

/// Whether a pair or a joint of these two bodies puts them on one island.
#[inline]
pub(crate) fn links(definitions: &Definitions, bodies: &[BodyState], pair: [u16; 2]) -> bool {
    pair[1] != LEVEL && !pair.iter().any(|&slot| is_static(definitions, &bodies[usize::from(slot)]))
}

/// Sets the activity of the bodies in some slots, taking every car to roll alone until a contact shows otherwise.
/// `pairs` has all their pairs and joints, and none of those links them to any other body.
pub(crate) fn find_sleepers(
    definitions: &Definitions,
    bodies: &mut [BodyState],
    slots: &[u16],
    pairs: impl Iterator<Item = [u16; 2]>,
    islands: &mut Vec<IslandNode>,
    activity: &mut Vec<Activity>,
) {
    activity.resize(bodies.len(), Activity::Idle);
    if bodies.iter().all(|body| body.is(BodyKind::Car) && !body.is_taken_out()) {
        return activity.fill(Activity::Rolling);
    }
    let ticks_to_sleep = ticks_to_sleep(definitions);
    islands.resize(bodies.len(), IslandNode::default());
    for &slot in slots {
        let body = &bodies[usize::from(slot)];
        let awake = !is_static(definitions, body) && body.still_ticks < ticks_to_sleep;
        islands[usize::from(slot)] = IslandNode { parent: slot, awake };
    }
    for pair @ [a, b] in pairs {
        if links(definitions, bodies, pair) {
            let a = find_root(islands, a);
            let b = find_root(islands, b);
            islands[a.min(b)].awake |= islands[a.max(b)].awake;
            islands[a.max(b)].parent = a.min(b) as u16;
        }
    }
    for &slot in slots {
        let body = &mut bodies[usize::from(slot)];
        if body.is_taken_out() {
            activity[usize::from(slot)] = Activity::Idle;
            continue;
        }
        let root = find_root(islands, slot);
        let doing = match islands[root].awake {
            _ if body.is(BodyKind::Car) => Activity::Rolling,
            true => Activity::Touching,
            false => Activity::Idle,
        };
        activity[usize::from(slot)] = doing;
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
    let ticks_to_sleep = ticks_to_sleep(definitions);
    for &slot in touching {
        let body = &mut bodies[usize::from(slot)];
        let model = &definitions.bodies[usize::from(body.model)];
        let speed = body.velocity.largest() + body.spin.largest() * model.half_size.largest();
        let still = speed < STILL_SPEED && !body.is(BodyKind::Car) && !model.is_platform();
        body.still_ticks = if still { body.still_ticks.saturating_add(1).min(ticks_to_sleep) } else { 0 };
    }
}
