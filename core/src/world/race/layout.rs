//! A course baked for the tick: upright planes to test positions against.

use super::{Course, RoadSection};
use crate::fx;
use crate::math::{Fx, Pose, Quat, Vec3};
use alloc::vec::Vec;

/// The most sections that a car moves along the road in a tick. It bounds the work on a road that winds on the spot.
const LONGEST_WALK: usize = 64;

/// An upright plane.
#[derive(Clone, Copy, Debug)]
struct VerticalPlane {
    normal_x: Fx,
    normal_z: Fx,
    offset: Fx,
}

impl VerticalPlane {
    /// Through `point`, facing where `direction` points as seen from above.
    fn new(point: Vec3, direction: Vec3) -> Self {
        let normal = Vec3::new(direction.x, Fx::ZERO, direction.z).normalized().unwrap_or_default();
        Self { normal_x: normal.x, normal_z: normal.z, offset: normal.dot(point) }
    }

    /// How far a point lies in front of it, in m.
    #[inline]
    fn side(&self, point: Vec3) -> Fx {
        (self.normal_x.wide(point.x) + self.normal_z.wide(point.z)).round() - self.offset
    }
}

/// A direction turned a quarter to the left, as seen from above.
fn leftward(direction: Vec3) -> Vec3 {
    Vec3::Y.cross(direction)
}

/// A checkpoint's plane and extent.
#[derive(Clone, Debug)]
pub(super) struct Gate {
    face: VerticalPlane,
    middle: VerticalPlane,
    level: Fx,
    half_width: Fx,
    height: Fx,
}

impl Gate {
    /// The share of the way from `from` to `to` at which that move passes forward through the gate, if it does.
    #[inline]
    pub(super) fn crossing(&self, from: Vec3, to: Vec3) -> Option<Fx> {
        let before = self.face.side(from);
        let after = self.face.side(to);
        if !before.is_negative() || after.is_negative() {
            return None;
        }
        let share = before / (before - after);
        let point = from.lerp(to, share);
        (self.middle.side(point).abs() <= self.half_width && (point.y - self.level).abs() <= self.height)
            .then_some(share)
    }
}

/// The road from one section to the next.
#[derive(Clone, Debug)]
struct Stretch {
    entry: VerticalPlane,
    /// Both face away from the road.
    edges: [VerticalPlane; 2],
    /// From the road's first section, in m.
    distance: Fx,
}

/// What the tick reads of a valid [`Course`].
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(super) gates: Vec<Gate>,
    stretches: Vec<Stretch>,
    closed: bool,
    length: Fx,
}

impl Layout {
    pub(crate) fn new(course: &Course) -> Self {
        let gates = course.checkpoints.iter().map(|checkpoint| {
            let point = checkpoint.pose.position;
            let forward = checkpoint.pose.rotation.basis().z;
            Gate {
                face: VerticalPlane::new(point, forward),
                middle: VerticalPlane::new(point, leftward(forward)),
                level: point.y,
                half_width: checkpoint.width.half(),
                height: checkpoint.height,
            }
        });
        let ends = course.road.iter().skip(1).chain(course.road.first().filter(|_| course.closed));
        let mut length = Fx::ZERO;
        let stretches = course.road.iter().zip(ends).map(|(from, to)| {
            let stretch = Stretch {
                entry: VerticalPlane::new(from.left, -leftward(from.left - from.right)),
                edges: [
                    VerticalPlane::new(from.left, leftward(to.left - from.left)),
                    VerticalPlane::new(from.right, -leftward(to.right - from.right)),
                ],
                distance: length,
            };
            length += from.centre().distance(to.centre());
            stretch
        });
        Self { gates: gates.collect(), stretches: stretches.collect(), closed: course.closed, length }
    }

    /// How many stretches the road has; 0 without one.
    pub(super) fn stretches(&self) -> usize {
        self.stretches.len()
    }

    /// The stretch whose beginning is nearest to a point. It looks at them all.
    pub(super) fn nearest_stretch(&self, course: &Course, point: Vec3) -> usize {
        let gap = |section: &RoadSection| (section.centre() - point).wide_dot(section.centre() - point);
        let nearest = (0..self.stretches.len()).min_by_key(|&index| gap(&course.road[index]));
        nearest.map_or(0, |index| self.follow(index, point))
    }

    /// The stretch that holds a point, walking from the one that held it last. Walking, unlike searching, cannot jump
    /// to another part of the road that crosses this one or runs beside it.
    #[inline]
    pub(super) fn follow(&self, mut index: usize, point: Vec3) -> usize {
        let last = self.stretches.len() - 1;
        for _ in 0..LONGEST_WALK {
            let next = if index < last { index + 1 } else { 0 };
            if self.stretches[index].entry.side(point).is_negative() {
                if index == 0 && !self.closed {
                    break;
                }
                index = index.checked_sub(1).unwrap_or(last);
            } else if (index < last || self.closed) && !self.stretches[next].entry.side(point).is_negative() {
                index = next;
            } else {
                break;
            }
        }
        index
    }

    /// How far a point lies beyond the nearer edge of a stretch, in m; negative on the road.
    #[inline]
    pub(super) fn beyond_edge(&self, index: usize, point: Vec3) -> Fx {
        let [left, right] = &self.stretches[index].edges;
        left.side(point).max(right.side(point))
    }

    /// How far a move goes the way of a stretch, in m.
    #[inline]
    pub(super) fn headway(&self, index: usize, from: Vec3, to: Vec3) -> Fx {
        let entry = &self.stretches[index].entry;
        entry.side(to) - entry.side(from)
    }

    /// How far it is along the road from a point in a stretch to a section, in m.
    #[inline]
    pub(super) fn distance_to(&self, index: usize, point: Vec3, section: usize) -> Fx {
        /// A gate placed by hand may stand this far past its section, in m, without seeming a whole lap away.
        const OVERSHOOT: Fx = fx!(20);
        let here = &self.stretches[index];
        let goal = self.stretches.get(section).map_or(self.length, |stretch| stretch.distance);
        let gap = goal - here.distance - here.entry.side(point);
        if self.closed && gap < -OVERSHOOT { gap + self.length } else { gap }
    }
}

impl RoadSection {
    /// On the road's surface in the middle of this section, facing toward the `next`.
    pub fn pose_toward(&self, next: &Self) -> Pose {
        let across = self.left - self.right;
        let ahead = -leftward(across);
        let step = next.centre() - self.centre();
        let pitch = step.y.atan2(step.x.hypot(step.z));
        let roll = across.y.atan2(across.x.hypot(across.z));
        Pose::new(self.centre(), Quat::from_angles(ahead.x.atan2(ahead.z), pitch, roll))
    }
}
