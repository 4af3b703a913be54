//! Convex shapes in place, measured from some nearby origin, with all that queries ask of them.

use super::hull::Hull;
use crate::math::{Basis, Fx, Vec3, Wide};
use crate::work::price;
use alloc::vec::Vec;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Figure<'a> {
    Box {
        centre: Vec3,
        basis: Basis,
        half_size: Vec3,
    },
    Hull {
        centre: Vec3,
        basis: Basis,
        hull: &'a Hull,
    },
    /// All points within `radius` of a segment.
    Round {
        ends: [Vec3; 2],
        radius: Fx,
    },
    Triangle {
        corners: [Vec3; 3],
        normal: Vec3,
    },
}

/// A face's corners, anticlockwise about its normal. For a round figure, its outermost line or point.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polygon {
    pub(crate) normal: Vec3,
    pub(crate) corners: Vec<Vec3>,
}

/// One edge of a figure, with the normals of the faces on either side where that helps to rule it out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crease {
    pub(crate) along: Vec3,
    pub(crate) between: Option<[Vec3; 2]>,
}

impl Crease {
    /// Whether the cross product of two edges can be an axis that parts their figures. An edge is outermost along it
    /// only if the other edge runs between its faces' normals.
    #[inline]
    pub(crate) fn may_meet(&self, other: &Self) -> bool {
        let admits = |edge: &Self, other: &Self| {
            let side = |normal: Vec3| normal.wide_dot(other.along) > Wide::ZERO;
            edge.between.is_none_or(|[first, second]| side(first) != side(second))
        };
        admits(self, other) && admits(other, self)
    }
}

fn axes(basis: &Basis) -> [Vec3; 3] {
    [basis.x, basis.y, basis.z]
}

