//! The narrow phase: where two convex figures touch, or first will as one moves in a straight line.
//!
//! Along any axis the gap between them changes evenly, so the axes that can separate them also give the moment at
//! which the last gap closes. Contact points are found there and carry the gap that they have now. The solver lets
//! that gap close and no more, so nothing tunnels, and a near miss makes no contact.

use super::clip::clip;
use crate::fx;
use crate::geometry::{Crease, Figure, Polygon, RealEdges, closest_on_segments};
use crate::math::{Fx, Vec3};
use crate::work::{Meter, price};
use alloc::vec::Vec;

/// A body may sink this far, in m, into something that it would otherwise hit edge-on. So it slides over the join
/// between two boxes instead of striking the hidden side of the second.
const GRAZE: Fx = fx!(0.015);
/// By how much, in m, a later axis must beat an earlier one. Faces come first, and give steadier contacts than edges.
const PREFERENCE: Fx = fx!(0.0005);
/// The first figure's face is the reference only if its cosine to the axis is larger by this, so the choice is steady.
const REFERENCE_BIAS: Fx = fx!(0.001);
/// The least cosine by which a gap above a slanted reference face is divided.
const LEAST_SQUARENESS: Fx = fx!(0.1);
/// A body that is this much deeper behind a triangle's face than along its best axis, in m, reaches round the triangle.
const REACH_ROUND: Fx = fx!(0.1);
/// Figures this near, in m, overlap. It covers the rounding of the gaps.
const OVERLAP_MARGIN: Fx = fx!(0.000001);

/// How far off a surface, in m, another solid is looked for that hides it.
const CLEAR: Fx = fx!(0.02);

/// One point of contact, in the frame in which the second figure stands still.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    /// From the second figure toward the first.
    pub(crate) normal: Vec3,
    pub(crate) point: Vec3,
    /// How far the first figure has moved when they touch.
    pub(crate) advance: Vec3,
    /// The gap now; negative if they overlap.
    pub(crate) gap: Fx,
}

/// How the first figure moves against the second in this tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    pub(crate) travel: Vec3,
    pub(crate) margin: Fx,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    /// From the second figure toward the first.
    pub(crate) normal: Vec3,
    pub(crate) gap: Fx,
    /// How much the gap grows over the tick.
    pub(crate) change: Fx,
    /// The point of a round figure's core that this axis runs through, unless it is a face's normal.
    core: Option<Vec3>,
}

impl Axis {
    /// Adds an axis and its opposite to `axes`, given the gap along each, or returns `None` if either keeps the figures
    /// apart for the whole tick. Unless `both` are wanted, the one whose gap is smaller all through the tick is left out.
    #[inline(always)]
    pub(crate) fn note(
        axes: &mut Vec<Self>,
        normal: Vec3,
        gaps: [Fx; 2],
        change: Fx,
        margin: Fx,
        both: bool,
    ) -> Option<()> {
        let front = Self { normal, gap: gaps[0], change, core: None };
        let back = Self { normal: -normal, gap: gaps[1], change: -change, core: None };
        if front.least_gap().max(back.least_gap()) > margin {
            return None;
        }
        let leads = [front.gap >= back.gap, front.gap + change >= back.gap - change];
        if both || leads[0] || leads[1] {
            axes.push(front);
        }
        if both || !leads[0] || !leads[1] {
            axes.push(back);
        }
        Some(())
    }

    fn gap_at(&self, time: Fx) -> Fx {
        self.gap + self.change * time
    }

    pub(crate) fn least_gap(&self) -> Fx {
        self.gap + self.change.min(Fx::ZERO)
    }
}

/// Buffers for the narrow phase.
#[derive(Clone, Debug)]
pub(crate) struct Narrow {
    axes: Vec<Axis>,
    creases: [Vec<Crease>; 2],
    faces: [Polygon; 2],
    spare: Vec<Vec3>,
    /// What the last call found.
    pub(crate) touches: Vec<Touch>,
    /// Units of work done since [`Narrow::pay`].
    unpaid: usize,
}

impl Default for Narrow {
    fn default() -> Self {
        let face = || Polygon { normal: Vec3::Y, corners: Vec::with_capacity(64) };
        Self {
            axes: Vec::with_capacity(128),
            creases: [Vec::with_capacity(96), Vec::with_capacity(96)],
            faces: [face(), face()],
            spare: Vec::with_capacity(64),
            touches: Vec::with_capacity(64),
            unpaid: 0,
        }
    }
}

impl Narrow {
    /// Charges for the calls since the last payment, and says whether the budget covers them.
    #[inline]
    pub(crate) fn pay(&mut self, work: &Meter) -> bool {
        work.spend(core::mem::take(&mut self.unpaid), 1)
    }

