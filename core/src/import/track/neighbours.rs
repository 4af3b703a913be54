//! Finds the parts of a road that lie near a point, so that verges and barriers can keep off them.

use crate::drivers::ribbon::legs;
use crate::drivers::{leftward, level};
use crate::math::{Fx, Vec3};
use crate::world::race::RoadSection;
use crate::{Invalid, fx};
use std::collections::BTreeMap;
use std::vec::Vec;

/// The side of a cell of the index, in m.
const CELL: i32 = 16;
/// A road this far above or below, in m, is a bridge or passes under one.
pub(super) const HEADROOM: Fx = fx!(4);
/// The most entries in the index, and the most pairs of them that share a cell. They bound memory and time.
const MAX_ENTRIES: usize = 6_000_000;
const MAX_PAIRS: usize = 200_000_000;

/// The nearest piece of road to a point.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    /// The section at which the piece begins.
    pub(super) section: usize,
    /// As seen from above, in m; 0 on the road.
    pub(super) distance: Fx,
    /// How far that road lies above the point, in m.
    pub(super) rise: Fx,
}

pub(super) struct Neighbours<'a> {
    road: &'a [RoadSection],
    cells: BTreeMap<[i32; 2], Vec<u32>>,
}

impl<'a> Neighbours<'a> {
    /// An index that finds road within `reach` of any point.
    pub(super) fn new(road: &'a [RoadSection], closed: bool, reach: Fx) -> Result<Self, Invalid> {
        let (mut cells, mut entries, mut pairs) = (BTreeMap::<_, Vec<_>>::new(), 0, 0);
        for [from, to] in legs(road.len(), closed) {
            let corners = [road[from].left, road[from].right, road[to].left, road[to].right];
            let low = cell(corners.into_iter().fold(corners[0], Vec3::min) - Vec3::splat(reach));
            let high = cell(corners.into_iter().fold(corners[0], Vec3::max) + Vec3::splat(reach));
            for key in (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |z| [x, z])) {
                let list = cells.entry(key).or_default();
                (entries, pairs) = (entries + 1, pairs + list.len());
                list.push(from as u32);
            }
            let problem = "gives too much road in one place; it should hold one lap, with widths in metres";
            Invalid::unless(entries <= MAX_ENTRIES && pairs <= MAX_PAIRS, "file", problem)?;
        }
        Ok(Self { road, cells })
    }

    /// The nearest road within `reach` of a point and at about its height, among the sections that are `wanted`.
    pub(super) fn nearest(&self, point: Vec3, reach: Fx, wanted: impl Fn(usize) -> bool) -> Option<Nearest> {
        let mut best: Option<Nearest> = None;
        for section in self.cells.get(&cell(point))?.iter().map(|&index| index as usize).filter(|&at| wanted(at)) {
            let (from, to) = (self.road[section], self.road[(section + 1) % self.road.len()]);
            let most = best.map_or(reach, |best| best.distance);
            let corners = [from.left, from.right, to.right, to.left].map(|corner| corner - point);
            let (low, high) =
                (corners.into_iter().fold(corners[0], Vec3::min), corners.into_iter().fold(corners[0], Vec3::max));
            if !level(low.max(-high).max(Vec3::ZERO)).shorter_than(most) {
                continue;
            }
            let (distance, rise) = distance_and_rise(corners);
            if distance < most && rise.abs() < HEADROOM {
                best = Some(Nearest { section, distance, rise });
            }
        }
        best
    }
}

fn cell(point: Vec3) -> [i32; 2] {
    [point.x.floor().div_euclid(CELL), point.z.floor().div_euclid(CELL)]
}

/// From the origin to a piece of road with these corners, as seen from above, and the height of its nearest point.
fn distance_and_rise(corners: [Vec3; 4]) -> (Fx, Fx) {
    let sides = [0, 1, 2, 3].map(|at| (corners[at], corners[(at + 1) % 4]));
    let nearest = sides.map(|(from, to)| {
        let side = level(to - from);
        from.lerp(to, (-from).wide_dot(side).share_of(side.wide_dot(side)))
    });
    let distances = nearest.map(|point| level(point).length());
    if sides.iter().all(|&(from, to)| !leftward(to - from).dot(-from).is_negative()) {
        let share = distances[0].div_within(distances[0] + distances[2], Fx::ONE);
        return (Fx::ZERO, nearest[0].y.lerp(nearest[2].y, share));
    }
    distances.into_iter().zip(nearest.map(|point| point.y)).min().unwrap_or_default()
}
