//! Where a convex figure that moves in a straight line first meets another.
//!
//! This is conservative advancement. Along an axis that parts the figures the gap closes evenly, so the mover can
//! safely go as far as closes it. The axes that are tried include one that gives the true distance of a round figure,
//! and all that can part two polytopes. So polytopes need one step, and round figures converge as Newton's method does.

use super::{Convex, Crease, Figure, Plane, Polygon, closest_on_segments};
use crate::fx;
use crate::math::{Basis, Fx, Vec3, Wide};
use crate::work::{Meter, price};
use alloc::vec::Vec;

/// Figures that are no further apart than this, in m, touch; those that are no deeper in each other do not overlap.
const TOUCHING: Fx = fx!(0.00001);
/// A direction that is within this angle of a face, in rad, runs along it. It is above the rounding of a normal.
const PARALLEL: Fx = fx!(0.0000001);
/// The slowest case is a graze, whose gap falls to a quarter in each step.
const MOST_STEPS: u32 = 32;

/// Where a moving figure meets another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    /// How far it has moved, in m.
    pub(crate) distance: Fx,
    /// From the other figure toward the moving one.
    pub(crate) normal: Vec3,
    /// Measured from where the move began.
    pub(crate) point: Vec3,
}

/// The gap between two figures along a unit vector from the second toward the first; negative if their spans overlap.
#[derive(Clone, Copy)]
struct Gap {
    normal: Vec3,
    width: Fx,
}

/// A shape that starts about the origin and moves along a unit vector. It keeps its buffers between obstacles.
pub(crate) struct Mover<'a> {
    shape: &'a Convex,
    direction: Vec3,
    work: &'a Meter,
    gaps: Vec<Gap>,
    creases: [Vec<Crease>; 2],
    faces: [Polygon; 2],
}

impl<'a> Mover<'a> {
    pub(crate) fn new(shape: &'a Convex, direction: Vec3, work: &'a Meter) -> Self {
        Self { shape, direction, work, gaps: Vec::new(), creases: Default::default(), faces: Default::default() }
    }