    /// Adds so many things at a price each to the next payment.
    #[inline]
    pub(crate) fn count(&mut self, count: usize, price: u32) {
        self.unpaid += count * price as usize;
    }

    /// Finds where a figure touches the solid side of the plane `normal · p = height`.
    pub(crate) fn against_plane(&mut self, figure: &Figure<'_>, normal: Vec3, height: Fx, sweep: Sweep) {
        self.touches.clear();
        self.count(2 * figure.span_dots(), price::DOT);
        let reach = sweep.margin - normal.dot(sweep.travel).min(Fx::ZERO);
        if figure.span(normal).0 - height <= reach {
            figure.face_toward(-normal, &mut self.faces[0]);
            let touch = |&point: &Vec3| Touch { normal, point, advance: Vec3::ZERO, gap: normal.dot(point) - height };
            self.touches.extend(self.faces[0].corners.iter().map(touch).filter(|touch| touch.gap <= reach));
            self.count(1, price::SHAPE_PAIR);
        }
    }

    /// Whether two figures overlap at any moment of the tick.
    pub(crate) fn overlap(&mut self, a: &Figure<'_>, b: &Figure<'_>, travel: Vec3) -> bool {
        if matches!(b, Figure::Round { .. }) && !matches!(a, Figure::Round { .. }) {
            return self.overlap(b, a, -travel);
        }
        self.first_touch(a, b, Sweep { travel, margin: OVERLAP_MARGIN }).is_some()
    }

    /// Finds where two figures touch. `real_edges` is given if the second is a triangle of the level.
    pub(crate) fn collide(&mut self, a: &Figure<'_>, b: &Figure<'_>, sweep: Sweep, real_edges: Option<RealEdges>) {
        if matches!(b, Figure::Round { .. }) && !matches!(a, Figure::Round { .. }) {
            self.collide(b, a, Sweep { travel: -sweep.travel, ..sweep }, None);
            for Touch { normal, point, advance, .. } in &mut self.touches {
                *normal = -*normal;
                *point -= *advance;
                *advance = -*advance;
            }
            return;
        }
        self.touches.clear();
        let Some((time, nearest)) = self.first_touch(a, b, sweep) else { return };
        let mut axis = self.best(Axis::least_gap);
        if axis.least_gap() < -GRAZE || axis.least_gap() < nearest.least_gap() + PREFERENCE {
            axis = nearest;
        }
        if real_edges.is_some_and(|edges| !may_push(b, edges, axis.normal, matches!(a, Figure::Round { .. }))) {
            // The triangle's own normal, either way round, is the first pair of axes.
            let [front, back] = [self.axes[0], self.axes[1]];
            axis = if front.gap >= back.gap { front } else { back };
            // Far deeper means that the body reaches round the triangle, and a neighbour has the true contact.
            if axis.gap_at(time) < nearest.gap_at(time) - REACH_ROUND {
                return;
            }
        }
        self.find_points(a, b, axis, time, sweep, axis.normal == nearest.normal);
    }

    /// After [`Narrow::collide`]. Where another solid carries a face of the second figure on, their join is a seam. A
    /// body that is in front of that face meets the face, and not the edge or the end that lies at the seam.
    pub(crate) fn avoid_seams(&mut self, a: &Figure<'_>, b: &Figure<'_>, sweep: Sweep, covers: impl Fn(Vec3) -> bool) {
        /// A body that has sunk no deeper than this into a face, in m, is still in front of it.
        const SUNK: Fx = fx!(0.5);
        /// The cosine between a push and a face's normal above which the push leans on that face.
        const LEANING: Fx = fx!(0.1);
        /// Faces whose normals have a cosine beyond this, either way, make no edge that a body could catch on.
        const PARALLEL: Fx = fx!(0.9);
        let Some(&Touch { normal: push, point, .. }) = self.touches.first() else { return };
        self.count(b.face_count() * (a.span_dots() + b.span_dots()), price::DOT);
        let normals = (0..b.face_count()).map(|face| b.face_normal(face));
        let onto =
            |point: Vec3, normal: Vec3, above: Fx| point + normal * (b.span(normal).1 + above - normal.dot(point));
        let seams = normals.clone().filter_map(|normal| {
            let gap = Some(a.span(normal).0 - b.span(normal).1).filter(|&gap| gap > -SUNK)?;
            let ends = normals.clone().filter(|end| end.dot(normal).abs() < PARALLEL && end.dot(push) > LEANING);
            let end = ends.max_by_key(|end| end.dot(push))?;
            let beyond = onto(onto(onto(point, normal, Fx::ZERO), end, CLEAR), normal, Fx::ZERO);
            let carries_on = covers(beyond) && !covers(beyond + normal * (CLEAR * 2));
            carries_on.then(|| Axis { normal, gap, change: normal.dot(sweep.travel), core: None })
        });
        if let Some(axis) = seams.max_by_key(|axis| axis.gap) {
            self.touches.clear();
            self.find_points(a, b, axis, self.time_of_impact(), sweep, false);
        }
    }

