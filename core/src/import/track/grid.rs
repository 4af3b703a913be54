//! The starting grid.

use super::centre_line::{CentreLine, SPACING};
use super::{TrackDef, pose_at};
use crate::drivers::level;
use crate::fx;
use crate::math::{Fx, Pose};
use crate::world::race::RoadSection;
use std::vec::Vec;

/// From the start line back to the centre of mass of the car on pole, in m.
const POLE: Fx = fx!(6);
/// A road narrower than this, in m, has room for one file of lorries only.
const TWO_FILES: Fx = fx!(6.5);
/// The furthest that a file stands from the middle of the road, in m.
const FILE_OFFSET: Fx = fx!(3);
/// The road that stays free behind the last slot, in m: room for a trailer.
const TAIL: Fx = fx!(20);

/// The road that the grid needs behind the start line, in m, if it stands in one file.
pub(super) fn length(def: &TrackDef) -> Fx {
    POLE + def.grid_gap * i32::from(def.grid_slots - 1) + TAIL
}

/// Slots in two staggered files, or in one where the road is narrow. No slot depends on the car that stands on it.
pub(super) fn lay_out(road: &[RoadSection], line: &CentreLine, def: &TrackDef) -> Vec<Pose> {
    // On a circuit the grid ends before it reaches the second checkpoint from behind.
    let (start, room) = if line.closed { (road.len(), road.len() * 7 / 10) } else { (line.start, line.start - 3) };
    let (mut grid, mut back) = (Vec::new(), POLE);
    while grid.len() < usize::from(def.grid_slots) {
        let sections = (back / SPACING).round() as usize;
        if sections > room {
            break;
        }
        let index = start - sections;
        let (middle, width) = (pose_at(road, index), level(road[index].left - road[index].right).length());
        let offset = if width < TWO_FILES { Fx::ZERO } else { (width / 4).min(FILE_OFFSET) };
        let offset = if grid.len() % 2 == 0 { offset } else { -offset };
        grid.push(Pose { position: middle.position.lerp(road[index].left, offset * 2 / width), ..middle });
        back += if offset.is_zero() { def.grid_gap } else { def.grid_gap.half().max(SPACING) };
    }
    grid
}
