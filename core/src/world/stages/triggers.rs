//! Bodies that enter and leave triggers.

use crate::collision::{Narrow, Overlap, Scene};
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
    definitions.triggers.find_overlaps(scene, narrow, found);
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
