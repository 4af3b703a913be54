//! The bodies that a tick has to look at, so that those which sleep cost next to nothing.
//!
//! A body whose row says that it sleeps, and is the very row that it was last placed from, keeps its placement and its
//! motion, and is idle. All others are restless. Rows are compared instead of marked, so no edit or restore can be missed.
//! Listing more bodies than need be changes no outcome.

use super::sleep::{self, Activity, ticks_to_sleep};
use crate::body::{BodyKind, BodyState, Ghost, LEVEL, SettingsState};
use crate::buffer::grow;
use crate::collision::{BroadPhase, Placement};
use crate::math::Vec3;
use crate::work::Meter;
use crate::world::capacity;
use crate::world::definitions::Definitions;
use crate::world::state::State;
use alloc::vec::Vec;
use bytemuck::cast_slice;

#[derive(Clone, Debug, Default)]
pub(crate) struct Restless {
    /// In order.
    slots: Vec<u16>,
    /// Those of the last tick.
    earlier: Vec<u16>,
    /// By body slot.
    is_listed: Vec<bool>,
    /// What the bodies were placed from.
    rows: Vec<BodyState>,
    settings: Vec<SettingsState>,
    gravity: Vec3,
    /// Whether the last tick ran to its end.
    is_settled: bool,
}

impl Restless {
    /// Takes the memory for so many bodies.
    pub(crate) fn reserve(&mut self, bodies: usize) {
        grow(&mut self.slots, bodies);
        grow(&mut self.earlier, bodies);
        grow(&mut self.is_listed, bodies);
        grow(&mut self.rows, bodies);
    }

    /// In order.
    #[inline]
    pub(crate) fn slots(&self) -> &[u16] {
        &self.slots
    }

    /// Those that are not idle.
    #[inline]
    pub(crate) fn awake<'a>(&'a self, activity: &'a [Activity]) -> impl Iterator<Item = u16> + 'a {
        sleep::awake_among(&self.slots, activity)
    }

    #[inline]
    pub(crate) fn has(&self, slot: u16) -> bool {
        self.is_listed[usize::from(slot)]
    }

    #[inline]
    fn has_all(&self) -> bool {
        self.slots.len() == self.is_listed.len()
    }

    /// Lists all of so many bodies.
    pub(crate) fn list_all(&mut self, count: usize) {
        if self.slots.len() != count || self.is_listed.len() != count {
            self.slots.clear();
            self.slots.extend(0..count as u16);
            self.is_listed.clear();
            self.is_listed.resize(count, true);
        }
    }

    /// Lists those of a tick that begins.
    pub(crate) fn find(&mut self, definitions: &Definitions, state: &State) {
        let gravity = state.gravity(definitions);
        let was_settled = core::mem::take(&mut self.is_settled);
        if !was_settled
            || self.rows.len() != state.bodies.len()
            || self.gravity != gravity
            || !has_same_bytes(&self.settings, &state.settings)
        {
            self.rows.clone_from(&state.bodies);
            self.settings.clone_from(&state.settings);
            self.gravity = gravity;
            return self.list_all(state.bodies.len());
        }

        core::mem::swap(&mut self.slots, &mut self.earlier);
        let Self { slots, earlier, is_listed, rows, .. } = self;
        slots.clear();
        let ticks_to_sleep = ticks_to_sleep(definitions);
        let mut first = 0;
        for end in earlier.iter().map(|&slot| usize::from(slot)).chain([rows.len()]) {
            // One comparison covers each run of sleepers.
            if !has_same_bytes(&rows[first..end], &state.bodies[first..end]) {
                slots.extend((first..end).filter(|&slot| rows[slot] != state.bodies[slot]).map(|slot| slot as u16));
            }
            if let Some(body) = state.bodies.get(end) {
                is_listed[end] = !is_dormant(definitions, body, ticks_to_sleep) || rows[end] != *body;
                slots.extend(is_listed[end].then_some(end as u16));
            }
            first = end + 1;
        }
        for slot in slots.iter().map(|&slot| usize::from(slot)) {
            rows[slot] = state.bodies[slot];
            is_listed[slot] = true;
        }
    }

    /// Writes the pairs whose bounds overlap and that have a listed body. If a pair or a joint links a listed body to a
    /// sleeper, whose island may then wake, it lists all bodies and writes all pairs.
    #[inline]
    pub(crate) fn list_pairs(
        &mut self,
        definitions: &Definitions,
        state: &State,
        broad_phase: &BroadPhase,
        placements: &[Placement],
        pairs: &mut Vec<[u16; 2]>,
        work: &Meter,
    ) {
        if !self.has_all() {
            broad_phase.list_pairs(placements, |[a, b]| self.has(a) | self.has(b), capacity::PAIRS, pairs, work);
            let is_listed = |slot: u16| slot != LEVEL && self.has(slot);
            let joined = state.joints.iter().map(|joint| joint.bodies);
            let reaches_a_sleeper =
                pairs.iter().copied().chain(joined).any(|pair @ [a, b]| {
                    is_listed(a) != is_listed(b) && sleep::links(definitions, &state.bodies, pair)
                });
            if reaches_a_sleeper || !broad_phase.is_whole() {
                self.list_all(state.bodies.len());
            }
        }
        if self.has_all() {
            broad_phase.list_pairs(placements, |_| true, capacity::PAIRS, pairs, work);
        }
    }

    /// Notes the bodies that are awake. The solver changes their motions, so the next tick must place them anew.
    pub(crate) fn note_awake(&mut self, activity: &[Activity]) {
        for slot in sleep::awake_among(&self.slots, activity) {
            self.rows[usize::from(slot)].asleep = 0;
        }
    }

    /// Notes that the tick has run to its end, and so left all that is kept for sleepers up to date.
    pub(crate) fn settle(&mut self) {
        self.is_settled = true;
    }
}

#[inline]
fn has_same_bytes<T: bytemuck::Pod>(first: &[T], second: &[T]) -> bool {
    first.len() == second.len() && (first.is_empty() || cast_slice::<T, u8>(first) == cast_slice::<T, u8>(second))
}

/// Whether a tick leaves a row as it is, unless another body wakes it.
#[inline]
fn is_dormant(definitions: &Definitions, body: &BodyState, ticks_to_sleep: u8) -> bool {
    let is_lasting = body.life == 0 && body.ghost == Ghost::NO;
    if !body.exists() {
        return is_lasting && body.asleep == 0;
    }
    body.asleep == 1
        && is_lasting
        && !body.is(BodyKind::Car)
        && [body.velocity, body.spin] == [Vec3::ZERO; 2]
        && (body.still_ticks >= ticks_to_sleep || definitions.bodies[usize::from(body.model)].is_platform())
}
