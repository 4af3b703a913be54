//! Bodies that enter and leave triggers.
//!
//! This comes after the solver, and sweeps each body along the path that it really takes. So a fast body misses no
//! trigger, and one that a wall stops sets off none behind the wall.

use super::restless::Restless;
use crate::body::LEVEL;
use crate::collision::{Narrow, Overlap, Scene, TriggerState};
use crate::fx;
use crate::geometry::{Bounds, Figure, Seed, Tree};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::solver::Motion;
use crate::work::{Meter, price};
use crate::world::capacity;
use crate::world::definitions::Definitions;
use crate::world::event::{EventKind, EventLog};
use alloc::vec::Vec;

/// A body that turns is swept in legs, each at its own orientation, so that the corner of a car that glances off a wall
/// does not reach through it. Its rim swings about this far in each, in m.
const SWING_PER_LEG: Fx = fx!(0.01);
const MOST_LEGS: i32 = 16;

/// A trigger of the state's table, at the start of the tick.
#[derive(Clone, Copy, Debug)]
struct Placed {
    row: TriggerState,
    /// In the world.
    pose: Pose,
    /// How far its body carries it in this tick.
    travel: Vec3,
    bounds: Bounds,
}

/// The scratch of this stage.
#[derive(Clone, Debug, Default)]
pub(crate) struct TriggerBuffers {
    narrow: Narrow,
    placed: Vec<Placed>,
    tree: Tree,
    seeds: Vec<Seed>,
    /// By body slot: whether it was clear of all the content's triggers when it was last looked at.
    is_clear: Vec<bool>,
}

impl TriggerBuffers {
    /// Takes the memory for so many bodies.
    pub(crate) fn reserve(&mut self, bodies: usize) {
        crate::buffer::grow(&mut self.is_clear, bodies);
    }

    #[inline]
    fn is_near_placed(&self, bounds: &Bounds, work: &Meter) -> bool {
        let mut is_near = false;
        if !self.placed.is_empty() {
            self.tree.near(bounds, work, |index| is_near |= self.placed[index as usize].bounds.overlaps(bounds));
        }
        is_near
    }
}

/// The triggers and bodies of a tick that has been solved.
pub(crate) struct TriggerStage<'a> {
    pub(crate) definitions: &'a Definitions,
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) motions: &'a [Motion],
    pub(crate) triggers: &'a [TriggerState],
    pub(crate) restless: &'a Restless,
}

/// Brings `overlaps`, the state's table of bodies in triggers, up to date, and reports what has changed.
pub(crate) fn update_overlaps(
    stage: &TriggerStage<'_>,
    buffers: &mut TriggerBuffers,
    found: &mut Vec<Overlap>,
    overlaps: &mut Vec<Overlap>,
    events: &mut EventLog,
) {
    if stage.definitions.content().triggers.is_empty() && stage.triggers.is_empty() {
        return;
    }
    let work = stage.scene.work();
    work.charge(stage.triggers.len(), price::TREE_ITEM + price::SHAPE_PAIR);
    place_triggers(stage, buffers);
    found.clear();
    buffers.is_clear.resize(stage.scene.bodies.len(), false);
    for slot in 0..stage.scene.bodies.len() as u16 {
        let index = usize::from(slot);
        // A sleeper stays clear of the content's triggers, so only one that has been spawned or moved can reach it.
        buffers.is_clear[index] &= !stage.restless.has(slot);
        if buffers.is_clear[index] && !buffers.is_near_placed(&stage.scene.placements[index].bounds, work) {
            continue;
        }
        let body = &stage.scene.bodies[index];
        if body.exists() && !body.is_taken_out() && found.len() < capacity::CONTACTS && !work.is_exhausted() {
            find_overlaps(stage, slot, buffers, found);
        }
    }
    found.sort_unstable();
    found.truncate(capacity::CONTACTS);
    debug_assert!(overlaps.is_sorted());
    for &left in overlaps.iter().filter(|overlap| found.binary_search(overlap).is_err()) {
        events.report(EventKind::trigger_left(left, stage.scene.bodies));
    }
    for &entered in found.iter().filter(|overlap| overlaps.binary_search(overlap).is_err()) {
        events.report(EventKind::trigger_entered(entered, stage.scene.bodies));
    }
    overlaps.clone_from(found);
}

