//! Bodies that enter and leave triggers.

use crate::collision::{Narrow, Overlap, Scene, Triggers};
use crate::math::Vec3;
use crate::work::price;
use crate::world::capacity;
use crate::world::definitions::Definitions;
use crate::world::event::{EventKind, EventLog};
use alloc::vec::Vec;

/// Brings `overlaps`, the state's table of bodies in triggers, up to date, and reports what has changed.
pub(crate) fn update_overlaps(
    definitions: &Definitions,
    scene: &Scene<'_>,
    narrow: &mut Narrow,
    found: &mut Vec<Overlap>,
    overlaps: &mut Vec<Overlap>,
    events: &mut EventLog,
) {
    if definitions.content().triggers.is_empty() {
        return;
    }
    find_overlaps(&definitions.triggers, scene, narrow, found);
    found.truncate(capacity::CONTACTS);
    debug_assert!(found.is_sorted() && overlaps.is_sorted());
    for &left in overlaps.iter().filter(|overlap| found.binary_search(overlap).is_err()) {
        events.report(EventKind::trigger_left(left, scene.bodies));
    }
    for &entered in found.iter().filter(|overlap| overlaps.binary_search(overlap).is_err()) {
        events.report(EventKind::trigger_entered(entered, scene.bodies));
    }
    overlaps.clone_from(found);
}

/// Writes, in order, which bodies are inside which triggers at any moment of the coming tick.
fn find_overlaps(triggers: &Triggers, scene: &Scene<'_>, narrow: &mut Narrow, overlaps: &mut Vec<Overlap>) {
    overlaps.clear();
    for slot in (0..scene.bodies.len() as u16).filter(|&slot| scene.bodies[usize::from(slot)].exists()) {
        let (body, model, placement) = scene.body(slot);
        triggers.tree.near(&placement.bounds, scene.work(), |trigger| {
            let (volume, mask) = &triggers.volumes[trigger as usize];
            let figure = volume.seen_from(body.pose.position);
            let mut parts = model.parts.iter().map(|part| part.placed(Vec3::ZERO, &placement.basis));
            if model.material.layers & mask != 0
                && volume.bounds().overlaps(&placement.bounds)
                && parts.any(|part| narrow.overlap(&part, &figure, placement.travel))
            {
                narrow.count(1, price::EVENT);
                overlaps.push(Overlap { body: slot, trigger: trigger as u16 });
            }
            narrow.pay(scene.work());
        });
    }
    overlaps.sort_unstable();
}