impl Figure<'_> {
    /// The least and greatest of `axis · p` over all its points `p`. `axis` is a unit vector.
    #[inline]
    pub(crate) fn span(&self, axis: Vec3) -> (Fx, Fx) {
        match self {
            Self::Box { centre, basis, half_size } => {
                let middle = centre.dot(axis);
                let reach = basis.to_local(axis).abs().dot(*half_size);
                (middle - reach, middle + reach)
            }
            Self::Hull { centre, basis, hull } => {
                let middle = centre.dot(axis);
                let local = basis.to_local(axis);
                let heights = hull.corners.iter().map(|corner| corner.dot(local));
                let (low, high) = heights.fold((Fx::MAX, Fx::MIN), |(low, high), at| (low.min(at), high.max(at)));
                (middle + low, middle + high)
            }
            Self::Round { ends, radius } => {
                let a = ends[0].dot(axis);
                let b = ends[1].dot(axis);
                (a.min(b) - *radius, a.max(b) + *radius)
            }
            Self::Triangle { corners, .. } => {
                let a = corners[0].dot(axis);
                let b = corners[1].dot(axis);
                let c = corners[2].dot(axis);
                (a.min(b).min(c), a.max(b).max(c))
            }
        }
    }

    /// The middle and half the size of a box around it, along the world's axes.
    #[inline]
    pub(crate) fn extent(&self) -> (Vec3, Vec3) {
        if let Self::Box { centre, basis, half_size } = self {
            return (*centre, basis.reach(*half_size));
        }
        let spans = axes(&Basis::IDENTITY).map(|axis| self.span(axis));
        (spans.map(|(low, high)| (low + high).half()).into(), spans.map(|(low, high)| (high - low).half()).into())
    }

    /// Whether a point is inside its faces, or no further outside any than `slack`. A round figure holds none.
    pub(crate) fn holds(&self, point: Vec3, slack: Fx) -> bool {
        let mut normals = (0..self.face_count()).map(|face| self.face_normal(face));
        self.face_count() > 0 && normals.all(|normal| normal.dot(point) <= self.span(normal).1 + slack)
    }

    /// How many dot products its [`span`](Self::span) takes.
    #[inline]
    pub(crate) fn span_dots(&self) -> usize {
        /// Turning the axis into the figure's frame, and projecting its centre.
        const FRAME: usize = 4;
        if let Self::Hull { hull, .. } = self { FRAME + hull.corners.len() } else { FRAME }
    }

    /// The units of work of taking its span along each of its faces, as a test of a point or a ray does.
    pub(crate) fn test_price(&self) -> u32 {
        /// A ray finds a round surface by halving, which takes about as long as so many dot products.
        const ROUND_DOTS: usize = 1500;
        let dots = if let Self::Round { .. } = self { ROUND_DOTS } else { self.face_count() * self.span_dots() };
        dots as u32 * price::DOT
    }

    /// How many faces it has.
    pub(crate) fn face_count(&self) -> usize {
        match self {
            Self::Box { .. } => 6,
            Self::Hull { hull, .. } => hull.faces.len(),
            Self::Round { .. } => 0,
            Self::Triangle { .. } => 2,
        }
    }

    /// How many of its first faces have all the directions that any of them has, either way round.
    pub(crate) fn axis_count(&self) -> usize {
        if matches!(self, Self::Hull { .. }) { self.face_count() } else { self.face_count() / 2 }
    }

    #[inline]
    pub(crate) fn face_normal(&self, face: usize) -> Vec3 {
        let (normal, flipped) = match self {
            Self::Box { basis, .. } => (axes(basis)[face % 3], face >= 3),
            Self::Hull { basis, hull, .. } => (basis.to_world(hull.faces[face].normal), false),
            Self::Round { .. } => (Vec3::Y, false),
            Self::Triangle { normal, .. } => (*normal, face == 1),
        };
        if flipped { -normal } else { normal }
    }

    /// Writes one of its faces into `polygon`.
    pub(crate) fn face(&self, face: usize, polygon: &mut Polygon) {
        polygon.normal = self.face_normal(face);
        polygon.corners.clear();
        match self {
            Self::Box { centre, basis, half_size } => {
                let arm = |step: usize| axes(basis)[(face + step) % 3] * half_size[(face + step) % 3];
                let middle = *centre + polygon.normal * half_size[face % 3];
                let u = arm(1);
                let v = arm(2);
                let v = if face >= 3 { -v } else { v };
                polygon.corners.extend([middle + u + v, middle - u + v, middle - u - v, middle + u - v]);
            }
            Self::Hull { centre, basis, hull } => {
                let placed = |&corner: &u8| *centre + basis.to_world(hull.corners[usize::from(corner)]);
                polygon.corners.extend(hull.faces[face].corners.iter().map(placed));
            }
            Self::Round { .. } => {}
            Self::Triangle { corners: [a, b, c], .. } => {
                polygon.corners.extend(if face == 0 { [*a, *b, *c] } else { [*a, *c, *b] });
            }
        }
    }

    /// Writes the face that reaches furthest along the unit vector `direction`, and is most square to it.
    pub(crate) fn face_toward(&self, direction: Vec3, polygon: &mut Polygon) {
        let face = match self {
            Self::Box { basis, .. } => {
                let local = basis.to_local(direction);
                let axis = local.largest_axis();
                axis + 3 * usize::from(local[axis].is_negative())
            }
            Self::Hull { basis, hull, .. } => {
                let local = basis.to_local(direction);
                let tip = (0..hull.corners.len()).max_by_key(|&at| hull.corners[at].wide_dot(local)).unwrap_or(0) as u8;
                let merit = |&at: &usize| (hull.faces[at].corners.contains(&tip), hull.faces[at].normal.dot(local));
                (0..hull.faces.len()).max_by_key(merit).unwrap_or(0)
            }
            Self::Round { ends, radius } => {
                polygon.normal = direction;
                polygon.corners.clear();
                let count = if ends[0] == ends[1] { 1 } else { 2 };
                return polygon.corners.extend(ends[..count].iter().map(|&end| end + direction * *radius));
            }
            Self::Triangle { normal, .. } => usize::from(normal.dot(direction).is_negative()),
        };
        self.face(face, polygon);
    }

    /// Lists its edges' directions, parallel edges of a box only once.
    pub(crate) fn creases(&self, creases: &mut Vec<Crease>) {
        creases.clear();
        let plain = |along| Crease { along, between: None };
        match self {
            Self::Box { basis, .. } => creases.extend(axes(basis).map(plain)),
            Self::Hull { basis, hull, .. } => creases.extend(hull.edges.iter().map(|edge| {
                let [from, to] = edge.ends.map(|end| hull.corners[usize::from(end)]);
                let between = edge.faces.map(|face| self.face_normal(face.into()));
                Crease { along: basis.to_world(to - from), between: Some(between) }
            })),
            Self::Round { ends, .. } => creases.push(plain(ends[1] - ends[0])),
            Self::Triangle { corners: [a, b, c], .. } => creases.extend([*b - *a, *c - *b, *a - *c].map(plain)),
        }
    }

    /// Visits the ends of each of its edges; for a round figure, of its core.
    pub(crate) fn for_each_edge(&self, mut visit: impl FnMut([Vec3; 2])) {
        match self {
            Self::Box { centre, basis, half_size } => {
                let arms = [basis.x * half_size.x, basis.y * half_size.y, basis.z * half_size.z];
                for axis in 0..3 {
                    let along = arms[axis];
                    let u = arms[(axis + 1) % 3];
                    let v = arms[(axis + 2) % 3];
                    for middle in [u + v, u - v, v - u, -u - v] {
                        visit([*centre + middle - along, *centre + middle + along]);
                    }
                }
            }
            Self::Hull { centre, basis, hull } => hull.edges.iter().for_each(|edge| {
                visit(edge.ends.map(|end| *centre + basis.to_world(hull.corners[usize::from(end)])));
            }),
            Self::Round { ends, .. } => visit(*ends),
            Self::Triangle { corners: [a, b, c], .. } => [[*a, *b], [*b, *c], [*c, *a]].into_iter().for_each(visit),
        }
    }
}

/// The point of a segment that is nearest to `point`.
#[inline]
fn closest_on_segment([from, to]: [Vec3; 2], point: Vec3) -> Vec3 {
    let along = to - from;
    from + along * (point - from).wide_dot(along).share_of(along.wide_dot(along))
}

/// The nearest pair of points, one on each segment.
pub(crate) fn closest_on_segments(a: [Vec3; 2], b: [Vec3; 2]) -> [Vec3; 2] {
    // Seen along b's line, that line is a point and a is a shorter segment; the point's foot on it starts the search.
    let along_b = (b[1] - b[0]).normalized().unwrap_or_default();
    let flatten = |vector: Vec3| vector - along_b * vector.dot(along_b);
    let seen = flatten(a[1] - a[0]);
    let to_b = flatten(b[0] - a[0]);
    let share =
        if seen.wide_dot(seen) > Wide::ZERO { to_b.wide_dot(seen).share_of(seen.wide_dot(seen)) } else { Fx::HALF };
    let on_b = closest_on_segment(b, a[0].lerp(a[1], share));
    [closest_on_segment(a, on_b), on_b]
}