    fn moved_by(&self, distance: Fx) -> Figure<'a> {
        self.shape.placed(self.direction * distance, &Basis::IDENTITY)
    }

    fn gap_to_plane(&self, plane: &Plane, origin: Vec3) -> Fx {
        self.work.charge(1, price::AXIS);
        self.moved_by(Fx::ZERO).span(plane.normal).0 - plane.normal.dot(plane.point - origin)
    }

    /// Whether it starts inside the solid side of a plane, when its own origin is at `origin` in the world.
    pub(crate) fn overlaps_plane(&self, plane: &Plane, origin: Vec3) -> bool {
        self.gap_to_plane(plane, origin) < -TOUCHING
    }

    /// Whether it starts inside a figure.
    pub(crate) fn overlaps(&mut self, obstacle: &Figure<'_>) -> bool {
        self.find_gaps(&self.moved_by(Fx::ZERO), obstacle);
        self.gaps.iter().all(|gap| gap.width < -TOUCHING)
    }

    /// Where it meets a plane within `length`.
    pub(crate) fn meet_plane(&mut self, plane: &Plane, origin: Vec3, length: Fx) -> Option<Meeting> {
        let distance = self.time_to_close(Gap { normal: plane.normal, width: self.gap_to_plane(plane, origin) })?;
        if distance > length {
            return None;
        }
        let figure = self.moved_by(distance);
        let lowest = figure.span(plane.normal).0 + TOUCHING;
        figure.face_toward(-plane.normal, &mut self.faces[0]);
        let mut nearest = NearestPoints::default();
        for &corner in &self.faces[0].corners {
            nearest.offer(corner, (corner.dot(plane.normal) - lowest).max(Fx::ZERO));
        }
        Some(Meeting { distance, normal: plane.normal, point: nearest.middle() })
    }

    /// Where it meets a figure within `length`. That is at once if it starts inside, but never if it only touches the
    /// figure and moves along it or away.
    pub(crate) fn meet(&mut self, obstacle: &Figure<'_>, length: Fx) -> Option<Meeting> {
        let mut distance = Fx::ZERO;
        for _ in 0..MOST_STEPS {
            self.find_gaps(&self.moved_by(distance), obstacle);
            let step = self.gaps.iter().try_fold(Fx::ZERO, |step, &gap| Some(step.max(self.time_to_close(gap)?)))?;
            if self.gaps.iter().all(|gap| gap.width <= TOUCHING) {
                break;
            }
            distance += step;
            if distance > length {
                return None;
            }
        }
        // Faces come first among the axes, and win over an edge's axis that rounding alone makes wider.
        let widest = self.gaps.iter().map(|gap| gap.width).max()?;
        let normal = self.gaps.iter().find(|gap| gap.width >= widest - Fx::EPSILON * 16)?.normal;
        Some(Meeting { distance, normal, point: self.point_between(&self.moved_by(distance), obstacle, normal) })
    }

    /// How far it moves until a gap has closed; `None` if it never does.
    fn time_to_close(&self, Gap { normal, width }: Gap) -> Option<Fx> {
        /// Longer than any ray, in m.
        const FAR: Fx = fx!(1000000);
        let closing = -normal.dot(self.direction);
        if width < -TOUCHING {
            return Some(Fx::ZERO);
        }
        (closing > PARALLEL).then(|| width.max(Fx::ZERO).div_within(closing, FAR))
    }

    fn find_gaps(&mut self, mover: &Figure<'_>, obstacle: &Figure<'_>) {
        let Self { gaps, creases, .. } = self;
        gaps.clear();
        let mut try_axis = |axis: Vec3| {
            let (own_low, own_high) = mover.span(axis);
            let (other_low, other_high) = obstacle.span(axis);
            gaps.push(Gap { normal: axis, width: own_low - other_high });
            gaps.push(Gap { normal: -axis, width: other_low - own_high });
        };
        for figure in [obstacle, mover] {
            (0..figure.axis_count()).for_each(|face| try_axis(figure.face_normal(face)));
        }
        match (mover, obstacle) {
            (&Figure::Round { ends, .. }, other) | (other, &Figure::Round { ends, .. }) => {
                other.for_each_edge(|edge| {
                    let [on_core, on_edge] = closest_on_segments(ends, edge);
                    try_axis((on_core - on_edge).normalized().unwrap_or(Vec3::Y));
                })
            }
            _ => {
                mover.creases(&mut creases[0]);
                obstacle.creases(&mut creases[1]);
                for own in &creases[0] {
                    let crossing = creases[1].iter().filter(|other| own.may_meet(other));
                    crossing.filter_map(|other| own.along.unit_cross(other.along)).for_each(&mut try_axis);
                }
                self.work.charge(creases[0].len() * creases[1].len(), 2 * price::DOT);
            }
        }
        let dots = (mover.span_dots() + obstacle.span_dots()) as u32;
        self.work.charge(self.gaps.len() / 2, price::AXIS + dots * price::DOT);
    }

    /// The middle of the patch in which the faces of two figures touch, or of where they are nearest.
    fn point_between(&mut self, mover: &Figure<'_>, obstacle: &Figure<'_>, normal: Vec3) -> Vec3 {
        let [own, other] = &mut self.faces;
        mover.face_toward(-normal, own);
        obstacle.face_toward(normal, other);
        let mut nearest = NearestPoints::default();
        for (from, onto) in [(&*own, &*other), (&*other, &*own)] {
            for &corner in from.corners.iter().filter(|&&corner| lies_over(corner, onto)) {
                nearest.offer(corner, onto.normal.dot(corner - onto.corners[0]).abs());
            }
        }
        for own_edge in edges(own) {
            for other_edge in edges(other) {
                let [on_own, on_other] = closest_on_segments(own_edge, other_edge);
                nearest.offer(on_other, on_own.distance(on_other));
            }
        }
        nearest.middle()
    }
}

fn edges(face: &Polygon) -> impl Iterator<Item = [Vec3; 2]> {
    face.corners.iter().zip(face.corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// Whether a point is within a face, seen along its normal.
fn lies_over(point: Vec3, face: &Polygon) -> bool {
    let is_inside = |[from, to]: [Vec3; 2]| face.normal.cross(to - from).wide_dot(point - from) >= Wide::ZERO;
    face.corners.len() > 2 && edges(face).all(is_inside)
}

/// Of the points that it is offered, those at which two figures are nearest.
#[derive(Default)]
struct NearestPoints {
    separation: Option<Fx>,
    sum: Vec3,
    count: i32,
}

impl NearestPoints {
    fn offer(&mut self, point: Vec3, separation: Fx) {
        let slack = TOUCHING * 4;
        if self.separation.is_none_or(|least| separation < least - slack) {
            *self = Self { separation: Some(separation), sum: point, count: 1 };
        } else if self.separation.is_some_and(|least| separation <= least + slack) {
            self.sum += point;
            self.count += 1;
        }
    }

    fn middle(&self) -> Vec3 {
        self.sum / self.count.max(1)
    }
}