    /// The share of the tick after which the figures are nearest to touching, and the axis of the widest gap then.
    fn first_touch(&mut self, a: &Figure<'_>, b: &Figure<'_>, sweep: Sweep) -> Option<(Fx, Axis)> {
        self.axes.clear();
        self.count(1, price::SHAPE_PAIR);
        match super::box_axes::find(a, b, sweep, &mut self.axes) {
            Some(may_touch) => may_touch.then_some(())?,
            None => self.try_all_axes(a, b, sweep)?,
        }
        self.count(self.axes.len(), price::AXIS / 2);
        let time = self.time_of_impact();
        Some((time, self.best(|axis| axis.gap_at(time)))).filter(|(_, axis)| axis.gap_at(time) <= sweep.margin)
    }

    fn try_all_axes(&mut self, a: &Figure<'_>, b: &Figure<'_>, sweep: Sweep) -> Option<()> {
        for (figure, face) in [b, a].into_iter().flat_map(|figure| (0..figure.axis_count()).map(move |at| (figure, at)))
        {
            self.try_axis(a, b, figure.face_normal(face), None, sweep)?;
        }
        if let Figure::Round { ends, .. } = *a {
            // The nearest features change as it moves, so look again from where the first look says it touches.
            self.try_core_axes(a, b, ends, Vec3::ZERO, sweep)?;
            let time = self.time_of_impact();
            if time.is_positive() {
                self.try_core_axes(a, b, ends, sweep.travel * time, sweep)?;
            }
        } else {
            self.try_edge_axes(a, b, sweep)?;
        }
        Some(())
    }

    /// Notes an axis both ways round, or returns `None` if it keeps the figures apart for the whole tick.
    #[inline]
    fn try_axis(
        &mut self,
        a: &Figure<'_>,
        b: &Figure<'_>,
        normal: Vec3,
        core: Option<Vec3>,
        sweep: Sweep,
    ) -> Option<()> {
        self.count(1, price::AXIS + (a.span_dots() + b.span_dots()) as u32 * price::DOT);
        let span_a = a.span(normal);
        let span_b = b.span(normal);
        let change = normal.dot(sweep.travel);
        Axis::note(&mut self.axes, normal, [span_a.0 - span_b.1, span_b.0 - span_a.1], change, sweep.margin, true)?;
        for axis in self.axes.iter_mut().rev().take(2) {
            axis.core = core;
        }
        Some(())
    }

    fn try_edge_axes(&mut self, a: &Figure<'_>, b: &Figure<'_>, sweep: Sweep) -> Option<()> {
        a.creases(&mut self.creases[0]);
        b.creases(&mut self.creases[1]);
        let [count_a, count_b] = self.creases.each_ref().map(Vec::len);
        self.count(count_a + count_b, price::AXIS);
        self.count(count_a * count_b, 2 * price::DOT);
        for first in 0..self.creases[0].len() {
            for second in 0..self.creases[1].len() {
                let first = &self.creases[0][first];
                let second = &self.creases[1][second];
                if first.may_meet(second)
                    && let Some(normal) = first.along.cross(second.along).normalized()
                {
                    self.try_axis(a, b, normal, None, sweep)?;
                }
            }
        }
        Some(())
    }

    fn try_core_axes(
        &mut self,
        a: &Figure<'_>,
        b: &Figure<'_>,
        ends: [Vec3; 2],
        advance: Vec3,
        sweep: Sweep,
    ) -> Option<()> {
        let mut outcome = Some(());
        b.for_each_edge(|edge| {
            self.count(1, price::SHAPE_PAIR);
            let [core, other] = closest_on_segments(ends.map(|end| end + advance), edge);
            let crossing = || (ends[1] - ends[0]).unit_cross(edge[1] - edge[0]);
            let normal = (core - other).normalized().or_else(crossing).unwrap_or(Vec3::Y);
            outcome = outcome.and_then(|()| self.try_axis(a, b, normal, Some(core - advance), sweep));
        });
        outcome
    }

    /// The time of impact: the share of the tick after which the last open gap has closed.
    pub(crate) fn time_of_impact(&self) -> Fx {
        let closing = self.axes.iter().filter(|axis| axis.gap.is_positive() && axis.change.is_negative());
        // Compared as fractions, to divide only once.
        let last = closing.max_by(|a, b| a.gap.wide(-b.change).cmp(&b.gap.wide(-a.change)));
        last.map_or(Fx::ZERO, |axis| axis.gap.div_within(-axis.change, Fx::ONE))
    }