impl<'a> TriggerStage<'a> {
    fn figure(&self, row: &TriggerState, pose: &Pose) -> Figure<'a> {
        row.figure(&self.definitions.triggers, &self.definitions.content().triggers, pose)
    }
}

fn place_triggers(stage: &TriggerStage<'_>, TriggerBuffers { placed, tree, seeds, .. }: &mut TriggerBuffers) {
    placed.clear();
    for &row in stage.triggers.iter().filter(|row| !row.is_removed()) {
        let mut pose = row.pose;
        let mut travel = Vec3::ZERO;
        if row.body != LEVEL {
            let (body, model, _) = stage.scene.body(row.body);
            if body.is_taken_out() {
                continue;
            }
            pose = body.pose.then(&Pose { position: row.pose.position - model.mass_centre, ..row.pose });
            travel = stage.motions[usize::from(row.body)].moved;
        }
        let (centre, reach) = stage.figure(&row, &pose).extent();
        placed.push(Placed { row, pose, travel, bounds: Bounds::swept(centre, reach, travel) });
    }
    tree.rebuild(placed.len(), |index| Some(placed[index as usize].bounds), seeds);
}

/// Adds the triggers that a body is inside at any moment of the tick.
fn find_overlaps(stage: &TriggerStage<'_>, slot: u16, buffers: &mut TriggerBuffers, found: &mut Vec<Overlap>) {
    let TriggerBuffers { narrow, placed, tree, is_clear, .. } = buffers;
    let (body, model, placement) = stage.scene.body(slot);
    let position = body.pose.position;
    let moved = stage.motions[usize::from(slot)].moved;
    let centre = position + placement.basis.to_world(model.middle);
    let turned = stage.motions[usize::from(slot)].turned;
    let arm = model.reach().largest();
    let swing = turned.largest().min(Fx::ONE) * arm * 2;
    let bounds = Bounds::swept(centre, placement.basis.reach(model.half_size) + Vec3::splat(swing), moved);
    let legs = ((swing / SWING_PER_LEG).floor() + 1).min(MOST_LEGS);
    let work = stage.scene.work();
    let layers = stage.scene.layers(slot);
    let mut try_volume = |trigger: u16, volume: &Figure<'_>, travel: Vec3| {
        let step = travel / legs;
        let is_inside = (0..legs).any(|leg| {
            let halfway = turned * Fx::ratio((2 * leg + 1).into(), (2 * legs).into());
            let basis = (body.pose.rotation * Quat::from_turn(halfway)).basis();
            model.parts.iter().any(|part| narrow.overlap(&part.placed(step * Fx::from_int(leg), &basis), volume, step))
                // Whatever is found after the budget is spent is thrown away, so this only ends the search.
                || !narrow.pay(work)
        });
        if is_inside {
            narrow.count(1, price::EVENT);
            found.push(Overlap { body: slot, trigger });
        }
        narrow.pay(work);
    };

    let fixed = &stage.definitions.triggers;
    is_clear[usize::from(slot)] = true;
    fixed.tree.near(&bounds, work, |number| {
        let (volume, mask) = &fixed.volumes[number as usize];
        if !volume.bounds().overlaps(&bounds) {
            return;
        }
        is_clear[usize::from(slot)] = false;
        let is_in_place = TriggerState::find(stage.triggers, number as u16).is_none();
        if layers & mask != 0 && is_in_place {
            try_volume(number as u16, &volume.seen_from(position), moved);
        }
    });
    tree.near(&bounds, work, |index| {
        let Placed { row, pose, travel, bounds: swept } = &placed[index as usize];
        if layers & row.mask != 0 && row.body != slot && swept.overlaps(&bounds) {
            let volume = stage.figure(row, &Pose { position: pose.position - position, ..*pose });
            try_volume(row.number, &volume, moved - *travel);
        }
    });
}
