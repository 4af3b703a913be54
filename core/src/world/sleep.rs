//! Which bodies are simulated in a tick.
//!
//! Bodies whose bounds overlap, or that are joined, form an island. An island sleeps while all of it has been still for
//! a while; cars and moving platforms are never still. Islands are found anew each tick, so the only state is each
//! body's count of still ticks, and nothing needs to be woken.

use super::World;
use super::scratch::Activity;
use crate::body::{BodyKind, BodyModel, BodyState, LEVEL};
use crate::fx;
use crate::math::{Fx, Vec3};

/// No point of a still body moves faster than this, in m/s.
const STILL_SPEED: Fx = fx!(0.03);
/// How long a body must be still to sleep, in s.
const STILL_TIME: Fx = fx!(0.5);

/// Each body's parent in its island, and whether the island is awake.
fn root(islands: &mut [(u16, bool)], mut slot: u16) -> usize {
    while islands[usize::from(slot)].0 != slot {
        let grandparent = islands[usize::from(islands[usize::from(slot)].0)].0;
        (islands[usize::from(slot)].0, slot) = (grandparent, grandparent);
    }
    slot.into()
}

fn stands(body: &BodyState, model: &BodyModel) -> bool {
    model.is_platform() && body.velocity == Vec3::ZERO && body.spin == Vec3::ZERO
}

impl World {
    /// Sets each body's activity, taking every car to roll alone until a contact shows otherwise.
    pub(super) fn find_sleepers(&mut self) {
        let Self { state, scratch, definitions, .. } = self;
        scratch.activity.clear();
        if state.bodies.iter().all(|body| body.is(BodyKind::Car)) {
            return scratch.activity.resize(state.bodies.len(), Activity::Rolling);
        }
        let (islands, rested) = (&mut scratch.islands, definitions.clock.ticks(STILL_TIME) as u8);
        let fixed = |body: &BodyState| !body.exists() || stands(body, &definitions.bodies[usize::from(body.model)]);
        islands.clear();
        islands.extend((0..).zip(&state.bodies).map(|(slot, body)| (slot, !fixed(body) && body.still_ticks < rested)));
        for &[a, b] in scratch.pairs.iter().chain(state.joints.iter().map(|joint| &joint.bodies)) {
            if b != LEVEL && !fixed(&state.bodies[usize::from(a)]) && !fixed(&state.bodies[usize::from(b)]) {
                let (a, b) = (root(islands, a), root(islands, b));
                islands[a.min(b)].1 |= islands[a.max(b)].1;
                islands[a.max(b)].0 = a.min(b) as u16;
            }
        }
        for (slot, body) in (0..).zip(&mut state.bodies) {
            let island = root(islands, slot);
            scratch.activity.push(match islands[island].1 {
                _ if body.is(BodyKind::Car) => Activity::Rolling,
                true => Activity::Touching,
                false => Activity::Idle,
            });
            if scratch.activity[usize::from(slot)] == Activity::Idle && body.exists() {
                (body.velocity, body.spin, body.asleep) = (Vec3::ZERO, Vec3::ZERO, 1);
            } else {
                body.asleep = 0;
            }
        }
    }

    /// Counts how long each body that was simulated has been still.
    pub(super) fn count_still_ticks(&mut self) {
        let rested = self.definitions.clock.ticks(STILL_TIME) as u8;
        for &slot in &self.scratch.touching_bodies {
            let body = &mut self.state.bodies[usize::from(slot)];
            let model = &self.definitions.bodies[usize::from(body.model)];
            let speed = body.velocity.largest() + body.spin.largest() * model.half_size.largest();
            let still = speed < STILL_SPEED && !body.is(BodyKind::Car) && !model.is_platform();
            body.still_ticks = if still { body.still_ticks.saturating_add(1).min(rested) } else { 0 };
        }
    }

    /// Something has gone that others may have rested on.
    pub(super) fn wake_all(&mut self) {
        self.state.bodies.iter_mut().for_each(|body| body.still_ticks = 0);
    }
}