    /// The axis of the greatest merit, preferring earlier ones.
    pub(crate) fn best(&self, merit: impl Fn(&Axis) -> Fx) -> Axis {
        debug_assert!(!self.axes.is_empty(), "figures that may touch have tried an axis");
        let mut best = (&self.axes[0], merit(&self.axes[0]));
        for axis in &self.axes[1..] {
            if merit(axis) > best.1 + PREFERENCE {
                best = (axis, merit(axis));
            }
        }
        *best.0
    }

    /// Cuts the two faces that meet along `axis` to each other. If they are `certain` to touch, at least one point results.
    pub(crate) fn find_points(
        &mut self,
        a: &Figure<'_>,
        b: &Figure<'_>,
        axis: Axis,
        time: Fx,
        sweep: Sweep,
        certain: bool,
    ) {
        let normal = axis.normal;
        let advance = sweep.travel * time;
        let touch = |point: Vec3, gap: Fx| Touch { normal, point, advance, gap };
        let round = if let Figure::Round { radius, .. } = a { Some(*radius) } else { None };
        if let (Some(core), Some(radius)) = (axis.core, round) {
            return self.touches.push(touch(core + advance - normal * radius, axis.gap));
        }
        let [face_a, face_b] = &mut self.faces;
        a.face_toward(-normal, face_a);
        b.face_toward(normal, face_b);
        for corner in &mut face_a.corners {
            *corner += advance;
        }
        self.unpaid += face_a.corners.len() * face_b.corners.len() * 4 * price::DOT as usize;
        let deepest = face_a.corners.iter().copied().min_by_key(|corner| corner.wide_dot(normal));

        // The face that is more square to the axis is the reference. The other is clipped to it, and gives the points.
        let square_a = -face_a.normal.dot(normal);
        let square_b = face_b.normal.dot(normal);
        let (reference, incident, direction, square) = if round.is_none() && square_a > square_b + REFERENCE_BIAS {
            (face_a, face_b, -normal, square_a)
        } else {
            (face_b, face_a, normal, square_b)
        };
        clip(&mut incident.corners, reference, direction, &mut self.spare);
        let Some(&on_reference) = reference.corners.first() else { return };
        let slant = square.max(LEAST_SQUARENESS).recip();
        let reach = sweep.margin - axis.change.min(Fx::ZERO);
        for &point in &incident.corners {
            let gap = (reference.normal.dot(point - on_reference) * slant - axis.change * time).max(axis.gap);
            self.touches.extend((gap <= reach).then(|| touch(point, gap)));
        }
        if self.touches.is_empty() && certain && (round.is_some() || axis.gap < -GRAZE) {
            self.touches.extend(deepest.map(|point| touch(point, axis.gap)));
        }
    }
}

/// Whether a triangle of the level may push along `normal`: by its face, or by an edge or corner that sticks out.
fn may_push(triangle: &Figure<'_>, real_edges: RealEdges, normal: Vec3, round: bool) -> bool {
    /// Above this cosine, a push is along the face's normal.
    const ALONG_FACE: Fx = fx!(0.999999);
    /// The same for a ball, which can rest on a join that is too gentle to be a real edge, and be over neither face.
    const BALL_ALONG_FACE: Fx = fx!(0.995);
    /// Below this cosine to the face's normal, a push lies in the triangle's plane and belongs to neither side.
    const IN_PLANE: Fx = fx!(0.01);
    /// Above this cosine, a push leaves straight across an edge.
    const ACROSS_EDGE: Fx = fx!(0.9);
    let Figure::Triangle { corners, normal: face } = triangle else { return true };
    let rise = normal.dot(*face);
    if rise.abs() > if round { BALL_ALONG_FACE } else { ALONG_FACE } {
        return true;
    }
    let tip = (0..3).max_by_key(|&corner| corners[corner].wide_dot(normal)).unwrap_or(0);
    let real = |edge: usize| match rise.abs() < IN_PLANE {
        _ if !real_edges.can_face(edge, rise) => false,
        true => real_edges.has(edge, true) || real_edges.has(edge, false),
        false => real_edges.has(edge, rise.is_positive()),
    };
    let sideways = (normal - *face * rise).normalized().unwrap_or_default();
    let faces_out = |edge: usize| {
        let outward = (corners[(edge + 1) % 3] - corners[edge]).unit_cross(*face);
        outward.is_some_and(|outward| outward.dot(sideways) > ACROSS_EDGE)
    };
    let edges = [tip, (tip + 2) % 3];
    edges.into_iter().all(real) || edges.into_iter().any(|edge| real(edge) && faces_out(edge))
}
