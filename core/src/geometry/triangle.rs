//! One triangle of a mesh or terrain, as queries see it.

use super::Bounds;
use crate::fx;
use crate::math::{Fx, Vec3, Wide};

/// Neighbours that meet at less than 5° count as one smooth surface.
const FLAT_COSINE: Fx = fx!(0.996194698);

/// Neighbours that meet at less than 45° make a gentle bend.
const GENTLE_COSINE: Fx = fx!(0.7);

/// A triangle's active edges: those that stick out. Edge `i` runs from corner `i` to the next.
///
/// Only these may push a body sideways; any other is a join that a body should slide across.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RealEdges {
    /// Seen from the front (bits 0 to 2) and from the back (bits 3 to 5).
    real: u8,
    /// Where the surface carries on in a gentle bend (bits 0 to 2).
    gentle: u8,
}

impl RealEdges {
    /// A triangle with no neighbours.
    pub(super) const ALL: Self = Self { real: 0b111_111, gentle: 0 };

    /// Takes account of a neighbour across `edge`, given its normal and its corner that is not on that edge.
    pub(super) fn join(&mut self, corners: &[Vec3; 3], normal: Vec3, edge: usize, far_corner: Vec3, far_normal: Vec3) {
        let along = corners[(edge + 1) % 3] - corners[edge];
        let to_far = far_corner - corners[edge];
        let carries_on = along.cross(normal).wide_dot(to_far) > Wide::ZERO;
        const FRONT: u8 = 1;
        const BACK: u8 = 1 << 3;
        // A fold is concave on the side toward which the neighbour rises. A flat join sticks out on neither side.
        let hidden = if normal.dot(far_normal).abs() <= FLAT_COSINE {
            if normal.dot(to_far).is_positive() { FRONT } else { BACK }
        } else if carries_on {
            FRONT | BACK
        } else {
            0
        };
        self.real &= !(hidden << edge);
        self.gentle |= u8::from(carries_on && normal.dot(far_normal).abs() > GENTLE_COSINE) << edge;
    }

    /// The same edges, as if none were a gentle bend.
    pub(crate) fn all_sharp(self) -> Self {
        Self { gentle: 0, ..self }
    }

    /// Whether `edge` can face along a direction whose cosine to the triangle's normal is `rise`. A gentle bend faces
    /// only about as its triangles do; otherwise a body on the inside of a curve would strike each facet end-on.
    pub(crate) fn can_face(self, edge: usize, rise: Fx) -> bool {
        self.gentle >> edge & 1 == 0 || rise.abs() > GENTLE_COSINE
    }

    /// Whether `edge` sticks out on the given side.
    pub(crate) fn has(self, edge: usize, front: bool) -> bool {
        self.real >> (edge + if front { 0 } else { 3 }) & 1 != 0
    }

    /// Whether the surface carries on smoothly across all three edges.
    pub(crate) fn is_smooth(self) -> bool {
        self.real == 0
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub(crate) bounds: Bounds,
    /// Anticlockwise about the normal.
    pub(crate) corners: [Vec3; 3],
    pub(crate) normal: Vec3,
    pub(crate) real_edges: RealEdges,
    pub(crate) paint: Paint,
}

/// Where a triangle's surface comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Paint {
    Plain(u8),
    /// From the painted layers of the terrain with this index, point by point.
    Terrain(u16),
}

pub(super) fn bounds_of(&[a, b, c]: &[Vec3; 3]) -> Bounds {
    Bounds::between(a.min(b).min(c), a.max(b).max(c))
}

pub(super) fn normal_of([a, b, c]: &[Vec3; 3]) -> Option<Vec3> {
    (*b - *a).unit_cross(*c - *a)
}

impl Triangle {
    /// Whether the line of any real edge passes within `distance` of `point`.
    pub(crate) fn has_real_edge_near(&self, point: Vec3, distance: Fx) -> bool {
        (0..3).filter(|&edge| self.real_edges.has(edge, true) || self.real_edges.has(edge, false)).any(|edge| {
            // The distance within the triangle's plane, times the edge's length, which `span` is at least.
            let along = self.corners[(edge + 1) % 3] - self.corners[edge];
            let off = along.cross(self.normal).wide_dot(point - self.corners[edge]);
            let span = along.abs();
            let reach = distance.wide(span.x + span.y + span.z);
            off < reach && Wide::ZERO - off < reach
        })
    }
}
