//! Building convex hulls. Points are snapped to a fine grid, on which every test is exact.

use crate::math::{Fx, Vec3, Wide};
use crate::work::price;
use crate::{Invalid, fx};
use alloc::vec;
use alloc::vec::Vec;

/// The most corners. The cost of two hulls touching grows with the product of their sizes.
pub(super) const MAX_CORNERS: usize = 32;
const MAX_POINTS: usize = 1_000_000;
/// Of a cloud with more points than this, only the outermost are wrapped.
const MOST_WRAPPED: usize = 512;
/// How many directions those are looked for in: 7 steps along each axis.
const DIRECTIONS: i64 = 7 * 7 * 7;
/// The grid's step is 2⁻¹⁶ m.
const DROPPED_BITS: u32 = 16;
/// A point that sticks out by less than a millimetre adds no corner.
const LEAST_HEIGHT: i128 = 65;
/// Triangles within half a degree of each other make one face, so that a body rests on all of it.
const SAME_FACE_COSINE: Fx = fx!(0.99996);

#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub(super) normal: Vec3,
    /// Anticlockwise about the normal.
    pub(super) corners: Vec<u8>,
}

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub(super) ends: [u8; 2],
    pub(super) faces: [u8; 2],
}

/// A convex polyhedron about the middle of its bounding box.
#[derive(Clone, Debug)]
pub(crate) struct Hull {
    pub(super) corners: Vec<Vec3>,
    pub(super) faces: Vec<Face>,
    pub(super) edges: Vec<Edge>,
}

type Point = [i64; 3];

fn minus(a: Point, b: Point) -> Point {
    core::array::from_fn(|axis| a[axis] - b[axis])
}

fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn dot(a: Point, b: Point) -> i128 {
    (0..3).map(|axis| i128::from(a[axis]) * i128::from(b[axis])).sum()
}

/// A triangle of the growing hull.
struct Facet {
    corners: [usize; 3],
    normal: Point,
    /// The length of `normal`, at least 1.
    scale: i128,
}

impl Facet {
    fn new(corners: [usize; 3], points: &[Point]) -> Self {
        let [a, b, c] = corners.map(|corner| points[corner]);
        let normal = cross(minus(b, a), minus(c, a));
        Self { corners, normal, scale: dot(normal, normal).isqrt().max(1) }
    }

    /// How far a point lies outside it, times `scale`.
    fn height(&self, point: Point, points: &[Point]) -> i128 {
        dot(self.normal, minus(point, points[self.corners[0]]))
    }

    fn edges(&self) -> [[usize; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }
}

impl Hull {
    /// The hull, with the middle and half the size of its bounding box.
    pub(super) fn new(points: &[Vec3]) -> Result<(Self, Vec3, Vec3), Invalid> {
        Invalid::count("points", points.len(), MAX_POINTS)?;
        Invalid::each("points", points, |point| point.validate("", fx!(1000), "m"))?;
        let points = outermost(points);
        let facets = wrap(&points).ok_or_else(|| {
            Invalid::new("points", "make a flat or empty hull; give at least four that do not lie in one plane")
        })?;
        let mut used: Vec<usize> = facets.iter().flat_map(|facet| facet.corners).collect();
        used.sort_unstable();
        used.dedup();
        let unsnapped = |&index: &usize| Vec3::from(points[index].map(|cell| Fx::from_bits(cell << DROPPED_BITS)));
        let corners: Vec<Vec3> = used.iter().map(unsnapped).collect();
        let (low, high) = corners.iter().fold((corners[0], corners[0]), |(low, high), &at| (low.min(at), high.max(at)));
        let middle = (low + high).map(Fx::half);
        let renumbered = |facet: &Facet| facet.corners.map(|corner| used.partition_point(|&at| at < corner) as u8);
        let triangles: Vec<[u8; 3]> = facets.iter().map(renumbered).collect();
        debug_assert!(corners.len() <= MAX_CORNERS);
        let hull = Self::from_triangles(corners.iter().map(|&corner| corner - middle).collect(), &triangles);
        Ok((hull, middle, (high - middle).max(middle - low)))
    }

