//! The axes that may separate a box from another box or a triangle. Nearly every contact is one of these, and in the
//! box's own frame each axis takes a quarter of the products that it does in the world's.

use super::edge_filter::Boxes;
use super::narrow::{Axis, Sweep};
use crate::geometry::Figure;
use crate::math::{Basis, Fx, Root, Vec3};
use alloc::vec::Vec;

/// Notes the axes of a box against `other`, but for edges' axes that can never be the widest. It gives `Some(false)`
/// if one keeps the figures apart for the whole tick, and `None` if they are not such a pair.
#[inline]
pub(super) fn find(a: &Figure<'_>, other: &Figure<'_>, sweep: Sweep, axes: &mut Vec<Axis>) -> Option<bool> {
    let Figure::Box { centre: origin, basis, half_size } = *a else { return None };
    let mut search = Search { basis, half: half_size.into(), travel: basis.to_local(sweep.travel).into(), sweep, axes };
    let local = |vector: Vec3| <[Fx; 3]>::from(basis.to_local(vector));
    let found = match *other {
        Figure::Box { centre, basis: theirs, half_size } => {
            let normals = [theirs.x, theirs.y, theirs.z];
            search.against_box(local(centre - origin), normals, normals.map(local), half_size.into())
        }
        Figure::Triangle { corners, normal } => {
            search.against_triangle(corners.map(|corner| local(corner - origin)), normal, local(normal))
        }
        _ => return None,
    };
    Some(found.is_some())
}

/// Edges whose sine is less than this are parallel.
const PARALLEL_SINE: Fx = crate::fx!(0.001);

/// A vector along the box's own axes.
type Local = [Fx; 3];

/// The cross product of one of the box's axes and a unit edge. It has parts along the other two axes only.
#[derive(Clone, Copy)]
struct Cross {
    axes: [usize; 2],
    parts: [Fx; 2],
}

impl Cross {
    #[inline(always)]
    fn dot(self, other: Local) -> Fx {
        (other[self.axes[0]].wide(self.parts[0]) + other[self.axes[1]].wide(self.parts[1])).round()
    }
}

struct Search<'a> {
    basis: Basis,
    half: Local,
    travel: Local,
    sweep: Sweep,
    axes: &'a mut Vec<Axis>,
}

#[inline(always)]
fn dot(a: Local, b: Local) -> Fx {
    Vec3::from(a).dot(b.into())
}

#[inline(always)]
fn span_of([a, b, c]: Local) -> (Fx, Fx) {
    (a.min(b).min(c), a.max(b).max(c))
}

impl Search<'_> {
    #[inline]
    fn against_box(&mut self, centre: Local, normals: [Vec3; 3], edges: [Local; 3], half: Local) -> Option<()> {
        for side in 0..3 {
            let middle = dot(centre, edges[side]);
            self.face(normals[side], edges[side], (middle - half[side], middle + half[side]), false)?;
        }
        self.own_faces(|axis| {
            let reach = dot(edges.map(|edge| edge[axis].abs()), half);
            (centre[axis] - reach, centre[axis] + reach)
        })?;
        let boxes = Boxes { half_sizes: [self.half, half], centre, edges, travel: self.travel };
        let promising = boxes.promising_axes(self.widest()?);
        if promising == 0 {
            return Some(());
        }
        self.edges(edges, promising, |edge, cross| {
            let [next, last] = [(edge + 1) % 3, (edge + 2) % 3];
            let reach =
                (cross.dot(edges[next]).abs().wide(half[next]) + cross.dot(edges[last]).abs().wide(half[last])).round();
            let middle = cross.dot(centre);
            (middle - reach, middle + reach)
        })
    }

    #[inline]
    fn against_triangle(&mut self, corners: [Local; 3], normal: Vec3, local_normal: Local) -> Option<()> {
        self.face(normal, local_normal, span_of(corners.map(|corner| dot(corner, local_normal))), true)?;
        self.own_faces(|axis| span_of(corners.map(|corner| corner[axis])))?;
        let edge = |from: usize| Vec3::from(corners[(from + 1) % 3]) - corners[from].into();
        let edges = [0, 1, 2].map(|from| edge(from).normalized().unwrap_or_default().into());
        self.edges(edges, u32::MAX, |edge, cross| {
            let on = cross.dot(corners[edge]);
            let opposite = cross.dot(corners[(edge + 2) % 3]);
            (on.min(opposite), on.max(opposite))
        })
    }

    /// A face of the other figure, which spans so far along it.
    #[inline(always)]
    fn face(&mut self, normal: Vec3, local: Local, (low, high): (Fx, Fx), both: bool) -> Option<()> {
        let reach = dot(local.map(Fx::abs), self.half);
        Axis::note(self.axes, normal, [-reach - high, low - reach], dot(local, self.travel), self.sweep.margin, both)
    }

    #[inline(always)]
    fn own_faces(&mut self, span: impl Fn(usize) -> (Fx, Fx)) -> Option<()> {
        for (axis, normal) in [self.basis.x, self.basis.y, self.basis.z].into_iter().enumerate() {
            let (low, high) = span(axis);
            let reach = self.half[axis];
            Axis::note(self.axes, normal, [-reach - high, low - reach], self.travel[axis], self.sweep.margin, false)?;
        }
        Some(())
    }

    /// The gap along the best axis so far, as the tick begins and as it ends.
    #[inline(always)]
    fn widest(&self) -> Option<[Fx; 2]> {
        self.axes.iter().max_by_key(|axis| axis.least_gap()).map(|face| [face.gap, face.gap + face.change])
    }

    /// Crosses each of the box's axes with each of the other's unit `edges`, where bit `3 · axis + edge` of `wanted` is
    /// set. `span` is given the edge's index.
    #[inline(always)]
    fn edges(&mut self, edges: [Local; 3], wanted: u32, span: impl Fn(usize, Cross) -> (Fx, Fx)) -> Option<()> {
        let widest = self.widest()?;
        // Making an axis a unit vector only deepens an overlap, so one that is below these stays below that face.
        let floor = widest.map(|gap| gap.min(Fx::ZERO));
        let world = [self.basis.x, self.basis.y, self.basis.z];
        for (axis, u, v) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            for (index, edge) in edges.iter().enumerate() {
                if wanted >> (3 * axis + index) & 1 == 0 {
                    continue;
                }
                let p = -edge[v];
                let q = edge[u];
                let cross = Cross { axes: [u, v], parts: [p, q] };
                let reach = (self.half[u].wide(p.abs()) + self.half[v].wide(q.abs())).round();
                let (low, high) = span(index, cross);
                let change = cross.dot(self.travel);
                let gaps = [-reach - high, low - reach];
                if gaps[0].max(gaps[1]) <= floor[0] && (gaps[0] + change).max(gaps[1] - change) <= floor[1] {
                    continue;
                }
                // Edges that are nearly parallel give no direction, and the faces beside them are as good.
                let Some(length) = Root::of(p.wide(p) + q.wide(q)).filter(|it| it.value() > PARALLEL_SINE) else {
                    continue;
                };
                let gaps = gaps.map(|gap| length.divide(gap));
                let change = length.divide(change);
                if gaps[0].max(gaps[1]) <= widest[0] && (gaps[0] + change).max(gaps[1] - change) <= widest[1] {
                    continue;
                }
                let normal = world[u] * length.divide(p) + world[v] * length.divide(q);
                Axis::note(self.axes, normal, gaps, change, self.sweep.margin, false)?;
            }
        }
        Some(())
    }
}