    fn from_triangles(corners: Vec<Vec3>, triangles: &[[u8; 3]]) -> Self {
        let mut faces: Vec<Face> = Vec::new();
        let mut face_of = Vec::new();
        for triangle in triangles {
            let [a, b, c] = triangle.map(|corner| corners[usize::from(corner)]);
            let normal = (b - a).unit_cross(c - a).unwrap_or(Vec3::Y);
            let known = faces.iter().position(|face| face.normal.dot(normal) > SAME_FACE_COSINE);
            let face = known.unwrap_or_else(|| {
                faces.push(Face { normal, corners: Vec::new() });
                faces.len() - 1
            });
            faces[face].corners.extend(triangle);
            face_of.push(face as u8);
        }
        for face in &mut faces {
            face.corners = outline(face, &corners);
        }

        let sides = |&[a, b, c]: &[u8; 3]| [[a, b], [b, c], [c, a]];
        let mut edges = Vec::new();
        for (triangle, &face) in triangles.iter().zip(&face_of) {
            for [from, to] in sides(triangle) {
                let across = triangles.iter().position(|other| sides(other).contains(&[to, from]));
                if let Some(other) = across.map(|other| face_of[other]).filter(|&other| face < other) {
                    edges.push(Edge { ends: [from, to], faces: [face, other] });
                }
            }
        }
        Self { corners, faces, edges }
    }
}

/// The units of work of [`Hull::new`] on so many points, at most.
pub(crate) fn hull_work(points: usize) -> u64 {
    let (sifted, wrapped) = if points > MOST_WRAPPED { (points as u64, DIRECTIONS as u64) } else { (0, points as u64) };
    let corners = points.min(MAX_CORNERS) as u64;
    // Each new corner takes every point's height above every facet, and there are two facets for each corner so far.
    // Finding the faces and edges afterwards costs about as much as a dozen more points.
    let heights = (wrapped + 12) * corners * corners;
    points as u64 * u64::from(price::BAKE_POINT)
        + sifted * DIRECTIONS as u64 * u64::from(2 * price::ROW)
        + heights * u64::from(price::HULL_HEIGHT)
}

/// The points on the grid; of a large cloud, only the furthest in each of a few hundred directions.
fn outermost(points: &[Vec3]) -> Vec<Point> {
    let snap = |&point: &Vec3| <[Fx; 3]>::from(point).map(|part| ((part.to_bits() >> (DROPPED_BITS - 1)) + 1) >> 1);
    let mut all: Vec<Point> = points.iter().map(snap).collect();
    if all.len() > MOST_WRAPPED {
        let directions = (0..DIRECTIONS).map(|code| [code % 7 - 3, code / 7 % 7 - 3, code / 49 - 3]);
        let furthest =
            |[x, y, z]: Point| all.iter().max_by_key(|at| (at[0] * x + at[1] * y + at[2] * z, **at)).copied();
        all = directions.filter_map(furthest).collect();
    }
    all.sort_unstable();
    all.dedup();
    all
}

/// Quickhull: starts from a tetrahedron and adds the point that sticks out most, until none does or the hull is full.
fn wrap(points: &[Point]) -> Option<Vec<Facet>> {
    let furthest = |measure: &dyn Fn(Point) -> i128| (0..points.len()).max_by_key(|&index| measure(points[index]));
    let first = *points.first()?;
    let second = furthest(&|point| dot(minus(point, first), minus(point, first)))?;
    let off_line = |point| cross(minus(points[second], first), minus(point, first));
    let third = furthest(&|point| dot(off_line(point), off_line(point)))?;
    let mut facets = vec![Facet::new([0, second, third], points), Facet::new([0, third, second], points)];
    for count in 3..MAX_CORNERS {
        let height = |point| facets.iter().map(|facet| facet.height(point, points) / facet.scale).max().unwrap_or(0);
        let apex = furthest(&height)?;
        if height(points[apex]) < LEAST_HEIGHT {
            return (count > 3).then_some(facets);
        }
        let seen = facets.extract_if(.., |facet| facet.height(points[apex], points) > 0);
        let rim: Vec<[usize; 2]> = seen.flat_map(|facet| facet.edges()).collect();
        let horizon = rim.iter().filter(|&&[from, to]| !rim.contains(&[to, from]));
        facets.extend(horizon.map(|&[from, to]| Facet::new([from, to, apex], points)));
    }
    Some(facets)
}

/// The corners on a face's border, in order.
fn outline(face: &Face, corners: &[Vec3]) -> Vec<u8> {
    let [u, v] = face.normal.perpendiculars();
    let flat = |&corner: &u8| (corners[usize::from(corner)].dot(u), corners[usize::from(corner)].dot(v), corner);
    let mut sorted: Vec<(Fx, Fx, u8)> = face.corners.iter().map(flat).collect();
    sorted.sort_unstable();
    sorted.dedup();
    // Andrew's monotone chain: the lower half of the border, then the upper.
    let mut border = Vec::new();
    for _ in 0..2 {
        let mut chain: Vec<(Fx, Fx, u8)> = Vec::new();
        for &next in &sorted {
            while let [.., a, b] = chain[..]
                && (b.0 - a.0).wide(next.1 - a.1) - (b.1 - a.1).wide(next.0 - a.0) <= Wide::ZERO
            {
                chain.pop();
            }
            chain.push(next);
        }
        border.extend(chain[..chain.len() - 1].iter().map(|corner| corner.2));
        sorted.reverse();
    }
    border
}
